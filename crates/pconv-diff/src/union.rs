//! Both sides of a comparison as one profile, for pictures.

use pconv_model::{
    CallSite, Cost, EdgesBuilder, Figure, FunctionId, Header, Identity, Location, LocationId,
    Profile, StackId, StacksBuilder, Summary, SymbolTable, Totals, UNTRACED,
};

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
            let calls = change.figures.new.or(change.figures.base).and_then(|side| side.calls);
            let root = self.is_root(index);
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
            let site = builder.push_site(CallSite { exact: call.is_exact(), ..site });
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
        let mut builder = StacksBuilder::default();
        let places = self.intern_functions(&mut builder.symbols);
        let mut header = self.union_header();
        let mut means: Vec<[f64; 2]> = Vec::new();
        let Sides { base, new } = self.stacks()?;
        for (slot, stacks) in [base, new].into_iter().enumerate() {
            header.estimated_paths |= stacks.is_estimate;
            let mut ids: Vec<StackId> = Vec::with_capacity(stacks.frames.len());
            for frame in &stacks.frames {
                let place = match frame.function {
                    Some(function) => places[function],
                    None => builder.symbols.add_frame(Identity::named(UNTRACED), None),
                };
                let id = builder.child(frame.parent.map(|parent| ids[parent]), place);
                means.resize(means.len().max(id.index() + 1), [0.0; 2]);
                means[id.index()][slot] += frame.cost;
                ids.push(id);
            }
        }
        for (index, [base, new]) in means.into_iter().enumerate() {
            for (event, cost) in columns(Sides { base, new }.map(|mean| mean.round() as Cost)) {
                builder.add(StackId::from_index(index), event, cost)?;
            }
        }
        Ok(builder.finish(header)?)
    }

    /// A profile with no costs, whose function `n` is that of `changes()[n]`.
    pub fn functions(&self) -> Result<Profile, Error> {
        let mut builder = StacksBuilder::default();
        self.intern_functions(&mut builder.symbols);
        Ok(builder.finish(self.header_with(1))?)
    }

    /// Interns one function for each change, in order, and gives their locations.
    pub(crate) fn intern_functions(&self, symbols: &mut SymbolTable) -> Vec<LocationId> {
        let mut places = Vec::with_capacity(self.changes().len());
        for identity in self.identities() {
            let mut name = identity.name.to_owned();
            // A lambda may now stand on the line of one that was removed.
            let function = loop {
                let function = symbols.add_identity(Identity { name: &name, ..identity });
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
        Header { default_event: UnionEvent::Larger as usize, ..self.header_with(3) }
    }

    /// A header with `count` columns of the compared event.
    pub(crate) fn header_with(&self, count: usize) -> Header {
        let latest = self.sides.new.sum().profile.header();
        let ownership = latest.ownership.for_other_functions();
        Header { ownership, ..latest.derived(vec![self.event().clone(); count]) }
    }
}
