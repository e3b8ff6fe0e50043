//! Turns an acyclic flow into stacks.
//!
//! A graph has exponentially many paths, so only large amounts are split in proportion. The rest
//! is dealt out in whole pieces. Either way every arc carries exactly its amount.

use std::cmp::Reverse;

use super::network::{Arc, Network};
use crate::{Cost, StackId, StacksBuilder};

/// Splitting in proportion makes no part smaller than the total divided by this.
const FINEST_SPLIT: Cost = 8192;
/// Each time that splitting has made this many stacks more than dealing out would, the smallest
/// part doubles. That bounds their number in a deep graph too.
const STACKS_PER_DOUBLING: usize = 8192;

/// Cost that has reached a vertex along one path.
#[derive(Clone, Copy)]
struct Arrival {
    stack: Option<StackId>,
    depth: u32,
    amount: Cost,
}

/// Interns the stacks that the flow takes, and gives the self cost of each.
pub(super) fn stacks(network: &Network, builder: &mut StacksBuilder) -> Vec<(StackId, Cost)> {
    let mut extra_stacks = 0;
    let mut arrivals: Vec<Vec<Arrival>> = vec![Vec::new(); network.vertices.len() - 1];
    arrivals.push(vec![Arrival { stack: None, depth: 0, amount: network.total }]);
    let mut ends = Vec::new();
    for arcs in network.vertices.iter().rev() {
        let here = arrivals.pop().unwrap_or_default();
        let split = FINEST_SPLIT.unbounded_shr((extra_stacks / STACKS_PER_DOUBLING) as u32);
        let grain = network.total.checked_div(split).map_or(Cost::MAX, |grain| grain.max(1));
        let parts = share(&here, arcs, grain);
        extra_stacks += parts.len().saturating_sub(here.len() + arcs.len());
        for (arrival, arc, amount) in parts {
            let (Arrival { mut stack, mut depth, .. }, arc) = (here[arrival], arcs[arc]);
            if let Some(frame) = arc.frame {
                (stack, depth) = (Some(builder.child(stack, frame)), depth + 1);
            }
            match arc.to {
                Some(vertex) => arrivals[vertex].push(Arrival { stack, depth, amount }),
                None => ends.extend(stack.map(|stack| (stack, amount))),
            }
        }
    }
    ends
}

/// How much of which arrival takes which arc. The amounts on both sides have the same sum.
fn share(arrivals: &[Arrival], arcs: &[Arc], grain: Cost) -> Vec<(usize, usize, Cost)> {
    if let [_] = arrivals {
        return arcs.iter().enumerate().map(|(index, arc)| (0, index, arc.amount)).collect();
    }
    let sum: i128 = arcs.iter().map(|arc| i128::from(arc.amount)).sum();
    let mut supply: Vec<Cost> = arrivals.iter().map(|arrival| arrival.amount).collect();
    let mut demand: Vec<Cost> = arcs.iter().map(|arc| arc.amount).collect();
    let mut largest_first: Vec<usize> = (0..arcs.len()).collect();
    largest_first.sort_by_key(|&arc| Reverse(arcs[arc].amount));
    // The many small arcs come last, and meet the shallow stacks, which are short to write.
    let mut deepest_first: Vec<usize> = (0..arrivals.len()).collect();
    deepest_first.sort_by_key(|&arrival| Reverse(arrivals[arrival].depth));

    let mut parts = Vec::new();
    for &from in &deepest_first {
        for &to in &largest_first {
            let product = i128::from(arrivals[from].amount) * i128::from(arcs[to].amount);
            let amount = (product / sum) as Cost;
            if amount < grain {
                break;
            }
            parts.push((from, to, amount));
            supply[from] -= amount;
            demand[to] -= amount;
        }
    }
    let mut open_arcs = largest_first.into_iter().peekable();
    for from in deepest_first {
        while let Some(&to) = open_arcs.peek().filter(|_| supply[from] > 0) {
            let amount = supply[from].min(demand[to]);
            parts.extend((amount > 0).then_some((from, to, amount)));
            supply[from] -= amount;
            demand[to] -= amount;
            open_arcs.next_if(|_| demand[to] == 0);
        }
    }
    parts.sort_unstable();
    parts.dedup_by(|part, kept| {
        let is_same = (part.0, part.1) == (kept.0, kept.1);
        kept.2 += if is_same { part.2 } else { 0 };
        is_same
    });
    parts
}
