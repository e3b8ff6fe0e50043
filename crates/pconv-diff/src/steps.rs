//! Finds the runs at which the costs of a history stepped up or down.
//!
//! The method is the moving sum of Eichinger and Kirch (2018), with binary segmentation. At each
//! place between two runs, the mean of the runs after it is held against the mean of those before,
//! in units of the noise between neighbouring runs. The place that stands out most is tried first.
//! If a comparison of its two windows bears it out, it is a step, and no window reaches across it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::stats::median;
use crate::{Cause, Comparison, Gate, Options, Outcome, Runs, Sides};

/// The most runs on each side of a place.
const WINDOW: usize = 8;
/// Where costs vary, one slow run is no step.
const LEAST_NOISY_WINDOW: usize = 2;
/// A place is tried if it stands out by this many standard errors. Trying it decides.
const THRESHOLD: f64 = 3.0;
/// Each try reads its runs again, so there are only this many.
const MOST_TRIES: usize = 16;
/// A step changes the total, or a function, by over this percentage.
const LEAST_STEP: f64 = 5.0;
/// The best of many places is tried, so a step needs more confidence than a gate's verdict.
const CONFIDENCE: f64 = 99.5;
/// Unchanged programs drifted by up to a third on a shared machine. Growth by more than this share
/// is a step even if it has many causes.
const MOST_DRIFT: f64 = 0.5;
/// The noise is taken to be at least this share of the total, since exact counts may have none.
const LEAST_NOISE: f64 = 0.001;
/// The median absolute difference of two normal values, in standard deviations of one.
const MEDIAN_DIFFERENCE: f64 = 0.954;

/// A lasting change in a history.
#[derive(Clone, Debug)]
pub struct Step<T> {
    /// The runs that were compared. The first of `new` is the first run after the step.
    pub windows: Sides<Range<usize>>,
    /// What the comparison gave.
    pub explanation: T,
}

impl Runs {
    /// Whether the two sides differ by a step, in either direction.
    pub fn differ_by_a_step(&mut self) -> bool {
        let gate = Gate { confidence: CONFIDENCE, ..Gate::over(LEAST_STEP) };
        let mut is_step = false;
        for _ in ["as given", "the other way round"] {
            is_step = is_step || has_stepped_up(&Comparison::new(self, &Options::default()), gate);
            std::mem::swap(&mut self.sides.base, &mut self.sides.new);
        }
        is_step
    }
}

/// The runs of a history are not taken in turns, so the machine drifts between them. That slows many
/// functions a little each, whereas an edit has one cause that explains most of the growth.
fn has_stepped_up(comparison: &Comparison<'_>, gate: Gate) -> bool {
    let verdict = gate.apply(comparison);
    if verdict.outcome() != Outcome::Failed {
        return false;
    }
    let growth = comparison.total().map(|total| total.cost).delta();
    let explains_most = |cause: &Cause| cause.change.cost > growth / 2;
    comparison.is_exact()
        || comparison.share(growth) > MOST_DRIFT
        || comparison.causes(Some(&verdict)).iter().any(explains_most)
}

/// One cost through the runs.
pub(crate) struct Line {
    /// Entry `n` is the sum of the first `n` runs.
    sums: Vec<f64>,
    /// The standard deviation of one run. Steps are few, so the median difference misses them.
    noise: f64,
}

impl Line {
    /// `whole` is the typical run's total.
    pub(crate) fn new(costs: &[f64], whole: f64) -> Self {
        let mut sums = vec![0.0];
        for cost in costs {
            sums.push(sums[sums.len() - 1] + cost);
        }
        let differences = costs.windows(2).map(|pair| (pair[1] - pair[0]).abs());
        Self { sums, noise: (median(differences) / MEDIAN_DIFFERENCE).max(LEAST_NOISE * whole) }
    }

    /// By how many standard errors two windows differ, or 0 if that is by less than `least`.
    fn contrast(&self, windows: &Sides<Range<usize>>, least: f64) -> f64 {
        let means =
            windows.as_ref().map(|it| (self.sums[it.end] - self.sums[it.start]) / it.len() as f64);
        let of_means = 1.0 / windows.base.len() as f64 + 1.0 / windows.new.len() as f64;
        let size = means.growth().abs();
        if size < least { 0.0 } else { size / (self.noise * of_means.sqrt()) }
    }
}

/// The search for steps in the lines of one history.
pub(crate) struct Search {
    pub(crate) lines: Vec<Line>,
    pub(crate) runs: usize,
    /// The typical run's total.
    pub(crate) whole: f64,
    pub(crate) is_exact: bool,
}

impl Search {
    /// The steps, oldest first. `explain` compares two windows, and gives `None` if they are no step.
    pub(crate) fn steps<T: Clone, E>(
        &self,
        mut explain: impl FnMut(Sides<Range<usize>>) -> Result<Option<T>, E>,
    ) -> Result<Vec<Step<T>>, E> {
        let mut known = HashMap::new();
        let mut explain_once = |windows: &Sides<Range<usize>>| {
            let key = (windows.base.clone(), windows.new.clone());
            if !known.contains_key(&key) {
                known.insert(key.clone(), explain(windows.clone())?);
            }
            Ok(known[&key].clone())
        };

        let mut places = BTreeSet::new();
        let mut refuted = BTreeSet::new();
        for _ in 0..MOST_TRIES {
            let Some(place) = self.likeliest(&places, &refuted) else { break };
            if explain_once(&self.windows(place, &places))?.is_some() {
                places.insert(place);
            } else {
                // Its neighbours have nearly the same windows, and would only be further tries.
                refuted.extend(place - 1..=place + 1);
            }
        }

        // A step that was found later may have cut the windows of an earlier one.
        let mut steps = Vec::new();
        for &place in &places {
            let windows = self.windows(place, &places);
            if let Some(explanation) = explain_once(&windows)? {
                steps.push(Step { windows, explanation });
            }
        }
        Ok(steps)
    }

    /// The place that stands out most, given as the index of the run after it.
    fn likeliest(&self, steps: &BTreeSet<usize>, refuted: &BTreeSet<usize>) -> Option<usize> {
        let least_window = if self.is_exact { 1 } else { LEAST_NOISY_WINDOW };
        let least = Gate::MIN_CHANGE / 100.0 * self.whole;
        let mut best = (THRESHOLD, None);
        for place in (1..self.runs).filter(|it| !steps.contains(it) && !refuted.contains(it)) {
            let windows = self.windows(place, steps);
            if windows.base.len().min(windows.new.len()) < least_window {
                continue;
            }
            for line in &self.lines {
                let contrast = line.contrast(&windows, least);
                if contrast > best.0 {
                    best = (contrast, Some(place));
                }
            }
        }
        best.1
    }

    /// The runs on both sides of a place, as far as the next step.
    fn windows(&self, place: usize, steps: &BTreeSet<usize>) -> Sides<Range<usize>> {
        let start = steps.range(..place).next_back().copied().unwrap_or(0);
        let end = steps.range(place + 1..).next().copied().unwrap_or(self.runs);
        Sides {
            base: start.max(place.saturating_sub(WINDOW))..place,
            new: place..end.min(place + WINDOW),
        }
    }
}
