//! Decides whether a comparison shows a regression.
//!
//! 1. The gate lists the costs that it watches: the total, the whole run with its idle time, every
//!    function's self cost, the totals of the own functions that pay for a change, and the imports.
//! 2. From a function's growth it takes off what [only moved there](crate::moved).
//! 3. What is still over the limits is held against the machine's speed and [the noise](crate::noise).

mod verdict;

use pconv_model::{Cost, Origin, loads_modules};

pub use self::verdict::{Basis, Doubt, Excuse, Excused, Finding, Gate, Outcome, Verdict, Watched};
use crate::edits::edits;
use crate::growth::{Growth, is_steady};
use crate::moved::{is_moved_pause, real_growth};
use crate::noise::{Measured, Test};
use crate::sides::Direction;
use crate::{Behaviour, Comparison, Sides, causes};

/// More runs a side than this are no practical advice.
const MOST_RUNS: usize = 500;
/// Keeps a change that is exactly at a limit from being rounded across it.
const ROUNDING: f64 = 1e-12;

impl Gate {
    /// Judges a comparison.
    pub fn apply(self, comparison: &Comparison<'_>) -> Verdict {
        let basis = match comparison.noise {
            Some(_) => Basis::Repeated,
            None if comparison.is_exact() => Basis::Exact,
            None => Basis::SingleRun,
        };
        let mut verdict = Verdict::new(self, basis);
        let edits = edits(comparison);
        let trial =
            Trial::new(self, Growth { comparison, direction: Direction::Growth, edits: &edits });
        trial.judge_functions(&mut verdict);
        verdict.regressions.sort_by_key(|it| std::cmp::Reverse(it.costs.delta()));
        verdict.doubtful.sort_by_key(|it| std::cmp::Reverse(it.costs.delta()));

        // Where a file cannot say who waits, slower I/O shows only as a longer run.
        let mut of_whole = trial.judge(Watched::Profile, 0.0);
        if of_whole.is_none_or(|it| it.doubt.is_some()) && comparison.has_idle() {
            let of_run = trial.judge(Watched::Run, 0.0);
            if of_whole.is_none() || of_run.is_some_and(|it| it.doubt.is_none()) {
                of_whole = of_run;
            }
        }
        if let Some(finding) = of_whole {
            verdict.add(finding);
        }
        if verdict.outcome() == Outcome::Failed {
            // What was taken off has no bearing on this verdict.
            verdict.excused.clear();
        }
        let is_levelled_away =
            |it: &Finding| !trial.is_over(it.watched, trial.levelled_growth(it.watched), 0.0);
        verdict.is_over_by_machine = verdict.doubtful.iter().any(is_levelled_away);
        verdict
    }
}

/// A gate at work on one comparison.
struct Trial<'c, 'p> {
    gate: Gate,
    comparison: &'c Comparison<'p>,
    growth: Growth<'c, 'p>,
    /// The least growth of a function that can fail.
    least: f64,
    /// How many functions are large enough to fail.
    functions: usize,
}

impl<'c, 'p> Trial<'c, 'p> {
    fn new(gate: Gate, growth: Growth<'c, 'p>) -> Self {
        let comparison = growth.comparison;
        let least = gate.min_change / 100.0 * comparison.whole * (1.0 - ROUNDING);
        Self { gate, comparison, growth, least, functions: comparison.functions_over(least) }
    }

