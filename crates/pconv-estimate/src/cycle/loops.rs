//! Puts the loops of a path in one order, and takes out those that it repeats.
//!
//! Totals say which calls are on a stack, but not in what order or how often. Left to chance, a
//! web framework's view would be scattered over every order and number of its middleware's layers.
//! A tidied path has the same calls as before, so the totals stay as they were fitted.

use std::cmp::Reverse;

use super::edges::Cycle;
use super::sample::Sample;

pub(super) fn tidy(cycle: &Cycle<'_>, samples: &mut [Sample]) {
    let mut tidier = Tidier {
        cycle,
        exits: vec![Vec::new(); cycle.members.len()],
        left_at: vec![None; cycle.members.len()],
        is_taken: vec![false; cycle.edges.len()],
    };
    for sample in samples {
        let mut free = std::mem::take(&mut sample.path.edges);
        free.reverse();
        let mut tidied = Vec::with_capacity(free.len());
        // Nothing may move past an entrance or a call that was made once.
        let is_firm = |edge: usize| {
            let edge = &cycle.edges[edge];
            edge.is_made_once || edge.caller.is_none()
        };
        for stretch in free.chunk_by_mut(|&a, &b| !is_firm(a) && !is_firm(b)) {
            if stretch.len() > 1 {
                tidier.order(stretch);
                tidier.push_without_repeats(stretch, &mut tidied);
            } else {
                tidied.extend(&*stretch);
            }
        }
        sample.path.edges.extend(tidied.into_iter().rev());
    }
}

/// Works on edges between members, outermost first. Its tables are empty between stretches.
struct Tidier<'a> {
    cycle: &'a Cycle<'a>,
    /// By member, the edges by which the stretch leaves it, the last first.
    exits: Vec<Vec<usize>>,
    /// By member, the latest place in the tidied path where it is the caller.
    left_at: Vec<Option<usize>>,
    /// By edge.
    is_taken: Vec<bool>,
}

impl Tidier<'_> {
    fn caller(&self, edge: usize) -> usize {
        self.cycle.edges[edge].caller.unwrap_or_default()
    }

    fn callee(&self, edge: usize) -> usize {
        self.cycle.edges[edge].callee.unwrap_or_default()
    }

    /// Whether the usual call of one edge is shorter than that of another. Without counts, the
    /// edges' whole costs are compared.
    fn is_shorter(&self, edge: usize, other: usize) -> bool {
        let length = |edge: usize| {
            let calls = self.cycle.call(edge).and_then(|call| call.outermost).unwrap_or(1).max(1);
            // Edges are numbered from the most costly.
            (self.cycle.edges[edge].cost.unsigned_abs() / calls, Reverse(edge))
        };
        length(edge) < length(other)
    }

    /// Where the stretch leaves a member several times, it takes the longer calls first, since a
    /// call lasts longer than those inside it. Five calls of 9 s each so stand above 6,000 calls
    /// of 9 ms, although those cost more in all.
    ///
    /// While each member's last exit stays the last, any
    /// order of the others leads through all edges to the same end. The member at the end is
    /// free to take its exits in any order.
    fn order(&mut self, stretch: &mut [usize]) {
        let end = self.callee(stretch[stretch.len() - 1]);
        for &edge in stretch.iter().rev() {
            let caller = self.caller(edge);
            let exits = &self.exits[caller];
            let last = usize::from(caller != end && !exits.is_empty());
            let place = last + exits[last..].partition_point(|&it| self.is_shorter(it, edge));
            self.exits[caller].insert(place, edge);
        }
        let mut member = self.caller(stretch[0]);
        for place in stretch {
            *place = self.exits[member].pop().unwrap_or(*place);
            member = self.callee(*place);
        }
    }

    /// Adds the stretch to `path`, less each loop whose edges have all been taken before.
    fn push_without_repeats(&mut self, stretch: &[usize], path: &mut Vec<usize>) {
        // The edges from here on are all repeats.
        let mut repeats = path.len();
        for &edge in stretch {
            let caller = self.caller(edge);
            self.left_at[caller] = Some(path.len());
            path.push(edge);
            if !std::mem::replace(&mut self.is_taken[edge], true) {
                repeats = path.len();
            }
            let callee = self.callee(edge);
            if let Some(start) = self.left_at[callee]
                && start >= repeats
                && path.get(start).is_some_and(|&first| self.caller(first) == callee)
            {
                path.truncate(start);
            }
        }
        for &edge in stretch {
            let caller = self.caller(edge);
            self.left_at[caller] = None;
            self.is_taken[edge] = false;
        }
    }
}
