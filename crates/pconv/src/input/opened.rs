//! Remembers the files that were read, so that no output replaces one.
//!
//! The command line does not name them all: there are also the logs in a folder, the other files of
//! a record, and source files.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Tells files apart under any name. Unlike a `same_file::Handle`, it keeps no descriptor open.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = std::path::PathBuf;

static OPENED: Mutex<BTreeSet<Identity>> = Mutex::new(BTreeSet::new());

/// Notes an input. A program that uses the library may well save over what it once read.
pub(crate) fn note_opened(path: &Path) {
    if crate::cli::owns_the_process() {
        let identity = identity(path);
        OPENED.lock().unwrap_or_else(PoisonError::into_inner).extend(identity);
    }
}

/// Whether `path` is a regular file that was opened as an input.
pub(crate) fn was_opened(path: &Path) -> bool {
    identity(path)
        .is_some_and(|it| OPENED.lock().unwrap_or_else(PoisonError::into_inner).contains(&it))
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;

    path.metadata().ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<Identity> {
    path.canonicalize().ok().filter(|path| path.is_file())
}
