//! Finds and reads the `.prof` files of a session.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::reader::Reader;
use crate::kind::Kind;
use crate::radical::{Session, SessionReader};

const ENDINGS: [&str; 3] = [".prof", ".prof.gz", ".prof.zst"];

/// The files among `paths`, and the `.prof` files in the folders or one level down, each once.
pub fn find_logs(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut logs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            logs.push(path.clone());
            continue;
        }
        let mut found = entries(path).with_context(|| path.display().to_string())?;
        let below = found.iter().filter(|entry| entry.is_dir()).flat_map(|folder| entries(folder));
        found.extend(below.flatten().collect::<Vec<_>>());
        found.retain(|file| {
            ENDINGS.iter().any(|it| file.to_string_lossy().ends_with(it)) && file.is_file()
        });
        if found.is_empty() {
            bail!(
                "{}: no .prof files in this folder or one level down; name the session's folder",
                path.display()
            );
        }
        logs.append(&mut found);
    }
    // The result must not depend on the order of the arguments, which would break ties in time.
    logs.sort();
    let mut seen = HashSet::new();
    logs.retain(|log| seen.insert(fs::canonicalize(log).unwrap_or_else(|_| log.clone())));
    Ok(logs)
}

fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

/// Reads `logs` as one session.
pub fn read_session(logs: &[PathBuf], reader: Reader<'_>) -> Result<Session> {
    refuse_several_sessions(logs)?;
    reader.host.start_reading(logs);
    let mut session = SessionReader::default();
    for log in logs {
        reader.file(log, |source, context| {
            Kind::StateLog.refuse_other(&source)?;
            session.read(&reader.host.name_of(log), source, context)
        })?;
    }
    reader.step(logs, |context| session.finish(context))
}

/// Fails if two logs of the Ensemble Toolkit have one name. Every session numbers its tasks from 0,
/// so those of a second session would be taken for retries.
pub(super) fn refuse_several_sessions(logs: &[PathBuf]) -> Result<()> {
    let mut by_name = HashMap::new();
    for log in logs {
        let name = log.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("radical.entk.")
            && let Some(other) = by_name.insert(name, log)
        {
            bail!(
                "{} and {} are from two sessions; name one session's folder",
                other.display(),
                log.display()
            );
        }
    }
    Ok(())
}
