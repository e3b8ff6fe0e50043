//! Tells the kinds of record by their first bytes.

use pconv_parse::Source;

use crate::{csp, radical};

/// Lines of titles and notes that may stand above a header.
const LINES_SEARCHED: usize = 10;
/// Every input is looked at, and the lines of some profiles are very long.
const LONGEST_HEADER: usize = 200;

/// A kind of record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A RADICAL `.prof` file.
    StateLog,
    /// csp's node CSV, JSON reply or pickle.
    NodeTimings,
    /// csp's cycle CSV.
    CycleTimings,
    /// One of the files of `monitor.sh` or `pconv monitor`.
    Usage,
}

impl Kind {
    /// The kind of `source`, if it is a record at all.
    pub fn of(source: &Source<'_>) -> Option<Self> {
        let head = source.text_head();
        if csp::is_summary(head) {
            return Some(Self::NodeTimings);
        }
        let short =
            source.head_lines().take(LINES_SEARCHED).filter(|line| line.len() <= LONGEST_HEADER);
        let lines: Vec<_> = short.map(String::from_utf8_lossy).collect();
        let lines = || lines.iter().map(|line| &**line);
        let is_epoch_millis =
            |line: &str| line.len() == 13 && line.bytes().all(|it| it.is_ascii_digit());
        let is_time_file = lines().next().is_some() && lines().all(is_epoch_millis);
        lines().find_map(Self::of_header).or(is_time_file.then_some(Self::Usage))
    }

    fn of_header(line: &str) -> Option<Self> {
        match csp::header_has_nodes(line) {
            Some(true) => Some(Self::NodeTimings),
            Some(false) => Some(Self::CycleTimings),
            None if radical::is_header(line) => Some(Self::StateLog),
            None => crate::usage::is_header(line).then_some(Self::Usage),
        }
    }
}
