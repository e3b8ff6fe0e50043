//! What repeated runs say about chance: the machine's speed in each, and how far costs scatter.
//!
//! Costs are compared as logarithms, since noise grows with the cost. A small offset keeps the
//! logarithm of a function that did not run finite.

use pconv_model::{Event, Unit};

use crate::runs::Run;
use crate::stats::{Trimmed, median, student_tail, weighted_quartiles};
use crate::{Change, Figures, Sides};

/// The offset, as a share of the base total.
const OFFSET: f64 = 0.01;
/// A function with less of the run than this says little about the machine.
const LEAST_WITNESS_SHARE: f64 = 0.001;
/// With fewer functions, a slower machine cannot be told from slower code.
const LEAST_WITNESSES: usize = 3;
/// No function counts for more than the one of this rank, so no one or two decide.
const HEAVIEST_RANK: usize = 5;
/// Five runs estimate one function's scatter poorly, so the typical function's counts too, for at
/// most this many degrees of freedom.
const BORROWED_FREEDOM: usize = 6;
/// The least standard error, for runs that are copies of each other.
const LEAST_ERROR: f64 = 0.0005;
/// A normal distribution's quartile, in standard deviations.
const QUARTILE: f64 = 0.6745;

/// The noise of a comparison with repeated runs.
pub(crate) struct Noise {
    base_runs: usize,
    offset: f64,
    /// By run, how much longer the same work took than in a typical base run.
    slowness: Vec<f64>,
    /// That of a typical new run.
    pub(crate) machine: f64,
    /// How far unchanged functions differ between the sides, however many runs there are.
    drift: f64,
    /// The variance of a typical function, and the degrees of freedom that it is worth.
    typical: (f64, usize),
}

/// A cost on both sides, with the machine's speed taken out.
pub(crate) struct Contrast {
    pub(crate) medians: Sides<f64>,
    /// The chance that noise alone shows at least this much growth.
    pub(crate) chance: f64,
}

/// A function that runs in every run, and so shows the machine's speed.
struct Witness {
    weight: f64,
    /// By run, the logarithm of its self cost per call: more work is no sign of a slower machine.
    costs: Vec<f64>,
}

