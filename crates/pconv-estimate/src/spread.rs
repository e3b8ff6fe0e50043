//! Turns an acyclic flow into stacks.
//!
//! A graph has exponentially many paths, so only large amounts are split in proportion. The rest
//! is dealt out in whole pieces. Either way every arc carries exactly its amount.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Cost;
use crate::arcs::Arc;
use crate::cost::part;
use crate::graph::Graph;
use crate::network::Network;
use crate::pairing::{FROM_OUTSIDE, Pairs};

/// The most stacks that the gains of a call graph, or its losses, may unfold into.
pub const MAX_STACKS: usize = 4_000_000;

/// Splitting in proportion makes no part smaller than the total divided by this.
const FINEST_SPLIT: Cost = 8192;
/// Every part needs frames of its own, so where more than this many are still to come, the
/// smallest part grows with their number.
const USUAL_HEIGHT: f32 = 16.0;

/// A row of a tree of stacks: one frame, under the stack of its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stack {
    /// An earlier row, or `None` for an outermost frame.
    pub parent: Option<u32>,
    /// The [`Node::function`](crate::Node::function) of the frame.
    pub function: u32,
    /// The cost of the stack that ends with this frame.
    pub self_cost: Cost,
}

/// The call graph unfolds into more than [`MAX_STACKS`] stacks.
#[derive(Debug, thiserror::Error)]
#[error("the call graph unfolds into too many stacks")]
pub struct TooManyStacks;

/// Cost that has reached a junction along one path.
#[derive(Clone, Copy)]
struct Arrival {
    stack: Option<u32>,
    /// The last calls on the way that others are paired with, innermost first.
    partners: [u32; 3],
    amount: Cost,
}

/// The stacks that the flow takes.
pub(crate) fn stacks(
    graph: &Graph,
    pairs: &Pairs,
    network: &Network,
) -> Result<Vec<Stack>, TooManyStacks> {
    let heights = heights(network);
    let mut stacks: Vec<Stack> = Vec::with_capacity(network.junction_count());
    // The arrivals of each junction are a linked list, since most junctions have just one.
    let partners = [FROM_OUTSIDE as u32; 3];
    let mut arrivals = vec![(Arrival { stack: None, partners, amount: network.total }, None)];
    let mut latest: Vec<Option<u32>> = vec![None; network.junction_count() - 1];
    latest.push(Some(0));
    let mut sharing = Sharing::default();
    let mut here = Vec::new();
    for junction in (0..network.junction_count()).rev() {
        here.clear();
        while let Some(index) = latest[junction] {
            here.push(arrivals[index as usize].0);
            latest[junction] = arrivals[index as usize].1;
        }
        let coarseness = (heights[junction] / USUAL_HEIGHT).max(1.0) as Cost;
        let grain = (network.total / FINEST_SPLIT).max(1).saturating_mul(coarseness);
        let arcs = network.arcs(junction);
        for &(arrival, arc, amount) in sharing.share(graph, pairs, &here, arcs, grain) {
            let arc = arcs[arc];
            let mut stack = here[arrival].stack;
            if let Some(function) = arc.frame {
                stacks.push(Stack { parent: stack, function, self_cost: 0 });
                stack = Some(stacks.len() as u32 - 1);
            }
            match arc.to {
                Some(next) => {
                    let mut partners = here[arrival].partners;
                    if let Some(call) = arc.call.filter(|&it| pairs.is_outer[it as usize]) {
                        partners = [call, partners[0], partners[1]];
                    }
                    let before = latest[next as usize].replace(arrivals.len() as u32);
                    arrivals.push((Arrival { stack, partners, amount }, before));
                }
                None => {
                    if let Some(stack) = stack {
                        stacks[stack as usize].self_cost += amount;
                    }
                }
            }
        }
        if stacks.len() > MAX_STACKS {
            return Err(TooManyStacks);
        }
    }
    Ok(stacks)
}

/// By junction, how many frames its cost passes on average before it ends.
fn heights(network: &Network) -> Vec<f32> {
    let mut heights: Vec<f32> = Vec::with_capacity(network.junction_count());
    for junction in 0..network.junction_count() {
        let mut amount = f32::MIN_POSITIVE;
        let mut frames = 0.0;
        for arc in network.arcs(junction) {
            let below = arc.to.map_or(0.0, |next| heights[next as usize]);
            amount += arc.amount as f32;
            frames += arc.amount as f32 * (below + f32::from(u8::from(arc.frame.is_some())));
        }
        heights.push(frames / amount);
    }
    heights
}

/// Decides how much of which arrival takes which arc. It keeps its buffers between junctions.
#[derive(Default)]
struct Sharing {
    /// By arrival, what is left of it.
    supply: Vec<Cost>,
    /// By arc, what it still has to carry.
    demand: Vec<Cost>,
    /// The indexes of the arrivals and of the arcs, largest first.
    sources: Vec<usize>,
    targets: Vec<usize>,
    /// Arrival, arc and amount.
    parts: Vec<(usize, usize, Cost)>,
}

