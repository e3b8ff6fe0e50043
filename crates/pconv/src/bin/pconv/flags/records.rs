//! The flags that the commands for run records share.

use std::path::PathBuf;

use anyhow::Result;

use super::output::{CHART_FORMATS, Destination, OutputArgs};
use super::values::row_limit;
use crate::cli::console::Console;

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct RecordArgs {
    /// Show the first N rows of each table; -1 shows all [default: 100, and all in CSV and JSON]
    #[arg(short, long, value_name = "N", allow_negative_numbers = true, help_heading = "Output")]
    restrict: Option<i64>,
    /// Read what is whole of a damaged or cut-off input
    #[arg(long, help_heading = "Input")]
    pub(crate) lenient: bool,
    #[command(flatten)]
    output: OutputArgs,
}

impl RecordArgs {
    pub(crate) fn plan<'a>(
        &self,
        inputs: &[PathBuf],
        console: &'a Console,
    ) -> Result<Destination<'a>> {
        self.output.plan_with_rows(self.restrict.map(row_limit), CHART_FORMATS, inputs, console)
    }
}
