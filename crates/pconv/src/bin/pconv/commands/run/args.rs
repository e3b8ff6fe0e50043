//! The flags of `pconv run`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};

use super::choice::ANY;
use super::recorders::RECORDERS;
use crate::flags::gate::GateArgs;
use crate::flags::input::InputArgs;
use crate::flags::output::OutputArgs;
use crate::flags::render::RenderArgs;

const RECORDING: &str = "Recording";
const BASE: &str = "Comparing with a base";
const EXAMPLES: &str = "\
Examples:
  pconv run -- python3 app.py
  pconv run -o report.html -- npm test
  pconv run --memory -- go test ./...
  pconv run --base main --fail-over 10 -- python3 bench.py
  pconv run --base-command './old-app input' -- ./app input";

/// Profile a command and show where its time goes, or compare it with a base
///
/// pconv chooses the profiler, and follows wrappers and child processes. The command reads and
/// writes as usual and gets Ctrl-C, and pconv exits with its status. The summary goes to standard
/// error.
///
/// With --base or --base-command, the two sides run in turns, and the flags, outputs and exit
/// statuses are those of `pconv diff`.
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// The profiler to use [default: chosen from the command]
    #[arg(long, value_name = "RECORDER", value_parser = recorder_parser(), help_heading = RECORDING)]
    pub(super) with: Option<String>,
    /// Record memory in place of time. Python and native code then run many times slower
    #[arg(long, help_heading = RECORDING)]
    pub(super) memory: bool,
    /// Keep the recording in this JSON archive [default: pconv-run.json.gz]. With a base, keep the
    /// runs in this folder. Files that `pconv run` did not write are never replaced
    #[arg(long, value_name = "PATH", help_heading = RECORDING)]
    pub(super) save: Option<PathBuf>,

    /// Compare the working tree with this Git revision
    #[arg(long, value_name = "REV", group = "other_side", help_heading = BASE)]
    pub(super) base: Option<String>,
    /// Compare COMMAND with this other command, given as one shell line
    #[arg(long, value_name = "LINE", group = "other_side", help_heading = BASE)]
    pub(super) base_command: Option<String>,
    /// A shell line, such as a build, to run once in each side's folder before the runs
    #[arg(long, value_name = "LINE", requires = "other_side", help_heading = BASE)]
    pub(super) setup: Option<String>,
    /// How many runs to make of each side, after one that warms up
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = run_count())]
    #[arg(requires = "other_side", help_heading = BASE)]
    pub(super) runs: u32,
    /// While the verdict is inconclusive, make more runs, up to N a side [default: 20, or --runs if
    /// that is more]
    #[arg(long, value_name = "N", value_parser = run_count())]
    #[arg(requires = "other_side", help_heading = BASE)]
    pub(super) max_runs: Option<u32>,

    #[command(flatten)]
    pub(super) gate: GateArgs,
    #[command(flatten)]
    pub(super) output: OutputArgs,
    #[command(flatten)]
    pub(super) input: InputArgs,
    #[command(flatten)]
    pub(super) render: RenderArgs,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    pub(super) command: Vec<OsString>,
}

impl Args {
    pub(super) fn has_base(&self) -> bool {
        self.base.is_some() || self.base_command.is_some()
    }
}

fn run_count() -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=10_000)
}

fn recorder_parser() -> PossibleValuesParser {
    let rows = RECORDERS.iter().map(|row| PossibleValue::new(row.name).help(row.about));
    let any = PossibleValue::new(ANY)
        .help("The file $PROFILE if the command writes it, and otherwise the default");
    PossibleValuesParser::new(rows.chain([any]))
}
