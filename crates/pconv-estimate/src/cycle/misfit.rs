//! How far the routes of the parcels are from the stated totals.
//!
//! Each stated total is a term. A parcel counts once for every term on its route that is not above
//! its anchor, where the anchor has counted for it. Amounts are in parcels.

use super::parcel::{Parcel, Route};
use super::{Cycle, Origin, lists};
use crate::Cost;

/// The price of each parcel's worth of cost that repeats a function or call which never recursed.
const IMPOSSIBLE: f32 = 1e6;
/// By how many parcels a total may be exceeded before that counts against a first route.
const SLACK: f32 = 0.5;
/// The most terms for calls and for functions. The largest are kept.
const MAX_TERMS: usize = 16_384;
/// How much an error counts, beside one in a function's total. That of an entrance is handed on to
/// every caller above the cycle, and that of an anchor to every function on its route.
const CALL_WEIGHT: f32 = 0.5;
const ENTRANCE_WEIGHT: f32 = 4.0;
const ANCHOR_WEIGHT: f32 = 3.0;
/// The errors of totals below this size count by their share of the total.
const SMALL_TOTAL: f32 = 20.0;
/// How much of its error a term adds to its pressure each round.
const PRESSURE_RATE: f32 = 0.3;
/// How much of its drift counts for that. Most drift goes away as the anchors fill.
const DRIFT_SHARE: f32 = 0.3;
/// A total that an earlier fit missed by this much gives a hint to the first routes of the next.
const HINTING_ERROR: f32 = 30.0;
/// The hint of a total that got nothing, and of one that got twice its due.
const HINT_IF_LACKING: f32 = 20.0;
const HINT_IF_EXCEEDED: f32 = 10.0;

#[derive(Clone, Copy)]
struct Term {
    /// What the parcels give it, less the stated total.
    error: f32,
    /// Added to the error in prices. It grows while the error keeps its sign, until that is gone.
    pressure: f32,
    /// What `error` leaves out because anchors hold more or less than their stated cost.
    drift: f32,
    /// Added to the price of a first route that passes it.
    hint: f32,
    weight: f32,
    /// What the twigs of the parcel that is being priced give it.
    below: f32,
    /// The last visit that counted it.
    visit: u32,
    may_recur: bool,
}

impl Term {
    fn new(total: f32, weight: f32, may_recur: bool) -> Self {
        let error = -total;
        Self {
            error,
            pressure: 0.0,
            drift: 0.0,
            hint: 0.0,
            weight,
            below: 0.0,
            visit: 0,
            may_recur,
        }
    }

    /// The error that the stacks would have.
    fn whole_error(&self) -> f32 {
        self.error + self.drift
    }

    /// By how much the squared error grows when a parcel gives it `to` in place of `from`.
    fn price(&self, from: f32, to: f32) -> f32 {
        self.weight * (to - from) * (2.0 * (self.error + self.pressure) + from + to)
    }
}

#[derive(Clone)]
pub(super) struct Misfit {
    terms: Vec<Term>,
    /// By link, the terms of the call and its callee.
    terms_of: Vec<Vec<u32>>,
    /// The terms from here on are those of the anchors: what the parcels under each add up to.
    first_anchor_term: usize,
    /// A row of bits for each anchor: the terms on its whole route. The first row is empty.
    above: Vec<u64>,
    row_length: usize,
    visit: u32,
    parcel: f64,
}

