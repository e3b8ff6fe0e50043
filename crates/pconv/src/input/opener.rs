//! Opens files and standard input, each once.
//!
//! Some commands must know what an input is before they can say how to read it. The input is then
//! kept open for its reader, so that a pipe behaves as a file does.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use pconv_parse::Source;

use super::opened::OpenedFiles;
use crate::error::io_failure;
use crate::observer::Observer;

/// A workflow may have thousands of logs, and macOS allows 256 open files. Regular files past this
/// number are opened again.
const MOST_KEPT_OPEN: usize = 200;

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// An input's name in messages.
pub(crate) fn name_of(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

/// A session's files.
pub(crate) struct Opener {
    pub(crate) observer: Arc<dyn Observer>,
    pub(crate) opened: OpenedFiles,
    peeked: Mutex<Peeked>,
}

/// The inputs that were looked at and not yet read.
type Peeked = HashMap<PathBuf, Result<Source<'static>>>;

impl Opener {
    pub(crate) fn new(observer: Arc<dyn Observer>) -> Self {
        Self { observer, opened: OpenedFiles::default(), peeked: Mutex::default() }
    }

    /// A file or standard input, decompressed. Errors do not name the path.
    pub(crate) fn open(&self, path: &Path) -> Result<Source<'static>> {
        let kept = self.peeked().remove(path);
        kept.unwrap_or_else(|| self.open_anew(path))
    }

    /// What `look` makes of the start of a file, which is kept for the next call of
    /// [`open`](Self::open). An error in opening it is left for its reader.
    pub(crate) fn peek<T>(&self, path: &Path, look: fn(&Source<'_>) -> Option<T>) -> Option<T> {
        let source = self.open(path);
        let found = source.as_ref().ok().and_then(look);
        let mut peeked = self.peeked();
        if peeked.len() < MOST_KEPT_OPEN || is_stdin(path) || !path.is_file() {
            peeked.insert(path.to_owned(), source);
        }
        found
    }

    fn peeked(&self) -> MutexGuard<'_, Peeked> {
        self.peeked.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn open_anew(&self, path: &Path) -> Result<Source<'static>> {
        let observer = Arc::clone(&self.observer);
        if is_stdin(path) {
            return Ok(Source::open(Counted { reader: io::stdin(), observer }, 0)?);
        }
        let file = File::open(path).map_err(|error| {
            let message = match error.kind() {
                io::ErrorKind::NotFound => "no such file; check the path".to_owned(),
                _ => format!("cannot open it: {error}; check the path and its permissions"),
            };
            io_failure(error, message)
        })?;
        self.opened.add(path);
        let size = file.metadata()?.len();
        Ok(Source::open(Counted { reader: file, observer }, size)?)
    }
}

/// Tells the observer how many bytes have been read.
struct Counted<R> {
    reader: R,
    observer: Arc<dyn Observer>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.reader.read(buffer)?;
        self.observer.progress(bytes);
        Ok(bytes)
    }
}
