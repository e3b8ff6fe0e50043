//! Opens files and standard input.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use pconv_parse::Source;

use super::{Progress, note_opened};
use crate::status::wrong_usage;

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// The paths as given, or standard input if there are none.
pub(crate) fn or_stdin(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    match paths.iter().filter(|path| is_stdin(path)).count() {
        2.. => Err(wrong_usage("standard input (-) can be read only once")),
        _ if !paths.is_empty() => Ok(paths.to_vec()),
        _ if io::stdin().is_terminal() => {
            Err(wrong_usage("no input; name a profile, pipe one in, or see --help"))
        }
        _ => Ok(vec!["-".into()]),
    }
}

/// An input's name in messages.
pub(crate) fn name_of(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

/// Opens a file or standard input, decompressing it. Errors do not name the path.
pub(crate) fn open<'a>(path: &Path, progress: &'a Progress) -> Result<Source<'a>> {
    if is_stdin(path) {
        return Ok(Source::open(progress.watch(io::stdin()), 0)?);
    }
    let file = File::open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => anyhow!("no such file; check the path"),
        _ => anyhow!("cannot open it: {error}"),
    })?;
    note_opened(path);
    let size = file.metadata()?.len();
    Ok(Source::open(progress.watch(file), size)?)
}
