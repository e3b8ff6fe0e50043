//! Decides whether a comparison shows a regression.

use std::collections::BTreeSet;

use pconv_model::{Cost, base_name};

use crate::noise::{Noise, series};
use crate::{Comparison, Sides, Status};

/// When growth is a regression. All figures are percentages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    /// The profile total, or a function's self cost, must grow by more than this.
    pub fail_over: f64,
    /// A function's growth must also be at least this share of the base total.
    pub min_change: f64,
    /// With repeated runs, how sure it must be that noise is not the cause, over all tests together.
    pub confidence: f64,
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// Exact counts, which have no noise.
    Exact,
    /// One run a side, whose noise is unknown.
    SingleRun,
    /// Repeated runs.
    Repeated {
        /// How many costs were tested at once: the total, and each function that could fail.
        tests: usize,
    },
}

/// A cost that grew by more than the gate allows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The function, as an index into the comparison's changes. `None` for the profile total.
    pub function: Option<usize>,
    /// Its self cost, or the profile total, as measured.
    pub costs: Sides<Cost>,
    /// With repeated runs, how sure the growth is, from 0 to 1.
    pub confidence: Option<f64>,
}

/// The outcome of a gate.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The gate that was applied.
    pub gate: Gate,
    /// What the verdict rests on.
    pub basis: Basis,
    /// What fails the gate: the functions, largest growth first, and then the total.
    pub regressions: Vec<Finding>,
    /// What would fail it if the runs were less noisy.
    pub doubtful: Vec<Finding>,
    /// Whether it passes only because a slowdown was put down to the machine.
    pub is_excused: bool,
}

impl Verdict {
    /// Whether there is no regression.
    pub fn passed(&self) -> bool {
        self.regressions.is_empty()
    }
}

impl Gate {
    /// The default of [`min_change`](Self::min_change).
    pub const MIN_CHANGE: f64 = 2.0;
    /// The default of [`confidence`](Self::confidence).
    pub const CONFIDENCE: f64 = 95.0;

    /// A gate with the default settings.
    pub fn over(fail_over: f64) -> Self {
        Self { fail_over, min_change: Self::MIN_CHANGE, confidence: Self::CONFIDENCE }
    }

    /// Judges a comparison.
    pub fn apply(self, comparison: &Comparison<'_>) -> Verdict {
        let noise = comparison.noise.as_ref();
        let verdict = self.apply_with(comparison, noise);
        let strict = noise.filter(|_| verdict.passed()).and_then(Noise::without_allowance);
        let fails = |noise: Noise| !self.apply_with(comparison, Some(&noise)).passed();
        Verdict { is_excused: strict.is_some_and(fails), ..verdict }
    }

    fn apply_with(self, comparison: &Comparison<'_>, noise: Option<&Noise>) -> Verdict {
        let changes = comparison.changes();
        // The margin keeps a change that is exactly at a limit from being rounded across it.
        let least = self.min_change / 100.0 * comparison.whole * (1.0 - 1e-12);
        let could_fail = |costs: Sides<Cost>| {
            let size = costs.base.saturating_abs().max(costs.new.saturating_abs());
            size > 0 && size as f64 >= least
        };
        let tests = 1 + changes.iter().filter(|change| could_fail(change.self_cost())).count();
        let basis = match noise {
            Some(_) => Basis::Repeated { tests },
            None if comparison.is_exact() => Basis::Exact,
            None => Basis::SingleRun,
        };
        let judge = Judge { gate: self, comparison, noise, tests };

        let mut findings = Vec::new();
        for (function, change) in changes.iter().enumerate() {
            let costs = change.self_cost();
            if !self.is_over(costs.map(|cost| cost as f64), least) {
                continue;
            }
            let kin = kin(comparison, function);
            let alone = judge.functions(&[function], least);
            if let Some(confidence) = alone.filter(|_| judge.functions(&kin, least).is_some()) {
                findings.push(Finding { function: Some(function), costs, confidence });
            }
        }
        let costs = comparison.total().map(|total| total.cost);
        let by_run = || comparison.runs.iter().map(|run| run.total().cost as f64).collect();
        if let Some(confidence) = judge.growth(costs.map(|cost| cost as f64), by_run, 0.0) {
            findings.push(Finding { function: None, costs, confidence });
        }
        let is_sure = |f: &Finding| f.confidence.is_none_or(|c| c * 100.0 >= self.confidence);
        let (regressions, doubtful) = findings.into_iter().partition(is_sure);
        Verdict { gate: self, basis, regressions, doubtful, is_excused: false }
    }

