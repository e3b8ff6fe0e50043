//! Holds one cost against a gate's limits and against the noise.

use pconv_model::Cost;

use super::verdict::{Doubt, Gate, Watched};
use crate::noise::{ByRun, Contrast};
use crate::{Comparison, Sides};

/// More runs a side than this are no practical advice.
const MOST_RUNS: usize = 500;
/// Keeps a change that is exactly at a limit from being rounded across it.
const ROUNDING: f64 = 1e-12;

pub(super) struct Judge<'c, 'p> {
    gate: Gate,
    comparison: &'c Comparison<'p>,
    /// The least growth of a function that can fail.
    least: f64,
    /// How many costs are tested at once: the total, and each function that could fail.
    tests: usize,
}

/// What is said of a cost that is over the limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ruling {
    /// It grew. Repeated runs say how surely.
    Sure(Option<f64>),
    /// It may have grown, with this confidence.
    Unsure(f64, Doubt),
}

impl<'c, 'p> Judge<'c, 'p> {
    pub(super) fn new(gate: Gate, comparison: &'c Comparison<'p>) -> Self {
        let least = gate.min_change / 100.0 * comparison.whole * (1.0 - ROUNDING);
        let could_fail = |costs: Sides<Cost>| {
            let size = costs.base.saturating_abs().max(costs.new.saturating_abs());
            size > 0 && size as f64 >= least
        };
        let functions = comparison.changes().iter().filter(|it| could_fail(it.self_cost())).count();
        Self { gate, comparison, least, tests: 1 + functions }
    }

    pub(super) fn costs(&self, watched: Watched) -> Sides<Cost> {
        match watched {
            Watched::SelfCost(function) => self.comparison.changes()[function].self_cost(),
            Watched::Total(function) => self.comparison.changes()[function].total(),
            Watched::Profile => self.comparison.total().map(|total| total.cost),
        }
    }

    fn by_run(&self, watched: Watched) -> ByRun<f64> {
        match watched {
            Watched::SelfCost(function) => self.comparison.self_cost_by_run(function),
            Watched::Total(function) => self.comparison.total_by_run(function),
            Watched::Profile => self.comparison.profile_total_by_run(),
        }
    }

    /// The growth that a cost may have, when `moved` of it has only moved there.
    pub(super) fn limit(&self, watched: Watched, moved: f64) -> Limit {
        let base = (self.costs(watched).base as f64).abs() + moved;
        Limit {
            relative: self.gate.fail_over / 100.0 * base * (1.0 + ROUNDING),
            least: if watched == Watched::Profile { 0.0 } else { self.least },
        }
    }

    /// Whether a cost is over the limits as measured.
    pub(super) fn is_over(&self, watched: Watched) -> bool {
        self.limit(watched, 0.0).is_passed_by(self.costs(watched).delta() as f64)
    }

    /// Judges a cost, of whose growth `moved` does not count. `None` if it is within `limit`.
    pub(super) fn rule(&self, watched: Watched, moved: f64, limit: Limit) -> Option<Ruling> {
        let slowdown = self.comparison.machine_slowdown().unwrap_or(1.0);
        if !limit.is_passed_by(self.costs(watched).delta() as f64 - moved * slowdown) {
            return None;
        }
        self.weigh(watched, moved, limit)
    }

    /// Judges the total of a caller, or for `None` of the profile. A faster machine must not hide
    /// its growth, since that would excuse its new calls.
    pub(super) fn rule_on_caller(&self, caller: Option<usize>) -> Option<Ruling> {
        let watched = caller.map_or(Watched::Profile, Watched::Total);
        let limit = self.limit(watched, 0.0);
        let levelled = self.comparison.levelled(self.costs(watched)).growth();
        if !self.is_over(watched) && !limit.is_passed_by(levelled) {
            return None;
        }
        self.weigh(watched, 0.0, limit)
    }

    /// Holds growth that is over the limit against the noise and the machine's speed.
    fn weigh(&self, watched: Watched, moved: f64, limit: Limit) -> Option<Ruling> {
        let Some(noise) = &self.comparison.noise else { return Some(Ruling::Sure(None)) };

        // Noise is never quite what a test assumes, so growth must surely pass half the limits.
        let half = limit.relative.max(limit.least) / 2.0;
        let by_run = self.by_run(watched);
        let levelled = noise.contrast(&by_run, moved + half);
        let measured = noise.contrast_as_measured(&by_run, moved * noise.machine + half);
        let mut confidence = self.confidence(levelled.chance());
        if watched == Watched::Profile {
            // A busy machine takes its time in a few long stalls. They add up in the total, but the
            // typical function, which shows the machine's speed, misses most of them.
            confidence = confidence.min(self.confidence(measured.chance()));
        }
        let is_over = limit.is_passed_by(levelled.medians.growth() - moved);
        if is_over && self.is_sure(confidence) {
            return Some(Ruling::Sure(Some(confidence)));
        }

        let doubt = if !is_over && self.is_sure(self.confidence(measured.chance())) {
            Doubt::Machine
        } else if is_over || watched == Watched::Profile {
            let is_open = |it: &&Contrast| !self.is_sure(self.confidence(it.chance()));
            let open = [&levelled, &measured].into_iter().filter(is_open);
            Doubt::Noise { more_runs: open.filter_map(|it| self.more_runs(it)).min() }
        } else {
            return None;
        };
        // Among many functions, some are always over the limit by chance. Such a function is only
        // worth a doubt if it would fail when tested alone, or if the total bears it out.
        let of_profile = self.comparison.levelled(self.costs(Watched::Profile)).growth();
        let is_notable = watched == Watched::Profile
            || doubt == Doubt::Machine
            || self.is_sure(1.0 - levelled.chance())
            || of_profile >= (levelled.medians.growth() - moved) / 2.0;
        is_notable.then_some(Ruling::Unsure(confidence, doubt))
    }

    /// Bonferroni's bound, which holds however the tests depend on each other.
    fn confidence(&self, chance: f64) -> f64 {
        (1.0 - chance * self.tests as f64).max(0.0)
    }

    fn is_sure(&self, confidence: f64) -> bool {
        confidence * 100.0 >= self.gate.confidence
    }

    /// How many more runs a side would make growth of this size sure.
    fn more_runs(&self, contrast: &Contrast) -> Option<usize> {
        let counts = self.comparison.run_counts();
        let runs = (counts.base + counts.new) / 2;
        (1..=MOST_RUNS.saturating_sub(runs)).find(|more| {
            let times = (runs + more) as f64 / runs as f64;
            self.is_sure(self.confidence(contrast.chance_with(times)))
        })
    }
}

/// The growth that a cost may have.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    /// Growth must be more than this.
    relative: f64,
    /// And at least this.
    least: f64,
}

impl Limit {
    pub(super) fn is_passed_by(self, growth: f64) -> bool {
        growth > self.relative && growth >= self.least
    }
}
