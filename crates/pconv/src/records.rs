//! Run records among the inputs of commands that expect profiles.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pconv_model::Profile;
use pconv_parse::{Context, Source};

use crate::commands::convert;
use crate::messages::Messages;
use crate::status::Status;

/// PLACEHOLDER: lets plain `pconv FILE` run a record's own command instead. It runs before every
/// conversion, so it must be cheap and must not consume a pipe.
pub(crate) fn convert_instead(
    _args: &convert::Args,
    _inputs: &[PathBuf],
    _messages: &Messages,
) -> Result<Option<Status>> {
    Ok(None)
}

/// PLACEHOLDER: whether an opened input is a run record.
pub(crate) fn is_record(_source: &Source<'_>) -> bool {
    false
}

/// PLACEHOLDER: a record as a profile, or an error that names the subcommand for it.
pub(crate) fn read(
    _path: &Path,
    _source: Source<'_>,
    _context: &mut Context,
) -> Result<Option<Profile>> {
    Ok(None)
}

/// PLACEHOLDER: a folder of records as a profile, or `None` if it holds none.
pub(crate) fn read_folder(_path: &Path, _context: &mut Context) -> Result<Option<Profile>> {
    Ok(None)
}