    fn is_over(self, costs: Sides<f64>, least: f64) -> bool {
        let growth = costs.new - costs.base;
        growth >= least && growth * 100.0 > self.fail_over * costs.base.abs() * (1.0 + 1e-12)
    }
}

struct Judge<'a, 'p> {
    gate: Gate,
    comparison: &'a Comparison<'p>,
    noise: Option<&'a Noise>,
    tests: usize,
}

impl Judge<'_, '_> {
    /// Like [`growth`](Self::growth), for the sum of some functions' self costs.
    fn functions(&self, functions: &[usize], least: f64) -> Option<Option<f64>> {
        let (runs, changes) = (&self.comparison.runs, self.comparison.changes());
        let sum = |side: fn(Sides<Cost>) -> Cost| {
            functions.iter().map(|&function| side(changes[function].self_cost()) as f64).sum()
        };
        let by_run = || {
            let each = functions.iter().map(|&function| series(runs, function, |f| f.self_cost));
            each.fold(vec![0.0; runs.len()], |sums, costs| {
                sums.iter().zip(costs).map(|(sum, cost)| sum + cost).collect()
            })
        };
        self.growth(Sides { base: sum(|c| c.base), new: sum(|c| c.new) }, by_run, least)
    }

    /// `None` if a cost stays within the gate, as measured or once the machine's speed is taken
    /// out. Otherwise the confidence, if runs are repeated.
    fn growth(
        &self,
        measured: Sides<f64>,
        by_run: impl FnOnce() -> Vec<f64>,
        least: f64,
    ) -> Option<Option<f64>> {
        if !self.gate.is_over(measured, least) {
            return None;
        }
        let Some(noise) = self.noise else { return Some(None) };
        // Noise is never quite what a test assumes, so growth must surely pass half the limits.
        let limit = least.max(self.gate.fail_over / 100.0 * measured.base.abs());
        let contrast = noise.contrast(&by_run(), limit / 2.0);
        // Bonferroni's bound: it holds however the tests depend on each other.
        let confidence = (1.0 - contrast.chance * self.tests as f64).max(0.0);
        self.gate.is_over(contrast.medians, least).then_some(Some(confidence))
    }
}

/// A function, and those whose work it has plainly taken over: itself under an earlier name, and
/// comprehensions, which Python 3.12 counts in the function around them.
fn kin(comparison: &Comparison<'_>, function: usize) -> Vec<usize> {
    let changes = comparison.changes();
    let change = &changes[function];
    let callers = |callee: usize| -> BTreeSet<usize> {
        let all = comparison.runs.iter().flat_map(|run| run.callers(callee));
        all.filter(|&caller| caller != callee).collect()
    };
    let is_comprehension = |n: usize| changes[n].identity.name.ends_with("comp>");
    let is_removed = |n: usize| changes[n].status == Status::Removed;

    let callees = comparison.runs.iter().flat_map(|run| run.callees(function)).map(|(n, _)| n);
    let mut kin: BTreeSet<usize> =
        callees.filter(|&n| is_removed(n) && is_comprehension(n)).collect();
    if change.status == Status::Added {
        let ours = callers(function);
        let has_shrunk =
            |&&n: &&usize| changes[n].self_changed && changes[n].self_cost().delta() < 0;
        kin.extend(ours.iter().filter(has_shrunk).filter(|_| is_comprehension(function)));

        let calls = change.figures.new.and_then(|figures| figures.calls);
        let file = |n: usize| changes[n].identity.file.map(base_name);
        let is_old_name = |&n: &usize| {
            is_removed(n)
                && calls.is_some()
                && changes[n].figures.base.and_then(|figures| figures.calls) == calls
                && file(n) == file(function)
                && callers(n) == ours
        };
        kin.extend((0..changes.len()).find(is_old_name));
    }
    kin.insert(function);
    kin.into_iter().collect()
}

#[cfg(test)]
mod tests;
