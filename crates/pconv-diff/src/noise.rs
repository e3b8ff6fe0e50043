//! What repeated runs say about chance: the machine's speed in each, and how far costs scatter.
//!
//! Interruptions and samples fall on a function in proportion to its cost, so its variance grows
//! with its cost too. Costs are compared as square roots, in which all functions scatter alike.

use std::ops::Range;

use pconv_model::{Event, Unit};

use crate::runs::{Run, is_exact};
use crate::stats::{Trimmed, median, student_tail, weighted_quartiles};
use crate::{Change, Figures, Sides};

/// One interruption can add this share of the base total to any function, however small.
const OFFSET: f64 = 0.01;
/// A function with less of the run than this says little about the machine.
const LEAST_WITNESS_SHARE: f64 = 0.001;
/// With fewer functions, a slower machine cannot be told from slower code.
const LEAST_WITNESSES: usize = 3;
/// No function counts for more than the one of this rank, so no one or two decide.
const HEAVIEST_RANK: usize = 5;
/// The most that is put down to the machine. Twice the work must stay well over a gate of 10%.
const MOST_SLOWDOWN: f64 = 1.75;
/// Besides the two heaviest witnesses, this many others earn the whole of that allowance.
const AMPLE_WITNESSES: f64 = 8.0;
/// So do fewer, with this share of the witnesses' cost.
const AMPLE_SHARE: f64 = 0.25;
/// Five runs estimate one function's scatter poorly, so the typical function's counts too, for at
/// most this many degrees of freedom.
const BORROWED_FREEDOM: usize = 12;
/// The least standard error, for runs that are copies of each other.
const LEAST_ERROR: f64 = 0.001;
/// A normal distribution's quartile, in standard deviations.
const QUARTILE: f64 = 0.6745;
/// Tukey's fences: a value this many interquartile ranges beyond a quartile is an outlier.
const FENCE: f64 = 1.5;

/// The noise of a comparison with repeated runs.
#[derive(Clone)]
pub(crate) struct Noise {
    sides: Sides<Range<usize>>,
    offset: f64,
    /// By run, how much longer the same work took than in a typical base run.
    slowness: Vec<f64>,
    /// That of a typical new run.
    pub(crate) machine: f64,
    /// By what fraction unchanged functions differ between the sides, however many runs there are,
    /// and the cost of those that show it.
    drift: (f64, f64),
    /// The variance of a typical function, and the degrees of freedom that it is worth.
    typical: (f64, usize),
}

/// A cost on both sides, with the machine's speed taken out.
pub(crate) struct Contrast {
    pub(crate) medians: Sides<f64>,
    /// The chance of seeing this much growth if there is no more than the margin.
    pub(crate) chance: f64,
}

/// A function that runs in every run, and so shows the machine's speed.
struct Witness {
    cost: f64,
    weight: f64,
    /// By run, the logarithm of its self cost per call: more work is no sign of a slower machine.
    logarithms: Vec<f64>,
}

