//! Keeps a profile's samples with it when its stacks change.

use super::rows::RowsBuilder;
use super::{Keep, Row, Rows, SampleOptions, SampleSink, Samples, Selection, When};
use crate::cost::check_sum;
use crate::{Body, Cost, Error, Identity, Profile, StackId, Stacks, StacksBuilder};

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

    /// Only the samples that are selected. Times still count from the input's first sample.
    pub fn selected(&self, selection: &Selection) -> Result<Self, Error> {
        selection.check_input(self)?;
        let Body::Stacks(stacks) = &self.body else { return Ok(self.clone()) };
        let Some(Samples { tags, length, rows: Some(rows) }) = self.samples() else {
            return Ok(self.clone());
        };
        let options =
            SampleOptions { selection: selection.clone(), keep: Keep::Times, thread_frames: false };
        let mut sink = SampleSink::new(options);
        sink.start_at(0);
        let locations = sink.stacks.symbols.import(&self.symbols).locations;
        let new_stacks = sink.stacks.graft(stacks, |location| Some(locations[location.index()]));
        let threads: Vec<_> = tags.threads().iter().map(|it| sink.thread(it.clone())).collect();
        let labels: Vec<_> = tags.label_sets().iter().map(|it| sink.labels(it.clone())).collect();
        for (index, row) in rows.all().iter().enumerate() {
            let Some(stack) = new_stacks[row.stack.index()] else { continue };
            let thread = row.thread.map(|id| threads[id.index()]);
            let labels = row.labels.and_then(|id| labels[id.index()]);
            let sample = Row { stack, when: row.when, thread, labels };
            let costs: Vec<_> = rows.costs.iter().map(|costs| costs[index]).enumerate().collect();
            sink.add(sample, &costs)?;
            sink.add_calls(sample, rows.calls(index))?;
        }
        sink.end_at(length.unwrap_or(0));
        let selected = sink.finish(self.header.clone())?;
        selection.check_matches(&[&selected])?;
        Ok(selected)
    }

    /// The profile without what differs from run to run of its samples: their times and threads.
    pub fn with_labels_only(mut self) -> Result<Self, Error> {
        if let Body::Stacks(stacks) = &mut self.body
            && let Some(samples) = stacks.samples.take()
            && !samples.tags.label_sets().is_empty()
        {
            let plain = |row| Moved::whole(Some(Row { when: When::Unknown, thread: None, ..row }));
            let rows = samples.changed(plain)?.rows;
            let (tags, _) = samples.tags.sorted(|_| false, |_| true);
            stacks.samples = Some(Box::new(Samples { tags, length: None, rows }));
            self.is_sorted = false;
        }
        Ok(self)
    }

    /// The profile without the stacks and functions that only samples which were left out had.
    pub(super) fn without_unused_stacks(self) -> Result<Self, Error> {
        let Body::Stacks(stacks) = &self.body else { return Ok(self) };
        let mut copier = Copier::new(&self, stacks);
        let mut new_stacks = vec![None; stacks.nodes.len()];
        for (node, new_stack) in new_stacks.iter_mut().enumerate() {
            let calls = stacks.calls().map_or(0, |calls| calls[node]);
            if calls == 0 && stacks.costs.iter().all(|costs| costs[node] == 0) {
                continue;
            }
            let stack = copier.copy(None, StackId::from_index(node));
            for (event, costs) in stacks.costs.iter().enumerate() {
                copier.builder.add(stack, event, costs[node])?;
            }
            if stacks.calls.is_some() {
                copier.builder.add_calls(stack, calls)?;
            }
            *new_stack = Some(stack);
        }
        copier.builder.carry_samples(stacks, |node| Moved::whole(new_stacks[node]))?;
        copier.builder.finish(self.header.clone())
    }

    /// The profile with each thread's stacks under frames that name it.
    pub(super) fn under_thread_frames(self) -> Result<Self, Error> {
        let Body::Stacks(stacks) = &self.body else { return Ok(self) };
        let Some(samples) = &stacks.samples else { return Ok(self) };
        let mut copier = Copier::new(&self, stacks);
        let mut roots = vec![None; samples.tags.threads().len()];
        let mut moved = samples.changed(|row| {
            let root = row.thread.and_then(|id| {
                *roots[id.index()].get_or_insert_with(|| {
                    let thread = samples.tags.thread(id);
                    let frames = thread.frames.clone().unwrap_or_else(|| vec![thread.to_string()]);
                    copier.named_stack(&frames)
                })
            });
            Moved::whole(Some(Row { stack: copier.copy(root, row.stack), ..row }))
        })?;
        // The frames are in the stacks now, and an archive of them must not get them again.
        moved.tags = moved.tags.without_frames();
        let mut builder = copier.builder;
        if let Some(rows) = &moved.rows {
            rows.add_to(&mut builder)?;
        }
        builder.stacks.samples = Some(Box::new(moved));
        builder.finish(self.header.clone())
    }
}

/// Copies single stacks into a new profile, which gets only the functions that they have.
struct Copier<'a> {
    profile: &'a Profile,
    stacks: &'a Stacks,
    builder: StacksBuilder,
    /// By the root that it was put under and the old stack, the new one.
    copies: foldhash::HashMap<(Option<StackId>, StackId), StackId>,
    locations: Vec<Option<crate::LocationId>>,
}

impl<'a> Copier<'a> {
    fn new(profile: &'a Profile, stacks: &'a Stacks) -> Self {
        let locations = vec![None; profile.symbols.locations().len()];
        let copies = foldhash::HashMap::default();
        Self { profile, stacks, builder: StacksBuilder::default(), copies, locations }
    }

    fn named_stack(&mut self, names: &[String]) -> Option<StackId> {
        let mut stack = None;
        for name in names {
            let frame = self.builder.symbols.add_frame(Identity::named(name), None);
            stack = Some(self.builder.child(stack, frame));
        }
        stack
    }

    fn copy(&mut self, root: Option<StackId>, stack: StackId) -> StackId {
        let mut missing = Vec::new();
        let mut parent = root;
        let mut next = Some(stack);
        while let Some(old) = next {
            if let Some(&copy) = self.copies.get(&(root, old)) {
                parent = Some(copy);
                break;
            }
            missing.push(old);
            next = self.stacks.node(old).parent;
        }
        let symbols = &self.profile.symbols;
        for old in missing.into_iter().rev() {
            let at = self.stacks.node(old).location;
            let location = *self.locations[at.index()].get_or_insert_with(|| {
                let table = &mut self.builder.symbols;
                let function = table.add_identity(symbols.identity(symbols.function_at(at)));
                table.import_location(symbols, symbols.location(at), function)
            });
            let copy = self.builder.child(parent, location);
            self.copies.insert((root, old), copy);
            parent = Some(copy);
        }
        self.copies[&(root, stack)]
    }
}