impl Misfit {
    pub(super) fn new(cycle: &Cycle<'_>) -> Self {
        let parcel = cycle.parcel as f64;
        let least = cycle.links.get(MAX_TERMS).map_or(0, |link| link.cost + 1).max(cycle.parcel);
        let mut terms = Vec::new();
        let mut add = |total: Cost, weight: f32, may_recur: bool| {
            let total = (total as f64 / parcel) as f32;
            terms.push(Term::new(total, weight * (1.0 + SMALL_TOTAL / total), may_recur));
            terms.len() as u32 - 1
        };

        let node = |member: usize| cycle.node(member);
        let members: Vec<usize> = (0..cycle.members.len()).collect();
        let mut of_member: Vec<[Option<u32>; 2]> = Vec::with_capacity(members.len());
        for same in members.chunk_by(|&a, &b| node(a).function == node(b).function) {
            let first = node(same[0]);
            let total = first.function_total.filter(|&total| total >= least);
            let whole = total.map(|total| add(total, 1.0, first.function_may_recur));
            // Valgrind's first level has the function's total too, and never recurs.
            let has_levels = first.function_may_recur && same.iter().any(|&it| !node(it).may_recur);
            let level = total.filter(|_| has_levels).map(|total| add(total, 1.0, false));
            of_member.extend(same.iter().map(|&it| [whole, level.filter(|_| !node(it).may_recur)]));
        }

        let mut pairs = Vec::new();
        for (index, link) in cycle.links.iter().enumerate() {
            let Some(callee) = link.callee else { continue };
            pairs.extend(of_member[callee].into_iter().flatten().map(|term| (index, term)));
            let is_implied = cycle.links_to[callee].len() == 1 && of_member[callee][0].is_some();
            if link.cost < least || is_implied {
                continue;
            }
            let term = match (link.origin, cycle.call(index)) {
                (Origin::Entrance(_), _) => add(link.cost, ENTRANCE_WEIGHT, false),
                (_, Some(call)) if call.is_total => add(link.cost, CALL_WEIGHT, call.may_recur),
                _ => continue,
            };
            pairs.push((index, term));
        }
        let row_length = terms.len().div_ceil(64);
        Self {
            terms_of: lists(cycle.links.len(), pairs.iter().copied()),
            first_anchor_term: terms.len(),
            terms,
            above: vec![0; row_length],
            row_length,
            visit: 0,
            parcel,
        }
    }

    pub(super) fn term_count(&self) -> usize {
        self.terms.len()
    }

    pub(super) fn terms_of(&self, link: usize) -> &[u32] {
        &self.terms_of[link]
    }

    pub(super) fn in_parcels(&self, cost: Cost) -> f32 {
        (cost as f64 / self.parcel) as f32
    }

    /// Makes room for the anchors.
    pub(super) fn add_anchors(&mut self, anchors: &[Parcel]) {
        for anchor in anchors {
            self.terms.push(Term::new(anchor.size, ANCHOR_WEIGHT, true));
        }
        self.above.resize((anchors.len() + 1) * self.row_length, 0);
    }

    /// Forgets the anchors, once no parcel is counted.
    pub(super) fn remove_anchors(&mut self) {
        self.terms.truncate(self.first_anchor_term);
    }

    /// Notes which terms are on the whole route of an anchor.
    pub(super) fn set_anchor(&mut self, anchor: usize, route: &Route) {
        let from = self.row_start(route.anchor);
        let to = self.row_start(Some(anchor));
        self.above.copy_within(from..from + self.row_length, to);
        for &link in &route.links {
            for &term in &self.terms_of[link as usize] {
                self.above[to + term as usize / 64] |= 1 << (term % 64);
            }
        }
    }

    /// Finds each term's drift. An anchor counts with its stated cost, which the parcels under it
    /// may exceed or miss, and along a chain of imports such errors add up.
    pub(super) fn find_drift(&mut self, anchors: &[Parcel]) {
        for term in &mut self.terms {
            term.drift = 0.0;
        }
        for (index, anchor) in anchors.iter().enumerate().rev() {
            let error = self.terms[self.first_anchor_term + index].whole_error();
            self.visit_terms(anchor, &anchor.route, |term, _, _| term.drift += error);
        }
    }

    /// Draws first routes to the totals that an earlier fit could not fill, and away from those
    /// that it exceeded. No parcel may be counted yet.
    pub(super) fn learn_from(&mut self, earlier: &Self) {
        for (term, earlier) in self.terms.iter_mut().zip(&earlier.terms) {
            let total = -term.error;
            let error = earlier.whole_error();
            term.hint = earlier.hint;
            if error < -HINTING_ERROR {
                term.hint += HINT_IF_LACKING * error / total;
            } else if error > HINTING_ERROR {
                term.hint += HINT_IF_EXCEEDED * error / total;
            }
        }
    }

    fn row_start(&self, anchor: Option<usize>) -> usize {
        anchor.map_or(0, |anchor| anchor + 1) * self.row_length
    }

