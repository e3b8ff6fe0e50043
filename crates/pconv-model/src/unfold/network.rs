//! An acyclic flow of cost in which all that enters a junction leaves it.

use std::mem::take;

use super::arcs::{Arc, Entrance};
use super::cycle::{self, Cycle};
use super::graph::{Graph, saturating_sum};
use crate::{Cost, Cycles, apportion};

/// Junctions and their arcs. All cost starts at the last junction.
pub(super) struct Network {
    arcs: Vec<Arc>,
    /// By junction, where its arcs start; then the end of `arcs`.
    first_arc: Vec<usize>,
    pub(super) total: Cost,
}

struct Builder<'a> {
    graph: &'a Graph<'a>,
    network: Network,
    /// By vertex, the calls that it makes to the vertices that are done. The last is the top.
    spending: Vec<Vec<Arc>>,
}

impl Network {
    /// Works upwards: what a vertex spends is shared among its callers, by the cost of their calls.
    pub(super) fn new(graph: &Graph) -> Self {
        let total = graph.vertices.iter().map(|vertex| vertex.own).sum();
        let network = Self { arcs: Vec::new(), first_arc: vec![0], total };
        let spending = vec![Vec::new(); graph.vertices.len() + 1];
        let mut builder = Builder { graph, network, spending };
        let cycles = graph.cycles();
        let parcel = cycle::parcel_size(graph, &cycles, total);
        for group in cycles.groups() {
            let mut members = group.clone();
            members.sort_unstable();
            let entrances = builder.entrances(&cycles, &members);
            match members[..] {
                [vertex] => builder.add_vertex(vertex, &entrances),
                _ => builder.add_cycle(&members, &entrances, parcel),
            }
        }
        let top = builder.spending.pop().unwrap_or_default();
        builder.network.add(top);
        builder.network
    }

    pub(super) fn junction_count(&self) -> usize {
        self.first_arc.len() - 1
    }

    pub(super) fn arcs(&self, junction: usize) -> &[Arc] {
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
    fn entrances(&self, cycles: &Cycles, members: &[usize]) -> Vec<Entrance> {
        let graph = self.graph;
        let mut entrances = Vec::new();
        let mut unexplained: Cost = 0;
        for &vertex in members {
            let calls_out = self.spending[vertex].iter().map(|arc| arc.amount).sum::<Cost>();
            unexplained = unexplained.saturating_add(graph.vertices[vertex].own + calls_out);
            for index in graph.calls_to(vertex) {
                let call = &graph.calls[index];
                if !cycles.contains(call.caller, vertex) {
                    entrances.push(Entrance { vertex, call: Some(index), cost: call.cost });
                    unexplained = unexplained.saturating_sub(call.cost);
                }
            }
        }

        let roots = members.iter().copied().filter(|&vertex| graph.vertices[vertex].root);
        let surplus = |vertex: usize| {
            let incoming = saturating_sum(graph.calls_to(vertex).map(|it| graph.calls[it].cost));
            graph.vertices[vertex].total.saturating_sub(incoming).max(0)
        };
        let mut weights: Vec<Cost> = roots.clone().map(surplus).collect();
        if weights.iter().all(|&weight| weight == 0) {
            weights = roots.clone().map(|vertex| graph.vertices[vertex].total).collect();
        }
        for (vertex, cost) in roots.zip(apportion(unexplained.max(0), &weights)) {
            entrances.push(Entrance { vertex, call: None, cost });
        }
        entrances
    }

    /// Adds a vertex that is in no cycle. Each caller gets the self cost that is stated for it.
    fn add_vertex(&mut self, vertex: usize, entrances: &[Entrance]) {
        let own = self.graph.vertices[vertex].own;
        let calls_out = take(&mut self.spending[vertex]);
        let spent = own + calls_out.iter().map(|arc| arc.amount).sum::<Cost>();
        let weights: Vec<Cost> = entrances.iter().map(|entrance| entrance.cost).collect();
        let amounts = entrances.iter().zip(apportion(spent, &weights));
        if calls_out.is_empty() {
            amounts.for_each(|(entrance, amount)| self.enter(entrance, Arc::end(amount)));
            return;
        }

        let mut own_left = own;
        let mut parts = Vec::with_capacity(entrances.len());
        for (entrance, amount) in amounts {
            let call = entrance.call.filter(|_| entrances.len() > 1);
            let stated =
                call.map_or(0, |call| self.graph.calls[call].own).min(amount).min(own_left);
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

    /// Adds a junction for each step of the routes through a cycle.
    fn add_cycle(&mut self, members: &[usize], entrances: &[Entrance], parcel: Cost) {
        let mut exits: Vec<(usize, Arc)> = Vec::new();
        for &vertex in members {
            exits.extend(take(&mut self.spending[vertex]).into_iter().map(|arc| (vertex, arc)));
        }
        let cycle = Cycle::new(self.graph, members, entrances, &exits, parcel);
        let steps = cycle.routes();
        let children = cycle::children(&steps);
        let mut arcs = vec![Arc::end(0); steps.len()];
        for (index, step) in steps.iter().enumerate().rev() {
            let onward = children[index].iter().map(|&child| arcs[child as usize]);
            let end = Arc::end(step.ending);
            let is_leaf = children[index].is_empty();
            let mut below =
                || if is_leaf { end } else { self.network.add(onward.clone().chain([end])) };
            match cycle.origin(step.link) {
                cycle::Origin::Own => arcs[index] = end,
                cycle::Origin::Exit(exit) => {
                    arcs[index] = Arc { amount: step.ending, ..exits[exit].1 }
                }
                cycle::Origin::Inner(call) => {
                    let arc = below();
                    arcs[index] = self.calling(self.graph.calls[call].callee, Some(call), arc);
                }
                cycle::Origin::Entrance(entrance) => {
                    let arc = below();
                    self.enter(&entrances[entrance], arc);
                }
            }
        }
    }

    /// Hands the cost that goes through an entrance to its caller.
    fn enter(&mut self, entrance: &Entrance, arc: Arc) {
        if arc.amount > 0 {
            let arc = self.calling(entrance.vertex, entrance.call, arc);
            let top = self.graph.vertices.len();
            self.spending[entrance.call.map_or(top, |call| self.graph.calls[call].caller)]
                .push(arc);
        }
    }

    /// `arc` as a call of `callee`. A call of the next recursion level adds no frame.
    fn calling(&self, callee: usize, call: Option<usize>, arc: Arc) -> Arc {
        let function = |vertex: usize| self.graph.vertices[vertex].function;
        let caller = call.map(|call| function(self.graph.calls[call].caller));
        let frame = Some(function(callee)).filter(|&frame| Some(frame) != caller);
        Arc { frame, call: call.map(|call| call as u32), ..arc }
    }
}
