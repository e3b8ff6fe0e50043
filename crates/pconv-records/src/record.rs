//! The decision whether some inputs are a record or profiles, and what follows from it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use pconv_model::Profile;
use pconv_report::{Level, Reportable};

use crate::csp::SortKey;
use crate::files::{Host, Reader, UsageFiles, find_logs, read_session, read_timings, records_in};
use crate::kind::Kind;
use crate::radical::{DurationOptions, Durations};
use crate::usage::Usage;

/// Files and folders that are all for the same subcommand. They have not been read yet.
#[derive(Clone, Debug)]
pub struct Record {
    /// There is at least one.
    parts: Vec<(PathBuf, Kind)>,
}

impl Record {
    /// The record that `paths` are, or `None` if any of them is something else.
    ///
    /// It stops at the first path that is no record, so a long list of profiles costs nothing.
    pub fn find(paths: &[PathBuf], host: &dyn Host) -> Option<Self> {
        let mut parts: Vec<(PathBuf, Kind)> = Vec::new();
        // A session's log may be empty or lack its header. cProfile's files end in `.prof` too, so
        // the ending counts only beside a log that is known for one.
        let mut is_beside_log = None;
        for path in paths {
            let kind = match kind_of(path, host) {
                Some(kind) => kind,
                None if is_prof_file(path)
                    && *is_beside_log.get_or_insert_with(|| starts_with_log(paths, host)) =>
                {
                    Kind::StateLog
                }
                None => return None,
            };
            if parts.first().is_some_and(|(_, first)| first.command() != kind.command()) {
                return None;
            }
            parts.push((path.clone(), kind));
        }
        (!parts.is_empty()).then_some(Self { parts })
    }

    /// What it is a record of. csp's pair of files counts as node timings.
    pub fn kind(&self) -> Kind {
        if self.has(Kind::NodeTimings) { Kind::NodeTimings } else { self.parts[0].1 }
    }

    /// Whether any of its files is of this kind.
    pub fn has(&self, kind: Kind) -> bool {
        self.parts.iter().any(|&(_, other)| other == kind)
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.parts.iter().map(|(path, _)| path.clone()).collect()
    }

    /// The report that its subcommand gives with no flags.
    pub fn report(&self, reader: Reader<'_>) -> Result<Box<dyn Reportable + Send + Sync>> {
        let paths = self.paths();
        Ok(match self.kind() {
            Kind::StateLog => {
                let session = read_session(&find_logs(&paths)?, reader)?;
                Box::new(Durations::answer(session, &DurationOptions::default(), &mut Vec::new())?)
            }
            Kind::NodeTimings | Kind::CycleTimings => {
                Box::new(read_timings(&paths, SortKey::default(), reader)?)
            }
            Kind::Usage => {
                let files = UsageFiles::find(&paths, &[], reader.host)?;
                Box::new(Usage::new(files.read(reader)?, false))
            }
        })
    }

    /// Its paths, in the groups that each make one profile.
    ///
    /// The logs of a workflow stay together, since a task enters a state in one file and leaves it
    /// in another. The cycle times that csp writes beside its node timings are left out.
    pub fn into_groups(self, host: &dyn Host) -> Vec<Vec<PathBuf>> {
        let kind = self.kind();
        if kind == Kind::StateLog && self.parts.iter().all(|(path, _)| !path.is_dir()) {
            return vec![self.paths()];
        }
        let mut groups = Vec::new();
        for (path, of_path) in self.parts {
            if of_path == kind {
                groups.push(vec![path]);
            } else {
                let name = host.name_of(&path);
                let note = format!(
                    "{name}: cycle times have no functions, so it is left out; `pconv timings` \
                     reports them"
                );
                host.say(Level::Note, note);
            }
        }
        groups
    }

    /// Reads a folder, or a group of several files, as one profile. Only a workflow is one.
    pub fn read_profile(&self, reader: Reader<'_>) -> Result<Profile> {
        let (first, kind) = &self.parts[0];
        if *kind != Kind::StateLog {
            return Err(kind.no_functions()).context(reader.host.name_of(first));
        }
        Ok(read_session(&find_logs(&self.paths())?, reader)?.to_profile()?)
    }
}

/// The kind of record in a file or a folder.
fn kind_of(path: &Path, host: &dyn Host) -> Option<Kind> {
    if !path.is_dir() {
        return host.kind_of(path);
    }
    let logs = find_logs(&[path.to_owned()]).unwrap_or_default();
    if logs.iter().any(|log| host.kind_of(log) == Some(Kind::StateLog)) {
        return Some(Kind::StateLog);
    }
    records_in(path).is_ok_and(|records| !records.is_empty()).then_some(Kind::Usage)
}

fn is_prof_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "prof") && path.is_file()
}

/// Whether one of the first two paths that have any content is a state log.
fn starts_with_log(paths: &[PathBuf], host: &dyn Host) -> bool {
    let has_content =
        |path: &&PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    paths.iter().filter(has_content).take(2).any(|path| host.kind_of(path) == Some(Kind::StateLog))
}
