//! The cost that enters, stays in and leaves each function.

use crate::{Cost, Edges, Symbols};

/// Sums by function for one event. Calls of a function to itself are left out.
pub(crate) struct Flows {
    pub(crate) own: Vec<Cost>,
    pub(crate) incoming: Vec<Cost>,
    pub(crate) outgoing: Vec<Cost>,
    pub(crate) has_caller: Vec<bool>,
}

impl Flows {
    pub(crate) fn new(symbols: &Symbols, edges: &Edges, event: usize) -> Self {
        let own = edges.function_self_costs(symbols, event);
        let (mut incoming, mut outgoing) = (vec![0_i64; own.len()], vec![0_i64; own.len()]);
        let mut has_caller = vec![false; own.len()];
        for ((caller, callee), &cost) in edges.ends(symbols).zip(edges.site_costs(event)) {
            if caller != callee {
                incoming[callee] = incoming[callee].saturating_add(cost);
                outgoing[caller] = outgoing[caller].saturating_add(cost);
                has_caller[callee] = true;
            }
        }
        Self { own, incoming, outgoing, has_caller }
    }

    /// Self plus outgoing cost.
    pub(crate) fn spent(&self, function: usize) -> Cost {
        self.own[function].saturating_add(self.outgoing[function])
    }

    /// The cost that no caller explains, which must have come from outside the profile.
    pub(crate) fn surplus(&self, function: usize) -> Cost {
        self.spent(function).saturating_sub(self.incoming[function]).max(0)
    }
}

/// Whether `excess` is more than profilers' ordinary inaccuracy: 1% of the profile total.
pub(super) fn is_significant(excess: Cost, profile_total: Cost) -> bool {
    excess > profile_total / 100
}
