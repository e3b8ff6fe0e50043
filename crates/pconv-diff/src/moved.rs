//! Cost that only moved from one function to another.
//!
//! A refactoring changes where the cost lies below some caller, but not that caller's total. So real
//! growth is handed down from the top: a new call can only have the growth that its caller has. When
//! `view` gives 300 ms of its work to a new `helper`, `view` has not grown, and so neither has
//! `helper`. A call that is made as often as before keeps its growth, even if a sibling got faster.

use pconv_model::{Naming, Unit};

use crate::edits::Edit;
use crate::growth::{Growth, is_steady};
use crate::noise::UNLIKELY;
use crate::{CallChange, Sides};

/// Samples do not count calls. A call whose cost changed by this factor is taken to have gained or
/// lost a use, as when code starts to use a library that it used a little elsewhere.
const NEW_USE: f64 = 4.0;
/// The longest pause of Python's garbage collector, as a share of the base total. Full collections
/// take 3 to 6% of the short runs of the Django trial.
const LONGEST_PAUSE: f64 = 0.1;
/// A pause makes a function's self cost at least this many times what it is without.
const PAUSE_FACTOR: f64 = 2.5;

/// By function, the growth of its total, less what only moved there. It is never negative.
pub(crate) fn real_growth(growth: Growth<'_, '_>) -> Vec<f64> {
    let comparison = growth.comparison;
    let mut real = vec![0.0; comparison.changes().len()];

    let of_profile = growth.profile().growth().max(0.0);
    for (root, amount) in Caller::outside(growth).hand_down(of_profile) {
        real[root] += amount;
    }
    let mut is_done = vec![false; real.len()];
    for function in growth.callers_first() {
        is_done[function] = true;
        let caller = Caller::of(growth, function);
        real[function] = real[function].min(caller.total_growth);
        for (callee, amount) in caller.hand_down(real[function]) {
            // A call back to a function that is done closes a cycle, and brings nothing new.
            if !is_done[callee] {
                real[callee] += amount;
            }
        }
    }
    real
}

/// A function, or the outside of the profile.
struct Caller<'c, 'p> {
    growth: Growth<'c, 'p>,
    function: Option<usize>,
    flows: Vec<Flow<'c>>,
    /// Zero if its total fell.
    total_growth: f64,
}

/// A call, or the entry into a root.
struct Flow<'c> {
    call: Option<&'c CallChange>,
    callee: usize,
    growth: f64,
    /// It is made on both sides, and about as often.
    is_steady: bool,
}

impl<'c, 'p> Caller<'c, 'p> {
    fn outside(growth: Growth<'c, 'p>) -> Self {
        let mut flows = Vec::new();
        for root in growth.comparison.entries() {
            let costs = growth.total(root);
            let is_steady = is_same_use(costs, growth.count(root));
            flows.push(Flow { call: None, callee: root, growth: costs.growth(), is_steady });
        }
        Self { growth, function: None, flows, total_growth: growth.profile().growth().max(0.0) }
    }

    fn of(growth: Growth<'c, 'p>, function: usize) -> Self {
        let mut flows = Vec::new();
        for call in growth.comparison.callees(function) {
            let costs = growth.call(call);
            let is_steady = is_same_use(costs, growth.count_of_call(call));
            flows.push(Flow {
                call: Some(call),
                callee: call.callee,
                growth: costs.growth(),
                is_steady,
            });
        }
        let mut total_growth = growth.total(function).growth().max(0.0);
        if !growth.comparison.changes()[function].is_exact() {
            // An estimate's error must not hide growth of the self cost, which is exact.
            let given_up = flows.iter().filter(|it| !it.is_steady).map(|it| it.growth.min(0.0));
            total_growth =
                total_growth.max(growth.self_cost(function).growth() + given_up.sum::<f64>());
        }
        Self { growth, function: Some(function), flows, total_growth }
    }

    /// The real growth that goes to each callee, given how much of the caller's is `real`.
    fn hand_down(&self, real: f64) -> Vec<(usize, f64)> {
        // What the caller does differently: its own work, and the calls that came, went or multiplied.
        let mut own_doing = self.function.map_or(0.0, |it| self.growth.self_cost(it).growth());
        own_doing += self.changed_flows().map(|flow| flow.growth).sum::<f64>();
        let mut for_new_calls = own_doing.min(real);
        if for_new_calls > 0.0 && !self.surely_does_more() {
            for_new_calls = 0.0;
        }

        let mut amounts = Vec::new();
        for flow in self.flows.iter().filter(|flow| flow.growth > 0.0) {
            let mut amount = if flow.is_steady {
                // Work that the caller gave up, or that moved to it, may have gone on to this callee.
                flow.growth + own_doing.min(0.0) - (self.total_growth - real)
            } else {
                flow.growth.min(for_new_calls)
            };
            // Code that is the same on both sides costs more only if its caller asks for more.
            if self.growth.edits[flow.callee] == Edit::Impossible {
                amount = amount.min(real);
            }
            amounts.push((flow.callee, amount.max(0.0)));
        }
        amounts
    }

    fn changed_flows(&self) -> impl Iterator<Item = &Flow<'c>> {
        self.flows.iter().filter(|flow| !flow.is_steady)
    }

    /// Whether noise cannot explain the growth of its own work and its changed calls together. A new
    /// helper has surely grown from nothing, but that says little of what it took over.
    fn surely_does_more(&self) -> bool {
        let comparison = self.growth.comparison;
        if comparison.noise.is_none() {
            return true;
        }
        let own = self.function.map(|function| comparison.self_cost_by_run(function));
        let calls = self.changed_flows().map(|flow| match flow.call {
            Some(call) => comparison.call_total_by_run(call),
            None => comparison.total_by_run(flow.callee),
        });
        let sum = own.into_iter().chain(calls).reduce(|sum, part| sum.with(&part, |a, b| a + b));
        sum.is_some_and(|sum| self.growth.chance(sum, 0.0) < UNLIKELY)
    }
}

fn is_same_use(costs: Sides<f64>, counts: Option<Sides<f64>>) -> bool {
    match counts {
        Some(counts) => is_steady(counts),
        None => costs.new < NEW_USE * costs.base && costs.base < NEW_USE * costs.new,
    }
}

/// Whether the growth of a function's self cost is a pause of Python's garbage collector.
///
/// cProfile counts a collection in whatever function is running. It starts after a fixed number of
/// allocations, so it falls on the same function in every run, and on another one after almost any
/// change. The sign of it is a function that is called as often as before and gained a lump of time,
/// while another such function lost one of about that size.
pub(crate) fn is_moved_pause(growth: Growth<'_, '_>, function: usize) -> bool {
    let comparison = growth.comparison;
    let is_python = comparison.sides.new.sum().profile.header().traits.naming == Naming::Python;
    let gain = growth.self_cost(function);
    let may_be_pause = is_python
        && matches!(comparison.event().unit, Unit::Time { .. })
        && growth.has_same_calls(function)
        && gain.new >= PAUSE_FACTOR * gain.base
        && gain.growth() <= LONGEST_PAUSE * comparison.whole;
    may_be_pause
        && (0..comparison.changes().len()).any(|other| {
            let loss = growth.self_cost(other);
            growth.has_same_calls(other)
                && loss.base >= PAUSE_FACTOR * loss.new
                && (0.5..=2.0).contains(&(-loss.growth() / gain.growth()))
        })
}
