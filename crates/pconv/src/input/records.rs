//! Run records: what a set of inputs is a record of, and reading it, as it is or as a profile.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pconv_model::Profile;
use pconv_parse::records::{SessionReader, TimingsReader};
use pconv_parse::{Context, RecordKind, Source, refuse_other_input};
use pconv_report::Reportable;
use pconv_report::durations::Overview;
use pconv_report::timings::{SortKey, nesting_note, sorted};
use pconv_report::usage::Usage;
use pconv_runs::csp::Timings;

use super::logs::{find_logs, read_session};
use super::opener::{Opener, name_of};
use super::record_reader::RecordReader;
use super::usage_files::{UsageFiles, records_in};
use crate::error::{ErrorKind, failure};
use crate::host::Reading;

/// The kind of record in a file or a folder.
pub(crate) fn kind_of(path: &Path, opener: &Opener<'_>) -> Option<RecordKind> {
    if !path.is_dir() {
        return opener.record_kind(path);
    }
    let logs = find_logs(&[path.to_owned()]).unwrap_or_default();
    if logs.iter().any(|log| opener.record_kind(log) == Some(RecordKind::StateLog)) {
        return Some(RecordKind::StateLog);
    }
    records_in(path).is_ok_and(|records| !records.is_empty()).then_some(RecordKind::Usage)
}

/// The kind of record that the inputs are, if they are all for the same command.
pub(crate) fn kind_of_all(paths: &[PathBuf], opener: &Opener<'_>) -> Option<RecordKind> {
    let (first, others) = paths.split_first()?;
    let mut kind = kind_of(first, opener)?;
    for path in others {
        let other = kind_of(path, opener)?;
        if other.command() != kind.command() {
            return None;
        }
        if other == RecordKind::NodeTimings {
            kind = other;
        }
    }
    Some(kind)
}

/// Whether a kind of record has anything that can stand for functions.
pub(crate) fn can_be_a_profile(kind: RecordKind) -> bool {
    matches!(kind, RecordKind::StateLog | RecordKind::NodeTimings)
}

/// Reads records of one kind with their command's default options, and hands the report to `then`.
pub(crate) fn with_report<T>(
    kind: RecordKind,
    paths: &[PathBuf],
    reader: RecordReader<'_, '_>,
    then: impl FnOnce(&dyn Reportable) -> Result<T>,
) -> Result<T> {
    match kind {
        RecordKind::StateLog => {
            let session = read_session(&find_logs(paths)?, reader)?;
            then(&Overview::new(&session, session.entities().collect()))
        }
        RecordKind::NodeTimings | RecordKind::CycleTimings => {
            then(&read_timings(paths, SortKey::default(), reader)?)
        }
        RecordKind::Usage => {
            let files = UsageFiles::find(paths, &[], reader.opener)?;
            then(&Usage::new(files.read(reader)?, false))
        }
    }
}

/// Reads `files` as one set of timings, with its nodes in order.
pub(crate) fn read_timings(
    files: &[PathBuf],
    sort: SortKey,
    reader: RecordReader<'_, '_>,
) -> Result<Timings> {
    let _reading = Reading::start(files, reader.opener.host);
    let mut timings = TimingsReader::default();
    for file in files {
        if file.is_dir() {
            bail!("{}: this is a folder; name the files in it, as in DIR/*.csv", name_of(file));
        }
        reader.file(file, |source, context| {
            refuse_other_input(&source, RecordKind::NodeTimings)?;
            timings.read(source, context)
        })?;
    }
    let timings = reader.step(files, |context| timings.finish(context))?;
    let Some(timings) = sorted(timings, sort) else {
        bail!("only a node CSV has percentiles to sort by; give one, or another --sort");
    };
    Ok(timings)
}

/// One record as a profile, or an error that names the subcommand for it.
pub(super) fn as_profile(
    kind: RecordKind,
    name: &str,
    source: Source<'_>,
    context: &mut Context,
) -> Result<Profile> {
    match kind {
        RecordKind::StateLog => {
            let mut reader = SessionReader::default();
            reader.read(name, source, context)?;
            Ok(reader.finish(context)?.to_profile()?)
        }
        RecordKind::NodeTimings => {
            let mut reader = TimingsReader::default();
            reader.read(source, context)?;
            let timings = reader.finish(context)?;
            context.warnings.extend(nesting_note(&timings));
            Ok(timings.to_profile()?)
        }
        RecordKind::CycleTimings | RecordKind::Usage => Err(no_profile(kind)),
    }
}

pub(super) fn no_profile(kind: RecordKind) -> anyhow::Error {
    let what = kind.description();
    let command = kind.command();
    let message = format!("this is {what}, which has no functions; use `pconv {command}`");
    failure(ErrorKind::InvalidInput, message)
}

/// Whether `paths` are several logs of one workflow. They cannot be read one by one and added up,
/// since a task enters a state in one file and leaves it in another.
pub(super) fn are_one_session(paths: &[PathBuf], opener: &Opener<'_>) -> bool {
    let is_log =
        |path: &PathBuf| path.is_file() && opener.record_kind(path) == Some(RecordKind::StateLog);
    let is_headerless =
        |path: &PathBuf| path.extension().is_some_and(|it| it == "prof") && path.is_file();
    paths.len() > 1
        && paths.iter().take(2).any(is_log)
        && paths.iter().all(|path| is_headerless(path) || is_log(path))
}

/// The logs of a workflow, or their folder, as one profile.
pub(super) fn session_profile(paths: &[PathBuf], reader: RecordReader<'_, '_>) -> Result<Profile> {
    let profile = read_session(&find_logs(paths)?, reader)?.to_profile()?;
    if profile.is_empty() {
        let message = "no samples: no entity went from one state to another; `pconv durations` \
                       measures between events";
        return Err(failure(ErrorKind::NoSamples, message));
    }
    Ok(profile)
}

/// `paths` without the cycle times that csp writes beside its node timings.
pub(super) fn without_cycles(paths: &[PathBuf], opener: &Opener<'_>) -> Vec<PathBuf> {
    if paths.len() < 2 || kind_of_all(paths, opener) != Some(RecordKind::NodeTimings) {
        return paths.to_vec();
    }
    let mut kept = Vec::new();
    for path in paths {
        if opener.record_kind(path) == Some(RecordKind::CycleTimings) {
            opener.host.note(format!(
                "{}: cycle times have no functions, so it is left out; `pconv timings` reports them",
                name_of(path)
            ));
        } else {
            kept.push(path.clone());
        }
    }
    kept
}
