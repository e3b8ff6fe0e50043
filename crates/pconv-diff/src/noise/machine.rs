//! The machine's speed in each run, read off the functions that run in all of them.
//!
//! Speeds are logarithms here, so that a growth of 0.1 is a slowdown of about 10%.

use crate::stats::{Trimmed, median, pooled_variance, weighted_quartiles};
use crate::{Figures, Sides};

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
/// A machine slows everything. If more of the cost than this kept its speed, the code changed.
const MOST_DISSENT: f64 = 0.25;
/// A machine slows some kinds of work more than others: by up to one and a half times the typical
/// slowdown, plus this.
const UNEVENNESS: f64 = 0.05;
/// The sides' speeds may differ by this many standard errors by chance alone.
const CHANCE_ERRORS: f64 = 3.0;
/// A normal distribution's quartile, in standard deviations.
const QUARTILE: f64 = 0.6745;
/// Tukey's fences: a value this many interquartile ranges beyond a quartile is an outlier.
const FENCE: f64 = 1.5;

/// A function that runs in every run, and so shows the machine's speed.
pub(super) struct Witness {
    /// Its self cost in the base.
    cost: f64,
    /// By run, the logarithm of its self cost per call: more work is no sign of a slower machine.
    logarithms: Sides<Vec<f64>>,
}

/// How the machine ran.
pub(super) struct Machine {
    /// By run, how much longer the same work took than in a typical base run.
    pub(super) slowness: Sides<Vec<f64>>,
    /// That of a typical new run.
    pub(super) slowdown: f64,
    /// By what fraction unchanged functions differ between the sides.
    pub(super) drift: f64,
    /// The cost of the functions that show that.
    pub(super) drift_cost: f64,
}

/// What one witness says about the slowdown from the base to the new side.
#[derive(Clone, Copy)]
struct Testimony {
    growth: f64,
    /// The standard error of the growth.
    error: f64,
    cost: f64,
    /// The cost, capped at that of [`HEAVIEST_RANK`].
    weight: f64,
}

impl Witness {
    pub(super) fn new(by_run: Sides<Vec<Option<Figures>>>, cost: f64) -> Option<Self> {
        let all = || by_run.base.iter().chain(&by_run.new);
        if !all().all(|figures| figures.is_some_and(|it| it.self_cost > 0)) {
            return None;
        }
        let is_counted = all().flatten().all(|figures| figures.calls > Some(0));
        let logarithm = |figures: &Figures| {
            let calls = figures.calls.filter(|_| is_counted).unwrap_or(1);
            (figures.self_cost as f64 / calls as f64).ln()
        };
        let logarithms = by_run.as_ref().map(|side| side.iter().flatten().map(logarithm).collect());
        Some(Self { cost, logarithms })
    }

    fn testify(&self, speeds: &Sides<Vec<f64>>, weight: f64) -> Testimony {
        let levelled = self.logarithms.as_ref().zip(speeds.as_ref()).map(|(own, speeds)| {
            own.iter().zip(speeds).map(|(own, speed)| own - speed).collect::<Vec<f64>>()
        });
        let growth = levelled.clone().map(median).growth();
        Testimony { growth, error: standard_error(levelled), cost: self.cost, weight }
    }
}

impl Testimony {
    /// Whether a machine that is slower by `slowdown` could explain all of the growth.
    fn fits(&self, slowdown: f64) -> bool {
        self.growth - self.error <= 1.5 * slowdown + UNEVENNESS
    }
}

