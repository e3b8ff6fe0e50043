//! Cost that only moved from one function to another.
//!
//! A refactoring changes where the cost lies below some caller, but not that caller's total. So
//! each caller's savings are set against the calls of its that grew. What is paid for in this way
//! is handed down, since a helper that was extracted takes its callees along.
//!
//! All amounts have the machine's speed taken out.

use std::collections::VecDeque;

use pconv_model::Cost;

use crate::pauses::moved_pauses;
use crate::sides::Direction;
use crate::{CallChange, Comparison, Sides};

/// A call that is made as often as before is only taken to have absorbed other work if the two
/// amounts are within this factor. Otherwise any deleted function would excuse a slower one.
const MATCHING: f64 = 1.5;
/// Samples do not count calls. A call that grew by this factor is taken to have a new use.
const NEW_USE: f64 = 4.0;
/// Handing down stops when a function's moved cost rises by less than this part of its growth.
const PRECISION: f64 = 0.005;

/// By function, how much of its growth only moved there.
pub(crate) struct Moved<'c, 'p> {
    comparison: &'c Comparison<'p>,
    direction: Direction,
    amounts: Vec<f64>,
}

/// How a call changed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    New,
    /// It is made more often, which explains most of its growth.
    More,
    /// It is made less often, or no longer.
    Fewer,
    /// It is made about as often.
    Steady,
    /// The profiler does not say how often it is made.
    Uncounted,
}

/// A call, or the entry into a root.
#[derive(Clone, Copy)]
struct Flow {
    /// `None` for the outside of the profile.
    caller: Option<usize>,
    callee: usize,
    kind: Kind,
    growth: f64,
    /// The part of the growth that the caller's savings pay for.
    paid: f64,
}

impl<'c, 'p> Moved<'c, 'p> {
    /// `has_grown` says whether a caller, or for `None` the whole profile, grew by enough to
    /// matter. The new calls of one that did not are wholly taken for moved cost.
    pub(crate) fn new(
        comparison: &'c Comparison<'p>,
        direction: Direction,
        has_grown: &dyn Fn(Option<usize>) -> bool,
    ) -> Self {
        let count = comparison.changes().len();
        let mut moved = Self { comparison, direction, amounts: vec![0.0; count] };
        let mut changed = Vec::new();
        for caller in [None].into_iter().chain((0..count).map(Some)) {
            let mut flows = moved.flows_from(caller);
            if caller.is_none_or(|caller| moved.existed(caller)) {
                moved.pay(caller, &mut flows, has_grown);
            }
            changed
                .extend(flows.into_iter().filter(|it| it.growth > 0.0 || it.kind == Kind::Fewer));
        }
        moved.hand_down(changed);
        for (amount, pause) in moved.amounts.iter_mut().zip(moved_pauses(comparison, direction)) {
            *amount += pause;
        }
        moved
    }

    /// The growth of a function's total, less what only moved there.
    pub(crate) fn net_growth(&self, function: usize) -> f64 {
        self.growth(function) - self.amounts[function]
    }

    /// Like [`net_growth`](Self::net_growth), also less the calls that it took over from other
    /// callers. Those are calls that grew by more than their callees did.
    pub(crate) fn net_growth_with_callees(&self, function: usize) -> f64 {
        let mut taken_over = 0.0;
        for call in self.comparison.callees(function) {
            let callee_growth = self.growth(call.callee).max(0.0);
            taken_over += (self.growth_of(call.total()) - callee_growth).max(0.0);
        }
        self.growth(function) - self.amounts[function].max(taken_over)
    }

    /// The growth of a function's total.
    fn growth(&self, function: usize) -> f64 {
        let change = &self.comparison.changes()[function];
        let growth = self.growth_of(change.total());
        if change.is_exact() {
            return growth;
        }
        // An estimate's error must not hide growth of the self cost, which is exact.
        let flows = self.flows_from(Some(function));
        growth.max(self.growth_of(change.self_cost()) - given_up(&flows))
    }

    fn growth_of(&self, costs: Sides<Cost>) -> f64 {
        self.direction.orient(self.comparison.levelled(costs)).growth()
    }

    fn existed(&self, function: usize) -> bool {
        self.direction.orient(self.comparison.changes()[function].figures).base.is_some()
    }

    fn flows_from(&self, caller: Option<usize>) -> Vec<Flow> {
        let comparison = self.comparison;
        let flow = |callee: usize, costs: Sides<Cost>, calls: Option<Sides<f64>>| {
            let costs = self.direction.orient(comparison.levelled(costs));
            let kind = Kind::of(costs, calls.map(|calls| self.direction.orient(calls)));
            Flow { caller, callee, kind, growth: costs.growth(), paid: 0.0 }
        };
        let Some(caller) = caller else {
            let mut flows = Vec::new();
            for (root, change) in comparison.changes().iter().enumerate() {
                if comparison.callers(root).next().is_none() {
                    let calls = change.calls().map(|calls| calls.map(|count| count as f64));
                    flows.push(flow(root, change.total(), calls));
                }
            }
            return flows;
        };
        let of_call = |call: &CallChange| {
            let calls = call.calls().map(|calls| calls.map(|count| count as f64));
            flow(call.callee, call.total(), calls)
        };
        comparison.callees(caller).map(of_call).collect()
    }

