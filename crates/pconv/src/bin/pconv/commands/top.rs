//! `pconv top`: the hottest functions, with their callers and callees.

use std::path::PathBuf;

use anyhow::Result;
use pconv_model::Pattern;
use pconv_report::top::{Options, Order, with_top};

use crate::cli::console::Console;
use crate::cli::flags::input::{InputArgs, or_stdin};
use crate::cli::flags::output::{OutputArgs, TABLE_FORMATS};
use crate::cli::status::Status;
use crate::input::load::Loader;
use crate::input::opener::Opener;
use crate::input::options::Detail;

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
    /// Profiles in any format. Several are added up. None, or -, is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Keys to sort by, with commas between them: time (or tottime, self), cumtime (cumulative,
    /// total), calls (ncalls), pcalls, name, filename (module), line, nfl, stdname. An unambiguous
    /// prefix will do
    #[arg(short, long, value_name = "KEYS", default_value = "time", help_heading = HEADING)]
    sort: Order,
    /// Show the first N functions; -1 shows all
    #[arg(short, long, value_name = "N", default_value_t = 20, allow_negative_numbers = true, help_heading = HEADING)]
    restrict: i64,
    /// Cut paths to their last part, and add up functions that then look the same
    #[arg(short, long, help_heading = HEADING)]
    compact: bool,
    /// List only matching functions; their figures stay as they are
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = HEADING)]
    filter: Vec<Pattern>,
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
    let outputs = args.output.plan(TABLE_FORMATS, &inputs, console)?;
    let read = args.input.options();
    let loaded = Loader::new(&read, Detail::Functions, &Opener::new(console))
        .needing_stacks(false)
        .load(&inputs)?;
    if args.sort.needs_calls() && !loaded.profile.has_calls() {
        console.note("this profile has no call counts to sort by");
    }
    let options = Options {
        order: args.sort.clone(),
        limit: usize::try_from(args.restrict).ok(),
        compact: args.compact,
        filter: args.filter.clone(),
        callers: (args.callers || args.no_callers).then_some(args.callers),
        callees: args.callees,
        is_grouped: read.has_groups(),
        for_programs: outputs
            .formats()
            .all(|it| matches!(it, crate::Format::Csv | crate::Format::Json)),
    };
    with_top(&loaded.profile, loaded.event, &loaded.name, &options, |top| {
        outputs.write_report(top)
    })??;
    Ok(Status::Done)
}