impl Sharing {
    /// The amounts of `arrivals` and of `arcs` have the same sum.
    fn share(
        &mut self,
        graph: &Graph,
        pairs: &Pairs,
        arrivals: &[Arrival],
        arcs: &[Arc],
        grain: Cost,
    ) -> &[(usize, usize, Cost)] {
        self.parts.clear();
        if let [_] = arrivals {
            self.parts.extend(arcs.iter().enumerate().map(|(index, arc)| (0, index, arc.amount)));
            return &self.parts;
        }
        self.supply.clear();
        self.supply.extend(arrivals.iter().map(|arrival| arrival.amount));
        self.demand.clear();
        self.demand.extend(arcs.iter().map(|arc| arc.amount));
        self.sort();
        self.place_known_calls(graph, pairs, arrivals, arcs, grain);
        self.split_in_proportion(grain);
        self.deal(arcs);

        self.parts.sort_unstable();
        self.parts.dedup_by(|part, kept| {
            let is_same = (part.0, part.1) == (kept.0, kept.1);
            if is_same {
                kept.2 += part.2;
            }
            is_same
        });
        &self.parts
    }

    fn sort(&mut self) {
        for (order, amounts) in
            [(&mut self.sources, &self.supply), (&mut self.targets, &self.demand)]
        {
            order.clear();
            order.extend((0..amounts.len()).filter(|&index| amounts[index] > 0));
            order.sort_unstable_by_key(|&index| (Reverse(amounts[index]), index));
        }
    }

    fn give(&mut self, arrival: usize, arc: usize, amount: Cost) {
        if amount > 0 {
            self.parts.push((arrival, arc, amount));
            self.supply[arrival] -= amount;
            self.demand[arc] -= amount;
        }
    }

    /// A call that was made once goes whole to one arrival, and a call that is paired with a caller
    /// goes to the arrivals from that caller.
    fn place_known_calls(
        &mut self,
        graph: &Graph,
        pairs: &Pairs,
        arrivals: &[Arrival],
        arcs: &[Arc],
        grain: Cost,
    ) {
        for place in 0..self.targets.len() {
            let arc = self.targets[place];
            let amount = arcs[arc].amount;
            let Some(call) = arcs[arc].call.map(|call| call as usize) else { continue };
            let made_under = pairs.made_under[call];
            if amount < grain {
                break;
            }
            let is_paired = |&arrival: &usize| {
                made_under.is_some_and(|outer| arrivals[arrival].partners.contains(&(outer as u32)))
            };
            if graph.calls[call].is_made_once() {
                let large = self.sources.iter().take_while(|&&it| arrivals[it].amount >= amount);
                let fitting = large.copied().filter(|&arrival| self.supply[arrival] >= amount);
                if let Some(arrival) = fitting.min_by_key(|it| (!is_paired(it), self.supply[*it])) {
                    self.give(arrival, arc, amount);
                }
            } else if made_under.is_some() {
                let paired: Vec<usize> = self.sources.iter().copied().filter(is_paired).collect();
                let room = paired.iter().map(|&arrival| self.supply[arrival]).sum::<Cost>();
                for arrival in paired {
                    self.give(arrival, arc, part(self.supply[arrival], amount, room.max(amount)));
                }
            }
        }
    }

    fn split_in_proportion(&mut self, grain: Cost) {
        if !self.parts.is_empty() {
            self.sort();
        }
        let sum: Cost = self.supply.iter().sum();
        let first = self.parts.len();
        for &arrival in &self.sources {
            for &arc in &self.targets {
                let amount = part(self.supply[arrival], self.demand[arc], sum);
                if amount < grain {
                    break;
                }
                self.parts.push((arrival, arc, amount));
            }
        }
        for &(arrival, arc, amount) in &self.parts[first..] {
            self.supply[arrival] -= amount;
            self.demand[arc] -= amount;
        }
    }

    /// Deals out the rest with few splits. The smallest pieces end here if they can, which keeps
    /// them from adding up in a deep graph. The others go, largest first, where most is lacking.
    fn deal(&mut self, arcs: &[Arc]) {
        self.sort();
        let mut lacking = BinaryHeap::new();
        for place in 0..self.targets.len() {
            let arc = self.targets[place];
            if arcs[arc].to.is_some() || arcs[arc].frame.is_some() {
                lacking.push((self.demand[arc], arc));
                continue;
            }
            while let Some(&arrival) = self.sources.last().filter(|_| self.demand[arc] > 0) {
                self.give(arrival, arc, self.supply[arrival].min(self.demand[arc]));
                if self.supply[arrival] == 0 {
                    self.sources.pop();
                }
            }
        }
        for place in 0..self.sources.len() {
            let arrival = self.sources[place];
            while self.supply[arrival] > 0
                && let Some((demand, arc)) = lacking.pop()
            {
                self.give(arrival, arc, self.supply[arrival].min(demand));
                if self.demand[arc] > 0 {
                    lacking.push((self.demand[arc], arc));
                }
            }
        }
    }
}