impl Noise {
    /// `None` if the event is exact, or each side has one run.
    pub(crate) fn new(
        (runs, base_runs): (&[Run<'_>], usize),
        event: &Event,
        changes: &[Change<'_>],
        (whole, same_machine): (f64, bool),
    ) -> Option<Self> {
        if is_exact(runs) || runs.len() < 3 {
            return None;
        }
        let mut noise = Self {
            sides: Sides { base: 0..base_runs, new: base_runs..runs.len() },
            offset: (OFFSET * whole).max(1.0),
            slowness: vec![1.0; runs.len()],
            machine: 1.0,
            drift: (0.0, 0.0),
            typical: (0.0, 0),
        };
        let reaches = |share: f64| {
            (0..changes.len()).filter(move |&n| changes[n].self_cost().base as f64 >= share * whole)
        };
        if matches!(event.unit, Unit::Time { .. } | Unit::Samples | Unit::Count) && !same_machine {
            let witness = |n: usize| Witness::new(runs, n, changes[n].self_cost().base as f64);
            noise.allow_for_machine(reaches(LEAST_WITNESS_SHARE).filter_map(witness).collect());
        }
        let variance = |function: usize| {
            let costs = series(runs, function, |figures| figures.self_cost);
            pooled_variance(&noise.roots(&noise.adjusted(&costs))).0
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
        witnesses.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        let heaviest = witnesses[HEAVIEST_RANK.min(witnesses.len()) - 1].cost;
        witnesses.iter_mut().for_each(|witness| witness.weight = witness.cost.min(heaviest));
        let quartiles = |of: &dyn Fn(&Witness) -> f64| {
            weighted_quartiles(witnesses.iter().map(|witness| (of(witness), witness.weight)))
        };

        let Sides { base, new } = self.sides.clone().map(|side| speeds_within(&witnesses, side));
        let speeds = [base, new].concat();
        let levelled = |witness: &Witness| {
            let of_run = |run: usize| witness.logarithms[run] - speeds[run];
            self.sides.clone().map(|side| side.map(of_run).collect::<Vec<_>>())
        };
        let growth = |witness: &Witness| {
            let Sides { base, new } = levelled(witness).map(median);
            new - base
        };
        let scatter =
            |witness: &Witness| pooled_variance(&levelled(witness).map(Trimmed::new)).0.sqrt();
        let [low, middle, high] = quartiles(&growth);
        // A machine slows everything. If a quarter of the work surely kept its speed, code changed.
        let [generous_low, ..] = quartiles(&|witness| growth(witness) + scatter(witness));
        let shift = middle.max((3.0 * high).min(0.0)).min((3.0 * generous_low).max(0.0));
        let shift = shift.min(most_slowdown(&witnesses).ln());
        // Changed functions widen one flank, so the narrower one is noise.
        let drift = (middle - low).min(high - middle) / QUARTILE;
        self.drift = (drift, quartiles(&|witness| witness.cost)[1]);
        self.machine = shift.exp();
        for (run, slowness) in self.slowness.iter_mut().enumerate() {
            *slowness =
                (speeds[run] + if self.sides.new.contains(&run) { shift } else { 0.0 }).exp();
        }
    }

    /// The same noise, with nothing put down to a slower machine. `None` if nothing was.
    pub(crate) fn without_allowance(&self) -> Option<Self> {
        (self.machine > 1.0).then(|| {
            let mut noise = Self { machine: 1.0, ..self.clone() };
            self.sides.new.clone().for_each(|run| noise.slowness[run] /= self.machine);
            noise
        })
    }

    fn adjusted(&self, costs: &[f64]) -> Sides<Vec<f64>> {
        self.sides.clone().map(|side| side.map(|run| costs[run] / self.slowness[run]).collect())
    }

    fn root(&self, cost: f64) -> f64 {
        ((1.0 + cost.abs() / self.offset).sqrt() - 1.0).copysign(cost)
    }

    fn roots(&self, costs: &Sides<Vec<f64>>) -> Sides<Trimmed> {
        costs.as_ref().map(|side| Trimmed::new(side.iter().map(|&cost| self.root(cost))))
    }

    /// Tests whether a cost, given by run, grew by more than `margin`: a t-test on trimmed means.
    pub(crate) fn contrast(&self, costs: &[f64], margin: f64) -> Contrast {
        let adjusted = self.adjusted(costs);
        let (samples, medians) = (self.roots(&adjusted), adjusted.map(median));
        let ((own, own_freedom), (typical, borrowed)) = (pooled_variance(&samples), self.typical);
        let freedom = own_freedom + borrowed;
        let blended = (own * own_freedom as f64 + typical * borrowed as f64) / freedom as f64;
        let of_means = 1.0 / samples.base.kept as f64 + 1.0 / samples.new.kept as f64;
        // A fraction of a cost is half that fraction of its root.
        let (drift, at_cost) = self.drift;
        let drift = drift / 2.0 * (1.0 + self.root(medians.base.abs().min(at_cost)));
        let error = (own.max(blended) * of_means).sqrt().max(drift).max(LEAST_ERROR);
        let margin = self.root(medians.base + margin) - self.root(medians.base);
        let chance = student_tail((samples.new.mean - samples.base.mean - margin) / error, freedom);
        Contrast { medians, chance }
    }
}

impl Witness {
    fn new(runs: &[Run<'_>], function: usize, cost: f64) -> Option<Self> {
        let figures = runs.iter().map(|run| run.figures(function).filter(|f| f.self_cost > 0));
        let figures: Vec<Figures> = figures.collect::<Option<_>>()?;
        let is_counted = figures.iter().all(|f| f.calls > Some(0));
        let calls = |f: &Figures| f.calls.filter(|_| is_counted).unwrap_or(1) as f64;
        let logarithms = figures.iter().map(|f| (f.self_cost as f64 / calls(f)).ln()).collect();
        Some(Self { cost, weight: cost, logarithms }).filter(|_| cost > 0.0)
    }
}

/// The largest slowdown that witnesses, heaviest first, can vouch for. One change to the code may
/// well slow one or two functions, so the evidence is in the others.
fn most_slowdown(witnesses: &[Witness]) -> f64 {
    let cost = |some: &[Witness]| some.iter().map(|witness| witness.cost).sum::<f64>();
    let others = witnesses.get(2..).unwrap_or_default();
    let by_share = cost(others) / cost(witnesses) / AMPLE_SHARE;
    let trust = by_share.max(others.len() as f64 / AMPLE_WITNESSES).min(1.0);
    1.0 + (MOST_SLOWDOWN - 1.0) * trust
}

/// By run of one side, the logarithm of how much longer it took than that side's median run: the
/// witnesses' mean, with outliers moved to the fences.
fn speeds_within(witnesses: &[Witness], side: Range<usize>) -> Vec<f64> {
    let centre = |witness: &Witness| median(witness.logarithms[side.clone()].iter().copied());
    let centres: Vec<f64> = witnesses.iter().map(centre).collect();
    let weight: f64 = witnesses.iter().map(|witness| witness.weight).sum();
    let speed = |run: usize| {
        let each = witnesses.iter().zip(&centres).map(|(w, c)| (w.logarithms[run] - c, w.weight));
        let [low, _, high] = weighted_quartiles(each.clone());
        let (least, most) = (low - FENCE * (high - low), high + FENCE * (high - low));
        (each.map(|(own, weight)| weight * own.max(least).min(most).exp()).sum::<f64>() / weight)
            .ln()
    };
    let speeds: Vec<f64> = side.clone().map(speed).collect();
    let typical = median(speeds.iter().copied());
    speeds.iter().map(|speed| speed - typical).collect()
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
