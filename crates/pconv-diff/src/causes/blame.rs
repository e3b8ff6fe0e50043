//! How much more each function costs by its own doing.
//!
//! A function that is merely called more often has no blame, so its base figures are first scaled to
//! the new number of calls. Its blame is then the growth of its self cost, plus the extra calls that
//! it makes to each callee, at that callee's price. If `search` runs once on both sides and calls
//! `compare` 800 times in place of once, `search` is blamed for 799 calls, and `compare` for nothing.
//!
//! Samples do not count calls. But a function that only runs more often keeps the split of its cost
//! between itself and its callees, and that tells it from one that changed.

use crate::edits::Edit;
use crate::growth::Growth;
use crate::{CallChange, Sides};

/// Comprehensions count for the function that runs them, as most do from Python 3.12 on.
const COMPREHENSIONS: [&str; 4] = ["<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>"];
/// A part of a sampled function says how often the function ran if it has this share of it.
const TELLING_PART: f64 = 0.1;
/// The parts of a function that only runs more often grow alike, within this factor of sampling noise.
const ALIKE: f64 = 1.5;
/// If every part of a function has over this share of it, the parts lie inside each other.
/// Such parts say nothing of how often it ran, so pytest's dispatcher is not blamed for a slower test.
const NESTED: f64 = 0.75;

/// What one function is blamed for.
#[derive(Clone, Copy, Default)]
pub(super) struct Blame<'c> {
    pub(super) amount: f64,
    /// The call that brings most of it. `None` if the function's self cost does.
    pub(super) call: Option<&'c CallChange>,
}

/// Whether a function has no source of its own, so that what it does is its caller's doing.
pub(super) fn is_built_in(growth: Growth<'_, '_>, function: usize) -> bool {
    let identity = growth.comparison.changes()[function].identity;
    COMPREHENSIONS.contains(&identity.name) || identity.file == Some("~")
}

/// By function, its blame, which is never more than its `real` growth.
pub(super) fn blame<'c>(growth: Growth<'c, '_>, real: &[f64]) -> Vec<Blame<'c>> {
    let order = growth.callers_first();
    let mut sheet =
        Sheet { growth, scales: scales(growth, &order), explained: vec![0.0; real.len()] };
    let mut blames = vec![Blame::default(); real.len()];
    for &function in
        order.iter().rev().filter(|&&it| growth.total(it).growth() > 0.0 || real[it] > 0.0)
    {
        let mut blame = sheet.blame_of(function);
        blame.amount = blame.amount.min(real[function]);
        blames[function] = blame;

        let below = growth.comparison.callees(function).map(|call| sheet.explained_under(call));
        let explained: f64 = below.sum();
        let inflow =
            growth.comparison.callers(function).map(|it| growth.call(it).growth().max(0.0));
        sheet.explained[function] =
            (explained / inflow.sum::<f64>().max(f64::MIN_POSITIVE)).min(1.0);
    }
    blames
}

/// What is worked out on the way from the callees up to their callers.
struct Sheet<'c, 'p> {
    growth: Growth<'c, 'p>,
    /// By function, how many times as often it runs on the costlier side.
    scales: Vec<f64>,
    /// By function, the part of its growth that functions below it answer for.
    explained: Vec<f64>,
}

impl<'c> Sheet<'c, '_> {
    /// Whether a function's growth is its caller's doing: its code seems to be the same, or it has
    /// nothing to be compared with. So a callee that was only renamed nets out.
    fn counts_for_caller(&self, function: usize) -> bool {
        let growth = self.growth;
        growth.is_new(function)
            || growth.edits[function] <= Edit::Unlikely
            || is_built_in(growth, function)
    }

    /// The growth of a call that the callee, or a function below it, answers for.
    fn explained_under(&self, call: &CallChange) -> f64 {
        let growth = self.growth.call(call).growth().max(0.0);
        if self.counts_for_caller(call.callee) {
            self.explained[call.callee] * growth
        } else {
            (growth - self.blame_for(call, 1.0)).clamp(0.0, growth)
        }
    }

    fn blame_of(&self, function: usize) -> Blame<'c> {
        let growth = self.growth;
        let scale = self.scales[function];
        let mut amount = excess(growth.self_cost(function), scale);
        let mut largest = (amount, None);
        for call in growth.comparison.callees(function) {
            // A call that another function made before, such as an import, is no growth.
            let part = self.blame_for(call, scale).min(growth.total(call.callee).growth().max(0.0));
            amount += part;
            if part > largest.0 {
                largest = (part, Some(call));
            }
        }
        if growth.count(function).is_some() {
            // Its callers pay for extra calls at the new price, so those do not count here again.
            amount /= scale.max(1.0);
        }
        Blame { amount, call: largest.1 }
    }

    /// What the caller is blamed for in one call, if it runs `scale` times as often.
    fn blame_for(&self, call: &CallChange, scale: f64) -> f64 {
        let growth = self.growth;
        let costs = growth.call(call);
        // Estimated totals differ between any two runs, so only their price is used.
        let is_stated = growth.comparison.changes()[call.callee].is_exact();
        if costs.base == 0.0 || costs.new == 0.0 {
            return excess(costs, scale);
        }
        if is_stated && self.counts_for_caller(call.callee) {
            return excess(costs, scale) - self.explained_under(call);
        }
        match growth.count_of_call(call).filter(|counts| counts.base > 0.0 && counts.new > 0.0) {
            Some(counts) => {
                let extra = excess(counts, scale);
                extra * if extra > 0.0 { costs.new / counts.new } else { costs.base / counts.base }
            }
            None => {
                let of_extra_runs = (self.scales[call.callee] - scale) * costs.base;
                of_extra_runs.clamp(0.0, excess(costs, scale).max(0.0))
            }
        }
    }
}

