//! Charged costs, run by run: a function's self cost, and that of the other code which runs on its
//! behalf.
//!
//! Stacks that are estimated from a call graph are a few points off, and differently so for each
//! run. Their differences would be mostly error. So the amounts come from the recorded totals of
//! calls, and the stacks only say on whose behalf a library calls back into own code.

use std::collections::BTreeMap;

use crate::noise::ByRun;
use crate::payers::Payers;
use crate::side_stacks::SideStacks;
use crate::{CallChange, Comparison, Error, Sides};

/// What is charged to each payer.
pub(crate) struct Charges<'c, 'p> {
    comparison: &'c Comparison<'p>,
    payers: &'c Payers,
    source: Source,
}

enum Source {
    /// Only payers call payers, so the calls tell all.
    Calls,
    /// By payer, its exact mean charged cost on each side.
    Stacks(Sides<Vec<f64>>),
    /// By payer, the payers that other code calls back below it, with the share of their
    /// callbacks that is made there.
    Callbacks(BTreeMap<usize, Vec<(usize, f64)>>),
}

/// What the stacks of one side say.
#[derive(Default)]
struct Reading {
    /// By function, the cost that is charged to it in the mean run.
    charged: Vec<f64>,
    /// By payer that other code calls, and by the nearest payer above that, the cost.
    callbacks: BTreeMap<usize, BTreeMap<Option<usize>, f64>>,
}

impl<'c, 'p> Charges<'c, 'p> {
    pub(crate) fn new(comparison: &'c Comparison<'p>) -> Result<Self, Error> {
        let payers = comparison.payers();
        let is_callback = |call: &CallChange| !payers.pays[call.caller] && payers.pays[call.callee];
        if !comparison.calls().iter().any(is_callback) {
            return Ok(Self { comparison, payers, source: Source::Calls });
        }
        let stacks = comparison.stacks()?;
        let readings = stacks.map(|stacks| Reading::new(stacks, payers));
        let source = if stacks.base.is_estimate || stacks.new.is_estimate {
            Source::Callbacks(callbacks_by_payer(readings))
        } else {
            Source::Stacks(readings.map(|reading| reading.charged))
        };
        Ok(Self { comparison, payers, source })
    }

    /// Whether a payer's charged cost is exact.
    pub(crate) fn is_exact(&self, payer: usize) -> bool {
        let has_callbacks =
            matches!(&self.source, Source::Callbacks(it) if it.contains_key(&payer));
        !has_callbacks && self.comparison.changes()[payer].is_exact()
    }

    /// A payer's charged cost in each run.
    pub(crate) fn by_run(&self, payer: usize) -> ByRun<f64> {
        let comparison = self.comparison;
        let is_other = |function: usize| !self.payers.pays[function];
        let mut costs = comparison.self_cost_by_run(payer);
        for call in comparison.callees(payer).filter(|call| is_other(call.callee)) {
            costs.add(&comparison.call_total_by_run(call), 1.0);
        }
        match &self.source {
            Source::Calls => costs,
            Source::Stacks(means) => costs.zip(means.as_ref()).map(|(costs, means)| {
                let mean = costs.iter().sum::<f64>() / costs.len() as f64;
                let scale = if mean == 0.0 { 0.0 } else { means[payer] / mean };
                costs.iter().map(|cost| cost * scale).collect()
            }),
            Source::Callbacks(callbacks) => {
                for &(callback, share) in callbacks.get(&payer).into_iter().flatten() {
                    for call in comparison.callers(callback).filter(|call| is_other(call.caller)) {
                        costs.add(&comparison.call_total_by_run(call), -share);
                    }
                }
                costs
            }
        }
    }
}

impl Reading {
    fn new(stacks: &SideStacks, payers: &Payers) -> Self {
        let mut reading = Self { charged: vec![0.0; payers.pays.len()], ..Self::default() };
        // By frame, the nearest payer at or above it, and whether that is the frame itself.
        let mut nearest: Vec<(Option<usize>, bool)> = Vec::with_capacity(stacks.frames.len());
        for frame in &stacks.frames {
            let payer = frame.function.filter(|&function| payers.pays[function]);
            let (above, is_direct) = frame.parent.map_or((None, true), |parent| nearest[parent]);
            if let Some(payer) = payer.filter(|_| !is_direct) {
                let cost = reading.callbacks.entry(payer).or_default().entry(above).or_default();
                *cost += frame.inclusive.abs();
            }
            if let Some(charged) = payer.or(above) {
                reading.charged[charged] += frame.cost;
            }
            nearest.push((payer.or(above), payer.is_some()));
        }
        reading
    }
}

/// One set of shares serves both sides, so that their errors cancel out where nothing changed.
/// Each callback's shares are those of the side on which it costs more.
fn callbacks_by_payer(readings: Sides<Reading>) -> BTreeMap<usize, Vec<(usize, f64)>> {
    let sum = |costs: &BTreeMap<Option<usize>, f64>| costs.values().sum::<f64>();
    let mut larger = readings.new.callbacks;
    for (callback, costs) in readings.base.callbacks {
        let other = larger.entry(callback).or_default();
        if sum(&costs) > sum(other) {
            *other = costs;
        }
    }
    let mut by_payer: BTreeMap<usize, Vec<(usize, f64)>> = BTreeMap::new();
    for (callback, costs) in larger {
        let whole = sum(&costs);
        for (above, cost) in costs {
            if let Some(payer) = above.filter(|_| cost > 0.0) {
                by_payer.entry(payer).or_default().push((callback, cost / whole));
            }
        }
    }
    by_payer
}
