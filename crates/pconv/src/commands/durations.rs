//! `pconv durations`.

use crate::messages::Messages;
use crate::status::Status;

/// PLACEHOLDER: one line here, then a blank line and examples (see completions.rs)
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: &Args, _messages: &Messages) -> anyhow::Result<Status> {
    anyhow::bail!("PLACEHOLDER")
}
