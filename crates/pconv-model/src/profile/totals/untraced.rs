//! Time that yappi, without builtins, leaves in no function's self cost.

use super::flows::{Flows, is_significant};
use crate::{Cost, Edges, Symbols};

/// By how much the roots' totals exceed the sum of self costs, or zero if only by noise.
pub(super) fn estimate(symbols: &Symbols, edges: &Edges, flows: &Flows, event: usize) -> Cost {
    let mut entered: Cost = 0;
    let mut largest = 0;
    for (id, total) in symbols.function_ids().zip(edges.totals(event)) {
        let function = id.index();
        // A generator run by a builtin has no caller, yet its time is inside its real ancestor's.
        let is_counted_elsewhere =
            !flows.has_caller[function] && symbols.identity(id).name.contains("<genexpr>");
        if edges.summaries[function].root && !is_counted_elsewhere {
            let from_outside = total.cost.saturating_sub(flows.incoming[function]).max(0);
            entered = entered.saturating_add(from_outside);
            largest = largest.max(total.cost);
        }
    }
    let traced: Cost = flows.own.iter().sum();
    let excess = entered.max(largest).saturating_sub(traced);
    if traced >= 0 && is_significant(excess, traced) { excess } else { 0 }
}