    fn judge_functions(&self, verdict: &mut Verdict) {
        let changes = self.comparison.changes();
        let is_over = |watched| self.is_over(watched, self.costs(watched).delta() as f64, 0.0);
        if !(0..changes.len())
            .any(|it| is_over(Watched::SelfCost(it)) || is_over(Watched::Total(it)))
        {
            return;
        }
        let real = real_growth(self.growth);
        for (watched, real) in self.watched_functions(&real) {
            let Some(function) = watched.function().filter(|_| is_over(watched)) else { continue };
            let growth = self.levelled_growth(watched);
            let mut excuse = Excuse::Moved;
            let mut taken_off = (growth - real).max(0.0);
            if self.is_within_speed_up(watched, real) {
                taken_off = growth;
            } else if watched == Watched::SelfCost(function)
                && is_moved_pause(self.growth, function)
            {
                (excuse, taken_off) = (Excuse::Pause, growth);
            }

            let is_listed =
                verdict.regressions.iter().any(|it| it.watched.function() == Some(function));
            match self.judge(watched, taken_off) {
                Some(finding) if !is_listed => verdict.add(finding),
                None if watched == Watched::SelfCost(function)
                    && self.judge(watched, 0.0).is_some_and(|it| it.doubt.is_none()) =>
                {
                    let amount = taken_off.round() as Cost;
                    verdict.excused.push(Excused {
                        watched,
                        costs: self.costs(watched),
                        amount,
                        excuse,
                    });
                }
                _ => {}
            }
        }
    }

    /// The costs of functions that the gate watches, each with the most of its growth that is real.
    fn watched_functions(&self, real: &[f64]) -> Vec<(Watched, f64)> {
        let changes = self.comparison.changes();
        let is_own = |function: usize| self.comparison.packages()[function].origin == Origin::Own;
        // An import counts for whichever module comes to it first, so imports count as one sum.
        let loaders = (0..changes.len()).filter(|&it| loads_modules(changes[it].identity));
        let imports = loaders.max_by_key(|&it| changes[it].total().new);
        let is_importing = |function: usize| {
            imports.is_some() && changes[function].identity.name == "<module>" && !is_own(function)
        };

        let mut watched = Vec::new();
        for function in (0..changes.len()).filter(|&it| !is_importing(it)) {
            watched.push((Watched::SelfCost(function), real[function]));
        }
        // More calls into a library may spread over many functions, of which none grows much.
        for cause in causes::find(self.growth, real) {
            let function = cause.function;
            let is_in_others = self.growth.self_cost(function).growth() < cause.change.cost as f64;
            let is_listed = watched.iter().any(|&(it, _)| it == Watched::Total(function));
            // Growth that is spread over most of the run is the total's to judge.
            let is_whole = cause.behaviour == Behaviour::Spread
                && self.growth.total(function).new > self.growth.profile().new / 2.0;
            if is_own(function)
                && changes[function].is_exact()
                && is_in_others
                && !is_whole
                && !is_listed
            {
                watched.push((Watched::Total(function), cause.change.cost as f64));
            }
        }
        watched.extend(imports.map(|it| (Watched::Total(it), real[it])));
        watched
    }

    /// Whether a function's growth is the price of a speed-up of the whole, as when it fills a
    /// cache. It is not if the function does the same calls as before, and alone would fail the total.
    fn is_within_speed_up(&self, watched: Watched, real: f64) -> bool {
        let limit = self.gate.fail_over / 100.0 * self.comparison.whole;
        let saving = -self.comparison.total().map(|total| total.cost).delta() as f64;
        let Some(function) = watched.function() else { return false };
        if saving <= limit.max(self.least) {
            return false;
        }
        let is_as_before = |call| self.growth.count_of_call(call).is_some_and(is_steady);
        let is_itself_slower = self.growth.has_same_calls(function)
            && self.comparison.callees(function).all(is_as_before)
            && self.growth.self_cost(function).growth().min(real) > limit;
        !is_itself_slower
    }

