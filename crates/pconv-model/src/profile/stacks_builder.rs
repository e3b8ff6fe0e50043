//! Builds a profile from samples.

use std::sync::Arc;

use crate::profile::cost::{add_at, check_sum, grown};
use crate::profile::event_map::EventMap;
use crate::profile::symbol_table::RowIndex;
use crate::{
    Body, Cost, Error, Event, Header, Identity, LocationId, MAX_STACK_DEPTH, NO_STACK, Profile,
    StackId, StackNode, Stacks, SymbolTable, Symbols, TRUNCATED,
};

const BILLION: i128 = 1_000_000_000;

/// Sums samples by stack as they are read, so that memory follows what is distinct.
///
/// Events are columns by number, made on first use, and named at [`finish`](Self::finish).
#[derive(Clone, Debug, Default)]
pub struct StacksBuilder {
    /// Where frames are interned.
    pub symbols: SymbolTable,
    pub(crate) stacks: Stacks,
    /// By node. Most nodes have no other child, and finding one this way misses no cache.
    first_children: Vec<Option<StackId>>,
    /// The roots and the later children.
    index: RowIndex,
    /// By event and node, billionths of a cost. Empty unless the input has fractions.
    pub(crate) fractions: Vec<Vec<Cost>>,
    /// The stack that samples with no frames were given, if there were any.
    pub(crate) frameless: Option<StackId>,
}

impl StacksBuilder {
    /// A builder with room for this many nodes.
    pub(crate) fn with_capacity(nodes: usize) -> Self {
        let mut builder = Self::default();
        builder.stacks.nodes.reserve(nodes);
        builder.first_children.reserve(nodes);
        // About one node in four has an elder sibling.
        builder.index = RowIndex::with_capacity(nodes / 4);
        builder
    }

    /// The stack that `parent` calling `location` makes.
    #[inline]
    pub fn child(&mut self, parent: Option<StackId>, location: LocationId) -> StackId {
        let (node, nodes) = (StackNode { parent, location }, &mut self.stacks.nodes);
        let next = StackId::from_index(nodes.len());
        let first = parent.map(|parent| *self.first_children[parent.index()].get_or_insert(next));
        let id = first.filter(|&it| it == next || nodes[it.index()] == node).unwrap_or_else(|| {
            StackId::from_index(self.index.find_or_claim(node, nodes.len(), |row| nodes[row]))
        });
        if id == next {
            nodes.push(node);
            self.first_children.push(None);
        }
        id
    }

    /// The stack of these frames, outermost first. No frames give the stack [`NO_STACK`].
    pub fn stack(&mut self, frames: impl IntoIterator<Item = LocationId>) -> StackId {
        let stack = frames.into_iter().fold(None, |parent, frame| Some(self.child(parent, frame)));
        stack.unwrap_or_else(|| {
            let frame = self.symbols.add_frame(Identity::named(NO_STACK), None);
            let stack = self.child(None, frame);
            self.frameless = Some(stack);
            stack
        })
    }

    /// The frame to put above the outermost one of a stack that the recorder cut.
    pub fn truncated_frame(&mut self) -> LocationId {
        self.symbols.add_frame(Identity::named(TRUNCATED), None)
    }

    /// Adds to the cost of a stack.
    #[inline]
    pub fn add(&mut self, stack: StackId, event: usize, cost: Cost) -> Result<(), Error> {
        add_at(grown(&mut self.stacks.costs, event), stack.index(), cost)
    }

    /// Adds calls of a stack's last function, made from the stack above it. Once any are added,
    /// the profile has call counts, and stacks with none count as never called.
    #[inline]
    pub fn add_calls(&mut self, stack: StackId, calls: u64) -> Result<(), Error> {
        let sum = grown(self.stacks.calls.get_or_insert_default(), stack.index());
        *sum = sum.checked_add(calls).ok_or(Error::Overflow)?;
        Ok(())
    }

