//! Reads records of runs, and works out what their reports show.

use pconv_parse::{Context, Result};
use pconv_records::csp::TimingsReader;
use pconv_records::radical::{self, Attempt, Query, SessionReader};
use pconv_records::usage::{Column, Files, join_columns, read_device_log, read_process_names};

use super::{FILE_SEPARATOR, open, profile};

/// The files of a text input. A pickle may hold any byte, so it is one file.
fn files(bytes: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let is_text = bytes.is_ascii();
    bytes.split(move |&byte| is_text && byte == FILE_SEPARATOR)
}

pub(super) fn radical(bytes: &[u8], context: &mut Context) -> Result<()> {
    let mut reader = SessionReader::default();
    for (number, file) in files(bytes).enumerate() {
        reader.read(&format!("{number}.prof"), open(file)?, context)?;
    }
    let session = reader.finish(context)?;
    let entities: Vec<_> = session.entities().collect();
    radical::tree(&entities);
    radical::state_times(session.entities());
    let names = Vec::from_iter(session.states().union(&session.events()).map(|&it| it.to_owned()));
    let (start, end) = names.split_at(names.len() / 2);
    for attempt in [Attempt::All, Attempt::First, Attempt::Last] {
        let query = Query { start: start.to_vec(), end: end.to_vec(), attempt, window: None };
        let measured = session.measure(&entities, &query);
        radical::concurrency(measured.intervals.iter().map(|&(_, interval)| interval));
    }
    profile::exercise(session.to_profile()?)
}

pub(super) fn csp(bytes: &[u8], context: &mut Context) -> Result<()> {
    let mut reader = TimingsReader::default();
    files(bytes).try_for_each(|file| reader.read(open(file)?, context))?;
    profile::exercise(reader.finish(context)?.to_profile()?)
}

/// The files are those of memory, CPU, pids and times, a log, and names. Missing ones repeat.
pub(super) fn usage(bytes: &[u8], context: &mut Context) -> Result<()> {
    let mut files = files(bytes).cycle();
    let mut next = || open(files.next().unwrap_or_default());
    let sources = Files { memory: next()?, cpu: next()?, pids: next()?, times: next()? };
    let mut record = join_columns(&sources.try_map(|it| Column::read(it, context))?, context)?;
    record.name_devices(&read_device_log(next()?)?);
    record.own_cpu();
    record.drop_brief_processes();
    record.summary().lines();
    read_process_names(&mut record, next()?)
}
