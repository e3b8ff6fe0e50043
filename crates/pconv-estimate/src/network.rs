//! An acyclic flow of cost in which all that enters a junction leaves it.

use std::iter::successors;
use std::mem::take;

use crate::Cost;
use crate::arcs::{Arc, Entrance};
use crate::cost::{saturating_sum, split};
use crate::cycle::{self, Cycle, Origin};
use crate::graph::Graph;
use crate::pairing::Pairs;

/// Junctions and their arcs. All cost starts at the last junction.
pub(crate) struct Network {
    arcs: Vec<Arc>,
    /// By junction, where its arcs start; then the end of `arcs`.
    first_arc: Vec<usize>,
    pub(crate) total: Cost,
}

struct Builder<'a> {
    graph: &'a Graph<'a>,
    pairs: &'a Pairs,
    network: Network,
    /// By node, the calls that it makes to the nodes that are done. The last is the top.
    spending: Vec<Vec<Arc>>,
}

impl Network {
    /// Works upwards: what a node spends is shared among its callers, by the cost of their calls.
    pub(crate) fn new(graph: &Graph, pairs: &Pairs) -> Self {
        let total = graph.total;
        let network = Self { arcs: Vec::new(), first_arc: vec![0], total };
        let spending = vec![Vec::new(); graph.nodes.len() + 1];
        let mut builder = Builder { graph, pairs, network, spending };
        let sample_size = cycle::sample_size(graph);
        for members in &graph.groups.members {
            let entrances = builder.entrances(members);
            match members[..] {
                [node] => builder.add_node(node, &entrances),
                _ => builder.add_cycle(members, &entrances, sample_size),
            }
        }
        let top = builder.spending.pop().unwrap_or_default();
        builder.network.add(top);
        builder.network
    }

    pub(crate) fn junction_count(&self) -> usize {
        self.first_arc.len() - 1
    }

    pub(crate) fn arcs(&self, junction: usize) -> &[Arc] {
        &self.arcs[self.first_arc[junction]..self.first_arc[junction + 1]]
    }

    /// Adds a junction, and gives the arc that feeds it.
    fn add(&mut self, arcs: impl IntoIterator<Item = Arc>) -> Arc {
        let junction = self.junction_count();
        self.arcs.extend(arcs.into_iter().filter(|arc| arc.amount > 0));
        self.first_arc.push(self.arcs.len());
        let amount = self.arcs(junction).iter().map(|arc| arc.amount).sum();
        Arc { to: Some(junction as u32), ..Arc::end(amount) }
    }
}