    /// Adds what a node of other stacks costs in each event.
    pub fn copy_costs(&mut self, to: StackId, stacks: &Stacks, node: usize) -> Result<(), Error> {
        for (event, costs) in stacks.costs.iter().enumerate() {
            self.add(to, event, costs[node])?;
        }
        Ok(())
    }

    /// Adds the calls of a node of other stacks, if those have counts.
    pub(crate) fn copy_calls(
        &mut self,
        to: StackId,
        stacks: &Stacks,
        node: usize,
    ) -> Result<(), Error> {
        let Some(calls) = stacks.calls() else { return Ok(()) };
        self.add_calls(to, calls[node])
    }

    /// Forgets the call counts, where only a part of the stacks has them.
    pub(crate) fn drop_calls(&mut self) {
        self.stacks.calls = None;
    }

    /// Adds a weight that may have a fraction, to an event with no decimals of its own.
    ///
    /// [`finish`](Self::finish) gives the event as many decimals as its weights need.
    pub fn add_weight(&mut self, stack: StackId, event: usize, weight: f64) -> Result<(), Error> {
        let (whole, fraction) = split_weight(weight)?;
        self.add(stack, event, whole)?;
        match fraction {
            0 => Ok(()),
            fraction => add_at(grown(&mut self.fractions, event), stack.index(), fraction),
        }
    }

    /// Adds the work of another builder, whose event `n` is `event_of(n)` here, and gives the new
    /// stack of each of its nodes.
    ///
    /// If workers share out chunks as they come, call [`Profile::sorted`] at the end.
    pub fn join(
        &mut self,
        other: &Self,
        event_of: impl Fn(usize) -> usize,
    ) -> Result<Vec<Option<StackId>>, Error> {
        let locations = self.symbols.import(&other.symbols).locations;
        let ids = self.graft(&other.stacks, |location| Some(locations[location.index()]));
        self.add_grafted(other, &ids, event_of)?;
        Ok(ids)
    }

    /// Like [`join`](Self::join), for a builder whose locations and events are numbered alike.
    pub(crate) fn join_tree(&mut self, other: &Self) -> Result<(), Error> {
        let ids = self.graft(&other.stacks, Some);
        self.add_grafted(other, &ids, |event| event)
    }

    fn add_grafted(
        &mut self,
        other: &Self,
        ids: &[Option<StackId>],
        event_of: impl Fn(usize) -> usize,
    ) -> Result<(), Error> {
        self.add_calls_of(&other.stacks, ids)?;
        if let Some(stack) = other.frameless {
            self.frameless = ids[stack.index()];
        }
        let pairs = [
            (&mut self.stacks.costs, &other.stacks.costs),
            (&mut self.fractions, &other.fractions),
        ];
        for (ours, theirs) in pairs {
            for (event, costs) in theirs.iter().enumerate() {
                let column = grown(ours, event_of(event));
                for (id, &cost) in ids.iter().flatten().zip(costs).filter(|(_, cost)| **cost != 0) {
                    add_at(column, id.index(), cost)?;
                }
            }
        }
        Ok(())
    }

    fn add_calls_of(&mut self, stacks: &Stacks, ids: &[Option<StackId>]) -> Result<(), Error> {
        for (&id, &calls) in ids.iter().flatten().zip(stacks.calls.iter().flatten()) {
            self.add_calls(id, calls)?;
        }
        Ok(())
    }

    /// Copies a tree without the frames that `translate` drops, and gives each node's new stack.
    pub(crate) fn graft(
        &mut self,
        stacks: &Stacks,
        mut translate: impl FnMut(LocationId) -> Option<LocationId>,
    ) -> Vec<Option<StackId>> {
        let mut ids: Vec<Option<StackId>> = Vec::with_capacity(stacks.nodes.len());
        for node in &stacks.nodes {
            let parent = node.parent.and_then(|parent| ids[parent.index()]);
            ids.push(translate(node.location).map(|frame| self.child(parent, frame)).or(parent));
        }
        ids
    }

