//! Lends the opener and the host to the readers of run records.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pconv_parse::Source;
use pconv_records::Kind;
use pconv_report::Level;

use super::opener::{Opener, name_of};
use crate::host::{Host, Reading};

/// Progress is shown until this is dropped.
pub(crate) struct RecordHost<'r, 'a> {
    opener: &'r Opener<'a>,
    /// Who gets the messages.
    listener: &'r dyn Host,
    reading: OnceCell<Reading<'a>>,
}

impl<'r, 'a> RecordHost<'r, 'a> {
    pub(crate) fn new(opener: &'r Opener<'a>) -> Self {
        Self::with_listener(opener, opener.host)
    }

    pub(super) fn with_listener(opener: &'r Opener<'a>, listener: &'r dyn Host) -> Self {
        Self { opener, listener, reading: OnceCell::new() }
    }
}

impl pconv_records::files::Host for RecordHost<'_, '_> {
    fn open(&self, path: &Path) -> Result<Source<'_>> {
        self.opener.open(path)
    }

    fn kind_of(&self, path: &Path) -> Option<Kind> {
        self.opener.peek(path, Kind::of)
    }

    fn name_of(&self, path: &Path) -> String {
        name_of(path)
    }

    fn start_reading(&self, paths: &[PathBuf]) {
        self.reading.get_or_init(|| Reading::start(paths, self.opener.host));
    }

    fn say(&self, level: Level, text: String) {
        self.listener.say(level, text);
    }
}
