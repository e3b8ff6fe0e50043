//! The newest of the records in a folder that one run after another writes to.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::logs::{find_logs, refuse_several_sessions};
use super::reader::Host;
use super::usage::{find_in, records_in};
use crate::text::lines::Lines;
use crate::usage::Files;

/// A path that stands for the newest record in `folder`, if it holds several: a file of the monitor's
/// record that started last, or the folder of the workflow session that was written last.
pub fn newest_of_several(folder: &Path, host: &dyn Host) -> Option<PathBuf> {
    newest_usage_record(folder, host).or_else(|| newest_session(folder))
}

/// The record that started last. Going by the last change would switch back and forth between two
/// monitors that run at once. A record that has no row yet counts as the oldest.
fn newest_usage_record(folder: &Path, host: &dyn Host) -> Option<PathBuf> {
    let ids = records_in(folder).ok().filter(|ids| ids.len() > 1)?;
    let start = |times: &PathBuf| -> Option<u64> {
        let line = Lines::new(host.open(times).ok()?).next_line().ok()??;
        line.text.trim().parse().ok()
    };
    let time_files = ids.iter().filter_map(|id| find_in(&[folder], &Files::named(id).times));
    time_files.max_by_key(start)
}

fn newest_session(folder: &Path) -> Option<PathBuf> {
    let logs = find_logs(&[folder.to_owned()]).ok()?;
    refuse_several_sessions(&logs).err()?;
    let written =
        |log: &&PathBuf| -> Option<SystemTime> { fs::metadata(log).ok()?.modified().ok() };
    Some(logs.iter().max_by_key(written)?.parent()?.to_owned())
}
