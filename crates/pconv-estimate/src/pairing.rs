//! Guesses under which of its callers a function made each of its calls.
//!
//! A decorator's wrapper, a hook dispatcher or a built-in such as `sorted` has many callers and
//! many callees, and a call graph does not say which belong together. Two signs often do: the
//! callee is written inside one of the callers, as a lambda is, or two calls agree in their count
//! and cost.

use std::cmp::Reverse;

use crate::graph::Graph;
use crate::{Call, Cost, Node};

/// Stands for the call from outside the profile, where a call's number is expected.
pub(crate) const FROM_OUTSIDE: usize = u32::MAX as usize;
/// How many calls above a call its partner may be. A dispatcher is often a chain of functions.
const MAX_PARTNER_DISTANCE: usize = 32;

/// Calls are paired if they cost at least the profile total divided by this.
const SMALLEST_PAIRED: Cost = 8192;
/// Only this many of a function's callers, the heaviest, are candidates.
const MAX_CANDIDATES: usize = 64;
/// Two counts this large are hardly ever equal by chance.
const TELLING_COUNT: u64 = 10;

/// Calls that lead to a node, and their cost that no paired call has taken yet.
struct Candidate {
    call: usize,
    room: Cost,
}

/// Which calls were most likely made under which.
pub(crate) struct Pairs {
    /// By call, the calls further up under which it was made, or [`FROM_OUTSIDE`].
    pub(crate) made_under: Vec<Option<usize>>,
    /// By call, whether others were made under it.
    pub(crate) is_outer: Vec<bool>,
}

impl Pairs {
    pub(crate) fn new(graph: &Graph) -> Self {
        let calls = &graph.calls;
        let mut pairs =
            Self { made_under: vec![None; calls.len()], is_outer: vec![false; calls.len()] };
        let least = (graph.total / SMALLEST_PAIRED).max(1);
        let mut large_calls = vec![Vec::new(); graph.nodes.len()];
        for (index, call) in calls.iter().enumerate() {
            if call.cost - call.self_cost >= least {
                large_calls[call.callee].push(index);
            }
        }
        for (node, &Node { total, is_root, may_recur, .. }) in graph.nodes.iter().enumerate() {
            if total < least {
                continue;
            }
            let mut candidates = graph.candidates(node, &large_calls);
            if candidates.len() + usize::from(is_root) < 2 {
                continue;
            }
            let largest = graph.calls_to(node).map(|call| calls[call].cost).max();
            let mut made = graph.calls_from[node].clone();
            made.retain(|&mut call| calls[call].cost >= least);
            made.sort_by_key(|&call| Reverse(calls[call].cost));

            let mut trusts_counts = true;
            for index in made {
                let call = &calls[index];
                if is_root && call.is_made_once() && largest < Some(call.cost) {
                    // As for a script, which `exec` runs as it does each imported module.
                    pairs.made_under[index] = Some(FROM_OUTSIDE);
                } else if let Some(place) = graph.partner(call, &candidates, trusts_counts) {
                    let partner = &mut candidates[place];
                    pairs.made_under[index] = Some(partner.call);
                    pairs.is_outer[partner.call] = true;
                    // Calls that nest in each other have the same cost several times over.
                    if !(calls[partner.call].may_recur && call.is_made_once()) {
                        partner.room -= call.cost;
                    }
                } else if may_recur && call.cost > total / 2 && graph.calls_to(node).len() > 1 {
                    // The smaller calls may all be made further down, under this one.
                    trusts_counts = false;
                }
            }
        }
        pairs
    }
}

impl Graph<'_> {
    /// The calls to a node, largest first. Where most come from a function that passes on each
    /// call to itself, the calls to that function stand in for them.
    fn candidates(&self, mut node: usize, large_calls: &[Vec<usize>]) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut passed = vec![node];
        loop {
            let half = self.nodes[node].total / 2;
            let mut forwarder = None;
            for &index in &large_calls[node] {
                let Call { caller, cost, self_cost, count, .. } = self.calls[index];
                let counts = count.zip(self.nodes[caller].calls);
                let passes_on =
                    counts.is_some_and(|(made, taken)| made.abs_diff(taken) <= made / 8);
                if passes_on && cost > half && forwarder.is_none() && !self.nodes[caller].is_root {
                    forwarder = Some((index, caller));
                } else {
                    candidates.push(Candidate { call: index, room: cost - self_cost });
                }
            }
            let Some((call, caller)) = forwarder else { break };
            if passed.len() == MAX_PARTNER_DISTANCE || passed.contains(&caller) {
                candidates.push(Candidate { call, room: self.calls[call].cost });
                break;
            }
            passed.push(caller);
            node = caller;
        }
        candidates.sort_by_key(|candidate| Reverse(candidate.room));
        candidates.truncate(MAX_CANDIDATES);
        candidates
    }

    /// The place among `candidates` of the calls under which `inner` seems to have been made.
    fn partner(
        &self,
        inner: &Call,
        candidates: &[Candidate],
        trusts_counts: bool,
    ) -> Option<usize> {
        let outer = |place: usize| &self.calls[candidates[place].call];
        let fits = |&place: &usize| {
            let may_nest = inner.may_recur || outer(place).may_recur;
            candidates[place].room >= inner.cost - inner.cost / if may_nest { 64 } else { 4096 }
        };
        let fitting = (0..candidates.len()).filter(fits);
        let distance = |place: usize| Some((self.lines_apart(outer(place), inner)?, place));
        if let Some((_, enclosing)) = fitting.clone().filter_map(distance).min() {
            return Some(enclosing);
        }
        // In a loop of two functions, calls agree with those that they lead to as well.
        let mut others = fitting.filter(|&place| outer(place).caller != inner.callee);
        others.rfind(|&place| trusts_counts && agree(outer(place), candidates[place].room, inner))
    }

    /// How far below the start of `outer`'s caller the callee of `inner` is written, if that is a
    /// lambda or the like in the same file, and the function that runs it is from elsewhere.
    fn lines_apart(&self, outer: &Call, inner: &Call) -> Option<u32> {
        let [above, between, below] =
            [outer.caller, inner.caller, inner.callee].map(|node| &self.nodes[node]);
        if above.file != below.file || between.file == below.file {
            return None;
        }
        let is_anonymous = below.name.ends_with("<lambda>") || below.name.ends_with("<genexpr>");
        let is_class_body = between.name.ends_with("__build_class__>");
        below.line?.checked_sub(above.line?).filter(|_| is_anonymous || is_class_body)
    }
}

/// Whether each of the calls `outer`, which have `room` left, seems to have made one of `inner`.
fn agree(outer: &Call, room: Cost, inner: &Call) -> bool {
    let Some((outer_count, count)) = outer.count.zip(inner.count) else { return false };
    let is_tight = inner.cost >= room - room / if count < TELLING_COUNT { 32 } else { 8 };
    match outer_count.abs_diff(count) {
        0 => is_tight || count >= TELLING_COUNT,
        difference => is_tight && difference <= count / 8,
    }
}
