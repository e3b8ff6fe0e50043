//! The figures of one event of a profile. Reports and pictures are given them, and work out none.
//!
//! [`Figures`] is the way in. What the input states is in its [`CallGraph`]. What only whole stacks
//! can tell, such as charged costs and costs by package, is in its [`Attribution`].

pub(crate) mod attribution;
pub(crate) mod call_graph;
mod call_ratios;
pub(crate) mod call_tree;
pub(crate) mod charged;
pub(crate) mod cycles;
mod entries;
pub(crate) mod frame_tree;
pub(crate) mod hot_lines;
pub(crate) mod hot_path;
pub(crate) mod hottest;
pub(crate) mod imports;
pub(crate) mod line_costs;
pub(crate) mod prune;
pub(crate) mod recursive_calls;
pub(crate) mod test_runs;
pub(crate) mod timeline;

use std::sync::{Arc, OnceLock};

use self::charged::Charges;
use crate::names::index::NameIndex;
use crate::transform::filter::cost_under;
use crate::{Attribution, Body, CallGraph, Error, Event, Figure, Names, Packages, Profile};

/// One event of a profile. Each part is worked out when it is first asked for, and then kept, so
/// several outputs can share the work.
#[derive(Debug)]
pub struct Figures<'p> {
    profile: &'p Profile,
    event: usize,
    graph: OnceLock<CallGraph<'p>>,
    packages: OnceLock<Packages>,
    names: OnceLock<Arc<NameIndex>>,
    /// The stacks of a call graph, and the index of the event in them.
    unfolded: OnceLock<Result<(Profile, usize), Error>>,
    /// The packages and names of those stacks, if they have a function that the profile lacks.
    unfolded_packages: OnceLock<Packages>,
    unfolded_names: OnceLock<Arc<NameIndex>>,
    charges: OnceLock<Charges>,
}

impl<'p> Figures<'p> {
    /// Does no work yet.
    pub fn new(profile: &'p Profile, event: usize) -> Self {
        Self {
            profile,
            event,
            graph: OnceLock::new(),
            packages: OnceLock::new(),
            names: OnceLock::new(),
            unfolded: OnceLock::new(),
            unfolded_names: OnceLock::new(),
            unfolded_packages: OnceLock::new(),
            charges: OnceLock::new(),
        }
    }

    /// The figures around a graph that was not pruned, such as one with other totals than usual.
    pub fn of_graph(graph: CallGraph<'p>) -> Self {
        let figures = Self::new(graph.profile(), graph.event_index());
        Self { graph: OnceLock::from(graph), ..figures }
    }

    /// The figures of another event of the profile, which need not find its packages again.
    pub fn of_event(&self, event: usize) -> Self {
        Self { packages: OnceLock::from(self.packages().clone()), ..Self::new(self.profile, event) }
    }

    /// The profile.
    pub fn profile(&self) -> &'p Profile {
        self.profile
    }

    /// The event. It says how much idle time was set aside.
    pub fn event(&self) -> &'p Event {
        &self.profile.events()[self.event]
    }

    /// The index of the event in the profile.
    pub fn event_index(&self) -> usize {
        self.event
    }

    /// Every function and call, with its self cost, total and count.
    pub fn graph(&self) -> &CallGraph<'p> {
        self.graph.get_or_init(|| CallGraph::new(self.profile, self.event))
    }

    /// The package and origin of each function.
    pub fn packages(&self) -> &Packages {
        self.packages.get_or_init(|| Packages::of(self.profile))
    }

    /// The names of the profile's functions.
    pub fn names(&self) -> Names<'p> {
        let symbols = self.profile.symbols();
        let index = self.names.get_or_init(|| Arc::new(NameIndex::new(symbols)));
        Names::with_index(symbols, Arc::clone(index))
    }

    /// The profile as stacks, which are estimated if it has none, and the index of the event in
    /// them. Every function keeps its id.
    pub fn unfolded(&self) -> Result<(&Profile, usize), Error> {
        if matches!(self.profile.body(), Body::Stacks(_)) {
            return Ok((self.profile, self.event));
        }
        let unfold = || {
            let (stacks, event) = self.profile.unfolded_event(self.event)?;
            Ok((stacks.into_owned(), event))
        };
        match self.unfolded.get_or_init(unfold) {
            Ok((stacks, event)) => Ok((stacks, *event)),
            Err(error) => Err(error.clone()),
        }
    }

    /// The figures that are read off the stacks.
    pub fn attribution(&self) -> Result<Attribution<'_>, Error> {
        let is_call_graph = matches!(self.profile.body(), Body::Edges(_));
        let (unfolded, event) = rayon::in_place_scope(|scope| {
            // An estimate takes one core, which leaves another for what is needed beside it.
            if is_call_graph && self.unfolded.get().is_none() {
                scope.spawn(|_| {
                    self.packages();
                    self.graph();
                });
            }
            self.unfolded()
        })?;
        let has_same_functions =
            unfolded.symbols().function_count() == self.profile.symbols().function_count();
        let (packages, names) = if has_same_functions {
            (self.packages(), &self.names)
        } else {
            (self.unfolded_packages.get_or_init(|| Packages::of(unfolded)), &self.unfolded_names)
        };
        let stated = is_call_graph.then(|| self.graph());
        let charges = self.charges.get_or_init(|| {
            let functions = unfolded.symbols().function_ids();
            let is_other: Vec<bool> = functions.map(|it| !packages.is_own(it)).collect();
            Charges::new(unfolded, event, stated, &is_other)
        });
        Ok(Attribution::new(unfolded, event, stated, packages, names, charges))
    }

    /// The profile with only its own functions, as [`Profile::own_code`] gives it. Where the
    /// profile has one event, its stacks are not estimated again.
    pub fn own_code(&self) -> Result<Profile, Error> {
        if self.profile.events().len() == 1 {
            self.profile.own_code_of(self.packages(), self.unfolded()?.0)
        } else {
            self.profile.own_code_of(self.packages(), &*self.profile.unfolded()?)
        }
    }

    /// By function, its total. From stacks, this is much quicker than building the call graph.
    pub fn totals(&self) -> Vec<Figure> {
        let Body::Stacks(stacks) = self.profile.body() else {
            return self.graph().nodes().map(|node| node.total).collect();
        };
        let symbols = self.profile.symbols();
        let exact = !self.profile.header().estimated_paths && !self.event().has_estimated_totals;
        let mut totals = vec![Figure { cost: 0, exact }; symbols.function_count()];
        let function = |node: usize| symbols.function_at(stacks.nodes()[node].location).index();
        let outermost = stacks.outermost_costs(stacks.costs(self.event), totals.len(), function);
        for (node, cost) in outermost.into_iter().enumerate() {
            totals[function(node)].cost += cost;
        }
        totals
    }

    /// The cost while any of the selected functions is on the stack. One may call another, so this
    /// is not the sum of their totals.
    pub fn total_of(&self, selected: &[bool]) -> Result<Figure, Error> {
        let (unfolded, event) = self.unfolded()?;
        Ok(cost_under(self.graph(), unfolded, event, selected))
    }
}
