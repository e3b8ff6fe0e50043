//! gprof's estimate of totals, for those who ask for it with `--total callratios`.

use petgraph::graph::{EdgeIndex, NodeIndex};

use crate::{CallGraph, Cost, Cycles, Figure};

impl CallGraph<'_> {
    /// Replaces the totals as gprof would: a cycle counts as one function, and a callee's total is
    /// shared among its callers by their samples, as if every call cost the same.
    pub fn with_call_ratio_totals(mut self) -> Self {
        let calls: Vec<(usize, usize, f64)> =
            self.calls().map(|(from, to, call)| (from, to, call.total.cost as f64)).collect();
        let cycles = Cycles::new(self.nodes().len(), calls.iter().map(|call| (call.0, call.1)));
        let mut entering = vec![0.0; self.nodes().len()];
        let mut group_entering = vec![0.0; cycles.groups().len()];
        for &(_, callee, weight) in calls.iter().filter(|call| !cycles.contains(call.0, call.1)) {
            entering[callee] += weight;
            group_entering[cycles.group_of(callee)] += weight;
        }

        let mut group_totals = vec![0.0; cycles.groups().len()];
        let part = |totals: &[f64], callee: usize, weight: f64| {
            let group = cycles.group_of(callee);
            if weight == 0.0 { 0.0 } else { totals[group] * weight / group_entering[group] }
        };
        let mut totals = vec![0.0; entering.len()];
        for (number, group) in cycles.groups().iter().enumerate() {
            for &node in group {
                let below = (self.callees(node))
                    .filter(|&(callee, _)| !cycles.contains(node, callee))
                    .map(|(callee, call)| part(&group_totals, callee, call.total.cost as f64));
                totals[node] = self.node(node).self_cost as f64 + below.sum::<f64>();
                group_totals[number] += totals[node];
            }
            for &node in group {
                totals[node] = totals[node].max(part(&group_totals, node, entering[node]));
            }
        }

        let estimate = |cost: f64| Figure::estimate((cost.round() as Cost).min(self.whole));
        for (node, &total) in totals.iter().enumerate() {
            self.graph[NodeIndex::new(node)].total = estimate(total);
        }
        for (edge, &(caller, callee, weight)) in calls.iter().enumerate() {
            let on_cycle = cycles.contains(caller, callee);
            let cost = if on_cycle { weight } else { part(&group_totals, callee, weight) };
            self.graph[EdgeIndex::new(edge)].total =
                estimate(cost.min(totals[caller]).min(totals[callee]));
        }
        self
    }
}
