//! `pconv formats`: what is read, what is written, and what each output keeps.

use anyhow::Result;
use pconv::FormatList;

use crate::console::Console;
use crate::flags::output::OutputArgs;
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  pconv formats
  pconv formats -t json";

/// List the formats that pconv reads and writes, and what each output keeps
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    output: OutputArgs,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    args.output.plan(FormatList::FORMATS, &[], console)?.write(&FormatList)?;
    Ok(Status::Done)
}
