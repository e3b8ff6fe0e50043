//! `pconv top`: the hottest functions, with their callers and callees.

use std::path::PathBuf;

use anyhow::Result;
use pconv::{Top, TopOptions};

use crate::console::Console;
use crate::flags::input::{InputArgs, or_stdin};
use crate::flags::output::OutputArgs;
use crate::flags::values::{accepted_by, glob, row_limit, with_each};
use crate::status::Status;

const HEADING: &str = "Table";
const EXAMPLES: &str = "\
Examples:
  pconv top stats.pstats
  pconv top stats.pstats -s cumtime,name -r 10 -c
  pconv top callgrind.out.1234 --filter 'parse*' --callers --callees
  perf script | pconv top -r -1 -o functions.csv";

/// List the hottest functions, with their callers and callees
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles in any format. Several are added up. With none, or with -, pconv reads standard
    /// input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Keys to sort by, with commas between them: time (or tottime, self), cumtime (cumulative,
    /// total), calls (ncalls), pcalls, name, filename (module), line, nfl, stdname. An unambiguous
    /// prefix will do
    #[arg(short, long, value_name = "KEYS", default_value = "time", help_heading = HEADING)]
    #[arg(value_parser = accepted_by(TopOptions::sort))]
    sort: String,
    /// Show the first N functions; -1 shows all
    #[arg(short, long, value_name = "N", default_value_t = TopOptions::USUAL_LIMIT as i64, allow_negative_numbers = true, help_heading = HEADING)]
    restrict: i64,
    /// Shorten each path to its file name, and add up functions that then look the same
    #[arg(short, long, help_heading = HEADING)]
    compact: bool,
    /// List only matching functions; their figures stay as they are
    #[arg(long, value_name = "GLOB", value_parser = glob, help_heading = HEADING)]
    filter: Vec<String>,
    /// Add the callers of each function [default: on for pstats and ystat]
    #[arg(long, overrides_with = "no_callers", help_heading = HEADING)]
    callers: bool,
    /// Leave out the callers
    #[arg(long, help_heading = HEADING)]
    no_callers: bool,
    /// Add the callees of each function
    #[arg(long, help_heading = HEADING)]
    callees: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let inputs = or_stdin(&args.inputs)?;
    let outputs = args.output.plan_for_profile(Top::FORMATS, &inputs, console)?;
    let mut options = TopOptions::new()
        .sort(&args.sort)?
        .limit(row_limit(args.restrict))
        .compact(args.compact)
        .callees(args.callees);
    if args.callers || args.no_callers {
        options = options.callers(args.callers);
    }
    options = with_each(options, &args.filter, TopOptions::filter)?;
    let profile = args.input.read(&inputs, Top::NEEDS, &console.session)?;
    outputs.write(&profile.top(&options))?;
    Ok(Status::Done)
}
