//! Reports on a RADICAL workflow, for `pconv durations`.

mod figures;
mod gantt;
mod measured;
mod outcome;
mod overview;
mod question;

use std::io::{self, Write};

use anyhow::Result;
use pconv_emit_svg::chart::{Chart, Size};
use pconv_report::document::{Report, Table};
use pconv_report::{Reportable, Request};

use self::question::Answer;
pub use self::question::DurationOptions;
use super::Session;

self_cell::self_cell!(
    /// A session with the report that [`DurationOptions`] ask for, which borrows its entities.
    pub struct Durations {
        owner: Session,
        #[covariant]
        dependent: Answer,
    }
);

impl Durations {
    /// Makes the report, and adds to `warnings` what may make it misleading.
    pub fn answer(
        session: Session,
        options: &DurationOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        Self::try_new(session, |session| options.answer(session, warnings))
    }
}

impl Reportable for Durations {
    fn report(&self, request: Request) -> Report {
        self.borrow_dependent().report(request)
    }

    fn table(&self, request: Request) -> Table {
        self.borrow_dependent().table(request)
    }

    fn write_json(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        self.borrow_dependent().write_json(request, out)
    }

    fn charts(&self, size: Size) -> Vec<Chart> {
        self.borrow_dependent().charts(size)
    }
}
