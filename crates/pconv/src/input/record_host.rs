//! Lends a session to the readers of run records.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pconv_parse::Source;
use pconv_records::Kind;
use pconv_report::Level;

use super::opener::name_of;
use crate::session::{Reading, Session};

/// Progress is shown until this is dropped.
pub(crate) struct RecordHost<'a> {
    session: &'a Session,
    reading: OnceCell<Reading<'a>>,
}

impl<'a> RecordHost<'a> {
    pub(crate) fn new(session: &'a Session) -> Self {
        Self { session, reading: OnceCell::new() }
    }
}

impl pconv_records::files::Host for RecordHost<'_> {
    fn open(&self, path: &Path) -> Result<Source<'_>> {
        self.session.opener.open(path)
    }

    fn kind_of(&self, path: &Path) -> Option<Kind> {
        self.session.opener.peek(path, Kind::of)
    }

    fn name_of(&self, path: &Path) -> String {
        name_of(path)
    }

    fn start_reading(&self, paths: &[PathBuf]) {
        self.reading.get_or_init(|| self.session.start_reading(paths));
    }

    fn say(&self, level: Level, text: String) {
        self.session.say(level, &text);
    }
}