    /// Adds finished stacks whose locations are `locations` here, and gives each node's new stack.
    pub(crate) fn absorb(
        &mut self,
        stacks: &Stacks,
        locations: &[LocationId],
        events: &EventMap,
    ) -> Result<Vec<Option<StackId>>, Error> {
        let ids = self.graft(stacks, |location| Some(locations[location.index()]));
        self.add_calls_of(stacks, &ids)?;
        for (event, source) in events.iter().enumerate() {
            for (&id, &cost) in ids.iter().flatten().zip(stacks.costs(source.column)) {
                self.add(id, event, source.convert(cost)?)?;
            }
        }
        Ok(ids)
    }

    /// Makes the profile.
    pub fn finish(mut self, header: Header) -> Result<Profile, Error> {
        let symbols = std::mem::take(&mut self.symbols).into_symbols();
        self.finish_with(Arc::new(symbols), header)
    }

    /// Makes the profile of stacks whose locations are those of `symbols`.
    pub(crate) fn finish_with(
        self,
        symbols: Arc<Symbols>,
        mut header: Header,
    ) -> Result<Profile, Error> {
        let Self { mut stacks, mut fractions, .. } = self;
        if stacks.nodes.len() > MAX_STACK_DEPTH as usize
            && stacks.depths().contains(&MAX_STACK_DEPTH)
        {
            return Err(Error::TooDeep);
        }
        stacks.costs.resize(header.events.len(), Vec::new());
        if let Some(calls) = &mut stacks.calls {
            calls.resize(stacks.nodes.len(), 0);
        }
        fractions.resize(header.events.len(), Vec::new());
        let columns = stacks.costs.iter_mut().zip(fractions);
        for ((costs, mut fractions), event) in columns.zip(&mut header.events) {
            costs.resize(stacks.nodes.len(), 0);
            check_sum(costs)?;
            if !fractions.is_empty() {
                fractions.resize(costs.len(), 0);
                event.decimals = to_fixed_point(costs, &fractions);
                check_sum(costs)?;
            }
        }
        Ok(Profile::new(header, symbols, Body::Stacks(stacks)))
    }
}

/// A weight as whole units and billionths.
pub(crate) fn split_weight(weight: f64) -> Result<(Cost, Cost), Error> {
    if weight.is_nan() || weight.abs() >= Cost::MAX as f64 {
        return Err(Error::Overflow);
    }
    Ok((weight as Cost, (weight.fract() * BILLION as f64).round() as Cost))
}

/// Joins whole costs and billionths with the fewest decimals that lose nothing, or the most that
/// leave room to merge a thousand such profiles.
pub(crate) fn to_fixed_point(costs: &mut [Cost], fractions: &[Cost]) -> u8 {
    let billionths = |cost: Cost, fraction: Cost| i128::from(cost) * BILLION + i128::from(fraction);
    let sum: i128 = costs.iter().zip(fractions).map(|(&c, &f)| billionths(c, f).abs()).sum();
    let step = |decimals: u8| 10_i128.pow((Event::MAX_DECIMALS - decimals).into());
    let is_enough = |&decimals: &u8| {
        sum / step(decimals + 1) > i128::from(Cost::MAX >> 10)
            || fractions.iter().all(|&fraction| i128::from(fraction) % step(decimals) == 0)
    };
    let decimals = (0..Event::MAX_DECIMALS).find(is_enough).unwrap_or(Event::MAX_DECIMALS);
    for (cost, &fraction) in costs.iter_mut().zip(fractions) {
        let rounded = (billionths(*cost, fraction) + step(decimals) / 2).div_euclid(step(decimals));
        *cost = rounded.clamp(Cost::MIN.into(), Cost::MAX.into()) as Cost;
    }
    decimals
}