    /// A finding, if a cost is over the limits when `moved` of its growth does not count.
    fn judge(&self, watched: Watched, moved: f64) -> Option<Finding> {
        let costs = self.costs(watched);
        let machine = self.comparison.machine_slowdown().unwrap_or(1.0);
        if !self.is_over(watched, costs.delta() as f64 - moved * machine, moved) {
            return None;
        }
        let mut finding = Finding { watched, costs, confidence: None, doubt: None };
        let Some(noise) = &self.comparison.noise else { return Some(finding) };

        // Noise is never quite what a test assumes, so growth must surely pass half the limits.
        let (relative, least) = self.limits(watched, moved);
        let margin = moved + relative.max(least) / 2.0;
        let by_run = self.by_run(watched);
        let test = noise.test(&by_run, Direction::Growth, margin);
        let confidence = self.confidence(watched, test.chance());
        finding.confidence = Some(confidence);
        let is_over = self.is_over(watched, self.levelled_growth(watched) - moved, moved);
        if is_over && self.is_sure(confidence) {
            return Some(finding);
        }

        let as_measured = noise.test_at(&by_run, 1.0, Direction::Growth, margin);
        if !is_over && self.is_sure(self.confidence(watched, as_measured.chance())) {
            return Some(Finding { doubt: Some(Doubt::Machine), ..finding });
        }
        // Among many functions, some are always over the limit by chance. Such a function is only
        // worth a doubt if it would fail when tested alone.
        let is_function = watched.function().is_some();
        if is_function && !(is_over && self.is_sure(1.0 - 2.0 * test.chance())) {
            return None;
        }
        let more_runs = self.more_runs(watched, if is_over { &test } else { &as_measured });
        Some(Finding { doubt: Some(Doubt::Noise { more_runs }), ..finding })
    }

    /// A cost's growth with the machine's speed taken out. A slower machine does not wait longer.
    fn levelled_growth(&self, watched: Watched) -> f64 {
        if watched == Watched::Run {
            return self.growth.profile().growth() + self.comparison.idle().delta() as f64;
        }
        self.growth.of(self.costs(watched)).growth()
    }

    fn costs(&self, watched: Watched) -> Sides<Cost> {
        match watched {
            Watched::SelfCost(function) => self.comparison.changes()[function].self_cost(),
            Watched::Total(function) => self.comparison.changes()[function].total(),
            Watched::Profile => self.comparison.total().map(|total| total.cost),
            Watched::Run => self.comparison.total_with_idle(),
        }
    }

    fn by_run(&self, watched: Watched) -> Measured {
        let comparison = self.comparison;
        match watched {
            Watched::SelfCost(function) => {
                Measured::of_function(comparison.self_cost_by_run(function))
            }
            Watched::Total(function) => Measured::of_function(comparison.total_by_run(function)),
            Watched::Profile => Measured::of_whole(comparison.profile_total_by_run(), None),
            Watched::Run => Measured::of_whole(
                comparison.profile_total_by_run(),
                Some(comparison.idle_by_run()),
            ),
        }
    }

    /// The limit relative to a cost's base, and the least growth that counts at all.
    fn limits(&self, watched: Watched, moved: f64) -> (f64, f64) {
        let base = (self.costs(watched).base as f64).abs() + moved;
        let least = if watched.function().is_some() { self.least } else { 0.0 };
        (self.gate.fail_over / 100.0 * base * (1.0 + ROUNDING), least)
    }

    fn is_over(&self, watched: Watched, growth: f64, moved: f64) -> bool {
        let (relative, least) = self.limits(watched, moved);
        growth > relative && growth >= least
    }

    /// Bonferroni's bound, which holds however the tests depend on each other. The whole gets half
    /// of the chance of a false alarm, and the functions share the other half.
    fn confidence(&self, watched: Watched, chance: f64) -> f64 {
        let tests = if watched.function().is_some() { 2 * self.functions.max(1) } else { 2 };
        (1.0 - chance * tests as f64).max(0.0)
    }

    fn is_sure(&self, confidence: f64) -> bool {
        confidence * 100.0 >= self.gate.confidence
    }

    /// How many more runs a side would make growth of this size sure.
    fn more_runs(&self, watched: Watched, test: &Test) -> Option<usize> {
        let counts = self.comparison.run_counts();
        let runs = (counts.base + counts.new) / 2;
        (1..=MOST_RUNS.saturating_sub(runs)).find(|more| {
            let times = (runs + more) as f64 / runs as f64;
            self.is_sure(self.confidence(watched, test.chance_with(times)))
        })
    }
}

#[cfg(test)]
mod tests;
