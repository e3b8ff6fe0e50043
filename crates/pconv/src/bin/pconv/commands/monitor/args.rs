//! The flags of `pconv monitor`.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::flags::output::OutputArgs;

const EXAMPLES: &str = "\
Examples:
  pconv monitor -- make -j8
  pconv monitor --interval 500 --out-dir run -- o2-sim -n 100
  pconv usage run -o usage.png";

/// Run a command and record the memory and CPU time of its process tree
///
/// The record is written as the command runs, in the four *_evolution_PID.txt files of ALICE O2's
/// monitor.sh, and the summary goes to standard error. The command keeps its standard streams and
/// gets the signals sent to pconv, and its exit status is pconv's. Linux only.
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) struct Args {
    /// Milliseconds between samples [default: 100. If that would take over about 1% of a core,
    /// samples come less often, except while memory rises]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Recording")]
    pub(super) interval: Option<u32>,
    /// The folder for the record, made if need be
    #[arg(long, value_name = "DIR", default_value = ".", help_heading = "Recording")]
    pub(super) out_dir: PathBuf,
    #[command(flatten)]
    pub(super) output: OutputArgs,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    pub(super) command: Vec<OsString>,
}
