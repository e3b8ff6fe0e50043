//! What repeated runs say about chance: the machine's speed in each, and how far costs scatter.
//!
//! Interruptions and samples fall on a function in proportion to its cost, so its variance grows
//! with its cost too. Costs are compared as square roots, in which all functions scatter alike.

mod machine;

use pconv_model::{Cost, Event, Unit};

use self::machine::{Machine, Witness};
use crate::stats::{Trimmed, median, pooled_variance, student_tail};
use crate::{Change, Figures, Sides};

/// One interruption can add this share of the base total to any function, however small.
const OFFSET: f64 = 0.01;
/// A function with less of the run than this says little about the machine.
const LEAST_WITNESS_SHARE: f64 = 0.001;
/// Five runs estimate one function's scatter poorly, so the typical function's counts too, for at
/// most this many degrees of freedom.
const BORROWED_FREEDOM: usize = 12;
/// The least standard error, for runs that are copies of each other.
const LEAST_ERROR: f64 = 0.001;

/// A value for each run of each side.
pub(crate) type ByRun<T> = Sides<Vec<T>>;

impl ByRun<Option<Figures>> {
    /// One of a function's costs, which is zero where it did not run.
    pub(crate) fn costs(self, cost: fn(Figures) -> Cost) -> ByRun<f64> {
        self.map(|runs| runs.iter().map(|figures| figures.map_or(0, cost) as f64).collect())
    }
}

impl ByRun<f64> {
    /// Adds a multiple of other costs, run by run.
    pub(crate) fn add(&mut self, other: &Self, times: f64) {
        let ours = self.base.iter_mut().chain(&mut self.new);
        for (sum, cost) in ours.zip(other.base.iter().chain(&other.new)) {
            *sum += cost * times;
        }
    }
}

/// The noise of a comparison with repeated runs.
pub(crate) struct Noise {
    /// The base total.
    whole: f64,
    /// How much longer the same work took than in a typical base run.
    slowness: ByRun<f64>,
    /// That of a typical new run.
    pub(crate) machine: f64,
    /// By what fraction unchanged functions differ between the sides, however many runs there are.
    drift: f64,
    /// The cost of the functions that show the drift.
    drift_cost: f64,
    /// The variance of a typical function.
    typical_variance: f64,
    /// The degrees of freedom that it is worth.
    typical_freedom: usize,
}

/// How far a cost grew beyond a margin, against how far it scatters: a t-test on trimmed means.
pub(crate) struct Contrast {
    /// The cost on both sides.
    pub(crate) medians: Sides<f64>,
    /// The growth beyond the margin, in square roots.
    excess: f64,
    /// The same for the medians, which are the figures that the user is shown.
    median_excess: f64,
    /// The standard error from the scatter of the runs, which more runs make smaller.
    error: f64,
    /// The error that stays however many runs there are.
    least_error: f64,
    freedom: usize,
}

impl Contrast {
    /// The chance of seeing this much growth if there is no more than the margin.
    pub(crate) fn chance(&self) -> f64 {
        student_tail(self.excess / self.error.max(self.least_error), self.freedom)
    }

    /// What that chance would be if `times` as many runs had the same medians and scatter.
    pub(crate) fn chance_with(&self, times: f64) -> f64 {
        let error = (self.error / times.sqrt()).max(self.least_error);
        student_tail(self.median_excess / error, (self.freedom as f64 * times) as usize)
    }
}

impl Noise {
    /// The noise of runs on a machine whose speed does not change.
    pub(crate) fn new(counts: Sides<usize>, whole: f64) -> Self {
        Self {
            whole,
            slowness: counts.map(|count| vec![1.0; count]),
            machine: 1.0,
            drift: 0.0,
            drift_cost: 0.0,
            typical_variance: 0.0,
            typical_freedom: 0,
        }
    }

    /// Finds the machine's speed in each run, if the event depends on it.
    pub(crate) fn allow_for_machine(
        &mut self,
        event: &Event,
        changes: &[Change<'_>],
        by_run: &dyn Fn(usize) -> ByRun<Option<Figures>>,
    ) {
        if !matches!(event.unit, Unit::Time { .. } | Unit::Samples | Unit::Count) {
            return;
        }
        let mut witnesses = Vec::new();
        for (function, change) in changes.iter().enumerate() {
            let cost = change.self_cost().base as f64;
            if cost > 0.0 && cost >= LEAST_WITNESS_SHARE * self.whole {
                witnesses.extend(Witness::new(by_run(function), cost));
            }
        }
        if let Some(machine) = Machine::new(witnesses) {
            self.slowness = machine.slowness;
            self.machine = machine.slowdown;
            self.drift = machine.drift;
            self.drift_cost = machine.drift_cost;
        }
    }

    /// Finds how far the typical large function scatters.
    pub(crate) fn learn_scatter(
        &mut self,
        changes: &[Change<'_>],
        by_run: &dyn Fn(usize) -> ByRun<Option<Figures>>,
    ) {
        let mut variances = Vec::new();
        for (function, change) in changes.iter().enumerate() {
            if change.self_cost().base as f64 >= OFFSET * self.whole {
                let costs = by_run(function).costs(|figures| figures.self_cost);
                variances.push(pooled_variance(&self.roots(&self.levelled(&costs))).0);
            }
        }
        self.typical_freedom = (2 * variances.len().saturating_sub(1)).min(BORROWED_FREEDOM);
        self.typical_variance = median(variances);
    }

    /// Tests whether a cost grew by more than `margin`, once the machine's speed is taken out.
    pub(crate) fn contrast(&self, costs: &ByRun<f64>, margin: f64) -> Contrast {
        self.contrast_as_measured(&self.levelled(costs), margin)
    }

    /// Tests whether a cost grew by more than `margin`, whatever the machine's speed.
    pub(crate) fn contrast_as_measured(&self, costs: &ByRun<f64>, margin: f64) -> Contrast {
        let samples = self.roots(costs);
        let medians = costs.as_ref().map(|side| median(side.iter().copied()));
        let (own, own_freedom) = pooled_variance(&samples);
        let freedom = own_freedom + self.typical_freedom;
        let borrowed = self.typical_variance * self.typical_freedom as f64;
        let blended = (own * own_freedom as f64 + borrowed) / freedom as f64;
        let of_means = 1.0 / samples.base.kept as f64 + 1.0 / samples.new.kept as f64;
        // A fraction of a cost is half that fraction of its root.
        let drift = self.drift / 2.0 * (1.0 + self.root(medians.base.abs().min(self.drift_cost)));
        let margin = self.root(medians.base + margin) - self.root(medians.base);
        Contrast {
            medians,
            excess: samples.new.mean - samples.base.mean - margin,
            median_excess: self.root(medians.new) - self.root(medians.base) - margin,
            error: (own.max(blended) * of_means).sqrt(),
            least_error: drift.max(LEAST_ERROR),
            freedom,
        }
    }

    fn levelled(&self, costs: &ByRun<f64>) -> ByRun<f64> {
        costs.as_ref().zip(self.slowness.as_ref()).map(|(costs, slowness)| {
            costs.iter().zip(slowness).map(|(cost, slowness)| cost / slowness).collect()
        })
    }

    fn root(&self, cost: f64) -> f64 {
        let offset = (OFFSET * self.whole).max(1.0);
        ((1.0 + cost.abs() / offset).sqrt() - 1.0).copysign(cost)
    }

    fn roots(&self, costs: &ByRun<f64>) -> Sides<Trimmed> {
        costs.as_ref().map(|side| Trimmed::new(side.iter().map(|&cost| self.root(cost))))
    }
}
