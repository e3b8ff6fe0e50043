//! The table of calls, from which the panel lists a function's callers and callees.

use std::collections::BTreeMap;

use pconv_model::{Call, Error, Figures, RecursiveCalls};
use serde::Serialize;

use crate::costs::unless_blank;

/// A row's caller and callee. There is no caller where the profile begins with the call.
pub(crate) type Ends = (Option<usize>, usize);

/// The calls between functions, and then those from outside. Every event has the same rows.
pub(crate) fn rows_of_calls(figures: &Figures<'_>) -> Result<Vec<(Ends, Call)>, Error> {
    let (stacks, event) = figures.unfolded()?;
    let graph = figures.graph();
    let inner = graph.calls().map(|(caller, callee, call)| ((Some(caller), callee), *call));
    let entries = graph.entries(stacks, event).into_iter();
    Ok(inner.chain(entries.map(|(root, call)| ((None, root), call))).collect())
}

/// Columns by call.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Calls {
    /// -1 for calls from outside the profile.
    caller: Vec<i64>,
    callee: Vec<usize>,
    /// Empty if calls were not counted.
    count: Vec<Option<u64>>,
}

impl Calls {
    pub(crate) fn new(rows: impl Iterator<Item = (Ends, Option<u64>)>) -> Self {
        let number = |caller: Option<usize>| caller.map_or(-1, |it| it as i64);
        let (caller, callee, count) = rows.map(|((from, to), n)| (number(from), to, n)).collect();
        Self { caller, callee, count: unless_blank(count) }
    }
}

/// The rows of the table of calls whose cost is in another row too.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Recursion {
    /// Calls that are made while the callee already runs, with the share of them that is not.
    reentering: BTreeMap<usize, f32>,
    /// Calls that lead back to the caller.
    leading_back: Vec<usize>,
}

impl Recursion {
    pub(crate) fn new(calls: &RecursiveCalls, rows: impl Iterator<Item = Ends>) -> Self {
        let mut recursion = Self::default();
        for (row, (caller, callee)) in rows.enumerate() {
            let Some(caller) = caller else { continue };
            if let Some(share) = calls.entering_share(caller, callee) {
                recursion.reentering.insert(row, share as f32);
            }
            if calls.leads_back(caller, callee) {
                recursion.leading_back.push(row);
            }
        }
        recursion
    }
}
