//! The table of samples.

use super::{LabelsId, Tags, ThreadId};
use crate::profile::cost::{add_at, grown};
use crate::profile::symbol_table::RowIndex;
use crate::{Cost, Error, StackId};

/// What a profile knows about its samples beyond their stacks.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// The input's threads and labels, whether they were selected or not.
    pub(crate) tags: Tags,
    pub(crate) length: Option<i64>,
    pub(crate) rows: Option<Rows>,
}

impl Samples {
    /// The input's threads and labels, whether they were selected or not.
    pub fn tags(&self) -> &Tags {
        &self.tags
    }

    /// The nanoseconds from the input's first sample to the end of its last, if it has times.
    pub fn length(&self) -> Option<i64> {
        self.length
    }

    /// The selected samples, if an output asked for them. They add up to the stacks' costs.
    pub fn rows(&self) -> Option<&Rows> {
        self.rows.as_ref()
    }
}

/// When a sample was taken, in nanoseconds. In a finished profile they count from the first sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum When {
    /// The input does not say.
    Unknown,
    /// It only says in what order they were taken.
    Nth(u64),
    /// A moment. The sample is in a range or out of it, whole.
    At(i64),
    /// The stack was the whole stack for all this time, and counts for the part inside a range.
    Span {
        /// Its first moment.
        start: i64,
        /// The moment after its last.
        end: i64,
    },
}

impl When {
    /// The start and the end, which for a moment are the same.
    #[inline]
    pub fn bounds(self) -> Option<(i64, i64)> {
        match self {
            Self::Unknown | Self::Nth(_) => None,
            Self::At(time) => Some((time, time)),
            Self::Span { start, end } => Some((start, end.max(start))),
        }
    }

    /// Whether it is a time.
    pub fn is_known(self) -> bool {
        self.bounds().is_some()
    }

    /// The same, counted from `origin`.
    #[inline]
    pub(crate) fn since(self, origin: i64) -> Self {
        match self {
            Self::Unknown | Self::Nth(_) => self,
            Self::At(time) => Self::At(time.saturating_sub(origin)),
            Self::Span { start, end } => {
                Self::Span { start: start.saturating_sub(origin), end: end.saturating_sub(origin) }
            }
        }
    }
}

/// A sample without its costs, or all those that have no time and are otherwise alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    /// What was running.
    pub stack: StackId,
    /// When.
    pub when: When,
    /// On which thread.
    pub thread: Option<ThreadId>,
    /// With which labels.
    pub labels: Option<LabelsId>,
}

impl Row {
    /// A sample of which only the stack is known.
    #[inline]
    pub fn of(stack: StackId) -> Self {
        Self { stack, when: When::Unknown, thread: None, labels: None }
    }
}

/// Samples and their costs. In a sorted profile they go by thread, and then by time.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub(crate) rows: Vec<Row>,
    /// By event, then by row.
    pub(crate) costs: Vec<Vec<Cost>>,
    /// By row. Empty unless calls were counted.
    pub(crate) calls: Vec<Cost>,
}

impl Rows {
    /// Every row.
    pub fn all(&self) -> &[Row] {
        &self.rows
    }

    /// By row, the cost in one event.
    pub fn costs(&self, event: usize) -> &[Cost] {
        &self.costs[event]
    }

    /// How many calls of the innermost frame began in a row.
    pub fn calls(&self, row: usize) -> u64 {
        self.calls.get(row).map_or(0, |calls| calls.unsigned_abs())
    }

    /// Whether the rows are single samples, in the order in which they were taken.
    pub fn are_in_order(&self) -> bool {
        self.rows.iter().any(|row| row.when != When::Unknown)
    }

    /// Puts the rows in an order that does not depend on how they were read.
    pub(crate) fn sort(&mut self) {
        let key = |index: usize| {
            let row = &self.rows[index];
            let turn = if let When::Nth(turn) = row.when { turn } else { 0 };
            (row.thread, row.when.bounds(), turn, row.stack, row.labels)
        };
        let amounts = |index: usize| self.costs.iter().map(move |costs| costs[index]);
        let mut order: Vec<u32> = (0..self.rows.len() as u32).collect();
        // Rows mostly come in runs that are in order already, which the stable sort makes use of.
        order.sort_by(|&a, &b| {
            let [a, b] = [a as usize, b as usize];
            key(a).cmp(&key(b)).then_with(|| amounts(a).cmp(amounts(b)))
        });
        self.rows = order.iter().map(|&old| self.rows[old as usize]).collect();
        for column in self.costs.iter_mut().chain([&mut self.calls]).filter(|it| !it.is_empty()) {
            *column = order.iter().map(|&old| column[old as usize]).collect();
        }
    }
}

/// [`Rows`] under construction. Columns are as long as their last cost needs.
#[derive(Clone, Debug, Default)]
pub(crate) struct RowsBuilder {
    pub(crate) table: Rows,
    /// By event and row, billionths of a cost. Empty unless the input has fractions.
    pub(crate) fractions: Vec<Vec<Cost>>,
    /// The rows with no time.
    index: RowIndex,
}

impl RowsBuilder {
    /// The number of the row for a sample. Those with no time share a row if they are alike.
    #[inline]
    pub(crate) fn row(&mut self, row: Row) -> usize {
        let rows = &mut self.table.rows;
        let mut number = rows.len();
        if row.when == When::Unknown {
            number = self.index.find_or_claim(row, number, |it| rows[it]);
        }
        if number == rows.len() {
            rows.push(row);
        }
        number
    }

    #[inline]
    pub(crate) fn add(&mut self, row: usize, event: usize, cost: Cost) -> Result<(), Error> {
        add_at(grown(&mut self.table.costs, event), row, cost)
    }

    pub(crate) fn add_calls(&mut self, row: usize, calls: Cost) -> Result<(), Error> {
        if calls == 0 { Ok(()) } else { add_at(&mut self.table.calls, row, calls) }
    }

    /// The table, with a whole column for each of `events`.
    pub(crate) fn finish(self, events: usize) -> Rows {
        let mut table = self.table;
        table.costs.resize(events, Vec::new());
        for costs in &mut table.costs {
            costs.resize(table.rows.len(), 0);
        }
        if !table.calls.is_empty() {
            table.calls.resize(table.rows.len(), 0);
        }
        table
    }
}
