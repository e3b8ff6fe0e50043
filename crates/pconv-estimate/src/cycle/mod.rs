//! Routes through a cycle, chosen so that its functions and calls keep their stated totals.
//!
//! 1. [`twigs`] follows each small call downwards, which settles the many small figures at once.
//! 2. [`parcels`] cuts the rest of the cost into a few thousand parcels.
//! 3. [`placing`] gives each parcel a [`walk`] up to an entrance, and [`fitter`] offers it changes.
//!    [`misfit`] says how far the totals are off, and [`fit`] when to stop or to start again.
//! 4. [`loops`] tidies the routes, so that those with the same calls become one.

mod callers;
mod fit;
mod fitter;
mod loops;
mod misfit;
mod parcel;
mod parcels;
mod placing;
mod routes;
mod twigs;
mod walk;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use crate::arcs::{Arc, Entrance};
use crate::cost::saturating_sum;
use crate::graph::Graph;
use crate::pairing::Pairs;
use crate::{Call, Cost, Node};

/// A parcel is about the profile total divided by this.
const PARCELS: Cost = 2048;
/// Where cycles lead into each other, the same cost passes several. Parcels grow so that there is
/// never more work than for this many cycles that each hold the whole profile.
const WHOLE_CYCLES: Cost = 3;
/// The most calls in a walk. What lies deeper in a cycle than half of this is left to twigs.
const LONGEST_WALK: usize = 400;

/// The usual amount of a parcel.
pub(crate) fn parcel_size(graph: &Graph, total: Cost) -> Cost {
    let largest = |group: &Vec<usize>| {
        let totals = group.iter().map(|&node| graph.nodes[node].total);
        totals.max().unwrap_or(0).clamp(0, total)
    };
    let in_cycles =
        saturating_sum(graph.groups.members.iter().filter(|it| it.len() > 1).map(largest));
    (total.max(in_cycles / WHOLE_CYCLES) / PARCELS).max(1)
}

/// What a link stands for.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// A call of the graph between two members.
    Inner(usize),
    /// One of the entrances.
    Entrance(usize),
    /// One of the exits.
    Exit(usize),
    /// The self cost of a member that is not stated for any of its callers.
    Own,
}

/// A call into, inside or out of a cycle. Members are numbered from 0, and `None` is outside.
#[derive(Clone, Copy)]
struct Link {
    origin: Origin,
    caller: Option<usize>,
    callee: Option<usize>,
    cost: Cost,
    /// The part of `cost` that goes no further inside the cycle.
    ending: Cost,
    /// The mean cost of one call, or zero if unknown.
    call_size: f32,
    is_made_once: bool,
}

/// A node of a tree of routes. Parents come first.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    parent: Option<usize>,
    pub(crate) link: usize,
    /// The cost whose route ends here.
    pub(crate) ending: Cost,
}

/// Groups values by their keys, which are less than `keys`.
fn lists(keys: usize, pairs: impl Iterator<Item = (usize, u32)>) -> Vec<Vec<u32>> {
    let mut lists = vec![Vec::new(); keys];
    for (key, value) in pairs {
        lists[key].push(value);
    }
    lists
}

/// By step, the steps that follow it.
pub(crate) fn children(steps: &[Step]) -> Vec<Vec<u32>> {
    let pairs = steps.iter().zip(0..).filter_map(|(step, index)| Some((step.parent?, index)));
    lists(steps.len(), pairs)
}

/// The likeliest route from an entrance to a member.
#[derive(Clone, Copy, Default)]
struct Likeliest {
    /// The last link.
    link: usize,
    length: usize,
}

/// One cycle of the graph, with the calls that enter and leave it.
pub(crate) struct Cycle<'a> {
    graph: &'a Graph<'a>,
    pairs: &'a Pairs,
    /// By member, its node.
    members: &'a [usize],
    /// Largest first.
    links: Vec<Link>,
    /// By link, the call of the graph that it stands for.
    calls: Vec<Option<usize>>,
    /// By member, the links to it, largest first.
    links_to: Vec<Vec<u32>>,
    /// By member, the links from it, largest first. After the members comes the outside.
    links_from: Vec<Vec<u32>>,
    /// By member.
    likeliest: Vec<Likeliest>,
    parcel: Cost,
}

impl<'a> Cycle<'a> {
    /// `members` is sorted, and `exits` has each call out of the cycle with the node that makes it.
    pub(crate) fn new(
        graph: &'a Graph<'a>,
        pairs: &'a Pairs,
        members: &'a [usize],
        entrances: &[Entrance],
        exits: &[(usize, Arc)],
        parcel: Cost,
    ) -> Self {
        let mut links = links(graph, members, entrances, exits);
        links.sort_by_key(|(link, _)| Reverse(link.cost));
        let (links, calls): (Vec<Link>, Vec<Option<usize>>) = links.into_iter().unzip();
        let numbered = links.iter().zip(0..);
        let callees = numbered.clone().filter_map(|(link, index)| Some((link.callee?, index)));
        let callers = numbered.map(|(link, index)| (link.caller.unwrap_or(members.len()), index));
        let links_to = lists(members.len(), callees);
        let links_from = lists(members.len() + 1, callers);
        let likeliest = Vec::new();
        let mut cycle =
            Self { graph, pairs, members, links, calls, links_to, links_from, likeliest, parcel };
        cycle.likeliest = cycle.likeliest_routes();
        cycle
    }

