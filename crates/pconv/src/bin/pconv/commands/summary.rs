//! `pconv summary`: where the cost goes, on one screen.

use std::path::PathBuf;

use anyhow::Result;
use pconv::Summary;

use crate::console::Console;
use crate::flags::input::{InputArgs, is_stdin, or_stdin};
use crate::flags::output::OutputArgs;
use crate::given::Flag;
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  pconv summary stats.pstats
  pconv summary cpu.pb.gz --own 'example.com/shop/*'
  perf script | pconv summary -o summary.md";

/// Show where the cost goes, on one screen
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles in any format. Several are added up. With none, or with -, pconv reads standard
    /// input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Look for the hottest line's file under DIR, by the end of its recorded path. Repeat it for
    /// several folders
    #[arg(long, value_name = "DIR", help_heading = "Source")]
    source_root: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let inputs = or_stdin(&args.inputs)?;
    let outputs = args.output.plan_for_profile(Summary::FORMATS, &inputs, console)?;
    let profile = args.input.read(&inputs, Summary::NEEDS, &console.session)?;

    let mut arguments = Vec::new();
    for input in &inputs {
        let path = input.display().to_string();
        arguments.push(match path.starts_with('-') {
            _ if is_stdin(input) => "FILE".to_owned(),
            true => format!("./{path}"),
            false => path,
        });
    }
    // Only the flags of the input change the profile, so suggested commands leave the others out.
    arguments.extend(console.given.within::<InputArgs>().iter().map(Flag::argument));
    let summary = args.source_root.iter().fold(profile.summary(), Summary::source_root);
    outputs.write(&summary.with_commands(arguments))?;
    Ok(Status::Done)
}
