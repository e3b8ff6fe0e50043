//! The way from a cause down to where its change is spent.

use foldhash::HashSet;

use crate::sides::Direction;
use crate::{CallChange, Comparison, Sides};

/// A count of calls has jumped when it is at least this many times what it was.
const JUMP: f64 = 1.2;

/// A count of calls that jumped, or for a saving, that fell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Jump {
    /// The function that is called, as an index into the comparison's changes.
    pub function: usize,
    /// How often the function before it on the path calls it, or all its calls if it is the cause.
    pub calls: Sides<u64>,
}

/// Which cost of a cause changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// What is charged to it, which ends at the next own function.
    Charged,
    /// Everything below it.
    Total,
}

/// The calls from `start` downwards, for as long as one of them holds most of `change`.
///
/// A function that many use, such as Python's `_find_and_load`, hands on the growth of all its
/// callers. Only what cannot have come from the others counts as ours, so that every function on
/// the path truly runs below `start`.
pub(super) fn follow<'c>(
    comparison: &'c Comparison<'_>,
    direction: Direction,
    start: usize,
    change: f64,
    scope: Scope,
) -> Vec<&'c CallChange> {
    let growth = |costs| direction.orient(comparison.levelled(costs)).growth();
    let may_enter = |function: usize| scope == Scope::Total || !comparison.payers().pays[function];
    let mut path = Vec::new();
    let mut visited = HashSet::from_iter([start]);
    let mut function = start;
    // How much the current function grew, or may have, when others called it.
    let mut of_others = 0.0;
    loop {
        let calls = comparison.callees(function);
        let heaviest = calls
            .filter(|call| may_enter(call.callee) && !visited.contains(&call.callee))
            .max_by(|a, b| growth(a.total()).total_cmp(&growth(b.total())));
        let Some(call) = heaviest else { return path };
        let ours = growth(call.total()) - of_others;
        // A call that grew far more than the cause carries the growth of own code further down.
        let is_ours = scope == Scope::Total || !path.is_empty() || ours <= 2.0 * change;
        if ours <= change / 2.0 || !is_ours {
            return path;
        }
        function = call.callee;
        of_others = (growth(comparison.changes()[function].total()) - ours).max(0.0);
        visited.insert(function);
        path.push(call);
    }
}

/// The first count that jumped: the cause's own, one on its path, or that of the call which grew
/// most at the end of the path.
pub(super) fn first_jump(
    comparison: &Comparison<'_>,
    direction: Direction,
    start: usize,
    path: &[&CallChange],
) -> Option<Jump> {
    let jump = |function: usize, calls: Option<Sides<u64>>| {
        let calls = calls?;
        let Sides { base, new } = direction.orient(calls);
        // From none to one is only a function that is new.
        (new > 1 && new as f64 >= JUMP * base as f64).then_some(Jump { function, calls })
    };
    let change = &comparison.changes()[start];
    let own_calls = change.calls().map(|calls| calls.map(i64::unsigned_abs));
    let growth = |costs| direction.orient(comparison.levelled(costs)).growth();
    let end = path.last().map_or(start, |call| call.callee);
    let beyond = comparison
        .callees(end)
        .max_by(|a, b| growth(a.total()).total_cmp(&growth(b.total())))
        .filter(|call| growth(call.total()) >= growth(comparison.changes()[end].total()) / 10.0);
    let mut calls = path.iter().copied().chain(beyond);
    jump(start, own_calls).or_else(|| calls.find_map(|call| jump(call.callee, call.calls())))
}
