//! The threads and labels of profiles that are added up. Their times have no common start.

use super::rows::RowsBuilder;
use super::{Row, Samples, Tags, When};
use crate::profile::event_map::EventMap;
use crate::{Cost, Error, Lists, StackId, Stacks, apportion};

/// The running sum of the samples of many profiles.
#[derive(Default)]
pub(crate) struct SampleSum {
    tags: Tags,
    rows: RowsBuilder,
}

impl SampleSum {
    /// Adds the samples of `stacks`, whose nodes are `new_stacks` in the sum.
    pub(crate) fn add(
        &mut self,
        stacks: &Stacks,
        new_stacks: &[Option<StackId>],
        events: &EventMap,
    ) -> Result<(), Error> {
        let Some(samples) = &stacks.samples else { return Ok(()) };
        let new_tags = self.tags.import(&samples.tags);
        let Some(rows) = &samples.rows else { return Ok(()) };
        for (index, row) in rows.all().iter().enumerate() {
            let Some(stack) = new_stacks[row.stack.index()] else { continue };
            let thread = new_tags.thread(row.thread);
            let labels = new_tags.labels(row.labels);
            let number = self.rows.row(Row { stack, when: When::Unknown, thread, labels });
            for (event, source) in events.iter().enumerate() {
                self.rows.add(number, event, source.convert(rows.costs(source.column)[index])?)?;
            }
            self.rows.add_calls(number, rows.calls.get(index).copied().unwrap_or(0))?;
        }
        Ok(())
    }

    /// Gives the finished sum of the stacks its samples. What no row explains came from profiles
    /// with no threads or labels, and gets rows that have none.
    pub(crate) fn finish(mut self, sum: &mut Stacks) -> Result<(), Error> {
        if self.tags.is_empty() {
            return Ok(());
        }
        let has_rows = !self.rows.table.rows.is_empty();
        if has_rows {
            for (event, costs) in sum.costs.iter().enumerate() {
                let explained = self.rows.table.costs.get(event).map_or(&[][..], Vec::as_slice);
                for (stack, cost) in self.unexplained(costs.clone(), explained) {
                    let number = self.rows.row(Row::of(stack));
                    self.rows.add(number, event, cost)?;
                }
            }
            let calls = sum.calls.iter().flatten().map(|&calls| calls as Cost).collect();
            if sum.calls.is_none() {
                self.rows.table.calls.clear();
            }
            for (stack, calls) in self.unexplained(calls, &self.rows.table.calls) {
                let number = self.rows.row(Row::of(stack));
                self.rows.add_calls(number, calls)?;
            }
        }
        let (tags, new_tags) = self.tags.sorted(|_| true, |_| true);
        let mut rows = has_rows.then(|| self.rows.finish(sum.costs.len()));
        for row in rows.iter_mut().flat_map(|rows| &mut rows.rows) {
            row.thread = new_tags.thread(row.thread);
            row.labels = new_tags.labels(row.labels);
        }
        sum.samples = Some(Box::new(Samples { tags, length: None, rows }));
        Ok(())
    }

    /// What is left of the amounts by node when those by row are taken away.
    fn unexplained(&self, mut by_node: Vec<Cost>, by_row: &[Cost]) -> Vec<(StackId, Cost)> {
        for (row, &amount) in self.rows.table.rows.iter().zip(by_row) {
            let rest = &mut by_node[row.stack.index()];
            *rest = rest.saturating_sub(amount);
        }
        let rests = by_node.into_iter().enumerate().filter(|&(_, rest)| rest != 0);
        rests.map(|(node, rest)| (StackId::from_index(node), rest)).collect()
    }
}

impl Stacks {
    /// After the costs of the stacks were scaled, shares them out among their rows again.
    pub(crate) fn rescale_samples(&mut self) {
        let Some(rows) = self.samples.as_mut().and_then(|samples| samples.rows.as_mut()) else {
            return;
        };
        let by_stack = rows.rows.iter().map(|row| row.stack.index()).zip(0_usize..);
        let rows_of = Lists::new(self.nodes.len(), by_stack);
        let calls: Vec<Cost> = self.calls.iter().flatten().map(|&calls| calls as Cost).collect();
        let columns = rows.costs.iter_mut().zip(&self.costs).chain([(&mut rows.calls, &calls)]);
        for (by_row, by_node) in columns.filter(|(by_row, _)| !by_row.is_empty()) {
            for (node, &amount) in by_node.iter().enumerate() {
                let weights: Vec<Cost> = rows_of[node].iter().map(|&row| by_row[row]).collect();
                for (&row, part) in rows_of[node].iter().zip(apportion(amount, &weights)) {
                    by_row[row] = part;
                }
            }
        }
    }
}
