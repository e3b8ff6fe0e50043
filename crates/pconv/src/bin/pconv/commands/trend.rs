//! `pconv trend`: the total and the hottest functions through archived runs.

use std::path::PathBuf;

use anyhow::Result;
use pconv_diff::Trend;
use pconv_report::trend::{FollowedCost, TrendReport};
use pconv_report::words::short_names;

use crate::cli::console::Console;
use crate::cli::flags::input::{InputArgs, or_stdin};
use crate::cli::flags::output::{CHART_FORMATS, OutputArgs};
use crate::cli::flags::values::row_limit;
use crate::cli::status::Status;
use crate::input::load::Loader;
use crate::input::opener::{Opener, name_of};
use crate::input::options::Detail;
use crate::input::runs::files_of;

const HEADING: &str = "Table and chart";
const EXAMPLES: &str = "\
Examples:
  pconv trend v1.json.gz v2.json.gz v3.json.gz
  pconv trend archive/ -o trend.svg -o trend.md
  pconv trend archive/ --event calls -r 3";

/// Follow the total and the hottest functions through a series of runs
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles in any format, oldest first. A folder stands for its files in the order of their
    /// names
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// Show the N hottest functions; -1 shows all
    #[arg(short, long, value_name = "N", default_value_t = 6, allow_negative_numbers = true)]
    #[arg(help_heading = HEADING)]
    restrict: i64,
    /// The cost of a function to follow
    #[arg(long, value_name = "COST", default_value = "self", help_heading = HEADING)]
    cost: CostArg,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CostArg {
    #[value(name = "self")]
    Own,
    Total,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    console.warn_of_unused(&["mean"], "a trend, which keeps its runs apart");
    let opener = Opener::new(console);
    let mut files = Vec::new();
    for path in &args.inputs {
        files.extend(files_of(path, &opener)?);
    }
    let files = or_stdin(&files)?;
    let outputs = args.output.plan(CHART_FORMATS, &files, console)?;

    let read = args.input.options();
    let loader = Loader::new(&read, Detail::Totals, &opener).needing_stacks(false);
    let mut names = Vec::new();
    let trend = loader.stream_runs(&files, &[&|_| true], |runs| {
        let runs = runs.map(|(index, run)| {
            names.push(name_of(&files[index]));
            run
        });
        Ok(Trend::new(runs, read.event.as_deref())?)
    })?;
    for warning in trend.warnings() {
        console.warn(warning);
    }

    let names = short_names(&names);
    let cost = match args.cost {
        CostArg::Own => FollowedCost::Own,
        CostArg::Total => FollowedCost::Total,
    };
    outputs.write_report(&TrendReport::new(&trend, names, row_limit(args.restrict), cost))?;
    Ok(Status::Done)
}
