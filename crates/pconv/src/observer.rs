//! How a program follows the library's work.

use std::io;
use std::panic::RefUnwindSafe;
use std::path::PathBuf;

use pconv_report::Level;

/// Hears of the work of a [`Session`](crate::Session) while it goes on, from any thread.
///
/// The command uses it to print messages, to show progress and to clean up after Ctrl-C. Every
/// method has a default, so a program implements only those that it wants.
pub trait Observer: Send + Sync + RefUnwindSafe {
    /// A warning or a note. Each text comes once.
    fn message(&self, _level: Level, _text: &str) {}

    /// These inputs are about to be read or, with `None`, reading has ended.
    fn reading(&self, _paths: Option<&[PathBuf]>) {}

    /// This many more bytes of the inputs have been read.
    fn progress(&self, _bytes: usize) {}

    /// An output needs a temporary file. Call `create`, which makes it and gives its path.
    ///
    /// The library removes the file after an error, but cannot do so if a signal ends the process.
    fn temporary_file(&self, create: &mut dyn FnMut() -> io::Result<PathBuf>) -> io::Result<()> {
        create().map(drop)
    }
}

/// The observer of a session that nobody follows.
pub(crate) struct Nobody;

impl Observer for Nobody {}
