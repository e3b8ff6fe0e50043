//! What repeated runs say about chance: the machine's speed in each, and how far costs scatter.
//!
//! Interruptions and samples fall on a function in proportion to its cost, so its variance grows
//! with its cost too. Costs are compared as square roots, in which all functions scatter alike.

mod by_run;
mod machine;

use pconv_model::{Cost, Event, Unit};

pub(crate) use self::by_run::ByRun;
use self::machine::{Machine, Timing};
use crate::sides::Direction;
use crate::stats::{Trimmed, chance_of_being_apart, median, pooled_variance, student_tail};
use crate::{Change, Figures, Sides};

/// With repeated runs, a difference that noise gives more often than this is no change.
pub(crate) const UNLIKELY: f64 = 0.005;
/// Two sets of runs of the same code differ by about this share of the total, however steady each is.
pub(crate) const DRIFT: f64 = 0.02;
/// One interruption can add this share of the base total to any function, however small.
const OFFSET: f64 = 0.01;
/// A function with less of the run than this says little about the machine.
const LEAST_TIMED_SHARE: f64 = 0.001;
/// Five runs estimate one function's scatter poorly, so the typical function's counts too, for at
/// most this many degrees of freedom.
const BORROWED_FREEDOM: usize = 12;
/// The least standard error, for runs that are copies of each other.
const LEAST_ERROR: f64 = 0.001;

/// A cost in each run.
pub(crate) struct Measured {
    /// The part that a slower machine makes larger.
    pub(crate) work: ByRun<f64>,
    /// The part that it does not.
    pub(crate) idle: Option<ByRun<f64>>,
    /// It is the cost of the whole run, and not of a function.
    pub(crate) is_whole: bool,
}

impl Measured {
    pub(crate) fn of_function(work: ByRun<f64>) -> Self {
        Self { work, idle: None, is_whole: false }
    }

    pub(crate) fn of_whole(work: ByRun<f64>, idle: Option<ByRun<f64>>) -> Self {
        Self { work, idle, is_whole: true }
    }
}

/// The noise of a comparison with repeated runs.
pub(crate) struct Noise {
    /// The base total.
    whole: f64,
    /// How much longer the same work took than in a typical base run.
    slowness: ByRun<f64>,
    /// The slowdown of the new side that is put down to the machine. `None` if that is not proven.
    machine: Option<f64>,
    /// The variance of a typical function.
    typical_variance: f64,
    /// The degrees of freedom that it is worth.
    typical_freedom: usize,
}

/// How far a cost grew beyond a margin, against how far it scatters: a t-test on trimmed means.
pub(crate) struct Test {
    /// The growth beyond the margin, in square roots.
    excess: f64,
    /// The same for the medians, which are the figures that the user is shown.
    median_excess: f64,
    /// The standard error.
    error: f64,
    freedom: usize,
    /// The chance of every new run being costlier than every base run, or 1 if they are not. The
    /// t-test is thrown by a wide scatter even then.
    of_being_apart: f64,
}

impl Test {
    /// The chance of seeing this much growth if there is no more than the margin.
    pub(crate) fn chance(&self) -> f64 {
        student_tail(self.excess / self.error.max(LEAST_ERROR), self.freedom)
            .min(self.of_being_apart)
    }

    /// What that chance would be if `times` as many runs had the same medians and scatter.
    pub(crate) fn chance_with(&self, times: f64) -> f64 {
        let error = (self.error / times.sqrt()).max(LEAST_ERROR);
        student_tail(self.median_excess / error, (self.freedom as f64 * times) as usize)
    }
}

impl Noise {
    /// The noise of runs with these `totals`, on a machine whose speed does not change.
    pub(crate) fn new(totals: &ByRun<f64>, whole: f64) -> Self {
        Self {
            whole,
            slowness: totals.as_ref().map(|side| vec![1.0; side.len()]),
            machine: None,
            typical_variance: 0.0,
            typical_freedom: 0,
        }
    }

