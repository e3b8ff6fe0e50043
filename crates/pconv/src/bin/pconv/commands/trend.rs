//! `pconv trend`: the steps in a history of archived runs.

use std::path::PathBuf;

use anyhow::Result;
use pconv::Trend;

use crate::console::Console;
use crate::flags::input::{InputArgs, MeanArgs, or_stdin};
use crate::flags::output::OutputArgs;
use crate::flags::values::row_limit;
use crate::given::Flag;
use crate::status::Status;

const HEADING: &str = "Table and chart";
const EXAMPLES: &str = "\
Examples:
  pconv trend v1.json.gz v2.json.gz v3.json.gz
  pconv trend archive/ -o trend.svg -o trend.md
  pconv trend archive/ --event calls -r 3";

/// Find the steps in a series of runs, and the functions behind them
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles in any format, oldest first. A folder stands for its files in the order of their
    /// names
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// Follow N functions through the runs, first those behind the steps and then the hottest; -1
    /// follows all
    #[arg(short, long, value_name = "N", default_value_t = Trend::USUAL_LIMIT as i64, allow_negative_numbers = true)]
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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum CostArg {
    #[value(name = "self")]
    Own,
    Total,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    console.warn_of_unused::<MeanArgs>("a trend, which keeps its runs apart");
    let inputs = or_stdin(&args.inputs)?;
    let outputs = args.output.plan(Trend::FORMATS, &inputs, console)?;
    let trend = args.input.options(&console.session)?.open_trend(&inputs)?;
    let flags = console.given.within::<InputArgs>().iter().map(Flag::argument).collect();
    let trend = trend.with_commands(flags);
    outputs.write(&trend.limit(row_limit(args.restrict)).by_total(args.cost == CostArg::Total))?;
    Ok(Status::Done)
}
