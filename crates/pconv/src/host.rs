//! What the pipeline tells the program that runs it.
//!
//! The command prints messages, shows progress and cleans up after signals. Inside another program
//! none of that may happen, so the library's host is a bare list of [`Messages`].

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use pconv_report::Level;
use tempfile::NamedTempFile;

/// The program around the pipeline. Every method but the first does nothing by default.
pub(crate) trait Host: Sync {
    /// Where warnings and notes are kept.
    fn messages(&self) -> &Messages;

    /// Called once for each distinct message.
    fn show(&self, _level: Level, _text: &str) {}

    /// These inputs are about to be read, or with `None`, reading has ended.
    fn set_reading(&self, _paths: Option<&[PathBuf]>) {}

    /// Some more bytes of the inputs have been read.
    fn advance(&self, _bytes: usize) {}

    /// A file was opened as an input.
    fn note_opened(&self, _path: &Path) {}

    /// Whether writing to a path would replace an input. A program that uses the library may well
    /// save over what it once read.
    fn is_input(&self, _path: &Path) -> bool {
        false
    }

    /// Makes the temporary file that an output is written to.
    fn stage(&self, create: &dyn Fn() -> io::Result<NamedTempFile>) -> io::Result<NamedTempFile> {
        create()
    }
}

impl dyn Host + '_ {
    /// Something may be wrong with the result.
    pub(crate) fn warn(&self, text: impl Into<String>) {
        self.say(Level::Warning, text.into());
    }

    /// Something that pconv chose or left out.
    pub(crate) fn note(&self, text: impl Into<String>) {
        self.say(Level::Note, text.into());
    }

    pub(crate) fn say(&self, level: Level, text: String) {
        let mut log = self.messages().0.lock().unwrap_or_else(PoisonError::into_inner);
        if log.seen.insert(text.clone()) {
            self.show(level, &text);
            log.in_order.push((level, text));
        }
    }
}

/// The warnings and notes so far. Each text is kept once.
#[derive(Debug, Default)]
pub(crate) struct Messages(Mutex<Log>);

#[derive(Debug, Default)]
struct Log {
    seen: HashSet<String>,
    in_order: Vec<(Level, String)>,
}

impl Messages {
    /// All of them, in order.
    pub(crate) fn all(&self) -> Vec<(Level, String)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).in_order.clone()
    }

    /// Their texts, in order.
    pub(crate) fn texts(&self) -> Vec<String> {
        self.all().into_iter().map(|(_, text)| text).collect()
    }
}

impl Host for Messages {
    fn messages(&self) -> &Messages {
        self
    }
}

/// Tells the host that reading has ended when it is dropped, so that an error ends it too.
pub(crate) struct Reading<'a>(&'a dyn Host);

impl<'a> Reading<'a> {
    pub(crate) fn start(paths: &[PathBuf], host: &'a dyn Host) -> Self {
        host.set_reading(Some(paths));
        Self(host)
    }
}

impl Drop for Reading<'_> {
    fn drop(&mut self) {
        self.0.set_reading(None);
    }
}