    /// Finds the machine's speed in each run, if the event depends on it and the runs show it.
    pub(crate) fn allow_for_machine(
        &mut self,
        event: &Event,
        totals: &ByRun<f64>,
        changes: &[Change<'_>],
        by_run: &dyn Fn(usize) -> ByRun<Option<Figures>>,
    ) {
        if !matches!(event.unit, Unit::Time { .. } | Unit::Samples | Unit::Count) {
            return;
        }
        let whole = totals.medians();
        let has_share = |costs: Sides<Cost>, share: f64| {
            costs.base as f64 >= share * whole.base && costs.new as f64 >= share * whole.new
        };
        let mut functions = Vec::new();
        let mut rests = Vec::new();
        for (function, change) in changes.iter().enumerate() {
            if has_share(change.self_cost(), LEAST_TIMED_SHARE) {
                functions.extend(Timing::of_function(by_run(function)));
            }
            if has_share(change.total(), 0.5) {
                let inside = by_run(function).costs(|figures| figures.total.cost);
                rests.extend(Timing::new(totals.minus(&inside)));
            }
        }
        if let Some(Machine { slowness, is_proven }) = Machine::new(&functions, &rests, totals) {
            self.machine = is_proven.then(|| slowness.medians().new);
            self.slowness = slowness;
        }
    }

    /// How much slower the machine is held to be in the new runs: 1.2 for 20%.
    pub(crate) fn slowdown(&self) -> f64 {
        self.machine.unwrap_or(1.0)
    }

    /// Finds how far the typical large function scatters.
    pub(crate) fn learn_scatter(
        &mut self,
        changes: &[Change<'_>],
        by_run: &dyn Fn(usize) -> ByRun<Option<Figures>>,
    ) {
        let mut variances = Vec::new();
        for (function, change) in changes.iter().enumerate() {
            let Sides { base, new } = change.self_cost();
            if base.min(new) as f64 >= OFFSET * self.whole {
                let costs = by_run(function).costs(|figures| figures.self_cost);
                variances.push(pooled_variance(&self.roots(&self.levelled(&costs))).0);
            }
        }
        self.typical_freedom = (2 * variances.len().saturating_sub(1)).min(BORROWED_FREEDOM);
        self.typical_variance = median(variances);
    }

    /// Costs as they would be if every run had had the machine of a typical base run.
    fn levelled(&self, costs: &ByRun<f64>) -> ByRun<f64> {
        costs.with(&self.slowness, |cost, slowness| cost / slowness)
    }

    /// Tests whether a cost changed by more than `margin`, and by more than the machine did.
    pub(crate) fn test(&self, cost: &Measured, direction: Direction, margin: f64) -> Test {
        // A busy machine takes its time in a few long stalls. They add up in the whole run, but the
        // typical function misses most of them. So only a function is levelled run by run.
        if cost.is_whole {
            return self.test_at(cost, self.slowdown(), direction, margin);
        }
        let levelled = self.test_series(cost, direction.orient(self.levelled(&cost.work)), margin);
        if self.machine.is_some() {
            return levelled;
        }
        // The speeds may be the code's doing, so they can prove a change but not excuse one.
        let as_measured = self.test_at(cost, 1.0, direction, margin);
        if as_measured.chance() <= levelled.chance() { as_measured } else { levelled }
    }

    /// The same on a machine that is `slowdown` times slower in all new runs.
    pub(crate) fn test_at(
        &self,
        cost: &Measured,
        slowdown: f64,
        direction: Direction,
        margin: f64,
    ) -> Test {
        let mut costs = cost.work.clone();
        costs.new.iter_mut().for_each(|work| *work /= slowdown);
        if let Some(idle) = &cost.idle {
            costs = costs.with(idle, |work, idle| work + idle);
        }
        self.test_series(cost, direction.orient(costs), margin)
    }

    fn test_series(&self, cost: &Measured, costs: ByRun<f64>, margin: f64) -> Test {
        // The whole run scatters unlike any function.
        let borrowed_freedom = if cost.is_whole { 0 } else { self.typical_freedom };
        let samples = self.roots(&costs);
        let medians = costs.medians();
        let is_beyond_margin = medians.growth() > 2.0 * margin;
        let of_being_apart = if is_beyond_margin { chance_of_being_apart(&costs) } else { 1.0 };
        let (own, own_freedom) = pooled_variance(&samples);
        let freedom = own_freedom + borrowed_freedom;
        let borrowed = self.typical_variance * borrowed_freedom as f64;
        let blended = (own * own_freedom as f64 + borrowed) / freedom as f64;
        let of_means = 1.0 / samples.base.kept as f64 + 1.0 / samples.new.kept as f64;
        let margin = self.root(medians.base + margin) - self.root(medians.base);
        Test {
            excess: samples.new.mean - samples.base.mean - margin,
            median_excess: self.root(medians.new) - self.root(medians.base) - margin,
            error: (own.max(blended) * of_means).sqrt(),
            freedom,
            of_being_apart,
        }
    }

    fn root(&self, cost: f64) -> f64 {
        let offset = (OFFSET * self.whole).max(1.0);
        ((1.0 + cost.abs() / offset).sqrt() - 1.0).copysign(cost)
    }

    fn roots(&self, costs: &ByRun<f64>) -> Sides<Trimmed> {
        costs.as_ref().map(|side| Trimmed::new(side.iter().map(|&cost| self.root(cost))))
    }
}
