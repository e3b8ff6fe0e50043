//! The rows of all files, on one clock and grouped by entity.

use std::collections::BTreeSet;

use pconv_model::{StringId, SymbolTable};

use super::Interval;

/// An event, with the state that the row gives.
#[derive(Clone, Debug)]
pub struct Mark {
    /// What happened.
    pub event: String,
    /// Only where the row is a change of state.
    pub state: Option<String>,
}

/// One thing that happened to one entity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row<Time = f64> {
    /// In a session, seconds since its origin.
    pub time: Time,
    /// The index of the entity's uid.
    pub entity: u32,
    /// The index of its [`Mark`].
    pub mark: u32,
}

/// What a set of `.prof` files recorded.
#[derive(Debug)]
pub struct Session {
    pub(super) uids: SymbolTable,
    /// By entity. No entity is its own ancestor.
    pub(super) parents: Vec<Option<u32>>,
    pub(super) marks: Vec<Mark>,
    /// By entity, then by time.
    pub(super) rows: Vec<Row>,
    /// Where each entity's rows start, and where the last one's end.
    pub(super) starts: Vec<usize>,
    pub(super) origin: f64,
}

impl Session {
    /// Groups `runs` of rows by entity. `uids` and `parents` have one item for each entity.
    pub fn new(
        uids: SymbolTable,
        mut parents: Vec<Option<u32>>,
        marks: Vec<Mark>,
        runs: Vec<Vec<Row>>,
        origin: f64,
    ) -> Self {
        let mut starts = vec![0; parents.len() + 1];
        for row in runs.iter().flatten() {
            starts[row.entity as usize + 1] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut rows = vec![Row::default(); starts[parents.len()]];
        let mut next = starts.clone();
        for row in runs.into_iter().flatten() {
            rows[next[row.entity as usize]] = row;
            next[row.entity as usize] += 1;
        }
        for ends in starts.windows(2) {
            rows[ends[0]..ends[1]].sort_by(|a, b| a.time.total_cmp(&b.time));
        }
        break_cycles(&mut parents);
        Self { uids, parents, marks, rows, starts, origin }
    }

    /// Every entity, in order of first mention.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = Entity<'_>> {
        (0..self.parents.len()).map(|index| Entity { session: self, index })
    }

    /// The moment from which times are counted, in seconds since the Unix epoch.
    pub fn origin(&self) -> f64 {
        self.origin
    }

    /// From the first row to the last. Its length is the time to completion.
    pub fn span(&self) -> Interval {
        let times = || self.rows.iter().map(|row| row.time);
        let (start, end) = (times().reduce(f64::min), times().reduce(f64::max));
        Interval { start: start.unwrap_or(0.0), end: end.unwrap_or(0.0) }
    }

    /// The states that any entity entered, in alphabetical order.
    pub fn states(&self) -> BTreeSet<&str> {
        self.marks.iter().filter_map(|mark| mark.state.as_deref()).collect()
    }

    /// The events other than changes of state, in alphabetical order.
    pub fn events(&self) -> BTreeSet<&str> {
        let plain = self.marks.iter().filter(|mark| mark.state.is_none());
        plain.map(|mark| mark.event.as_str()).collect()
    }
}

/// A pipeline, stage, task, component or anything else with a uid.
#[derive(Clone, Copy, Debug)]
pub struct Entity<'a> {
    pub(super) session: &'a Session,
    pub(super) index: usize,
}

impl<'a> Entity<'a> {
    /// Its position in [`Session::entities`].
    pub fn index(self) -> usize {
        self.index
    }

    /// The uid. Rows with none belong to `session`.
    pub fn uid(self) -> &'a str {
        self.session.uids.text(StringId::from_index(self.index))
    }

    /// The part of the uid that says what it is: `task` in `task.0003` and `radical.entk.task.0003`.
    pub fn kind(self) -> &'a str {
        let uid = self.uid().strip_prefix("radical.entk.").unwrap_or(self.uid());
        uid.split_once('.').map_or(uid, |(kind, _)| kind)
    }

    /// A task's stage, or a stage's pipeline.
    pub fn parent(self) -> Option<Self> {
        self.session.parents[self.index].map(|parent| Self { index: parent as usize, ..self })
    }

    /// Each state that it entered, with the time, in order.
    pub fn changes(self) -> impl Iterator<Item = (f64, &'a str)> + Clone {
        let state = move |row: &Row| self.session.marks[row.mark as usize].state.as_deref();
        self.rows().iter().filter_map(move |row| Some((row.time, state(row)?)))
    }

    pub(super) fn rows(self) -> &'a [Row] {
        let starts = &self.session.starts;
        &self.session.rows[starts[self.index]..starts[self.index + 1]]
    }
}

fn break_cycles(parents: &mut [Option<u32>]) {
    let mut reached_from = vec![None; parents.len()];
    for first in 0..parents.len() {
        let mut at = first;
        while reached_from[at].is_none() {
            reached_from[at] = Some(first);
            match parents[at].map(|parent| parent as usize) {
                Some(parent) if reached_from[parent] == Some(first) => parents[at] = None,
                Some(parent) => at = parent,
                None => {}
            }
        }
    }
}