    pub(crate) fn origin(&self, link: usize) -> Origin {
        self.links[link].origin
    }

    fn node(&self, member: usize) -> &Node<'a> {
        &self.graph.nodes[self.members[member]]
    }

    fn call(&self, link: usize) -> Option<&Call> {
        self.calls[link].map(|call| &self.graph.calls[call])
    }

    /// The source file of the function that a link calls, or nothing.
    fn file_of(&self, link: usize) -> &'a str {
        self.links[link].callee.and_then(|it| self.node(it).file).unwrap_or_default()
    }

    /// Whether parcels may start at a member. Other members are too small or lie too deep.
    fn is_major(&self, member: usize) -> bool {
        self.node(member).total >= self.parcel && !self.is_deep(member)
    }

    fn is_deep(&self, member: usize) -> bool {
        self.likeliest[member].length > LONGEST_WALK / 2
    }

    /// Whether a link is left to twigs.
    fn is_minor(&self, link: usize) -> bool {
        let Link { caller, cost, .. } = self.links[link];
        cost < self.parcel || caller.is_some_and(|member| self.is_deep(member))
    }

    /// Dijkstra's algorithm, where each link has the chance that a walk upwards would take it.
    fn likeliest_routes(&self) -> Vec<Likeliest> {
        let weight = |link: u32| self.links[link as usize].cost as f64 + 1e-6;
        let sums: Vec<f64> = (0..self.members.len())
            .map(|member| self.links_to[member].iter().map(|&link| weight(link)).sum())
            .collect();
        let mut routes = vec![Likeliest::default(); self.members.len()];
        let mut best = vec![-1.0; self.members.len()];
        // The bits of a float that is not negative have its order.
        let mut frontier = BinaryHeap::from([(1.0_f64.to_bits(), self.members.len(), 0, 0)]);
        while let Some((bits, member, link, length)) = frontier.pop() {
            match routes.get_mut(member) {
                Some(Likeliest { length: 1.., .. }) => continue,
                Some(route) => *route = Likeliest { link: link as usize, length },
                None => {}
            }
            for &next in &self.links_from[member] {
                let Some(callee) = self.links[next as usize].callee else { continue };
                let chance = f64::from_bits(bits) * weight(next) / sums[callee];
                if chance > best[callee] {
                    best[callee] = chance;
                    frontier.push((chance.to_bits(), callee, next, length + 1));
                }
            }
        }
        routes
    }
}

/// Every link, with the call of the graph that it stands for.
fn links(
    graph: &Graph,
    members: &[usize],
    entrances: &[Entrance],
    exits: &[(usize, Arc)],
) -> Vec<(Link, Option<usize>)> {
    let numbers: HashMap<usize, usize> = members.iter().copied().zip(0..).collect();
    let member = |node: usize| numbers.get(&node).copied();
    let mut own_left: Vec<Cost> = members.iter().map(|&it| graph.nodes[it].self_cost).collect();
    let mut links = Vec::new();
    let mut add = |origin,
                   [caller, callee]: [Option<usize>; 2],
                   cost: Cost,
                   call: Option<usize>| {
        let ending = callee.map_or(cost, |callee| {
            let stated = call.map_or(0, |call| graph.calls[call].self_cost).min(own_left[callee]);
            own_left[callee] -= stated;
            stated
        });
        let is_made_once = call.is_some_and(|call| graph.calls[call].is_made_once());
        let count = call.and_then(|call| graph.calls[call].count);
        let call_size = count.map_or(0.0, |count| cost as f32 / count as f32);
        links.push((Link { origin, caller, callee, cost, ending, call_size, is_made_once }, call));
    };
    for (index, entrance) in entrances.iter().enumerate() {
        add(Origin::Entrance(index), [None, member(entrance.node)], entrance.cost, entrance.call);
    }
    for (callee, &node) in members.iter().enumerate() {
        for index in graph.calls_to(node) {
            let call = &graph.calls[index];
            if let Some(caller) = member(call.caller) {
                add(Origin::Inner(index), [Some(caller), Some(callee)], call.cost, Some(index));
            }
        }
    }
    for (index, &(node, arc)) in exits.iter().enumerate() {
        let call = arc.call.map(|call| call as usize);
        add(Origin::Exit(index), [member(node), None], arc.amount, call);
    }
    for (member, cost) in own_left.into_iter().enumerate().filter(|&(_, cost)| cost > 0) {
        let caller = Some(member);
        let link = Link {
            origin: Origin::Own,
            caller,
            callee: None,
            cost,
            ending: cost,
            call_size: 0.0,
            is_made_once: false,
        };
        links.push((link, None));
    }
    links
}