    /// By how much the misfit would grow if `parcel`, which is not counted now, took `route`.
    pub(super) fn price(&mut self, parcel: &Parcel, route: &Route) -> f32 {
        let mut price = 0.0;
        let impossible =
            self.visit_terms(parcel, route, |term, from, to| price += term.price(from, to));
        price + IMPOSSIBLE * impossible
    }

    /// Like [`price`](Self::price), for the time when the smaller parcels are not counted yet. It is
    /// high where a stated total would be exceeded, which the flag tells, and low where totals are
    /// nearly filled, since a close fit is seldom chance.
    pub(super) fn first_price(&mut self, parcel: &Parcel, route: &Route) -> (f32, bool) {
        let mut excess = 0.0;
        let mut fills = 0.0;
        let mut hints = 0.0;
        let mut closest: f32 = 0.0;
        let impossible = self.visit_terms(parcel, route, |term, from, to| {
            let added = to - from;
            let share = added / (-term.error).max(added).max(f32::MIN_POSITIVE);
            excess += (term.error + added - SLACK).min(added).max(0.0);
            fills += share * share * share * share;
            closest = closest.max(share);
            hints += term.hint * added;
        });
        let harm = 100.0 * excess / parcel.size + IMPOSSIBLE * impossible;
        let closeness = 0.3 * fills + 0.5 * (closest - 0.5).max(0.0) / (1.05 - closest);
        (harm - closeness + hints / parcel.size, harm > 0.0)
    }

    /// Counts a parcel on its route. True if that repeats what never recursed.
    pub(super) fn add(&mut self, parcel: &Parcel) -> bool {
        self.visit_terms(parcel, &parcel.route, |term, from, to| term.error += to - from) > 0.0
    }

    pub(super) fn remove(&mut self, parcel: &Parcel) {
        self.visit_terms(parcel, &parcel.route, |term, from, to| term.error -= to - from);
    }

    /// Turns the errors of now into pressure against them.
    pub(super) fn press(&mut self) {
        for term in &mut self.terms {
            term.pressure += PRESSURE_RATE * (term.error + DRIFT_SHARE * term.drift);
        }
    }

    pub(super) fn worst_error(&self) -> f32 {
        self.terms.iter().map(|term| term.whole_error().abs()).fold(0.0, f32::max)
    }

    pub(super) fn worst_excess(&self) -> f32 {
        self.terms.iter().map(|term| term.error).fold(0.0, f32::max)
    }

    /// How much a link has too much or, with a negative sign, too little.
    pub(super) fn error_of_link(&self, link: usize) -> f32 {
        self.terms_of[link].last().map_or(0.0, |&term| self.terms[term as usize].error)
    }

    pub(super) fn error_under_anchor(&self, anchor: usize) -> f32 {
        self.terms[self.first_anchor_term + anchor].error
    }

    /// Shows `visit` each term that the parcel adds to, with the amounts from which and to which it
    /// raises the parcel's part. Gives the amount that would recur where nothing did.
    fn visit_terms(
        &mut self,
        parcel: &Parcel,
        route: &Route,
        mut visit: impl FnMut(&mut Term, f32, f32),
    ) -> f32 {
        self.visit += 1;
        let amount = parcel.size;
        let above = &self.above[self.row_start(route.anchor)..][..self.row_length];
        let is_above = |term: u32| above[term as usize / 64] >> (term % 64) & 1 == 1;
        let mut impossible = 0.0;
        for &(index, part) in &parcel.below {
            let term = &mut self.terms[index as usize];
            term.below = part;
            if !is_above(index) {
                visit(term, 0.0, part);
            } else if !term.may_recur {
                impossible += part;
            }
        }
        for &link in &route.links {
            for &index in &self.terms_of[link as usize] {
                let term = &mut self.terms[index as usize];
                let is_new = term.visit != self.visit && !is_above(index);
                term.visit = self.visit;
                if is_new {
                    visit(term, term.below, amount);
                }
                if !term.may_recur {
                    impossible += if is_new { term.below } else { amount };
                }
            }
        }
        for &(index, _) in &parcel.below {
            self.terms[index as usize].below = 0.0;
        }
        if let Some(anchor) = route.anchor {
            visit(&mut self.terms[self.first_anchor_term + anchor], 0.0, amount);
        }
        impossible
    }
}
