//! What one job's reading and writing share.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pconv_report::Level;

use crate::input::opener::Opener;
use crate::observer::{Nobody, Observer};

/// Ties the reading and the writing of one job together.
///
/// A session collects warnings and notes, and remembers every file that was opened, so that no
/// output replaces one. Give it to [`ReadOptions::session`](crate::ReadOptions::session) and
/// [`OutputOptions::plan`](crate::OutputOptions::plan). Clones are the same session.
#[derive(Clone)]
pub struct Session {
    pub(crate) opener: Arc<Opener>,
    /// The logs of the sessions that this one was forked from, and last its own.
    logs: Vec<Arc<Mutex<Log>>>,
    /// The observer does not hear its messages.
    is_silent: bool,
}

#[derive(Default)]
struct Log {
    seen: HashSet<String>,
    in_order: Vec<(Level, String)>,
}

impl Session {
    /// A session that only collects its messages.
    pub fn new() -> Self {
        Self::with_observer(Arc::new(Nobody))
    }

    /// A session that also tells `observer` of messages and progress as they come.
    pub fn with_observer(observer: Arc<dyn Observer>) -> Self {
        Self {
            opener: Arc::new(Opener::new(observer)),
            logs: vec![Arc::default()],
            is_silent: false,
        }
    }

    /// A session for one part of the job. It has only that part's messages, and passes them on.
    pub fn fork(&self) -> Self {
        let mut fork = self.clone();
        fork.logs.push(Arc::default());
        fork
    }

    /// Adds a warning: something may be wrong with the result.
    pub fn warn(&self, text: impl Into<String>) {
        self.say(Level::Warning, &text.into());
    }

    /// Adds a note on something that was chosen or left out.
    pub fn note(&self, text: impl Into<String>) {
        self.say(Level::Note, &text.into());
    }

    /// The warnings and notes so far, in order. Each text is kept once.
    pub fn messages(&self) -> Vec<(Level, String)> {
        self.logs.last().map(|log| lock(log).in_order.clone()).unwrap_or_default()
    }

    /// The same files and observer, but messages that are not passed on. Work on several threads
    /// uses it to say things in the order of the inputs.
    pub(crate) fn aside(&self) -> Self {
        Self { opener: Arc::clone(&self.opener), logs: vec![Arc::default()], is_silent: true }
    }

    pub(crate) fn say(&self, level: Level, text: &str) {
        for (depth, log) in self.logs.iter().enumerate() {
            let mut log = lock(log);
            if log.seen.insert(text.to_owned()) {
                log.in_order.push((level, text.to_owned()));
                if depth == 0 && !self.is_silent {
                    self.observer().message(level, text);
                }
            }
        }
    }

    pub(crate) fn warn_all(&self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            self.warn(warning);
        }
    }

    pub(crate) fn observer(&self) -> &dyn Observer {
        &*self.opener.observer
    }

    /// Tells the observer that `paths` are being read, until the result is dropped.
    pub(crate) fn start_reading(&self, paths: &[PathBuf]) -> Reading<'_> {
        self.observer().reading(Some(paths));
        Reading(self.observer())
    }
}

fn lock(log: &Mutex<Log>) -> MutexGuard<'_, Log> {
    log.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").finish_non_exhaustive()
    }
}

/// Ends the reading when it is dropped, so that an error ends it too.
pub(crate) struct Reading<'a>(&'a dyn Observer);

impl Drop for Reading<'_> {
    fn drop(&mut self) {
        self.0.reading(None);
    }
}

/// The messages that a profile keeps from the session in which it was made.
#[derive(Clone)]
pub(crate) struct Messages {
    levels: Vec<Level>,
    pub(crate) texts: Vec<String>,
}

impl Messages {
    pub(crate) fn of(session: &Session) -> Self {
        let (levels, texts) = session.messages().into_iter().unzip();
        Self { levels, texts }
    }

    pub(crate) fn repeat_in(&self, session: &Session) {
        for (&level, text) in self.levels.iter().zip(&self.texts) {
            session.say(level, text);
        }
    }
}