impl Machine {
    /// `None` if there are too few witnesses.
    pub(super) fn new(mut witnesses: Vec<Witness>) -> Option<Self> {
        if witnesses.len() < LEAST_WITNESSES {
            return None;
        }
        witnesses.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        let heaviest = witnesses[HEAVIEST_RANK.min(witnesses.len()) - 1].cost;
        let weights: Vec<f64> = witnesses.iter().map(|it| it.cost.min(heaviest)).collect();
        let speeds = Sides {
            base: speeds_within(witnesses.iter().map(|it| &it.logarithms.base[..]), &weights),
            new: speeds_within(witnesses.iter().map(|it| &it.logarithms.new[..]), &weights),
        };
        let mut testimonies = Vec::with_capacity(witnesses.len());
        for (witness, &weight) in witnesses.iter().zip(&weights) {
            testimonies.push(witness.testify(&speeds, weight));
        }

        let [_, typical, high] = growth_quartiles(&testimonies, |it| it.weight);
        let mut shift;
        if typical < 0.0 {
            // Code that got faster must not make the code that stayed look slower.
            shift = typical.max((3.0 * high).min(0.0));
        } else {
            shift = agreed_slowdown(&testimonies, typical);
            if typical > shift + UNEVENNESS {
                // So many functions changed that they would pass for noise below.
                testimonies.retain(|it| it.fits(shift));
            }
            // Where the speed swings within each side, it may swing as far between them.
            let by_chance = CHANCE_ERRORS * standard_error(speeds.clone());
            shift = shift.min(most_slowdown(&witnesses).ln().max(by_chance));
        }
        let [low, middle, high] = growth_quartiles(&testimonies, |it| it.weight);
        let slowness = Sides {
            base: speeds.base.iter().map(|speed| speed.exp()).collect(),
            new: speeds.new.iter().map(|speed| (speed + shift).exp()).collect(),
        };
        Some(Self {
            slowness,
            slowdown: shift.exp(),
            // Changed functions widen one flank, so the narrower one is noise.
            drift: (middle - low).min(high - middle) / QUARTILE,
            drift_cost: weighted_quartiles(testimonies.iter().map(|it| (it.cost, it.weight)))[1],
        })
    }
}

/// The slowdown that the bulk of the cost agrees on. `typical` is that of the typical function.
fn agreed_slowdown(testimonies: &[Testimony], typical: f64) -> f64 {
    let median_by_cost = |some: &[Testimony]| growth_quartiles(some, |it| it.cost)[1];
    let those = |keep: &dyn Fn(&Testimony) -> bool| -> Vec<Testimony> {
        testimonies.iter().copied().filter(keep).collect()
    };
    let rough = typical.min(median_by_cost(testimonies)).max(0.0);
    // Functions that grew far more than that have changed, and would pull the median up.
    let unchanged = those(&|it| it.fits(rough));
    let slowdown = rough.min(median_by_cost(&unchanged));

    let dissenting = those(&|it| it.growth + it.error < slowdown / 2.0);
    let cost = |some: &[Testimony]| some.iter().map(|it| it.cost).sum::<f64>();
    let is_agreed = cost(&dissenting) <= MOST_DISSENT * cost(testimonies);
    (if is_agreed { slowdown } else { median_by_cost(&dissenting) }).max(0.0)
}

fn growth_quartiles(testimonies: &[Testimony], weight: fn(&Testimony) -> f64) -> [f64; 3] {
    weighted_quartiles(testimonies.iter().map(|it| (it.growth, weight(it))))
}

/// The standard error of the difference between two sides.
fn standard_error(values: Sides<Vec<f64>>) -> f64 {
    let samples = values.map(Trimmed::new);
    let of_means = 1.0 / samples.base.kept as f64 + 1.0 / samples.new.kept as f64;
    (pooled_variance(&samples).0 * of_means).sqrt()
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

/// By run of one side, how much longer it took than that side's median run: the witnesses' mean,
/// with outliers moved to the fences. `logarithms` is by witness, and then by run.
fn speeds_within<'a>(logarithms: impl Iterator<Item = &'a [f64]>, weights: &[f64]) -> Vec<f64> {
    let mut by_run: Vec<Vec<(f64, f64)>> = Vec::new();
    for (own, &weight) in logarithms.zip(weights) {
        let centre = median(own.iter().copied());
        by_run.resize(own.len(), Vec::new());
        for (in_run, logarithm) in by_run.iter_mut().zip(own) {
            in_run.push((logarithm - centre, weight));
        }
    }
    let whole_weight: f64 = weights.iter().sum();
    let mut speeds = Vec::with_capacity(by_run.len());
    for in_run in by_run {
        let [low, _, high] = weighted_quartiles(in_run.iter().copied());
        let reach = FENCE * (high - low);
        let fenced = |own: f64| own.max(low - reach).min(high + reach);
        let sum: f64 = in_run.iter().map(|&(own, weight)| weight * fenced(own).exp()).sum();
        speeds.push((sum / whole_weight).ln());
    }
    let typical = median(speeds.iter().copied());
    speeds.iter().map(|speed| speed - typical).collect()
}
