//! Calls that cost less than a sample, each with the subtree below it.
//!
//! A sample would overfill such a call. So each is followed downwards, and takes its cost from
//! what the calls below it have left. That gives small functions their totals, and leaves the fit
//! a few thousand samples however many calls there are.

use std::iter::successors;

use super::edges::Cycle;
use super::tree::Step;
use crate::Cost;
use crate::cost::part;

/// How far up a subtree is searched for a repeat. The limit keeps the work linear in deep ones.
const LOOKBACK: usize = 48;
/// How many of a member's calls may be tried in vain before the rest of an amount is left to the
/// samples. The limit keeps the work linear where a member makes thousands.
const MAX_MISSES: usize = 12;

/// The subtrees, and the cost that they leave for the samples.
pub(super) struct SmallCalls {
    /// A step without a parent starts a subtree.
    pub(super) steps: Vec<Step>,
    /// By edge, the cost that has no path yet.
    pub(super) room: Vec<Cost>,
    /// By edge, the part of that which ends there.
    pub(super) ending: Vec<Cost>,
    /// By member, the first step that led to it.
    step_to: Vec<Option<usize>>,
    /// By member, how many of the edges from it, the most costly, are known to have no room.
    used_up: Vec<usize>,
}

impl SmallCalls {
    pub(super) fn follow(cycle: &Cycle<'_>) -> Self {
        let mut calls = Self {
            steps: Vec::with_capacity(3 * cycle.edges.len()),
            room: cycle.edges.iter().map(|edge| edge.cost).collect(),
            ending: cycle.edges.iter().map(|edge| edge.ending).collect(),
            step_to: vec![None; cycle.members.len()],
            used_up: vec![0; cycle.members.len()],
        };
        // The calls of small members come last, when those that lead to them have used most up.
        let (last, first): (Vec<usize>, Vec<usize>) =
            (0..cycle.edges.len()).filter(|&edge| cycle.is_small_call(edge)).partition(|&edge| {
                cycle.edges[edge].caller.is_some_and(|it| cycle.is_small_member(it))
            });
        let mut pending = Vec::new();
        for edge in first.into_iter().chain(last) {
            if calls.room[edge] > 0 {
                let parent = calls.step_above(cycle, edge);
                pending.push(calls.add_step(cycle, parent, edge, calls.room[edge]));
                calls.follow_steps(cycle, &mut pending);
            }
        }
        calls
    }

    /// The edges from a step upwards, as far as [`LOOKBACK`].
    pub(super) fn edges_above(&self, step: Option<usize>) -> impl Iterator<Item = usize> {
        let steps = successors(step, |&step| self.steps[step].parent);
        steps.take(LOOKBACK).map(|step| self.steps[step].edge)
    }

    /// The step under which what is left of an edge goes, if its caller is small.
    fn step_above(&mut self, cycle: &Cycle<'_>, mut edge: usize) -> Option<usize> {
        let mut missing = Vec::new();
        let mut step = None;
        while let Some(member) = cycle.edges[edge].caller.filter(|&it| cycle.is_small_member(it)) {
            step = self.step_to[member];
            if step.is_some() {
                break;
            }
            edge = cycle.likeliest_edge[member];
            missing.push(edge);
        }
        for edge in missing.into_iter().rev() {
            step = Some(self.add_step(cycle, step, edge, 0).0);
        }
        step
    }

    /// Gives a path to the amount that goes on from each of the `pending` steps.
    fn follow_steps(&mut self, cycle: &Cycle<'_>, pending: &mut Vec<(usize, Cost)>) {
        while let Some((step, mut amount)) = pending.pop() {
            let Some(member) = cycle.edges[self.steps[step].edge].callee else { continue };
            let edges = &cycle.edges_from[member];
            while edges.get(self.used_up[member]).is_some_and(|&it| self.room[it] == 0) {
                self.used_up[member] += 1;
            }
            let mut misses = 0;
            for &next in &edges[self.used_up[member]..] {
                if amount == 0 || misses == MAX_MISSES {
                    break;
                }
                if self.room[next] > 0 && self.may_follow(cycle, step, next, amount) {
                    let taken = amount.min(self.room[next]);
                    amount -= taken;
                    pending.push(self.add_step(cycle, Some(step), next, taken));
                } else {
                    misses += 1;
                }
            }
        }
    }

    /// Whether `amount` may go on from a step along the edge `next`.
    fn may_follow(&self, cycle: &Cycle<'_>, step: usize, next: usize, amount: Cost) -> bool {
        let edge = &cycle.edges[next];
        // A call that was made once stays in one piece.
        if edge.is_made_once && (amount < edge.cost - edge.cost / 8 || !cycle.is_small_call(next)) {
            return false;
        }
        let Some(callee) = edge.callee else { return true };
        let mut above = self.edges_above(Some(step));
        if cycle.members[callee].may_recur {
            // Going round a loop twice would only use up the edge.
            above.all(|earlier| earlier != next)
        } else {
            above.all(|earlier| cycle.edges[earlier].caller != Some(callee))
        }
    }

    /// Takes `amount` from an edge. Gives the new step, and how much goes on from it.
    fn add_step(
        &mut self,
        cycle: &Cycle<'_>,
        parent: Option<usize>,
        edge: usize,
        amount: Cost,
    ) -> (usize, Cost) {
        // A small amount ends as early as it can. Left in part at every step, it would make
        // several stacks that are each too small to see.
        let ending = if amount < cycle.sample_size / 2 {
            amount.min(self.ending[edge])
        } else {
            part(amount, self.ending[edge], self.room[edge].max(1))
        };
        self.room[edge] -= amount;
        self.ending[edge] -= ending;
        if let Some(callee) = cycle.edges[edge].callee {
            self.step_to[callee].get_or_insert(self.steps.len());
        }
        self.steps.push(Step { parent, edge, ending });
        (self.steps.len() - 1, amount - ending)
    }
}
