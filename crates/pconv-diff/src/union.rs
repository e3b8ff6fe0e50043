//! Both sides of a comparison as one profile, for pictures.

use pconv_model::{
    Body, CallSite, Cost, EdgesBuilder, Event, Figure, FunctionId, Header, Identity, Location,
    LocationId, Profile, StackId, StacksBuilder, Summary, SymbolTable, Totals,
};
use rayon::prelude::*;

use crate::{Comparison, Error, Sides};

/// The events of a union, which `as usize` turns into their indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnionEvent {
    /// The costs of the base.
    Base,
    /// The costs of the new side.
    New,
    /// The larger of the two, by which to prune and size, so that removed code shows too.
    Larger,
}

/// A cost in each [`UnionEvent`].
fn columns(costs: Sides<Cost>) -> impl Iterator<Item = (usize, Cost)> {
    let larger = std::cmp::max_by_key(costs.base, costs.new, |cost| cost.unsigned_abs());
    [costs.base, costs.new, larger].into_iter().enumerate()
}

impl Comparison<'_> {
    /// Every function and call of either side, with the [`UnionEvent`]s.
    ///
    /// Function `n` is that of `changes()[n]`. Counts of calls are the new side's, else the base's.
    pub fn union(&self) -> Result<Profile, Error> {
        let mut builder = EdgesBuilder::default();
        let places = self.intern_functions(&mut builder.symbols);
        for (index, change) in self.changes().iter().enumerate() {
            let function = FunctionId::from_index(index);
            let is_root = |run: &crate::runs::Run<'_>| {
                run.node(index).is_some_and(|node| run.graph.node(node).root)
            };
            let calls = change.figures.new.or(change.figures.base).and_then(|side| side.calls);
            let root = self.runs.iter().any(is_root);
            builder.add_summary(function, Summary { calls, primitive_calls: None, root })?;
            for (event, cost) in columns(change.self_cost()) {
                builder.add_self(places[index], event, cost)?;
            }
            for (event, cost) in columns(change.total()) {
                builder.add_total(function, event, Figure { cost, exact: change.is_exact() })?;
            }
        }
        for call in self.calls() {
            let sides = [call.figures.new, call.figures.base];
            let calls = sides.iter().flatten().next().and_then(|side| side.calls);
            let site =
                CallSite::new(places[call.caller], FunctionId::from_index(call.callee), calls);
            let exact = sides.iter().flatten().all(|side| side.total.exact);
            let site = builder.push_site(CallSite { exact, ..site });
            for (event, cost) in columns(call.total()) {
                builder.add_site_cost(site, event, cost)?;
            }
        }
        let totals = Totals::Settled { nested: false };
        Ok(builder.finish(self.union_header(), totals, &mut Vec::new())?)
    }

    /// Like [`union`](Self::union), as stacks. With repeated runs a stack's cost is the mean.
    ///
    /// Runs without stacks are unfolded, so their paths are estimates.
    pub fn union_of_stacks(&self) -> Result<Profile, Error> {
        let unfolded: Vec<_> = (self.runs.par_iter())
            .map(|run| run.graph.profile().unfolded_event(run.graph.event_index()))
            .collect::<Result<_, _>>()?;
        let mut builder = StacksBuilder::default();
        let places = self.intern_functions(&mut builder.symbols);
        let mut header = self.union_header();
        let mut sums: Vec<[i128; 2]> = Vec::new();
        for (number, (run, (profile, event))) in self.runs.iter().zip(&unfolded).enumerate() {
            let Body::Stacks(stacks) = profile.body() else { continue };
            header.estimated_paths |= profile.header().estimated_paths;
            let mut ids: Vec<StackId> = Vec::with_capacity(stacks.nodes().len());
            for (node, &cost) in stacks.nodes().iter().zip(stacks.costs(*event)) {
                let function = profile.symbols().function_at(node.location);
                // Unfolding may add a function of its own, for untraced time.
                let place = match run.function_of.get(function.index()) {
                    Some(&shared) => places[shared],
                    None => builder.symbols.add_frame(profile.symbols().identity(function), None),
                };
                let id = builder.child(node.parent.map(|parent| ids[parent.index()]), place);
                sums.resize(sums.len().max(id.index() + 1), [0; 2]);
                sums[id.index()][usize::from(number >= self.base_runs)] +=
                    i128::from(run.cost(cost));
                ids.push(id);
            }
        }
        let counts = self.run_counts();
        for (index, [base, new]) in sums.into_iter().enumerate() {
            let means = Sides { base: base / counts.base as i128, new: new / counts.new as i128 };
            for (event, cost) in columns(means.map(|mean| mean as Cost)) {
                builder.add(StackId::from_index(index), event, cost)?;
            }
        }
        Ok(builder.finish(header)?)
    }

    /// Interns one function for each change, in order, and gives their locations.
    fn intern_functions(&self, symbols: &mut SymbolTable) -> Vec<LocationId> {
        let mut places = Vec::with_capacity(self.changes().len());
        for change in self.changes() {
            let mut name = change.identity.name.to_owned();
            // A lambda may now stand on the line of one that was removed.
            let function = loop {
                let function = symbols.add_identity(Identity { name: &name, ..change.identity });
                if function.index() == places.len() {
                    break function;
                }
                name.push('′');
            };
            places.push(symbols.add_location(Location::within(function)));
        }
        places
    }

    fn union_header(&self) -> Header {
        let latest = self.runs.last().map(|run| run.graph.profile().header());
        let events: Vec<Event> = vec![self.event().clone(); 3];
        let header = match latest {
            Some(latest) => latest.derived(events),
            None => Header::new("", events),
        };
        Header { default_event: UnionEvent::Larger as usize, ..header }
    }
}
