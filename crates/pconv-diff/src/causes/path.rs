//! The way from own code to the source of a change, and on down to where the change is spent.

use foldhash::HashSet;

use super::blame::is_built_in;
use crate::growth::Growth;
use crate::{CallChange, Sides};

/// A count of calls has jumped when it is at least this many times what it was.
const JUMP: f64 = 1.2;

/// A count of calls that jumped, or for a saving, that fell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Jump {
    /// The function that is called, as an index into the comparison's changes.
    pub function: usize,
    /// How often the function before it on the path calls it, or all its calls if it is the first.
    pub calls: Sides<u64>,
}

/// What a function does differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// Its self cost changed.
    Itself,
    /// It calls a function more or less often.
    Calls(Jump),
    /// Its calls to this function cost more or less. Samples cannot tell that from their number.
    SpendsIn(usize),
    /// The change is spread over many functions under it, of which none stands out.
    Spread,
}

/// The calls from `first` downwards, for as long as one of them holds most of `change`.
///
/// A function that many use, such as Python's `_find_and_load`, hands on the growth of all its
/// callers. Only what cannot have come from the others counts as ours, so that every function on
/// the path truly runs below the first.
pub(super) fn follow<'c>(
    growth: Growth<'c, '_>,
    first: Option<&'c CallChange>,
    change: f64,
) -> Vec<&'c CallChange> {
    let Some(mut call) = first else { return Vec::new() };
    let mut path = Vec::new();
    let mut visited = HashSet::from_iter([call.caller]);
    let mut ours = growth.call(call).growth();
    loop {
        visited.insert(call.callee);
        path.push(call);
        let of_others = (growth.total(call.callee).growth() - ours).max(0.0);
        let next =
            growth.comparison.callees(call.callee).filter(|it| !visited.contains(&it.callee));
        let Some(heaviest) = heaviest(growth, next) else { return path };
        ours = growth.call(heaviest).growth() - of_others;
        if ours <= change / 2.0 {
            return path;
        }
        call = heaviest;
    }
}

/// The functions from the nearest own one down to the caller of `source`, along the calls that grew by
/// about `change`. It is empty if those lead to no own function.
pub(super) fn way_in(
    growth: Growth<'_, '_>,
    source: usize,
    change: f64,
    is_own: impl Fn(&usize) -> bool,
) -> Vec<usize> {
    // In a cycle the likeliest way up may be a dead end, so the search takes steps back.
    let mut way = vec![source];
    let mut visited = HashSet::from_iter([source]);
    while let Some(&function) = way.last().filter(|&it| !is_own(it)) {
        let callers = growth.comparison.callers(function);
        let open =
            callers.filter(|it| !visited.contains(&it.caller) && growth.call(it).growth() > 0.0);
        let mismatch = |call: &CallChange| (growth.call(call).growth() / change).ln().abs();
        match open.min_by(|a, b| mismatch(a).total_cmp(&mismatch(b))) {
            Some(call) => {
                visited.insert(call.caller);
                way.push(call.caller);
            }
            None => _ = way.pop(),
        }
    }
    way.into_iter().skip(1).rev().collect()
}

fn heaviest<'c>(
    growth: Growth<'_, '_>,
    calls: impl Iterator<Item = &'c CallChange>,
) -> Option<&'c CallChange> {
    calls.max_by(|a, b| growth.call(a).growth().total_cmp(&growth.call(b).growth()))
}

/// What the caller at the top of a path does differently. Built-ins on the way are passed over, so
/// that `len(view)` counts as a call of `__len__`.
pub(super) fn behaviour(growth: Growth<'_, '_>, path: &[&CallChange]) -> Behaviour {
    let named = path.iter().find(|call| !is_built_in(growth, call.callee));
    let Some(call) = named.or(path.last()) else { return Behaviour::Itself };
    match jump(growth, call.callee, call.calls()) {
        Some(jump) => Behaviour::Calls(jump),
        None => Behaviour::SpendsIn(call.callee),
    }
}

/// The first count that jumped along some functions: the first one's own, that of a call between
/// them, or that of the call which grew most at their end. A built-in's is the last resort.
pub(super) fn first_jump(growth: Growth<'_, '_>, functions: &[usize]) -> Option<Jump> {
    let comparison = growth.comparison;
    let (&first, &last) = (functions.first()?, functions.last()?);
    let own_calls = comparison.changes()[first].calls().map(|it| it.map(i64::unsigned_abs));
    let mut jumps = Vec::from_iter(jump(growth, first, own_calls));
    let between = functions.windows(2).filter_map(|pair| comparison.call(pair[0], pair[1]));
    let beyond = heaviest(growth, comparison.callees(last))
        .filter(|call| growth.call(call).growth() >= growth.total(last).growth() / 10.0);
    for call in between.chain(beyond) {
        jumps.extend(jump(growth, call.callee, call.calls()));
    }
    let named = jumps.iter().find(|jump| !is_built_in(growth, jump.function));
    named.or(jumps.first()).copied()
}

fn jump(growth: Growth<'_, '_>, function: usize, calls: Option<Sides<u64>>) -> Option<Jump> {
    let calls = calls?;
    let Sides { base, new } = growth.direction.orient(calls);
    // From none to one is only a function that is new.
    (new > 1 && new as f64 >= JUMP * base as f64).then_some(Jump { function, calls })
}
