//! `pconv annotate`: source lines with their costs.

use std::path::PathBuf;

use anyhow::Result;
use pconv::{AnnotateOptions, Annotation};

use crate::console::Console;
use crate::flags::input::{InputArgs, MeanArgs, or_stdin};
use crate::flags::output::OutputArgs;
use crate::flags::values::{glob, row_limit, with_each};
use crate::status::Status;

const HEADING: &str = "Source";
const EXAMPLES: &str = "\
Examples:
  pconv annotate callgrind.out.1234
  pconv annotate cpu.pb.gz 'main.parse*' --source-root ~/src/app
  pconv annotate py-spy.txt -r -1 -o lines.csv";

/// Show the source lines of the hottest functions with their costs
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// A profile that has executing lines. With none, or with -, pconv reads standard input
    #[arg(value_name = "INPUT")]
    profile: Option<PathBuf>,
    /// Show only matching functions
    #[arg(value_name = "GLOB", value_parser = glob)]
    patterns: Vec<String>,
    /// Look for source files under DIR, by the end of their recorded path. Repeat it for several
    /// folders
    #[arg(long, value_name = "DIR", help_heading = HEADING)]
    source_root: Vec<PathBuf>,
    /// Show the first N functions; -1 shows all
    #[arg(short, long, value_name = "N", default_value_t = AnnotateOptions::USUAL_LIMIT as i64, allow_negative_numbers = true, help_heading = HEADING)]
    restrict: i64,
    /// Lines to show before and after each line with a cost
    #[arg(short = 'C', long, value_name = "N", default_value_t = AnnotateOptions::USUAL_CONTEXT, help_heading = HEADING)]
    context: u32,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    console.warn_of_unused::<MeanArgs>("annotate, which reads one input");
    let inputs = or_stdin(args.profile.as_slice())?;
    let outputs = args.output.plan_for_profile(Annotation::FORMATS, &inputs, console)?;
    let mut options = AnnotateOptions::new().limit(row_limit(args.restrict)).context(args.context);
    options = with_each(options, &args.patterns, AnnotateOptions::filter)?;
    options = args.source_root.iter().fold(options, AnnotateOptions::source_root);
    let profile = args.input.read(&inputs, Annotation::NEEDS, &console.session)?;
    outputs.write(&profile.annotate(&options))?;
    Ok(Status::Done)
}
