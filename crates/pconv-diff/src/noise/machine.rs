//! The machine's speed in each run, read off the functions that run in all of them.
//!
//! Taking the speed out makes runs on a busy machine comparable. As an excuse for growth it needs
//! more proof: a slower machine slows everything, so many functions must show it, and no notable
//! part of the run may have kept its speed. Every step treats the two sides alike.
//!
//! Speeds are logarithms here, so that a shift of 0.1 is a slowdown of about 10%.

use super::by_run::ByRun;
use crate::stats::{median, standard_error, weighted_median};
use crate::{Figures, Sides};

/// With fewer functions than this, there is no typical one.
const SOME_FUNCTIONS: usize = 3;
/// One change to the code can easily slow fewer functions than this.
const MANY_FUNCTIONS: usize = 10;
/// A smaller shift than this excuses next to nothing, and is lost in each function's own noise.
const SLIGHT_SHIFT: f64 = 0.05;
/// A larger slowdown is not put down to the machine, so that twice the work always fails.
const MOST_SLOWDOWN: f64 = 1.75;
/// If functions with this share of the cost kept their speed, it was the code that changed.
const MOST_UNCHANGED: f64 = 0.1;
/// So it was if all that lies outside one function kept its speed, and is this share of the run.
/// That tells a lost cache, under which every function runs more often, from a slower machine.
const LEAST_REST: f64 = 0.03;

/// A function's costs in every run.
pub(super) struct Timing {
    /// The smaller of the two sides' medians.
    cost: f64,
    /// By run, the logarithm of the cost. It is that of one call where calls are counted, since more
    /// work is no sign of a slower machine.
    logarithms: ByRun<f64>,
}

impl Timing {
    /// `None` unless the function has a self cost in every run.
    pub(super) fn of_function(by_run: ByRun<Option<Figures>>) -> Option<Self> {
        let runs = || by_run.base.iter().chain(&by_run.new);
        let is_counted = runs().all(|run| run.is_some_and(|it| it.calls > Some(0)));
        let per_call = |run: &Option<Figures>| {
            let calls = run.and_then(|it| it.calls).filter(|_| is_counted).unwrap_or(1);
            run.map_or(0, |it| it.self_cost) as f64 / calls as f64
        };
        let mut timing =
            Self::new(by_run.as_ref().map(|side| side.iter().map(per_call).collect()))?;
        let costs = by_run.costs(|figures| figures.self_cost).map(median);
        timing.cost = costs.base.min(costs.new);
        Some(timing)
    }

    /// `None` unless every cost is positive.
    pub(super) fn new(costs: ByRun<f64>) -> Option<Self> {
        if costs.base.iter().chain(&costs.new).any(|&cost| cost <= 0.0) {
            return None;
        }
        let logarithms = costs.as_ref().map(|side| side.iter().map(|cost| cost.ln()).collect());
        let medians = costs.map(median);
        Some(Self { cost: medians.base.min(medians.new), logarithms })
    }

    /// Whether it changed by under half as much as the machine did, and surely unlike it.
    fn kept_its_speed(&self, speeds: &ByRun<f64>) -> bool {
        let shift = speeds.clone().map(median).growth();
        let levelled = self.logarithms.minus(speeds);
        let beside_machine = levelled.clone().map(median).growth();
        (shift + beside_machine).abs() < shift.abs() / 2.0
            && beside_machine.abs() > 2.0 * standard_error(levelled)
    }
}

/// How the machine ran.
pub(super) struct Machine {
    /// By run, how much longer the typical function took than in a typical base run.
    pub(super) slowness: ByRun<f64>,
    /// The difference between the sides is the machine's doing, and not the code's.
    pub(super) is_proven: bool,
}

impl Machine {
    /// `None` if there are too few functions. `rests` has, for each large one, all cost outside it.
    pub(super) fn new(functions: &[Timing], rests: &[Timing], totals: &ByRun<f64>) -> Option<Self> {
        if functions.len() < SOME_FUNCTIONS {
            return None;
        }
        let whole = Timing::new(totals.clone())?;
        let speeds = speeds(functions);
        let typical = speeds.medians();

        let cost_of_all: f64 = functions.iter().map(|it| it.cost).sum();
        let unchanged = functions.iter().filter(|it| it.kept_its_speed(&speeds));
        let mut large_rests = rests.iter().filter(|it| it.cost >= LEAST_REST * whole.cost);
        // Where the speed swings within each side, it may swing as far between them.
        let by_chance = 2.0 * standard_error(speeds.clone());
        let is_proven = is_shown_by_many(functions, typical.growth())
            && typical.growth().abs() <= MOST_SLOWDOWN.ln().max(by_chance)
            && unchanged.map(|it| it.cost).sum::<f64>() < MOST_UNCHANGED * cost_of_all
            && !large_rests.any(|it| it.kept_its_speed(&speeds));

        let slowness =
            speeds.zip(whole.logarithms).zip(typical).map(|((mut speeds, totals), of_side)| {
                // Speeds that make the runs of a side differ more are mostly error.
                let levelled: Vec<f64> =
                    totals.iter().zip(&speeds).map(|(total, it)| total - it).collect();
                if range(&levelled) > range(&totals) {
                    speeds.fill(of_side);
                }
                speeds.iter().map(|speed| (speed - typical.base).exp()).collect()
            });
        Some(Self { slowness, is_proven })
    }
}

/// Whether many functions, and surely most, changed by over half of `shift`: a sign test. Without it,
/// one slower function and the noise of a dozen with few samples can pass for a slower machine.
fn is_shown_by_many(functions: &[Timing], shift: f64) -> bool {
    if shift.abs() < SLIGHT_SHIFT {
        return functions.len() >= MANY_FUNCTIONS;
    }
    let shows_it = |it: &&Timing| it.logarithms.medians().growth() / shift > 0.5;
    let (showing, all) = (functions.iter().filter(shows_it).count(), functions.len() as f64);
    showing >= MANY_FUNCTIONS && showing as f64 >= all / 2.0 + all.sqrt()
}

/// By run, how much longer the typical function took than it does midway between the two sides.
fn speeds(functions: &[Timing]) -> ByRun<f64> {
    let mut centres = Vec::with_capacity(functions.len());
    for function in functions {
        let Sides { base, new } = function.logarithms.clone().map(median);
        centres.push(base.midpoint(new));
    }
    let of_side = |side: fn(&ByRun<f64>) -> &Vec<f64>| {
        let in_run = |run: usize| {
            // The error of a sampled cost falls with its square root.
            let values = functions.iter().zip(&centres);
            weighted_median(
                values.map(|(it, centre)| (side(&it.logarithms)[run] - centre, it.cost.sqrt())),
            )
        };
        (0..side(&functions[0].logarithms).len()).map(in_run).collect()
    };
    Sides { base: of_side(|it| &it.base), new: of_side(|it| &it.new) }
}

fn range(values: &[f64]) -> f64 {
    let highest = values.iter().copied().fold(f64::MIN, f64::max);
    highest - values.iter().copied().fold(f64::MAX, f64::min)
}
