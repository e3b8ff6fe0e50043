//! Finds the repeated runs in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::inputs;
use super::opener::name_of;
use crate::error::{ErrorKind, failure};
use crate::session::Session;

/// The endings of the pages and pictures that pconv writes, often beside the run that they show.
/// No format that it reads has one of them.
const PAGES_AND_PICTURES: [&str; 5] = ["html", "md", "svg", "png", "dot"];

/// The runs that a path stands for: itself, or the files of a folder, `run-9` before `run-10`.
pub(super) fn files_of(path: &Path, session: &Session) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut files: Vec<PathBuf> = (entries.with_context(|| name_of(path))?.iter())
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(fs::DirEntry::path)
        .filter(|file| !file.is_dir() && !is_page_or_picture(file))
        .collect();
    if inputs::is_one_input(path, session) {
        return Ok(vec![path.to_owned()]);
    }
    if files.is_empty() {
        let message =
            format!("{}: the folder has no profiles; put one in for each run", name_of(path));
        return Err(failure(ErrorKind::NoSamples, message));
    }
    files.sort_by_cached_key(|file| (natural_order(&file.to_string_lossy()), file.clone()));
    Ok(files)
}

fn is_page_or_picture(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    PAGES_AND_PICTURES.iter().any(|it| ending.eq_ignore_ascii_case(it))
}

/// The pieces of a name, each number with its length first so that it sorts by value.
fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let pieces = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |piece: &[u8]| {
        let zeros = piece.iter().take_while(|&&byte| byte == b'0').count();
        let length = if piece[0].is_ascii_digit() { piece.len() - zeros } else { usize::MAX };
        (length, piece[zeros..].to_vec())
    };
    pieces.map(key).collect()
}
