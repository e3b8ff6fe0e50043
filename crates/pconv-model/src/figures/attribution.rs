//! Whose cost it is: charged costs and costs by package, read off stacks.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::charged::{self, Charges};
use crate::names::index::NameIndex;
use crate::transform::by_package::packages_by_node;
use crate::{
    CallGraph, Cost, Error, Event, Figure, FunctionId, Names, Origin, Package, Packages, Profile,
    Remark, SMALLER, Stacks, Symbols,
};

/// Own code that is charged with less than one part in this many of the cost says too little to
/// lead a report.
const LEAST_OWN_PART: Cost = 20;

/// One event of a profile as stacks, with the packages of their functions. It comes from
/// [`Figures::attribution`](crate::Figures::attribution).
///
/// Every function of the profile keeps its id.
#[derive(Clone, Debug)]
pub struct Attribution<'p> {
    unfolded: Cow<'p, Profile>,
    /// Those of `unfolded`, which stay the same when its stacks are rearranged.
    symbols: &'p Symbols,
    event: usize,
    stated: Option<&'p CallGraph<'p>>,
    packages: &'p Packages,
    names: &'p OnceLock<Arc<NameIndex>>,
    charges: &'p Charges,
}

/// The costs of one package.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackageCost {
    /// An index into [`Packages::all`].
    pub package: usize,
    /// Cost in its functions, and in the built-ins that they call.
    pub self_cost: Figure,
    /// Cost while any of its functions is on the stack.
    pub total: Figure,
}

impl<'p> Attribution<'p> {
    pub(super) fn new(
        unfolded: &'p Profile,
        event: usize,
        stated: Option<&'p CallGraph<'p>>,
        packages: &'p Packages,
        names: &'p OnceLock<Arc<NameIndex>>,
        charges: &'p Charges,
    ) -> Self {
        Self {
            unfolded: Cow::Borrowed(unfolded),
            symbols: unfolded.symbols(),
            event,
            stated,
            packages,
            names,
            charges,
        }
    }

    /// The same with each recursion going round only once.
    pub fn without_recursion(&self) -> Result<Self, Error> {
        Ok(self.with_stacks(self.unfolded.without_recursion()?))
    }

    /// The same without the library frames that lead from one own function to another, but for the
    /// first. Those right above a function that is `spared` stay.
    pub fn with_own_paths(&self, spared: &[bool]) -> Result<Self, Error> {
        Ok(self.with_stacks(self.unfolded.own_paths(self.packages, spared)?))
    }

    fn with_stacks(&self, stacks: Profile) -> Self {
        Self { unfolded: Cow::Owned(stacks), ..*self }
    }

    /// The call graph that the input states, unless the input has stacks.
    pub(crate) fn stated(&self) -> Option<&'p CallGraph<'p>> {
        self.stated
    }

    /// What the recording cannot show.
    pub fn health(&self) -> Vec<Remark> {
        match self.stated {
            Some(graph) => graph.profile().health(graph.event_index()),
            None => self.unfolded.health(self.event),
        }
    }

    /// The event.
    pub fn event(&self) -> &Event {
        &self.unfolded.events()[self.event]
    }

    /// The profile as stacks, and the index of the event in it.
    pub fn unfolded(&self) -> (&Profile, usize) {
        (&self.unfolded, self.event)
    }

    /// The stacks.
    pub fn stacks(&self) -> &Stacks {
        self.unfolded.stacks()
    }

    /// The functions of the stacks.
    pub fn symbols(&self) -> &Symbols {
        self.symbols
    }

