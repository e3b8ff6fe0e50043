//! The rows of all files, on one clock and grouped by entity.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Interval;
use crate::names::Names;

/// An event, with the state that the row gives.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub(super) event: String,
    /// Only where the row is a change of state.
    pub(super) state: Option<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row<Time = f64> {
    pub(super) time: Time,
    pub(super) entity: u32,
    pub(super) mark: u32,
}

/// What a set of `.prof` files recorded.
#[derive(Debug)]
pub struct Session {
    pub(super) uids: Names,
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

    /// The entities whose uid is accepted, among those anywhere under `ancestor` if one is given.
    pub fn select(
        &self,
        ancestor: Option<Entity>,
        accepts: impl Fn(&str) -> bool,
    ) -> Vec<Entity<'_>> {
        let mut is_under = vec![ancestor.is_none(); self.parents.len()];
        if let Some(ancestor) = ancestor {
            for (_, entity) in super::tree(&self.entities().collect::<Vec<_>>()) {
                is_under[entity.index] = (entity.parent())
                    .is_some_and(|parent| parent.index == ancestor.index || is_under[parent.index]);
            }
        }
        self.entities().filter(|entity| is_under[entity.index] && accepts(entity.uid())).collect()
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
        self.session.uids.get(self.index)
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
        &self.session.rows[Range { start: starts[self.index], end: starts[self.index + 1] }]
    }
}
