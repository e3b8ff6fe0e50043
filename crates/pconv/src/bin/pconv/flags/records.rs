//! The flags that the commands for run records share.

use std::path::PathBuf;

use anyhow::Result;
use pconv::records::{self, Records};

use super::input::LenientArgs;
use super::output::{Destination, OutputArgs};
use super::values::row_limit;
use crate::console::Console;

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct RecordArgs {
    /// Show the first N rows of each table; -1 shows all [default: 100 in text, 2000 on a
    /// page, and all in CSV and JSON]
    #[arg(short, long, value_name = "N", allow_negative_numbers = true, help_heading = "Output")]
    restrict: Option<i64>,
    #[command(flatten)]
    damage: LenientArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl RecordArgs {
    pub(crate) fn reader<'a>(&self, console: &'a Console) -> Records<'a> {
        Records::new(&console.session).lenient(self.damage.lenient)
    }

    pub(crate) fn plan<'a>(
        &self,
        inputs: &[PathBuf],
        console: &'a Console,
    ) -> Result<Destination<'a>> {
        self.output.plan_with_rows(self.restrict.map(row_limit), records::FORMATS, inputs, console)
    }
}
