//! Costs by location and by call site.

use crate::{Cost, Figure, FunctionId, LocationId, StringId, Symbols};

/// All calls from one location to one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite {
    /// Where the calls are made.
    pub from: LocationId,
    /// What is called.
    pub callee: FunctionId,
    /// The callee's [context](crate::Location::context).
    pub context: Option<StringId>,
    /// How many calls, recursive ones included.
    pub calls: Option<u64>,
    /// How many of them were not recursive.
    pub primitive_calls: Option<u64>,
    /// False if the site's costs are estimates, or count nested calls again.
    pub exact: bool,
}

impl CallSite {
    /// A site with exact costs and an unknown number of primitive calls.
    pub fn new(from: LocationId, callee: FunctionId, calls: Option<u64>) -> Self {
        Self { from, callee, context: None, calls, primitive_calls: None, exact: true }
    }
}

/// What is known of a function apart from its costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The calls that the profiler recorded for the function itself, recursive ones included.
    pub calls: Option<u64>,
    /// How many of them were not recursive.
    pub primitive_calls: Option<u64>,
    /// The function is entered from outside the profile. It may have callers too.
    pub root: bool,
}

/// A call graph as a profiler recorded it. Cost tables are by event, then by row.
///
/// Figures here are not yet clamped to each other; those of a [`CallGraph`](crate::CallGraph) are.
#[derive(Clone, Debug, Default)]
pub struct Edges {
    pub(crate) self_costs: Vec<Vec<Cost>>,
    pub(crate) sites: Vec<CallSite>,
    pub(crate) site_costs: Vec<Vec<Cost>>,
    /// Empty unless the format records it.
    pub(crate) site_self_costs: Vec<Vec<Cost>>,
    pub(crate) summaries: Vec<Summary>,
    pub(crate) totals: Vec<Vec<Figure>>,
    pub(crate) estimated_self_costs: Vec<bool>,
    pub(crate) recorded_order: Vec<FunctionId>,
    pub(crate) untraced: Vec<Cost>,
    pub(crate) nested: bool,
}

impl Edges {
    /// By location, the self cost.
    pub fn self_costs(&self, event: usize) -> &[Cost] {
        &self.self_costs[event]
    }

    /// By function, the self cost.
    pub fn function_self_costs(&self, symbols: &Symbols, event: usize) -> Vec<Cost> {
        let mut sums = vec![0; symbols.function_count()];
        for (location, cost) in symbols.locations().iter().zip(&self.self_costs[event]) {
            sums[location.function.index()] += cost;
        }
        sums
    }

    /// By function, whether a filter left its self cost an estimate.
    pub fn estimated_self_costs(&self) -> &[bool] {
        &self.estimated_self_costs
    }

    /// Every call site. One caller may call one callee from many.
    pub fn sites(&self) -> &[CallSite] {
        &self.sites
    }

    /// The caller and callee of every site, as function indexes.
    pub fn ends(&self, symbols: &Symbols) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.sites.iter().map(|site| (symbols.function_at(site.from).index(), site.callee.index()))
    }

    /// By site, the cost of the calls, their callees included.
    pub fn site_costs(&self, event: usize) -> &[Cost] {
        &self.site_costs[event]
    }

    /// By site, the callee's self cost in those calls. Only Python's profilers and gprof record it.
    pub fn site_self_costs(&self, event: usize) -> Option<&[Cost]> {
        self.site_self_costs.get(event).map(Vec::as_slice)
    }

    /// By function, its calls and whether it is a root.
    pub fn summaries(&self) -> &[Summary] {
        &self.summaries
    }

    /// By function, the total as recorded, or as worked out from each input before merging.
    pub fn totals(&self, event: usize) -> &[Figure] {
        &self.totals[event]
    }

    /// Every function, in the order of the input's entries.
    pub fn recorded_order(&self) -> &[FunctionId] {
        &self.recorded_order
    }

    /// Cost that is in the profile total and in no function's self cost.
    pub fn untraced(&self, event: usize) -> Cost {
        self.untraced[event]
    }

    /// Whether a site counts every call, also one nested in another, as in callgrind files. Then
    /// what enters a function equals its self cost plus what leaves it, even in a cycle. Otherwise
    /// a site counts only its outermost calls, as in pstats.
    pub fn is_nested(&self) -> bool {
        self.nested
    }

    /// Whether the event has negative costs, which exempts it from `self ≤ total ≤ profile total`.
    pub fn is_signed(&self, event: usize) -> bool {
        self.self_costs[event].iter().any(|&cost| cost < 0)
    }
}