/// What the costlier side has beyond the other side's figure, scaled.
fn excess(figures: Sides<f64>, scale: f64) -> f64 {
    figures.new - scale * figures.base
}

/// By function, how many times as often it runs on the costlier side.
fn scales(growth: Growth<'_, '_>, callers_first: &[usize]) -> Vec<f64> {
    let is_rewritten = rewritten(growth, callers_first);
    let mut scales = vec![1.0; callers_first.len()];
    for &function in callers_first {
        let total = growth.total(function);
        if growth.comparison.callers(function).next().is_none() {
            // No caller could be blamed for running it more often.
            continue;
        }
        if let Some(counts) = growth.count(function) {
            if counts.base > 0.0 {
                scales[function] = counts.new / counts.base;
            }
        } else if total.base > 0.0 && total.growth() > 0.0 {
            // It runs more often where its callers do, and wherever it has a new caller.
            let mut extra = 0.0;
            for call in growth.comparison.callers(function) {
                let costs = growth.call(call);
                extra += if costs.base == 0.0 {
                    costs.new
                } else {
                    (scales[call.caller] - 1.0) * costs.base
                };
            }
            if !is_rewritten[function] && keeps_its_split(growth, function) {
                extra = total.growth();
            }
            scales[function] = 1.0 + extra.min(total.growth()) / total.base;
        }
    }
    scales
}

/// By function, whether a large call under it is gone although its caller grew. Such a function does
/// not merely run more often, even if its parts happen to grow alike.
fn rewritten(growth: Growth<'_, '_>, callers_first: &[usize]) -> Vec<bool> {
    let mut is_rewritten = vec![false; callers_first.len()];
    for &function in callers_first.iter().rev() {
        let total = growth.total(function);
        is_rewritten[function] = total.growth() > 0.0
            && growth.comparison.callees(function).any(|call| {
                let costs = growth.call(call);
                costs.base > total.base / 2.0 && (costs.new == 0.0 || is_rewritten[call.callee])
            });
    }
    is_rewritten
}

/// Whether a sampled function's parts all grew alike, as they do when it only runs more often. With
/// only one part, that cannot be told from getting slower.
fn keeps_its_split(growth: Growth<'_, '_>, function: usize) -> bool {
    let total = growth.total(function);
    let is_telling = |part: &Sides<f64>| {
        part.base >= TELLING_PART * total.base || part.new >= TELLING_PART * total.new
    };
    let mut parts = vec![growth.self_cost(function)];
    parts.extend(growth.comparison.callees(function).map(|call| growth.call(call)));
    // Those that are too small to tell anything alone are dealt into two heaps.
    let mut heaps = [Sides::<f64>::default(); 2];
    for (index, part) in parts.extract_if(.., |part| !is_telling(part)).enumerate() {
        heaps[index % 2].base += part.base;
        heaps[index % 2].new += part.new;
    }
    parts.extend(heaps);
    parts.retain(|part| is_telling(part) && part.base > 0.0);
    let least = total.growth() / total.base / ALIKE;
    // A dispatcher such as pytest's runs each of its callees inside the one before. They all hold
    // the same samples, so they grow alike whatever got slower below them.
    let are_nested = parts.iter().all(|part| part.new > NESTED * total.new);
    parts.len() >= 2 && !are_nested && parts.iter().all(|part| part.growth() / part.base >= least)
}