    /// The names of the functions.
    pub fn names(&self) -> Names<'p> {
        let index = self.names.get_or_init(|| Arc::new(NameIndex::new(self.symbols)));
        Names::with_index(self.symbols, Arc::clone(index))
    }

    /// The packages of the functions.
    pub fn packages(&self) -> &'p Packages {
        self.packages
    }

    /// By stack node, the cost of the stack that ends there.
    pub fn costs(&self) -> &[Cost] {
        self.stacks().costs(self.event)
    }

    /// The profile total.
    pub fn total(&self) -> Figure {
        self.unfolded.total(self.event)
    }

    /// What 100% stands for.
    pub fn whole(&self) -> Cost {
        self.event().whole(self.total().cost, self.costs())
    }

    /// A cost that was read off the stacks, marked as an estimate if their paths are.
    pub fn figure(&self, cost: Cost) -> Figure {
        Figure { cost, exact: !self.unfolded.header().estimated_paths }
    }

    /// The function of a stack node.
    pub fn function(&self, node: usize) -> FunctionId {
        self.symbols().function_at(self.stacks().nodes()[node].location)
    }

    /// By stack node, the own function that is charged with its cost: its own function, or else
    /// the nearest above it.
    pub fn owners(&self) -> Vec<Option<FunctionId>> {
        charged::owners(&self.unfolded, |function| self.packages.is_own(function))
    }

    /// An own function's self cost, plus that of the other code which runs on its behalf, down to
    /// the next own function. `None` unless the function is own.
    pub fn charged(&self, function: FunctionId) -> Option<Figure> {
        self.packages.is_own(function).then(|| self.charges.by_function[function.index()])
    }

    /// The own functions that have a charged cost, most charged first.
    pub fn own_functions(&self) -> Vec<(FunctionId, Figure)> {
        let symbols = self.symbols();
        let mut own = Vec::new();
        for (function, &charged) in symbols.function_ids().zip(&self.charges.by_function) {
            // The functions that a page had no room for are no answer to where its cost goes.
            if charged.cost != 0 && symbols.name(function) != SMALLER {
                own.push((function, charged));
            }
        }
        own.sort_unstable_by(|a, b| {
            b.1.cost.abs().cmp(&a.1.cost.abs()).then_with(|| symbols.order(a.0, b.0))
        });
        own
    }

    /// Whether own code is on the stack for enough of the cost. If not, views fall back to packages
    /// and functions.
    pub fn shows_own_code(&self) -> bool {
        let (mut of_own_code, mut all) = (0, 0);
        for (owner, cost) in self.owners().into_iter().zip(self.costs()) {
            all += cost.abs();
            if owner.is_some() {
                of_own_code += cost.abs();
            }
        }
        of_own_code > 0 && of_own_code >= all / LEAST_OWN_PART
    }

    /// The library that most of the cost is under. Where no own code shows, it is the installed tool
    /// that was run.
    pub fn main_library(&self) -> Option<&'p Package> {
        let all = self.packages.all();
        let is_library = |cost: &PackageCost| {
            all[cost.package].origin == Origin::Library
                && all[cost.package].name != Package::UNKNOWN
        };
        let libraries = self.package_costs().into_iter().filter(is_library);
        let large = libraries.filter(|cost| cost.total.cost > self.whole() / 2);
        // A launcher such as `bin/pygmentize` is above everything, but does next to nothing itself.
        let does_work = |cost: &PackageCost| cost.self_cost.cost > self.whole() / 100;
        let largest = large.max_by_key(|cost| (does_work(cost), cost.total.cost))?;
        Some(&all[largest.package])
    }

    /// Each function's self cost in each package that it counts for, in the order of packages and
    /// then of functions. Only a built-in counts for several: those of its callers.
    pub fn self_costs_by_package(&self) -> Vec<(usize, FunctionId, Figure)> {
        let of_node = packages_by_node(&self.unfolded, self.stacks(), self.packages);
        let mut sums: HashMap<(usize, FunctionId), Cost> = HashMap::default();
        for (node, &cost) in self.costs().iter().enumerate() {
            if cost != 0 {
                *sums.entry((of_node[node], self.function(node))).or_default() += cost;
            }
        }
        let mut rows = Vec::with_capacity(sums.len());
        for ((package, function), cost) in sums {
            let stated = self.stated.and_then(|graph| graph.stated(function));
            let whole = stated.map(|node| node.self_figure()).filter(|it| it.cost == cost);
            rows.push((package, function, whole.unwrap_or(self.figure(cost))));
        }
        rows.sort_unstable_by_key(|&(package, function, _)| (package, function));
        rows
    }

    /// The packages that have a cost, by falling self cost.
    pub fn package_costs(&self) -> Vec<PackageCost> {
        let all = self.packages.all();
        let stacks = self.stacks();
        let of_node = packages_by_node(&self.unfolded, stacks, self.packages);
        let mut self_costs: Vec<Cost> = vec![0; all.len()];
        let mut totals: Vec<Cost> = vec![0; all.len()];
        let outermost = stacks.outermost_costs(self.costs(), all.len(), |node| of_node[node]);
        for (node, &package) in of_node.iter().enumerate() {
            self_costs[package] += self.costs()[node];
            totals[package] += outermost[node];
        }
        let mut order: Vec<usize> = (0..all.len()).collect();
        order.retain(|&it| self_costs[it] != 0 || totals[it] != 0);
        order.sort_by_key(|&it| (Reverse((self_costs[it].abs(), totals[it].abs())), &all[it]));
        let costs_of = |package: usize| PackageCost {
            package,
            self_cost: self.figure(self_costs[package]),
            total: self.figure(totals[package]),
        };
        order.into_iter().map(costs_of).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Figures;
    use crate::places::stand_ins::IDLE;
    use crate::testing::stacks;

    const MAIN: &str = "main|shop/cli.py";
    const LABEL: &str = "label|shop/models.py";
    const RENDER: &str = "render|django/template.py";
    const LEN: &str = "<built-in method builtins.len>|~";

    fn shop() -> Profile {
        stacks(&[
            (&[MAIN], 1),
            (&[MAIN, RENDER, LEN], 2),
            (&[MAIN, RENDER, LABEL, LEN], 4),
            (&[MAIN, RENDER, LABEL, RENDER], 8),
            (&[IDLE], 16),
        ])
        .without_idle()
        .unwrap()
        .unwrap()
    }

    #[test]
    fn other_code_is_charged_to_the_nearest_own_caller() {
        let profile = shop();
        let figures = Figures::new(&profile, 0);
        let attribution = figures.attribution().unwrap();
        let named =
            |(id, cost): (FunctionId, Figure)| (profile.symbols.identity(id).name, cost.cost);
        let own: Vec<_> = attribution.own_functions().into_iter().map(named).collect();
        assert_eq!(own, [("label", 12), ("main", 3)]);
        assert_eq!((attribution.total(), attribution.event().idle), (Figure::exact(15), 16));
    }

    #[test]
    fn a_package_counts_once_a_stack_and_takes_its_built_ins() {
        let profile = shop();
        let figures = Figures::new(&profile, 0);
        let attribution = figures.attribution().unwrap();
        let all = attribution.packages().all();
        let named = |it: PackageCost| (&*all[it.package].name, it.self_cost.cost, it.total.cost);
        let costs: Vec<_> = attribution.package_costs().into_iter().map(named).collect();
        assert_eq!(costs, [("django", 10, 14), ("shop", 5, 15)]);

        let grouped = profile.by_package().unwrap();
        let graph = CallGraph::new(&grouped, 0);
        let costs: Vec<_> = graph.nodes().map(|it| (it.self_cost, it.total.cost)).collect();
        assert_eq!(costs, [(5, 15), (10, 14)]);
        assert!(Packages::of(&grouped).is_own(FunctionId::from_index(0)));
    }
}
