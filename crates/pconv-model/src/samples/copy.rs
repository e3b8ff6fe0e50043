//! New stacks for a profile whose samples were selected, or are put under their threads.

use super::{Moved, Row};
use crate::{Body, Error, Identity, LocationId, Profile, StackId, Stacks, StacksBuilder};

impl Profile {
    /// The profile without the stacks and functions that only samples which were left out had.
    pub(super) fn without_unused_stacks(self) -> Result<Self, Error> {
        let Body::Stacks(stacks) = &self.body else { return Ok(self) };
        let is_used =
            |node: usize| stacks.has_cost(node) || stacks.calls().is_some_and(|it| it[node] > 0);
        let mut is_needed: Vec<bool> = (0..stacks.nodes.len()).map(is_used).collect();
        for (index, node) in stacks.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                is_needed[parent.index()] |= is_needed[index];
            }
        }
        let mut copier = Copier::new(&self, stacks);
        let mut new_stacks = vec![None; stacks.nodes.len()];
        for (index, node) in stacks.nodes.iter().enumerate() {
            if is_needed[index] {
                let parent = node.parent.and_then(|parent| new_stacks[parent.index()]);
                let stack = copier.child(parent, node.location);
                copier.builder.copy_costs(stack, stacks, index)?;
                copier.builder.copy_calls(stack, stacks, index)?;
                new_stacks[index] = Some(stack);
            }
        }
        let moved = |node: usize| Moved::whole(new_stacks[node].filter(|_| is_used(node)));
        copier.builder.carry_samples(stacks, moved)?;
        copier.builder.finish(self.header.clone())
    }

    /// The profile with each thread's stacks under frames that name it.
    ///
    /// A thread's samples of the stack `frameless` count for the thread's own frame.
    pub(super) fn under_thread_frames(self, frameless: Option<StackId>) -> Result<Self, Error> {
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
            let stack = match root {
                Some(root) if frameless == Some(row.stack) => root,
                _ => copier.copy(root, row.stack),
            };
            Moved::whole(Some(Row { stack, ..row }))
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
    locations: Vec<Option<LocationId>>,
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

    /// The new stack in which `parent` calls the old location `at`.
    fn child(&mut self, parent: Option<StackId>, at: LocationId) -> StackId {
        let symbols = &self.profile.symbols;
        let location = *self.locations[at.index()].get_or_insert_with(|| {
            let table = &mut self.builder.symbols;
            let function = table.add_identity(symbols.identity(symbols.function_at(at)));
            table.import_location(symbols, symbols.location(at), function)
        });
        self.builder.child(parent, location)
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
        for old in missing.into_iter().rev() {
            let copy = self.child(parent, self.stacks.node(old).location);
            self.copies.insert((root, old), copy);
            parent = Some(copy);
        }
        self.copies[&(root, stack)]
    }
}
