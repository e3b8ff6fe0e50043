//! Keeps a profile's samples with it when its stacks change.

use super::rows::RowsBuilder;
use super::{Row, Rows, Samples};
use crate::cost::check_sum;
use crate::{Body, Error, Identity, Profile, StackId, Stacks, StacksBuilder};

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

    /// The rows as `change` makes them, without those that it drops.
    pub(crate) fn changed(
        &self,
        mut change: impl FnMut(Row) -> Option<Row>,
    ) -> Result<Self, Error> {
        let mut builder = RowsBuilder::default();
        for (index, &row) in self.rows.iter().enumerate() {
            let Some(row) = change(row) else { continue };
            let number = builder.row(row);
            for (event, costs) in self.costs.iter().enumerate() {
                builder.add(number, event, costs[index])?;
            }
            builder.add_calls(number, self.calls.get(index).copied().unwrap_or(0))?;
        }
        Ok(builder.finish(self.costs.len()))
    }
}

impl Samples {
    fn changed(&self, change: impl FnMut(Row) -> Option<Row>) -> Result<Self, Error> {
        let rows = self.rows.as_ref().map(|rows| rows.changed(change)).transpose()?;
        Ok(Self { tags: self.tags.clone(), length: self.length, rows })
    }
}

impl StacksBuilder {
    /// Takes over the samples of `source`, where `new_stack` says which stack got the cost of each
    /// of its nodes.
    pub(crate) fn carry_samples(
        &mut self,
        source: &Stacks,
        new_stack: impl Fn(usize) -> Option<StackId>,
    ) -> Result<(), Error> {
        if let Some(samples) = &source.samples {
            let moved = |row: Row| Some(Row { stack: new_stack(row.stack.index())?, ..row });
            self.stacks.samples = Some(Box::new(samples.changed(moved)?));
        }
        Ok(())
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
        copier.builder.carry_samples(stacks, |node| new_stacks[node])?;
        copier.builder.finish(self.header.clone())
    }

    /// The profile with each thread's stacks under frames that name it.
    pub(super) fn under_thread_frames(self) -> Result<Self, Error> {
        let Body::Stacks(stacks) = &self.body else { return Ok(self) };
        let Some(samples) = &stacks.samples else { return Ok(self) };
        let mut copier = Copier::new(&self, stacks);
        let mut roots = vec![None; samples.tags.threads().len()];
        let moved = samples.changed(|row| {
            let root = row.thread.and_then(|id| {
                *roots[id.index()].get_or_insert_with(|| {
                    let thread = samples.tags.thread(id);
                    let frames = thread.frames.clone().unwrap_or_else(|| vec![thread.to_string()]);
                    copier.named_stack(&frames)
                })
            });
            Some(Row { stack: copier.copy(root, row.stack), ..row })
        })?;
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
