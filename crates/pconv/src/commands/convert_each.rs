//! `-o DIR/`: converts many inputs one by one.

use std::path::Path;

use super::convert;
use crate::messages::Messages;
use crate::status::Status;

/// PLACEHOLDER: call `convert::convert` for each input, with `OutputArgs::with_path`.
pub(crate) fn run(
    _args: &convert::Args,
    _folder: &Path,
    _messages: &Messages,
) -> anyhow::Result<Status> {
    anyhow::bail!("PLACEHOLDER")
}
