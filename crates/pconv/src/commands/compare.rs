//! gprof2dot's `--compare` flags.

use super::convert;
use crate::messages::Messages;
use crate::status::Status;

/// PLACEHOLDER
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Comparing, as in gprof2dot")]
pub(crate) struct CompareArgs {
    /// Compare two inputs
    #[arg(long)]
    pub(crate) compare: bool,
}

pub(crate) fn run(_args: &convert::Args, _messages: &Messages) -> anyhow::Result<Status> {
    anyhow::bail!("PLACEHOLDER")
}
