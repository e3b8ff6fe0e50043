//! Keeps a profile's samples with it when its stacks change.

use super::rows::RowsBuilder;
use super::{Row, Rows, Samples, When};
use crate::profile::cost::check_sum;
use crate::{Body, Cost, Error, Profile, StackId, Stacks, StacksBuilder};

impl Rows {
    /// Adds each row's costs and calls to its stack.
    pub(crate) fn add_to(&self, builder: &mut StacksBuilder) -> Result<(), Error> {
        for (event, costs) in self.costs.iter().enumerate() {
            check_sum(costs)?;
            for (row, &cost) in self.rows.iter().zip(costs) {
                builder.add(row.stack, event, cost)?;
            }
        }
        for (row, calls) in self.rows.iter().zip(&self.calls) {
            builder.add_calls(row.stack, calls.unsigned_abs())?;
        }
        Ok(())
    }

    /// The rows that `moved` makes of these. For each it gives the new row that gets its costs, if
    /// any does, and the same for its calls.
    fn changed(&self, mut moved: impl FnMut(Row) -> Moved<Row>) -> Result<Self, Error> {
        let mut builder = RowsBuilder::default();
        for (index, &row) in self.rows.iter().enumerate() {
            let Moved { costs, calls } = moved(row);
            let mut number = None;
            if let Some(row) = costs.filter(|_| self.costs.iter().any(|costs| costs[index] != 0)) {
                let number = *number.insert(builder.row(row));
                for (event, costs) in self.costs.iter().enumerate() {
                    builder.add(number, event, costs[index])?;
                }
            }
            if let Some(row) = calls.filter(|_| self.calls(index) > 0) {
                let number = number.filter(|_| calls == costs).unwrap_or_else(|| builder.row(row));
                builder.add_calls(number, self.calls[index])?;
            }
        }
        Ok(builder.finish(self.costs.len()))
    }
}

/// Where the costs and the calls of something go. A filter may keep the one and not the other.
#[derive(Clone, Copy)]
pub(crate) struct Moved<T> {
    pub(crate) costs: Option<T>,
    pub(crate) calls: Option<T>,
}

impl<T: Copy> Moved<T> {
    pub(crate) fn whole(to: Option<T>) -> Self {
        Self { costs: to, calls: to }
    }
}

impl Samples {
    pub(super) fn changed(&self, moved: impl FnMut(Row) -> Moved<Row>) -> Result<Self, Error> {
        let rows = self.rows.as_ref().map(|rows| rows.changed(moved)).transpose()?;
        Ok(Self { tags: self.tags.clone(), length: self.length, rows })
    }
}

impl StacksBuilder {
    /// Takes over the samples of `source`, where `moved` says what became of each of its nodes.
    pub(crate) fn carry_samples(
        &mut self,
        source: &Stacks,
        moved: impl Fn(usize) -> Moved<StackId>,
    ) -> Result<(), Error> {
        let Some(samples) = &source.samples else { return Ok(()) };
        let carried = samples.changed(|row| {
            let Moved { costs, calls } = moved(row.stack.index());
            let with_stack = |stack| Row { stack, ..row };
            Moved { costs: costs.map(with_stack), calls: calls.map(with_stack) }
        })?;
        self.stacks.samples = Some(Box::new(carried));
        Ok(())
    }
}

impl Stacks {
    /// Takes the cost in one event from the stacks that end at the selected nodes.
    pub(crate) fn clear_costs(&mut self, event: usize, selected: &[bool]) {
        for (cost, _) in self.costs[event].iter_mut().zip(selected).filter(|it| *it.1) {
            *cost = 0;
        }
        if let Some(rows) = self.samples.as_mut().and_then(|samples| samples.rows.as_mut()) {
            for (cost, row) in rows.costs[event].iter_mut().zip(&rows.rows) {
                if selected[row.stack.index()] {
                    *cost = 0;
                }
            }
        }
    }

    /// The samples with their cost in an event or, if none were kept, a row for each stack.
    pub fn rows(&self, event: usize) -> impl Iterator<Item = (Row, Cost)> {
        let kept = self.samples.as_ref().and_then(|samples| samples.rows.as_ref());
        let costs = kept.map_or(self.costs(event), |rows| rows.costs(event));
        costs.iter().enumerate().map(move |(index, &cost)| match kept {
            Some(rows) => (rows.rows[index], cost),
            None => (Row::of(StackId::from_index(index)), cost),
        })
    }
}

impl Profile {
    /// When the samples were taken, on which threads and with which labels, if the input says.
    pub fn samples(&self) -> Option<&Samples> {
        match &self.body {
            Body::Stacks(stacks) => stacks.samples.as_deref(),
            Body::Edges(_) => None,
        }
    }

    /// Lets go of the single samples, and keeps their sums by stack.
    pub fn forget_rows(&mut self) {
        if let Body::Stacks(Stacks { samples: Some(samples), .. }) = &mut self.body {
            samples.rows = None;
        }
    }

    /// The profile without what differs from run to run of its samples: their times and threads,
    /// and labels that are the arguments of calls.
    pub fn with_labels_only(mut self) -> Result<Self, Error> {
        if let Body::Stacks(stacks) = &mut self.body
            && let Some(samples) = stacks.samples.take()
            && !samples.tags.label_sets().is_empty()
            && !self.header.traits.labels_are_arguments
        {
            let plain = |row| Moved::whole(Some(Row { when: When::Unknown, thread: None, ..row }));
            let rows = samples.changed(plain)?.rows;
            let (tags, _) = samples.tags.sorted(|_| false, |_| true);
            stacks.samples = Some(Box::new(Samples { tags, length: None, rows }));
            self.is_sorted = false;
        }
        Ok(self)
    }
}
