//! The calls with which a profile begins, whose callers it did not see.

use super::call_graph::{Call, CallGraph};
use crate::{Cost, Figure, Profile};

impl CallGraph<'_> {
    /// Each root of a graph that was not pruned, with the calls of it that its callers do not
    /// explain. `stacks` has the stacks of the same functions, and `event` is the graph's event there.
    pub fn entries(&self, stacks: &Profile, event: usize) -> Vec<(usize, Call)> {
        let begun = costs_by_first_function(stacks, event);
        let mut entries = Vec::new();
        for (index, node) in self.nodes().enumerate().filter(|(_, node)| node.root) {
            let mut total = node.total;
            if self.callers(index).next().is_some() {
                total = Figure { cost: begun[index], exact: !stacks.header().estimated_paths };
                if !self.is_signed {
                    total.cost = total.cost.min(node.total.cost);
                }
            }
            let explained = self.callers(index).filter_map(|(_, call)| call.calls);
            let calls = node.calls.map(|all| explained.fold(all, u64::saturating_sub));
            let calls = calls.filter(|&calls| calls > 0);
            entries.push((index, Call { total, calls, primitive_calls: calls }));
        }
        entries
    }
}

/// By function, the cost of the stacks that start with it.
fn costs_by_first_function(profile: &Profile, event: usize) -> Vec<Cost> {
    let stacks = profile.stacks();
    let mut costs = vec![0; profile.symbols().function_count()];
    let mut first_of_node: Vec<usize> = Vec::with_capacity(stacks.nodes().len());
    for (node, cost) in stacks.nodes().iter().zip(stacks.costs(event)) {
        let first = match node.parent {
            Some(parent) => first_of_node[parent.index()],
            None => profile.symbols().function_at(node.location).index(),
        };
        first_of_node.push(first);
        costs[first] += cost;
    }
    costs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::stacks;

    #[test]
    fn a_root_that_is_also_called_is_entered_with_its_own_stacks_only() {
        let profile = stacks(&[(&["main", "work", "leaf"], 5), (&["work", "leaf"], 2)]);
        let entries = CallGraph::new(&profile, 0).entries(&profile, 0);
        let totals: Vec<_> = entries.iter().map(|(root, call)| (*root, call.total)).collect();
        assert_eq!(totals, [(0, Figure::exact(5)), (1, Figure::exact(2))]);
    }
}
