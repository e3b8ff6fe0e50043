//! `pconv tree`: the call tree, or the callers of a function.

use std::path::PathBuf;

use anyhow::Result;
use pconv_model::{Figures, Pattern};
use pconv_report::tree::{Options, Tree};

use crate::cli::console::Console;
use crate::cli::flags::input::{InputArgs, or_stdin};
use crate::cli::flags::output::{OutputArgs, TABLE_FORMATS};
use crate::cli::flags::values::percentage;
use crate::cli::status::Status;
use crate::format::Format;
use crate::input::load::Loader;
use crate::input::opener::Opener;
use crate::input::options::Detail;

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
    /// Profiles in any format. Several are added up. None, or -, is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Start at matching functions, and lead up through their callers
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = HEADING)]
    callers: Vec<Pattern>,
    /// Drop paths under this share of the total, or with --callers of the matching functions'
    /// [default: 2, and 0 in CSV and JSON]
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
    let outputs = args.output.plan(TABLE_FORMATS, &inputs, console)?;
    let read = args.input.options();
    let loaded = Loader::new(&read, Detail::Functions, &Opener::new(console)).load(&inputs)?;

    let for_programs = outputs.formats().all(|it| matches!(it, Format::Csv | Format::Json));
    let mut options = Options {
        callers_of: None,
        threshold: args.node_thres,
        unfold: args.unfold,
        collapse_recursion: args.collapse_recursion,
        for_programs,
    };
    if !args.callers.is_empty() {
        options.callers_of = Some(Pattern::select(&args.callers, &loaded.profile)?);
    }
    let figures = Figures::new(&loaded.profile, loaded.event);
    outputs.write_report(&Tree::new(&figures, &loaded.name, options)?)?;
    Ok(Status::Done)
}
