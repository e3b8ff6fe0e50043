//! Whose cost it is: charged costs and costs by package, read off stacks.

use std::borrow::Cow;
use std::cmp::Reverse;

use crate::packages::Ownership;
use crate::samples::Moved;
use crate::stand_ins::IDLE;
use crate::{
    Body, Cost, Error, Figure, FunctionId, Identity, Packages, Profile, StackId, Stacks,
    StacksBuilder, Step,
};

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
        let mut costs = attribution.stacks().costs(event).to_vec();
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
            attribution.costs = attribution.stacks().costs(event).to_vec();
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
        match self.unfolded.body() {
            Body::Stacks(stacks) => stacks,
            Body::Edges(_) => unreachable!("unfolding gives stacks"),
        }
    }

    /// The packages of the functions.
    pub fn packages(&self) -> &Packages {
        &self.packages
    }

    /// By stack node, the cost of the stack that ends there. That of idle time is zero.
    pub fn costs(&self) -> &[Cost] {
        &self.costs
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
    pub(crate) fn function(&self, node: usize) -> FunctionId {
        self.unfolded.symbols().function_at(self.stacks().nodes()[node].location)
    }

    /// By function, its charged cost: its self cost and that of the other code which runs on its
    /// behalf, down to the next own function. It is zero for functions that are not own.
    pub fn charged(&self) -> Vec<Cost> {
        self.charged_with(&self.costs)
    }

    /// Like [`charged`](Self::charged), for other costs by stack node.
    pub fn charged_with(&self, costs: &[Cost]) -> Vec<Cost> {
        let mut charged = vec![0; self.unfolded.symbols().function_count()];
        let mut owners: Vec<Option<FunctionId>> = Vec::with_capacity(costs.len());
        for (index, node) in self.stacks().nodes().iter().enumerate() {
            let function = Some(self.function(index)).filter(|&it| self.packages.is_own(it));
            let owner = function.or_else(|| owners[node.parent?.index()]);
            if let Some(owner) = owner {
                charged[owner.index()] += costs[index];
            }
            owners.push(owner);
        }
        charged
    }

    /// The own functions that have a charged cost, most charged first.
    pub fn own_functions(&self) -> Vec<(FunctionId, Figure)> {
        let symbols = self.unfolded.symbols();
        let mut own: Vec<_> = symbols.function_ids().zip(self.charged()).collect();
        own.retain(|&(_, cost)| cost != 0);
        own.sort_by_key(|&(function, cost)| (Reverse(cost.abs()), symbols.identity(function)));
        own.into_iter().map(|(function, cost)| (function, self.figure(cost))).collect()
    }

    /// Whether own code is on the stack for a twentieth of the cost. If not, views fall back to
    /// packages and functions.
    pub fn shows_own_code(&self) -> bool {
        let sizes: Vec<Cost> = self.costs.iter().map(|cost| cost.abs()).collect();
        let charged: Cost = self.charged_with(&sizes).iter().sum();
        charged > 0 && charged >= sizes.iter().sum::<Cost>() / 20
    }

    /// The packages that have a cost, by falling self cost.
    pub fn package_costs(&self) -> Vec<PackageCost> {
        let all = self.packages.all();
        let stacks = self.stacks();
        let of_node = packages_by_node(&self.unfolded, stacks, &self.packages);
        let mut self_costs: Vec<Cost> = vec![0; all.len()];
        let mut totals: Vec<Cost> = vec![0; all.len()];
        // How many frames of each package are open, and the cost seen when the first was entered.
        let mut open = vec![(0_u32, 0); all.len()];
        let mut seen: Cost = 0;
        for step in stacks.walk() {
            match step {
                Step::Enter(node) => {
                    let package = of_node[node.index()];
                    let (frames, seen_before) = &mut open[package];
                    if *frames == 0 {
                        *seen_before = seen;
                    }
                    *frames += 1;
                    seen += self.costs[node.index()];
                    self_costs[package] += self.costs[node.index()];
                }
                Step::Leave(node) => {
                    let package = of_node[node.index()];
                    let (frames, seen_before) = &mut open[package];
                    *frames -= 1;
                    if *frames == 0 {
                        totals[package] += seen - *seen_before;
                    }
                }
            }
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

/// By stack node, the package that it counts for. A built-in counts for its caller's, so a
/// built-in at the root, such as the `exec` that cProfile starts with, counts for itself.
fn packages_by_node(profile: &Profile, stacks: &Stacks, packages: &Packages) -> Vec<usize> {
    let mut of_node: Vec<usize> = Vec::with_capacity(stacks.nodes().len());
    for node in stacks.nodes() {
        let function = profile.symbols().function_at(node.location);
        of_node.push(match node.parent {
            Some(parent) if packages.follows_caller(function) => of_node[parent.index()],
            _ => packages.index(function),
        });
    }
    of_node
}

impl Profile {
    /// A profile whose functions are this one's packages. Calls within a package are left out.
    pub fn by_package(&self) -> Result<Self, Error> {
        let unfolded = self.unfolded()?;
        let Body::Stacks(stacks) = unfolded.body() else { unreachable!("unfolding gives stacks") };
        let packages = Packages::of(&unfolded);
        let of_node = packages_by_node(&unfolded, stacks, &packages);
        let mut builder = StacksBuilder::default();
        let mut frames = vec![None; packages.all().len()];
        let mut ids: Vec<StackId> = Vec::with_capacity(of_node.len());
        for (index, node) in stacks.nodes().iter().enumerate() {
            let package = of_node[index];
            let id = match node.parent {
                Some(parent) if of_node[parent.index()] == package => ids[parent.index()],
                parent => {
                    let identity = Identity::named(&packages.all()[package].name);
                    let frame = *frames[package]
                        .get_or_insert_with(|| builder.symbols.add_frame(identity, None));
                    builder.child(parent.map(|parent| ids[parent.index()]), frame)
                }
            };
            for event in 0..self.events().len() {
                builder.add(id, event, stacks.costs(event)[index])?;
            }
            ids.push(id);
        }
        builder.carry_samples(stacks, |node| Moved { costs: Some(ids[node]), calls: None })?;
        let mut header = unfolded.header().clone();
        header.ownership = Ownership::of_groups(packages.all());
        builder.finish(header)
    }

    /// Only the own functions, each with its charged cost as its self cost.
    pub fn own_code(&self) -> Result<Self, Error> {
        let packages = Packages::of(self);
        if !packages.has_own() {
            return Err(Error::NoOwnCode);
        }
        let is_other: Vec<bool> =
            self.symbols.function_ids().map(|it| !packages.is_own(it)).collect();
        let mut own = self.hiding(&is_other)?;
        own.header.ownership = self.header.ownership.settled(self);
        Ok(own)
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
