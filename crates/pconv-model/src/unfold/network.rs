//! An acyclic flow of cost in which all that enters a vertex leaves it.

use std::mem::take;

use super::graph::{Graph, saturating_sum};
use super::routes;
use crate::{Cost, Cycles, LocationId, apportion};

/// A way for cost to leave a vertex.
#[derive(Clone, Copy)]
pub(super) struct Arc {
    /// More than zero.
    pub(super) amount: Cost,
    /// The frame that it puts on the stack.
    pub(super) frame: Option<LocationId>,
    /// An earlier vertex, or `None` where the stack ends.
    pub(super) to: Option<usize>,
}

/// By vertex, its arcs. All cost starts at the last vertex.
pub(super) struct Network {
    pub(super) vertices: Vec<Vec<Arc>>,
    pub(super) total: Cost,
}

/// A way into a function from outside its cycle.
#[derive(Clone, Copy)]
pub(super) struct Entrance {
    /// `None` is the top of the stack.
    caller: Option<usize>,
    pub(super) weight: Cost,
}

impl Network {
    /// Works upwards: what a function spends is shared among its callers, by the cost of their calls.
    pub(super) fn new(graph: &Graph) -> Self {
        let total = graph.functions.iter().map(|function| function.own).sum();
        let mut network = Self { vertices: Vec::new(), total };
        let mut spending: Vec<Vec<Arc>> = (graph.functions.iter())
            .map(|function| Arc { amount: function.own, frame: None, to: None })
            .map(|own| if own.amount > 0 { vec![own] } else { Vec::new() })
            .collect();
        let mut top = Vec::new();

        let cycles = graph.cycles();
        for group in cycles.groups() {
            let mut members = group.clone();
            members.sort_unstable();
            let bodies: Vec<Arc> =
                members.iter().map(|&member| network.add(take(&mut spending[member]))).collect();
            let spent: Vec<Cost> = bodies.iter().map(|body| body.amount).collect();
            let entrances = entrances(graph, &cycles, &members, spent.iter().sum());
            let heads = if members.len() == 1 {
                vec![(0, bodies[0])]
            } else {
                let steps = routes::through(graph, &members, &spent, &entrances, total);
                network.add_routes(&steps, &bodies, |member| graph.functions[members[member]].frame)
            };
            for (member, head) in heads {
                let frame = Some(graph.functions[members[member]].frame);
                let weights: Vec<Cost> = entrances[member].iter().map(|way| way.weight).collect();
                for (way, amount) in entrances[member].iter().zip(apportion(head.amount, &weights))
                {
                    let arcs = way.caller.map_or(&mut top, |caller| &mut spending[caller]);
                    arcs.extend((amount > 0).then_some(Arc { amount, frame, ..head }));
                }
            }
        }
        network.add(top);
        network
    }

    /// Adds a vertex, and gives the arc that feeds it.
    fn add(&mut self, arcs: Vec<Arc>) -> Arc {
        let amount = arcs.iter().map(|arc| arc.amount).sum();
        self.vertices.push(arcs);
        Arc { amount, frame: None, to: Some(self.vertices.len() - 1) }
    }

    /// Adds a vertex for each step, and gives the members at which routes start, with their arcs.
    fn add_routes(
        &mut self,
        steps: &[routes::Step],
        bodies: &[Arc],
        frame_of: impl Fn(usize) -> LocationId,
    ) -> Vec<(usize, Arc)> {
        let mut onward: Vec<Vec<Arc>> = vec![Vec::new(); steps.len()];
        let mut heads = Vec::new();
        for (index, step) in steps.iter().enumerate().rev() {
            let mut arcs = take(&mut onward[index]);
            if step.ending > 0 {
                arcs.push(Arc { amount: step.ending, ..bodies[step.member] });
            }
            if arcs.is_empty() {
                continue;
            }
            let arc = Arc { frame: Some(frame_of(step.member)), ..self.add(arcs) };
            match step.parent {
                Some(parent) => onward[parent].push(arc),
                None => heads.push((step.member, arc)),
            }
        }
        heads
    }
}

/// By member, the ways into a group that spends `spent`. The group has at least one.
fn entrances(graph: &Graph, cycles: &Cycles, members: &[usize], spent: Cost) -> Vec<Vec<Entrance>> {
    let calls_to = |member: usize| graph.calls[graph.calls_to(member)].iter();
    let mut entrances: Vec<Vec<Entrance>> = (members.iter())
        .map(|&member| {
            let outer = calls_to(member).filter(|call| !cycles.contains(call.caller, member));
            outer.map(|call| Entrance { caller: Some(call.caller), weight: call.cost }).collect()
        })
        .collect();

    let function = |place: usize| &graph.functions[members[place]];
    let mut roots: Vec<usize> = (0..members.len()).filter(|&place| function(place).root).collect();
    if roots.is_empty() && entrances.iter().all(Vec::is_empty) {
        roots.extend((0..members.len()).max_by_key(|&place| function(place).total));
    }
    let surplus = |&place: &usize| {
        let incoming = saturating_sum(calls_to(members[place]).map(|call| call.cost));
        function(place).total.saturating_sub(incoming).max(0)
    };
    let mut weights: Vec<Cost> = roots.iter().map(surplus).collect();
    if weights.iter().all(|&weight| weight == 0) {
        weights = roots.iter().map(|&place| function(place).total).collect();
    }
    let explained = saturating_sum(entrances.iter().flatten().map(|way| way.weight));
    for (&place, weight) in roots.iter().zip(apportion((spent - explained).max(0), &weights)) {
        entrances[place].push(Entrance { caller: None, weight });
    }
    entrances
}
