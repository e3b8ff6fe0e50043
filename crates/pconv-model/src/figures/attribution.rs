//! Whose cost it is: charged costs and costs by package, read off stacks.

use std::borrow::Cow;
use std::cmp::Reverse;

use crate::places::stand_ins::IDLE;
use crate::transform::by_package::packages_by_node;
use crate::{Cost, Error, Figure, FunctionId, Packages, Profile, Stacks, Symbols, Unfolding};

/// One event of a profile as stacks, with the packages of their functions.
///
/// Every function of the profile that it was made from keeps its id.
#[derive(Clone, Debug)]
pub struct Attribution<'p> {
    source: (&'p Profile, usize),
    unfolded: Cow<'p, Profile>,
    event: usize,
    packages: Packages,
    /// By stack node, without idle time.
    costs: Vec<Cost>,
    idle: Cost,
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
    /// Unfolds the event if the profile has no stacks. Idle time is set aside, unless it is all.
    pub fn new(profile: &'p Profile, event: usize) -> Result<Self, Error> {
        let (unfolded, unfolded_event) = profile.unfolded_event(event)?;
        let packages = Packages::of(&unfolded);
        Ok(Self::of_stacks((profile, event), unfolded, unfolded_event, packages))
    }

    /// The same from stacks that other outputs use too.
    pub fn sharing(unfolding: &'p Unfolding<'p>) -> Result<Self, Error> {
        let (unfolded, event) = unfolding.get()?;
        let packages = Packages::of(&unfolded);
        Ok(Self::of_stacks((unfolding.profile, unfolding.event), unfolded, event, packages))
    }

    /// The same with each recursion going round only once.
    pub fn without_recursion(&self) -> Result<Self, Error> {
        Ok(self.with_stacks(self.unfolded.without_recursion()?))
    }

    /// The same without the library frames that lead from one own function to another, but for the
    /// first. Those right above a function that is `spared` stay.
    pub fn with_own_paths(&self, spared: &[bool]) -> Result<Self, Error> {
        Ok(self.with_stacks(self.unfolded.own_paths(&self.packages, spared)?))
    }

    fn with_stacks(&self, stacks: Profile) -> Self {
        Self::of_stacks(self.source, Cow::Owned(stacks), self.event, self.packages.clone())
    }

    fn of_stacks(
        source: (&'p Profile, usize),
        unfolded: Cow<'p, Profile>,
        event: usize,
        packages: Packages,
    ) -> Self {
        let mut attribution =
            Self { source, unfolded, event, packages, costs: Vec::new(), idle: 0 };
        let mut costs = attribution.costs_with_idle().to_vec();
        let symbols = attribution.unfolded.symbols();
        let is_idle: Vec<bool> =
            symbols.function_ids().map(|id| symbols.identity(id).name == IDLE).collect();
        let mut idle = 0;
        if is_idle.contains(&true) {
            for (node, cost) in costs.iter_mut().enumerate() {
                if is_idle[attribution.function(node).index()] {
                    idle += std::mem::take(cost);
                }
            }
        }
        if costs.iter().all(|&cost| cost == 0) {
            attribution.costs = attribution.costs_with_idle().to_vec();
        } else {
            attribution.costs = costs;
            attribution.idle = idle;
        }
        attribution
    }

    /// The profile and the event that it was made from.
    pub fn source(&self) -> (&'p Profile, usize) {
        self.source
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
        self.unfolded.symbols()
    }

    /// The packages of the functions.
    pub fn packages(&self) -> &Packages {
        &self.packages
    }

    /// By stack node, the cost of the stack that ends there. That of idle time is zero.
    pub fn costs(&self) -> &[Cost] {
        &self.costs
    }

    /// The same with idle time left in.
    pub fn costs_with_idle(&self) -> &[Cost] {
        self.stacks().costs(self.event)
    }

    /// The profile total without idle time.
    pub fn busy(&self) -> Figure {
        Figure { cost: self.costs.iter().sum(), exact: self.unfolded.total(self.event).exact }
    }

    /// The cost that was set aside as idle time.
    pub fn idle(&self) -> Cost {
        self.idle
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
        let mut owners: Vec<Option<FunctionId>> = Vec::with_capacity(self.costs.len());
        for (index, node) in self.stacks().nodes().iter().enumerate() {
            let own = Some(self.function(index)).filter(|&it| self.packages.is_own(it));
            owners.push(own.or_else(|| owners[node.parent?.index()]));
        }
        owners
    }

    /// By function, its charged part of `costs`: its self cost and that of the other code which
    /// runs on its behalf, down to the next own function. It is zero unless the function is own.
    pub(crate) fn charged(&self, costs: &[Cost]) -> Vec<Cost> {
        let mut charged = vec![0; self.symbols().function_count()];
        for (owner, cost) in self.owners().into_iter().zip(costs) {
            if let Some(owner) = owner {
                charged[owner.index()] += cost;
            }
        }
        charged
    }

    /// The own functions that have a charged cost, most charged first.
    pub fn own_functions(&self) -> Vec<(FunctionId, Figure)> {
        let symbols = self.symbols();
        let mut own: Vec<_> = symbols.function_ids().zip(self.charged(&self.costs)).collect();
        own.retain(|&(_, cost)| cost != 0);
        own.sort_by_key(|&(function, cost)| (Reverse(cost.abs()), symbols.identity(function)));
        own.into_iter().map(|(function, cost)| (function, self.figure(cost))).collect()
    }

    /// Whether own code is on the stack for a twentieth of the cost. If not, views fall back to
    /// packages and functions.
    pub fn shows_own_code(&self) -> bool {
        let sizes: Vec<Cost> = self.costs.iter().map(|cost| cost.abs()).collect();
        let charged: Cost = self.charged(&sizes).iter().sum();
        charged > 0 && charged >= sizes.iter().sum::<Cost>() / 20
    }

    /// The packages that have a cost, by falling self cost.
    pub fn package_costs(&self) -> Vec<PackageCost> {
        let all = self.packages.all();
        let stacks = self.stacks();
        let of_node = packages_by_node(&self.unfolded, stacks, &self.packages);
        let mut self_costs: Vec<Cost> = vec![0; all.len()];
        let mut totals: Vec<Cost> = vec![0; all.len()];
        let outermost = stacks.outermost_costs(&self.costs, all.len(), |node| of_node[node]);
        for (node, &package) in of_node.iter().enumerate() {
            self_costs[package] += self.costs[node];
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
    use crate::CallGraph;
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
    }

    #[test]
    fn other_code_is_charged_to_the_nearest_own_caller() {
        let profile = shop();
        let attribution = Attribution::new(&profile, 0).unwrap();
        let named =
            |(id, cost): (FunctionId, Figure)| (profile.symbols.identity(id).name, cost.cost);
        let own: Vec<_> = attribution.own_functions().into_iter().map(named).collect();
        assert_eq!(own, [("label", 12), ("main", 3)]);
        assert_eq!((attribution.busy(), attribution.idle()), (Figure::exact(15), 16));
    }

    #[test]
    fn a_package_counts_once_a_stack_and_takes_its_built_ins() {
        let profile = shop();
        let attribution = Attribution::new(&profile, 0).unwrap();
        let all = attribution.packages().all();
        let named = |it: PackageCost| (&*all[it.package].name, it.self_cost.cost, it.total.cost);
        let costs: Vec<_> = attribution.package_costs().into_iter().map(named).collect();
        assert_eq!(costs, [("django", 10, 14), ("shop", 5, 15)]);

        let grouped = profile.by_package().unwrap();
        let graph = CallGraph::new(&grouped, 0);
        let costs: Vec<_> = graph.nodes().map(|it| (it.self_cost, it.total.cost)).collect();
        assert_eq!(costs, [(5, 15), (10, 14), (16, 16)]);
        assert!(Packages::of(&grouped).is_own(FunctionId::from_index(0)));
    }
}