impl Noise {
    /// `None` if the event is exact, or each side has one run.
    pub(crate) fn new(
        (runs, base_runs): (&[Run<'_>], usize),
        event: &Event,
        changes: &[Change<'_>],
        (whole, same_machine): (f64, bool),
    ) -> Option<Self> {
        if event.unit == Unit::Count || runs.len() < 3 {
            return None;
        }
        let mut noise = Self {
            base_runs,
            offset: (OFFSET * whole).max(1.0),
            slowness: vec![1.0; runs.len()],
            machine: 1.0,
            drift: 0.0,
            typical: (0.0, 0),
        };
        let reaches = |share: f64| {
            (0..changes.len()).filter(move |&n| changes[n].self_cost().base as f64 >= share * whole)
        };
        if matches!(event.unit, Unit::Time { .. } | Unit::Samples) && !same_machine {
            let witness = |n: usize| Witness::new(runs, n, changes[n].self_cost().base as f64);
            noise.allow_for_machine(reaches(LEAST_WITNESS_SHARE).filter_map(witness).collect());
        }
        let variance = |function: usize| {
            let costs = series(runs, function, |figures| figures.self_cost);
            pooled_variance(&noise.logarithms(&noise.adjusted(&costs))).0
        };
        let variances: Vec<f64> = reaches(OFFSET).map(variance).collect();
        let freedom = (2 * variances.len().saturating_sub(1)).min(BORROWED_FREEDOM);
        noise.typical = (median(variances), freedom);
        Some(noise)
    }

    fn allow_for_machine(&mut self, mut witnesses: Vec<Witness>) {
        if witnesses.len() < LEAST_WITNESSES {
            return;
        }
        witnesses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let heaviest = witnesses[HEAVIEST_RANK.min(witnesses.len()) - 1].weight;
        let quartiles = |of: &dyn Fn(&[f64]) -> f64| {
            weighted_quartiles(witnesses.iter().map(|w| (of(&w.costs), w.weight.min(heaviest))))
        };
        let sides = [0..self.base_runs, self.base_runs..self.slowness.len()];
        // Each run against its own side, and then the sides against each other.
        let mut speeds = Vec::new();
        for side in &sides {
            let centre = |costs: &[f64]| median(costs[side.clone()].iter().copied());
            speeds.extend(side.clone().map(|run| quartiles(&|c| c[run] - centre(c))[1]));
        }
        let [low, middle, high] = quartiles(&|costs| {
            let [base, new] = sides.clone().map(|side| median(side.map(|n| costs[n] - speeds[n])));
            new - base
        });
        // A machine slows everything. If a quarter of the work kept its speed, the code changed.
        let shift = middle.clamp((3.0 * high).min(0.0), (3.0 * low).max(0.0));
        // Changed functions widen one flank, so the narrower one is noise.
        self.drift = (middle - low).min(high - middle).max(0.0) / QUARTILE;
        self.machine = shift.exp();
        for (run, slowness) in self.slowness.iter_mut().enumerate() {
            *slowness = (speeds[run] + if run < self.base_runs { 0.0 } else { shift }).exp();
        }
    }

    fn adjusted(&self, costs: &[f64]) -> Sides<Vec<f64>> {
        let mut base: Vec<f64> = costs.iter().zip(&self.slowness).map(|(c, s)| c / s).collect();
        let new = base.split_off(self.base_runs);
        Sides { base, new }
    }

    fn logarithms(&self, costs: &Sides<Vec<f64>>) -> Sides<Trimmed> {
        let logarithm = |cost: &f64| (cost.abs() / self.offset).ln_1p().copysign(*cost);
        costs.as_ref().map(|side| Trimmed::new(side.iter().map(logarithm)))
    }

    /// Tests a cost, given by run, for growth: a t-test on trimmed means.
    pub(crate) fn contrast(&self, costs: &[f64]) -> Contrast {
        let adjusted = self.adjusted(costs);
        let samples = self.logarithms(&adjusted);
        let ((own, own_freedom), (typical, borrowed)) = (pooled_variance(&samples), self.typical);
        let freedom = own_freedom + borrowed;
        let blended = (own * own_freedom as f64 + typical * borrowed as f64) / freedom as f64;
        let of_means = 1.0 / samples.base.kept as f64 + 1.0 / samples.new.kept as f64;
        let error = (own.max(blended) * of_means).sqrt().max(self.drift).max(LEAST_ERROR);
        let chance = student_tail((samples.new.mean - samples.base.mean) / error, freedom);
        Contrast { medians: adjusted.map(median), chance }
    }
}

impl Witness {
    fn new(runs: &[Run<'_>], function: usize, weight: f64) -> Option<Self> {
        let figures = runs.iter().map(|run| run.figures(function).filter(|f| f.self_cost > 0));
        let figures: Vec<Figures> = figures.collect::<Option<_>>()?;
        let is_counted = figures.iter().all(|f| f.calls > Some(0));
        let calls = |f: &Figures| f.calls.filter(|_| is_counted).unwrap_or(1) as f64;
        let costs = figures.iter().map(|f| (f.self_cost as f64 / calls(f)).ln()).collect();
        Some(Self { weight, costs })
    }
}

/// By run, one of a function's costs, which is zero where it did not run.
pub(crate) fn series(runs: &[Run<'_>], function: usize, cost: fn(Figures) -> i64) -> Vec<f64> {
    runs.iter().map(|run| run.figures(function).map_or(0, cost) as f64).collect()
}

/// The variance that both samples share, and its degrees of freedom.
fn pooled_variance(samples: &Sides<Trimmed>) -> (f64, usize) {
    let freedom = samples.base.kept + samples.new.kept - 2;
    ((samples.base.squares + samples.new.squares) / freedom as f64, freedom)
}
