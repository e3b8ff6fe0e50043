//! A folder among the inputs, which may be empty yet, or hold the records of several runs.

use std::fs;
use std::path::{Path, PathBuf};

use pconv::Session;
use pconv::records::Records;

/// Nothing has been written to a folder that is served.
#[derive(Debug, thiserror::Error)]
#[error("{} has no record yet", .0.display())]
pub(super) struct NoRecordYet(PathBuf);

/// Fails for a folder that has nothing to read, so that the server waits for it.
pub(super) fn check_has_content(path: &Path) -> Result<(), NoRecordYet> {
    if path.is_dir() && !has_content(path, 2) { Err(NoRecordYet(path.to_owned())) } else { Ok(()) }
}

/// Whether a file that is neither hidden nor empty lies at most `depth` levels under `path`.
fn has_content(path: &Path, depth: usize) -> bool {
    if !path.is_dir() {
        return path.metadata().is_ok_and(|file| file.len() > 0);
    }
    let mut entries = fs::read_dir(path).into_iter().flatten().flatten();
    let is_hidden = |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    depth > 0 && entries.any(|entry| !is_hidden(&entry) && has_content(&entry.path(), depth - 1))
}

/// The inputs, with the newest record in the place of a folder that holds several.
pub(super) fn newest_records(inputs: &[PathBuf], session: &Session) -> Vec<PathBuf> {
    let newest = |input: &PathBuf| {
        let record = Records::new(session).newest_of_several(input)?;
        session.note(format!("{} holds several records; this is the newest", input.display()));
        Some(record)
    };
    inputs.iter().map(|input| newest(input).unwrap_or_else(|| input.clone())).collect()
}
