//! The report on the memory and CPU time of a process tree, for `pconv usage` and `monitor`.

mod charts;
mod figures;
mod peak;
mod tables;

use std::io::{self, Write};

use pconv_emit_svg::chart::{Chart, Size};
use pconv_report::document::{Report, Table, write_text};
use pconv_report::json::write_json;
use pconv_report::words::note_on_limit;
use pconv_report::{Reportable, Request};

pub use self::figures::Usage;

impl Usage {
    /// The text for `monitor`, which has no flag to list more than `limit` processes.
    pub fn short_text(&self, limit: usize) -> String {
        let report = tables::report(self, "", limit, |shown, of, what| {
            format!("Listed: {shown} of {of} {what}.")
        });
        let mut text = Vec::new();
        write_text(&report, None, &mut text).expect("writing to memory cannot fail");
        String::from_utf8_lossy(&text).into_owned()
    }
}

impl Reportable for Usage {
    fn report(&self, request: Request) -> Report {
        tables::report(self, &self.title(), request.rows_for_people(), note_on_limit)
    }

    /// Text has no heading, as that of O2's `process.py` has none.
    fn write_text(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        let report = tables::report(self, "", request.rows_for_people(), note_on_limit);
        write_text(&report, request.width, out)
    }

    fn table(&self, request: Request) -> Table {
        tables::table(self, request.rows_for_programs())
    }

    fn write_json(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        write_json(&tables::json(self, request.rows_for_programs()), out)
    }

    fn charts(&self, size: Size) -> Vec<Chart> {
        vec![charts::memory(self, size), charts::cpu(self, size)]
    }
}
