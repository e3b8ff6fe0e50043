//! `pconv tree`: the call tree, or the callers of a function.

use std::path::PathBuf;

use anyhow::Result;
use pconv::{Tree, TreeOptions};

use crate::console::Console;
use crate::flags::input::{InputArgs, or_stdin};
use crate::flags::output::OutputArgs;
use crate::flags::values::{glob, percentage, with_each};
use crate::status::Status;

const HEADING: &str = "Tree";
const EXAMPLES: &str = "\
Examples:
  pconv tree stats.pstats
  pconv tree stats.pstats --callers label
  pconv tree cpu.pb.gz --focus 'main.parse*' -n 0.5 --unfold";

/// Show the call tree, or the callers of a function
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles in any format. Several are added up. With none, or with -, pconv reads standard
    /// input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Start at matching functions, and lead up through their callers
    #[arg(long, value_name = "GLOB", value_parser = glob, help_heading = HEADING)]
    callers: Vec<String>,
    /// Drop paths under this share of the total. With --callers, it is a share of the matching
    /// functions' cost [default: 2, and 0 in CSV and JSON]
    #[arg(short, long, value_name = "PERCENT", value_parser = percentage, help_heading = HEADING)]
    node_thres: Option<f64>,
    /// Show every library frame, and every round of an estimated recursion
    #[arg(long, help_heading = HEADING)]
    unfold: bool,
    /// Show each recursion only once
    #[arg(long, help_heading = HEADING)]
    collapse_recursion: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let inputs = or_stdin(&args.inputs)?;
    let outputs = args.output.plan_for_profile(Tree::FORMATS, &inputs, console)?;
    let mut options =
        TreeOptions::new().unfold(args.unfold).collapse_recursion(args.collapse_recursion);
    if let Some(percent) = args.node_thres {
        options = options.threshold(percent);
    }
    options = with_each(options, &args.callers, TreeOptions::callers_of)?;
    let profile = args.input.read(&inputs, Tree::NEEDS, &console.session)?;
    outputs.write(&profile.tree(&options))?;
    Ok(Status::Done)
}
