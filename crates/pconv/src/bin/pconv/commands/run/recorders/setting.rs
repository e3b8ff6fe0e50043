//! What every recorder is told before a run, and how its profiles are found after it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pconv::{Profile, ReadOptions};

use crate::console::Console;

/// What to record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Measure {
    Time,
    Memory,
}

impl Measure {
    pub(crate) fn of(wants_memory: bool) -> Self {
        if wants_memory { Self::Memory } else { Self::Time }
    }
}

/// What a recorder is told before a run.
pub(crate) struct Setting {
    /// A folder of its own, which is empty but for [`profiles`](Self::profiles).
    pub(crate) folder: PathBuf,
    pub(crate) measure: Measure,
    pub(crate) go_iterations: Option<u64>,
}

impl Setting {
    /// Where its profiles go.
    pub(crate) fn profiles(&self) -> PathBuf {
        profiles_in(&self.folder)
    }
}

pub(crate) fn profiles_in(folder: &Path) -> PathBuf {
    folder.join("profiles")
}

/// A recorder's own process, which runs beside the command until it is dropped.
pub(crate) trait Companion {
    fn each_second(&mut self, console: &Console);
}

pub(crate) type Prepared = Result<Option<Box<dyn Companion>>>;

/// The profiles in a recorder's folder that have one of these endings, and are not empty.
pub(super) fn files_in(folder: &Path, endings: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(profiles_in(folder))? {
        let file = entry?.path();
        let has_ending = file.extension().is_some_and(|it| endings.iter().any(|end| it == *end));
        if has_ending && file.metadata().is_ok_and(|it| it.len() > 0) {
            files.push(file);
        }
    }
    files.sort();
    Ok(files)
}

/// The sum of those profiles. A process that was killed, or still runs, may have written half of one.
pub(super) fn read_all(
    folder: &Path,
    endings: &[&str],
    options: ReadOptions,
) -> Result<Option<Profile>> {
    let files = files_in(folder, endings)?;
    if files.is_empty() { Ok(None) } else { Ok(Some(options.lenient(true).open_all(files)?)) }
}
