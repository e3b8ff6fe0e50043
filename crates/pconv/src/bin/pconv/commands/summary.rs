//! `pconv summary`: where the cost goes, on one screen.

use std::path::PathBuf;

use anyhow::Result;
use pconv_model::{Figures, Keep};
use pconv_report::summary::Summary;

use crate::cli::console::Console;
use crate::cli::flags::input::{InputArgs, or_stdin};
use crate::cli::flags::output::{OutputArgs, SUMMARY_FORMATS};
use crate::cli::status::Status;
use crate::input::load::Loader;
use crate::input::opener::{Opener, is_stdin};
use crate::input::options::Detail;

const EXAMPLES: &str = "\
Examples:
  pconv summary stats.pstats
  pconv summary cpu.pb.gz --own 'example.com/shop/*'
  perf script | pconv summary -o summary.md";

/// The flags that change nothing in the profile, and so are left out of suggested commands.
const OUTPUT_FLAGS: [&str; 5] = ["output", "to", "scale", "open", "quiet"];

/// Show where the cost goes, on one screen
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles in any format. Several are added up. None, or -, is standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let inputs = or_stdin(&args.inputs)?;
    let outputs = args.output.plan(SUMMARY_FORMATS, &inputs, console)?;
    let read = args.input.options();
    let loaded = Loader::new(&read, Detail::Everything, &Opener::new(console))
        .keeping(Keep::Tags)
        .load(&inputs)?;

    let mut arguments = Vec::new();
    for input in &inputs {
        let path = input.display().to_string();
        arguments.push(match path.starts_with('-') {
            _ if is_stdin(input) => "FILE".to_owned(),
            true => format!("./{path}"),
            false => path,
        });
    }
    arguments.extend(console.given_arguments_but(&OUTPUT_FLAGS));
    let figures = Figures::new(&loaded.profile, loaded.event);
    outputs.write_report(&Summary::new(&figures, &loaded.name)?.with_commands(arguments))?;
    Ok(Status::Done)
}
