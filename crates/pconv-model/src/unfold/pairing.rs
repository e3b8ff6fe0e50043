//! Guesses under which of its callers a function made each of its calls.
//!
//! A decorator's wrapper, a hook dispatcher or a built-in such as `sorted` has many callers and
//! many callees, and a call graph does not say which belong together. Two signs often do: the
//! callee is written inside one of the callers, as a lambda is, or two calls agree in their count
//! and cost.

use std::cmp::Reverse;

use super::graph::{Call, Graph, Vertex};
use crate::{Cost, Lists};

/// Stands for the call from outside the profile, where a call's number is expected.
pub(super) const FROM_OUTSIDE: usize = u32::MAX as usize;
/// How many calls above a call its partner may be. A dispatcher is often a chain of functions.
const MAX_PARTNER_DISTANCE: usize = 32;

/// Only this many of a function's callers, the heaviest, are candidates.
const MAX_CANDIDATES: usize = 64;
/// Two counts this large are hardly ever equal by chance.
const TELLING_COUNT: u64 = 10;

/// Calls that lead to a vertex, and their cost that no paired call has taken yet.
struct Candidate {
    call: usize,
    room: Cost,
}

impl Graph<'_> {
    /// Sets [`Call::made_under`] on the calls that cost at least `least`.
    pub(super) fn pair_calls(&mut self, least: Cost) {
        let calls_from = self.calls_from();
        let large = self.calls.iter().zip(0..).filter(|(call, _)| call.cost - call.own >= least);
        let large_calls =
            Lists::new(self.vertices.len(), large.map(|(call, it)| (call.callee, it)));
        for vertex in 0..self.vertices.len() {
            let Vertex { total, root, may_recur, .. } = self.vertices[vertex];
            if total < least {
                continue;
            }
            let mut candidates = self.candidates(vertex, &large_calls);
            if candidates.len() + usize::from(root) < 2 {
                continue;
            }
            let largest = self.calls_to(vertex).map(|call| self.calls[call].cost).max();
            let mut made: Vec<usize> = calls_from[vertex].iter().map(|&it| it as usize).collect();
            made.retain(|&call| self.calls[call].cost >= least);
            made.sort_by_key(|&call| Reverse(self.calls[call].cost));

            let mut trusts_counts = true;
            for index in made {
                let call = self.calls[index];
                if root && call.is_made_once() && largest < Some(call.cost) {
                    // As for a script, which `exec` runs as it does each imported module.
                    self.calls[index].made_under = Some(FROM_OUTSIDE);
                } else if let Some(place) = self.partner(&call, &candidates, trusts_counts) {
                    let partner = &mut candidates[place];
                    self.calls[index].made_under = Some(partner.call);
                    self.calls[partner.call].is_partner = true;
                    // Calls that nest in each other have the same cost several times over.
                    if !(self.calls[partner.call].may_recur && call.is_made_once()) {
                        partner.room -= call.cost;
                    }
                } else if may_recur && call.cost > total / 2 && self.calls_to(vertex).len() > 1 {
                    // The smaller calls may all be made further down, under this one.
                    trusts_counts = false;
                }
            }
        }
    }

    /// The calls to a vertex, largest first. Where most come from a function that passes on each
    /// call to itself, the calls to that function stand in for them.
    fn candidates(&self, mut vertex: usize, large_calls: &Lists<u32>) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut passed = vec![vertex];
        loop {
            let half = self.vertices[vertex].total / 2;
            let mut forwarder = None;
            for &index in &large_calls[vertex] {
                let Call { caller, cost, own, count, .. } = self.calls[index as usize];
                let counts = count.zip(self.vertices[caller].calls);
                let passes_on =
                    counts.is_some_and(|(made, taken)| made.abs_diff(taken) <= made / 8);
                if passes_on && cost > half && forwarder.is_none() && !self.vertices[caller].root {
                    forwarder = Some((index as usize, caller));
                } else {
                    candidates.push(Candidate { call: index as usize, room: cost - own });
                }
            }
            let Some((call, caller)) = forwarder else { break };
            if passed.len() == MAX_PARTNER_DISTANCE || passed.contains(&caller) {
                candidates.push(Candidate { call, room: self.calls[call].cost });
                break;
            }
            passed.push(caller);
            vertex = caller;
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
        let symbols = self.symbols;
        let function = |vertex: usize| self.vertices[vertex].function;
        // The function for untraced time has no symbol here.
        if function(inner.callee).index() >= symbols.function_count() {
            return None;
        }
        let [above, between, below] =
            [outer.caller, inner.caller, inner.callee].map(|it| symbols.function(function(it)));
        if above.file != below.file || between.file == below.file {
            return None;
        }
        let name = symbols.text(below.name);
        let is_anonymous = name.ends_with("<lambda>") || name.ends_with("<genexpr>");
        let is_class_body = symbols.text(between.name).ends_with("__build_class__>");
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
