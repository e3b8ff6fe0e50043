//! Runs the steps of reading a run record, which has several files.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use pconv_parse::{Context, Options, Source};

use super::opener::{Opener, name_of};
use crate::host::Host;

/// Puts the file's name before the errors and warnings of each step.
#[derive(Clone, Copy)]
pub(crate) struct RecordReader<'r, 'a> {
    pub(crate) opener: &'r Opener<'a>,
    /// Who gets the warnings.
    pub(crate) host: &'r dyn Host,
    lenient: bool,
}

impl<'r, 'a> RecordReader<'r, 'a> {
    pub(crate) fn new(opener: &'r Opener<'a>, lenient: bool) -> Self {
        Self { opener, host: opener.host, lenient }
    }

    /// The same reader with its warnings sent elsewhere.
    pub(crate) fn warning(self, host: &'r dyn Host) -> Self {
        Self { host, ..self }
    }

    /// A step that reads one file.
    pub(crate) fn file<T>(
        self,
        path: &Path,
        read: impl FnOnce(Source<'_>, &mut Context) -> pconv_parse::Result<T>,
    ) -> Result<T> {
        let source = self.opener.open(path).with_context(|| name_of(path))?;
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
        let name = if let [only] = paths { Some(name_of(only)) } else { None };
        for warning in context.into_warnings() {
            match &name {
                Some(name) => self.host.warn(format!("{name}: {warning}")),
                None => self.host.warn(warning),
            }
        }
        match name {
            Some(name) => result.context(name),
            None => Ok(result?),
        }
    }
}
