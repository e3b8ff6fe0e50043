//! Runs the steps of reading a record that has several files.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use pconv_parse::{Context, Options, Source};
use pconv_report::Level;

use crate::kind::Kind;

/// The program that reads records. It opens the files, and takes the messages.
pub trait Host {
    /// Opens a file, or standard input for `-`. Errors do not name the path.
    fn open(&self, path: &Path) -> Result<Source<'_>>;

    /// What [`Kind::of`] says of a file. A pipe must still be whole when it is opened afterwards.
    fn kind_of(&self, path: &Path) -> Option<Kind>;

    /// What messages call a path.
    fn name_of(&self, path: &Path) -> String;

    /// These files are about to be read.
    fn start_reading(&self, paths: &[PathBuf]);

    /// Takes a warning or a note.
    fn say(&self, level: Level, text: String);
}

/// Puts the file's name before the errors and warnings of each step.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// Who opens the files.
    pub host: &'a dyn Host,
    /// Read what is whole of a damaged or cut-off file.
    pub lenient: bool,
}

impl Reader<'_> {
    /// A step that reads one file.
    pub(crate) fn file<T>(
        self,
        path: &Path,
        read: impl FnOnce(Source<'_>, &mut Context) -> pconv_parse::Result<T>,
    ) -> Result<T> {
        let source = self.host.open(path).with_context(|| self.host.name_of(path))?;
        self.step(&[path.to_owned()], |context| read(source, context))
    }

    /// A step that concerns all of `paths`. Messages name the file only if there is just one.
    pub(crate) fn step<T>(
        self,
        paths: &[PathBuf],
        step: impl FnOnce(&mut Context) -> pconv_parse::Result<T>,
    ) -> Result<T> {
        let mut context = Context::new(Options { lenient: self.lenient, ..Options::default() });
        let result = step(&mut context);
        let name = if let [only] = paths { Some(self.host.name_of(only)) } else { None };
        for warning in context.into_warnings() {
            match &name {
                Some(name) => self.host.say(Level::Warning, format!("{name}: {warning}")),
                None => self.host.say(Level::Warning, warning),
            }
        }
        match name {
            Some(name) => result.context(name),
            None => Ok(result?),
        }
    }
}