    /// Sets a caller's savings against its flows that grew.
    fn pay(
        &self,
        caller: Option<usize>,
        flows: &mut [Flow],
        has_grown: &dyn Fn(Option<usize>) -> bool,
    ) {
        let changes = self.comparison.changes();
        let own = caller.map(|caller| &changes[caller]);
        let own_growth = own.map_or(0.0, |change| self.growth_of(change.self_cost()));
        let is_real = |flow: &Flow| flow.growth > 0.0 && changes[flow.callee].total_changed;

        // Work that the caller gave up may have gone to any callee.
        let mut released = given_up(flows);
        if own.is_some_and(|change| change.self_changed) {
            released += (-own_growth).max(0.0);
        }

        // A new callee may also have taken over from one that is merely cheaper now. The small
        // changes of the others are added with their signs, so that their noise cancels out.
        let others = flows.iter().filter(|flow| flow.kind != Kind::New && !is_real(flow));
        let saved = -own_growth - others.map(|flow| flow.growth).sum::<f64>();
        released -= share_out(flows, Kind::New, saved.max(released));
        released -= share_out(flows, Kind::More, released);

        let mismatch = |flow: &Flow| (flow.growth / released).ln().abs();
        let steady =
            flows.iter_mut().filter(|it| matches!(it.kind, Kind::Steady | Kind::Uncounted));
        let absorber = steady
            .filter(|flow| released > 0.0 && is_real(flow) && mismatch(flow) <= MATCHING.ln())
            .min_by(|a, b| mismatch(a).total_cmp(&mismatch(b)));
        if let Some(flow) = absorber {
            flow.paid = flow.growth.min(released);
        }

        let is_unpaid = |flow: &Flow| flow.kind == Kind::New && flow.paid < flow.growth;
        if flows.iter().any(is_unpaid) && !has_grown(caller) {
            share_out(flows, Kind::New, f64::INFINITY);
        }
    }

    /// Finds each function's moved cost from the flows into it, until nothing changes any more.
    fn hand_down(&mut self, mut flows: Vec<Flow>) {
        flows.sort_by_key(|flow| flow.callee);
        let mut pending = Queue::new(self.amounts.len());
        for flow in flows.iter().filter(|flow| flow.paid > 0.0) {
            pending.push(flow.callee);
        }
        let growths: Vec<f64> = (0..self.amounts.len()).map(|it| self.growth(it)).collect();
        while let Some(function) = pending.pop() {
            let start = flows.partition_point(|flow| flow.callee < function);
            let end = flows.partition_point(|flow| flow.callee <= function);
            // A function that is called as often as before has no new work, whoever calls it now.
            let calls = self.comparison.changes()[function].calls();
            let has_new_work = calls.is_none_or(|calls| self.direction.orient(calls).delta() > 0);

            // Calls that replace those of another caller are no growth, and so cannot explain any.
            let replaced = given_up(&flows[start..end]);
            let mut inflow = -replaced;
            let mut moved_in = -replaced;
            for flow in flows[start..end].iter().filter(|flow| flow.growth > 0.0) {
                let mut moved = flow.paid;
                if let Some(caller) = flow.caller.filter(|_| flow.kind != Kind::Steady) {
                    // Whatever the caller has left to explain may lie in this one flow.
                    let unexplained = growths[caller].max(flow.growth) - self.amounts[caller];
                    moved += (flow.growth - unexplained).max(0.0);
                }
                inflow += flow.growth;
                if has_new_work || flow.kind == Kind::Steady {
                    moved_in += moved.min(flow.growth);
                }
            }
            if moved_in <= 0.0 {
                continue;
            }
            // The flows of a cycle count the same cost again, so only their proportions are used.
            let amount = growths[function] * moved_in / inflow;
            if growths[function] > 0.0
                && amount > self.amounts[function] + PRECISION * growths[function]
            {
                self.amounts[function] = amount;
                for call in self.comparison.callees(function) {
                    pending.push(call.callee);
                }
            }
        }
    }
}

/// Functions in the order of their arrival, each at most once. A function with many callers is then
/// worked out after a whole round of them, and not after each.
struct Queue {
    order: VecDeque<usize>,
    is_waiting: Vec<bool>,
}

impl Queue {
    fn new(functions: usize) -> Self {
        Self { order: VecDeque::new(), is_waiting: vec![false; functions] }
    }

    fn push(&mut self, function: usize) {
        if !std::mem::replace(&mut self.is_waiting[function], true) {
            self.order.push_back(function);
        }
    }

    fn pop(&mut self) -> Option<usize> {
        let function = self.order.pop_front()?;
        self.is_waiting[function] = false;
        Some(function)
    }
}

impl Kind {
    fn of(costs: Sides<f64>, calls: Option<Sides<f64>>) -> Self {
        match calls {
            Some(calls) if calls.base == 0.0 && calls.new > 0.0 => Self::New,
            Some(calls) if calls.new < calls.base => Self::Fewer,
            Some(calls) if calls.new > calls.base => {
                let explained = costs.base * calls.growth() / calls.base;
                if explained >= costs.growth() / 2.0 { Self::More } else { Self::Steady }
            }
            Some(_) => Self::Steady,
            None if costs.base == 0.0 => Self::New,
            None if costs.new == 0.0 => Self::Fewer,
            None if costs.new >= NEW_USE * costs.base => Self::More,
            None => Self::Uncounted,
        }
    }
}

/// What was saved by making calls less often, or not at all.
fn given_up(flows: &[Flow]) -> f64 {
    let fewer = flows.iter().filter(|flow| flow.kind == Kind::Fewer);
    fewer.map(|flow| (-flow.growth).max(0.0)).sum()
}

/// Pays for the growth of the flows of one kind, in proportion. Gives how much that took.
fn share_out(flows: &mut [Flow], kind: Kind, funds: f64) -> f64 {
    let is_due = |flow: &Flow| flow.kind == kind && flow.growth > 0.0;
    let due: f64 = flows.iter().filter(|flow| is_due(flow)).map(|flow| flow.growth).sum();
    let paid = funds.min(due).max(0.0);
    for flow in flows.iter_mut().filter(|flow| is_due(flow)) {
        flow.paid = flow.growth * (paid / due);
    }
    paid
}
