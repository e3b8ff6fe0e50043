//! Notices that the inputs have changed, and keeps the last good view of them.
//!
//! It polls, since change notices do not cross network file systems or container mounts.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, bail};
use pconv::records::Records;
use pconv::{ErrorKind, Level, LivePage, Session};

use super::filtered::Filtered;
use super::folder::{NoRecordYet, check_has_content};
use super::served::{Served, View};
use crate::console::Console;
use crate::errors::{describe, kind_of};

const POLL: Duration = Duration::from_millis(200);
/// Files are read once they have rested for one poll, or after this long if they never rest.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// How many levels of a folder are watched.
const FOLDER_DEPTH: usize = 4;

/// What the server answers from.
pub(super) struct State {
    pub(super) view: View,
    /// The same inputs with further filters. `None` until they could be read.
    pub(super) filtered: Option<Arc<Filtered>>,
    /// Why the view is older than the files.
    pub(super) problem: Option<String>,
}

#[derive(Clone)]
pub(super) struct Latest(Arc<Mutex<State>>);

impl Latest {
    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The size and time of change of each file.
type Stamps = BTreeMap<PathBuf, (u64, Option<SystemTime>)>;

pub(super) struct Watcher {
    served: Arc<Served>,
    console: Console,
    latest: Latest,
    /// The files when they were last read, and when that last went well.
    read: Stamps,
    good: Stamps,
    page: LivePage,
    /// The messages that were printed, without their digits.
    said: HashSet<String>,
}

impl Watcher {
    /// Reads the inputs. A fault that more writing cannot mend is an error.
    pub(super) fn start(served: Served, console: Console) -> Result<Self> {
        let state = State {
            view: LivePage::placeholder("Waiting for the files")?.into(),
            filtered: None,
            problem: None,
        };
        let latest = Latest(Arc::new(Mutex::new(state)));
        let read = stamps(&served);
        let mut watcher = Self {
            page: LivePage::new(served.rows),
            served: Arc::new(served),
            console,
            latest,
            read,
            good: Stamps::new(),
            said: HashSet::new(),
        };
        if let Err(error) = watcher.refresh() {
            if !may_be_half_written(&error) {
                return Err(error);
            }
            watcher.report(&error);
        }
        Ok(watcher)
    }

    pub(super) fn latest(&self) -> Latest {
        self.latest.clone()
    }

    /// Runs until the process ends.
    pub(super) fn follow(mut self) {
        let mut before = self.read.clone();
        let mut in_step_at = Instant::now();
        loop {
            std::thread::sleep(POLL);
            let now = stamps(&self.served);
            if now != self.read && (now == before || in_step_at.elapsed() >= LONGEST_WAIT) {
                self.read = now.clone();
                self.refresh().unwrap_or_else(|error| self.report(&error));
            }
            if now == self.read {
                in_step_at = Instant::now();
            }
            before = now;
        }
    }

    fn refresh(&mut self) -> Result<()> {
        // Among several inputs an empty one is no error, but one that was just emptied is about to
        // be written again.
        for (path, (size, _)) in &self.read {
            let had_content = self.good.get(path).is_some_and(|(size, _)| *size > 0);
            if *size == 0 && had_content && self.served.paths().any(|given| given == path) {
                bail!("{}: the file is empty", path.display());
            }
        }
        self.served.paths().try_for_each(|path| check_has_content(path))?;
        let session = Session::new();
        let (report, source) = self.served.read(&self.console, &session)?;
        let view: View = self.page.update(&*report, &session)?.into();
        let filtered = Filtered::new(Arc::clone(&self.served), source, view.version.clone());
        for (level, text) in session.messages() {
            self.say_once(level, &text);
        }
        *self.latest.lock() = State { view, filtered: Some(Arc::new(filtered)), problem: None };
        self.good = self.read.clone();
        Ok(())
    }

    fn report(&mut self, error: &anyhow::Error) {
        let meanwhile = if self.latest.lock().view.json.is_some() {
            "Showing the last good view"
        } else {
            "Waiting"
        };
        let cause = describe(error);
        let problem = if error.is::<NoRecordYet>() {
            format!("{meanwhile}, as {cause}")
        } else {
            format!("{meanwhile}, as a file is half written or unreadable: {cause}")
        };
        self.say_once(Level::Warning, &problem);
        self.latest.lock().problem = Some(problem);
    }

    /// A growing file gives the same message at each reading, with another number of a line.
    fn say_once(&mut self, level: Level, text: &str) {
        if self.said.insert(text.replace(|it: char| it.is_ascii_digit() || it == ',', "")) {
            self.console.show(level, text);
        }
    }
}

fn may_be_half_written(error: &anyhow::Error) -> bool {
    // Readers of run records say in words that a file has no samples yet.
    matches!(kind_of(error), Some(ErrorKind::Truncated | ErrorKind::NoSamples))
        || error.is::<NoRecordYet>()
        || error.root_cause().to_string().contains("no samples")
}

fn stamps(served: &Served) -> Stamps {
    // One file of a usage record stands for the others beside it.
    let record = Records::new(&Session::new())
        .usage_files(&served.inputs, &[])
        .map(|it| it.paths())
        .unwrap_or_default();
    let mut stamps = Stamps::new();
    served.paths().chain(&record).for_each(|path| stamp(path, FOLDER_DEPTH, &mut stamps));
    stamps
}

fn stamp(path: &Path, depth: usize, stamps: &mut Stamps) {
    let Ok(metadata) = fs::metadata(path) else { return };
    if !metadata.is_dir() {
        stamps.insert(path.to_owned(), (metadata.len(), metadata.modified().ok()));
    } else if let Some(depth) = depth.checked_sub(1) {
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        entries.for_each(|entry| stamp(&entry.path(), depth, stamps));
    }
}
