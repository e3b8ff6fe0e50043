//! Remembers the files that were read, so that no output replaces one.
//!
//! The command line does not name them all: there are also the logs in a folder, the other files of
//! a record, the binaries and lists of symbols that a recording refers to, and source files.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Tells files apart under any name. Unlike a `same_file::Handle`, it keeps no descriptor open.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = std::path::PathBuf;

/// The regular files that were opened as inputs.
#[derive(Default)]
pub(crate) struct OpenedFiles(Mutex<BTreeSet<Identity>>);

impl OpenedFiles {
    pub(crate) fn add(&self, path: &Path) {
        let identity = identity(path);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).extend(identity);
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        let Some(identity) = identity(path) else { return false };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains(&identity)
    }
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