impl Builder<'_> {
    /// The ways into a group, of which there is at least one.
    fn entrances(&self, members: &[usize]) -> Vec<Entrance> {
        let graph = self.graph;
        let mut entrances = Vec::new();
        let mut unexplained: Cost = 0;
        for &node in members {
            let calls_out = self.spending[node].iter().map(|arc| arc.amount).sum::<Cost>();
            unexplained = unexplained.saturating_add(graph.nodes[node].self_cost + calls_out);
            for index in graph.calls_to(node) {
                let call = &graph.calls[index];
                if !graph.groups.contains(call) {
                    entrances.push(Entrance { node, call: Some(index), cost: call.cost });
                    unexplained = unexplained.saturating_sub(call.cost);
                }
            }
        }

        let roots = members.iter().copied().filter(|&node| graph.nodes[node].is_root);
        let surplus = |node: usize| {
            let incoming = saturating_sum(graph.calls_to(node).map(|it| graph.calls[it].cost));
            graph.nodes[node].total.saturating_sub(incoming).max(0)
        };
        let mut weights: Vec<Cost> = roots.clone().map(surplus).collect();
        if weights.iter().all(|&weight| weight == 0) {
            weights = roots.clone().map(|node| graph.nodes[node].total).collect();
        }
        for (node, cost) in roots.zip(split(unexplained.max(0), &weights)) {
            entrances.push(Entrance { node, call: None, cost });
        }
        entrances
    }

    /// Adds a node that is in no cycle. Each caller gets the self cost that is stated for it.
    fn add_node(&mut self, node: usize, entrances: &[Entrance]) {
        let own = self.graph.nodes[node].self_cost;
        let calls_out = take(&mut self.spending[node]);
        let spent = own + calls_out.iter().map(|arc| arc.amount).sum::<Cost>();
        let weights: Vec<Cost> = entrances.iter().map(|entrance| entrance.cost).collect();
        let amounts = entrances.iter().zip(split(spent, &weights));
        if calls_out.is_empty() {
            amounts.for_each(|(entrance, amount)| self.enter(entrance, Arc::end(amount)));
            return;
        }

        let mut own_left = own;
        let mut parts = Vec::with_capacity(entrances.len());
        for (entrance, amount) in amounts {
            let call = entrance.call.filter(|_| entrances.len() > 1);
            let stated =
                call.map_or(0, |call| self.graph.calls[call].self_cost).min(amount).min(own_left);
            own_left -= stated;
            parts.push((entrance, stated, amount - stated));
        }
        let body = self.network.add(calls_out.into_iter().chain([Arc::end(own_left)]));
        for (entrance, own, onward) in parts {
            let onward = Arc { amount: onward, ..body };
            let arc = if own == 0 { onward } else { self.network.add([Arc::end(own), onward]) };
            self.enter(entrance, arc);
        }
    }

    /// Adds a junction for each step of the paths through a cycle.
    fn add_cycle(&mut self, members: &[usize], entrances: &[Entrance], sample_size: Cost) {
        let mut exits: Vec<(usize, Arc)> = Vec::new();
        for &node in members {
            exits.extend(take(&mut self.spending[node]).into_iter().map(|arc| (node, arc)));
        }
        let cycle = Cycle::new(self.graph, self.pairs, members, entrances, &exits, sample_size);
        let steps = cycle::paths(&cycle);
        // By edge, its arc without amount or target. There are several times as many steps.
        let calls: Vec<Arc> = (cycle.edges.iter())
            .map(|edge| match edge.origin {
                Origin::Inner(call) => {
                    self.calling(self.graph.calls[call].callee, Some(call), Arc::end(0))
                }
                Origin::Exit(exit) => exits[exit].1,
                Origin::SelfCost | Origin::Entrance(_) => Arc::end(0),
            })
            .collect();

        // Children come after their parents, so they are done first. The arcs that leave a step
        // are a linked list.
        let mut arcs = vec![(Arc::end(0), None); steps.len()];
        let mut first_child: Vec<Option<u32>> = vec![None; steps.len()];
        self.network.arcs.reserve(2 * steps.len());
        for (index, step) in steps.iter().enumerate().rev() {
            let mut arc = Arc { amount: step.ending, ..calls[step.edge] };
            if first_child[index].is_some() {
                let children = successors(first_child[index], |&child| arcs[child as usize].1);
                let onward = children.map(|child| arcs[child as usize].0);
                let below = self.network.add(onward.chain([Arc::end(step.ending)]));
                (arc.amount, arc.to) = (below.amount, below.to);
            }
            if let Some(parent) = step.parent {
                arcs[index] = (arc, first_child[parent].replace(index as u32));
            } else if let Origin::Entrance(entrance) = cycle.edges[step.edge].origin {
                self.enter(&entrances[entrance], arc);
            }
        }
    }

    /// Hands the cost that goes through an entrance to its caller.
    fn enter(&mut self, entrance: &Entrance, arc: Arc) {
        if arc.amount > 0 {
            let arc = self.calling(entrance.node, entrance.call, arc);
            let top = self.graph.nodes.len();
            self.spending[entrance.call.map_or(top, |call| self.graph.calls[call].caller)]
                .push(arc);
        }
    }

    /// `arc` as a call of `callee`. A call of the next recursion level adds no frame.
    fn calling(&self, callee: usize, call: Option<usize>, arc: Arc) -> Arc {
        let function = |node: usize| self.graph.nodes[node].function;
        let caller = call.map(|call| function(self.graph.calls[call].caller));
        let frame = Some(function(callee)).filter(|&frame| Some(frame) != caller);
        Arc { frame, call: call.map(|call| call as u32), ..arc }
    }
}
