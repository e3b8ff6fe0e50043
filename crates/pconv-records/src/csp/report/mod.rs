//! The report on csp's node and cycle timings, for `pconv timings`.

mod charts;
mod order;
mod tables;

use std::io::{self, Write};

use pconv_emit_svg::chart::{Chart, Size};
use pconv_report::document::{Report, Table};
use pconv_report::json::write_json;
use pconv_report::{Reportable, Request};

pub use self::order::SortKey;
pub(crate) use self::order::sorted;
pub(crate) use self::tables::nesting_note;
use crate::csp::Timings;

impl Reportable for Timings {
    fn report(&self, request: Request) -> Report {
        tables::report(self, request.rows_for_people())
    }

    fn table(&self, request: Request) -> Table {
        tables::table(self, request.rows_for_programs())
    }

    fn write_json(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        write_json(&tables::json(self, request.rows_for_programs()), out)
    }

    fn charts(&self, size: Size) -> Vec<Chart> {
        let cycles = self.cycles.filter(|_| !self.cycle_times.is_empty());
        let bars =
            (!self.nodes.is_empty() || cycles.is_none()).then(|| charts::time_by_node(self, size));
        bars.into_iter()
            .chain(cycles.map(|cycles| charts::cycle_times(&self.cycle_times, &cycles, size)))
            .collect()
    }
}
