//! Two sets of runs, compared, and the gate's verdict on them.

use std::fmt;

use pconv_diff::{Doubt, Finding, Gate, Options, Runs, Sides};
use pconv_report::diff::Outcome;

use super::cause::Cause;
use super::change::Change;
use crate::error::{Error, Result, invalid_argument};
use crate::input::steps::Steps;
use crate::render::options::DrawOptions;

/// How to compare. The default is that of `pconv diff` with no flags, which has no gate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CompareOptions {
    fail_over: Option<f64>,
    min_change: f64,
    confidence: f64,
    tolerance: Option<f64>,
    same_machine: bool,
    fail_inconclusive: bool,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            fail_over: None,
            min_change: Gate::MIN_CHANGE,
            confidence: Gate::CONFIDENCE,
            tolerance: None,
            same_machine: false,
            fail_inconclusive: false,
        }
    }
}

impl CompareOptions {
    /// The default of [`min_change`](Self::min_change).
    pub const MIN_CHANGE: f64 = Gate::MIN_CHANGE;
    /// The default of [`confidence`](Self::confidence).
    pub const CONFIDENCE: f64 = Gate::CONFIDENCE;

    /// The options of the command with no flags.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a gate, which fails if the total or a function's cost grows by more than this.
    pub fn fail_over(mut self, percent: f64) -> Self {
        self.fail_over = Some(percent);
        self
    }

    /// Makes [`Comparison::passed`] false for an inconclusive verdict too.
    pub fn fail_inconclusive(mut self, yes: bool) -> Self {
        self.fail_inconclusive = yes;
        self
    }

    /// A function fails the gate only if it grows by at least this share of the base total.
    pub fn min_change(mut self, percent: f64) -> Self {
        self.min_change = percent;
        self
    }

    /// With repeated runs, how sure the gate must be that growth is not noise: 50 to under 100.
    pub fn confidence(mut self, percent: f64) -> Self {
        self.confidence = percent;
        self
    }

    /// A difference of at most this share of the base total is no change.
    pub fn tolerance(mut self, percent: f64) -> Self {
        self.tolerance = Some(percent);
        self
    }

    /// Counts a slowdown of every function as a change, not as a slower machine.
    pub fn same_machine(mut self, yes: bool) -> Self {
        self.same_machine = yes;
        self
    }

    /// The flags of `pconv diff` that set these options.
    pub(super) fn flags(&self) -> Vec<(&'static str, Option<String>)> {
        let percentages = [
            ("fail-over", self.fail_over),
            ("min-change", Some(self.min_change).filter(|&it| it != Self::MIN_CHANGE)),
            ("confidence", Some(self.confidence).filter(|&it| it != Self::CONFIDENCE)),
            ("tolerance", self.tolerance),
        ];
        let mut flags = Vec::new();
        for (name, percent) in percentages {
            flags.extend(percent.map(|percent| (name, Some(percent.to_string()))));
        }
        flags.extend(self.same_machine.then_some(("same-machine", None)));
        flags.extend(self.fail_inconclusive.then_some(("fail-inconclusive", None)));
        flags
    }

    fn check(&self) -> Result<()> {
        let mut percentages =
            [self.fail_over, self.tolerance, Some(self.min_change)].into_iter().flatten();
        if !percentages.all(|percent| percent.is_finite() && percent >= 0.0) {
            return Err(invalid_argument("expected percentages of 0 or more"));
        }
        if !(50.0..100.0).contains(&self.confidence) {
            return Err(invalid_argument("expected a confidence from 50 to under 100"));
        }
        Ok(())
    }
}

/// What changed between two sets of [`Runs`](crate::Runs). Figures are the medians of each side.
pub struct Comparison {
    owned: Owned,
    pub(super) steps: Steps,
    pub(super) draw: DrawOptions,
}

self_cell::self_cell!(
    /// An outcome, with the runs whose names it borrows.
    struct Owned {
        owner: Runs,
        #[covariant]
        dependent: Outcome,
    }
);

/// How a gate went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing grew by more than the limit.
    Passed,
    /// Something did. See [`Comparison::regressions`].
    Failed,
    /// Something did, but noise or a slower machine might explain it.
    Inconclusive,
}

/// A cost that grew by more than the gate allows.
#[derive(Clone, Debug, PartialEq)]
pub struct Regression {
    function: Option<Change>,
    before: f64,
    after: f64,
}

impl Comparison {
    pub(super) fn new(runs: Runs, names: Sides<String>, options: &CompareOptions) -> Result<Self> {
        options.check()?;
        let CompareOptions { min_change, confidence, fail_inconclusive, .. } = *options;
        let gate = |fail_over| Gate { fail_over, min_change, confidence, fail_inconclusive };
        let how = Options { tolerance: options.tolerance, same_machine: options.same_machine };
        let owned = Owned::try_new(runs, |runs| {
            Outcome::new(
                pconv_diff::Comparison::new(runs, &how),
                options.fail_over.map(gate),
                names,
            )
        });
        Ok(Self {
            owned: owned.map_err(Error::new)?,
            steps: Steps::default(),
            draw: DrawOptions::default(),
        })
    }

    pub(super) fn outcome(&self) -> &Outcome<'_> {
        self.owned.borrow_dependent()
    }

    /// Sets how its pictures and its page are pruned and drawn.
    pub fn with_drawing(mut self, options: DrawOptions) -> Self {
        self.draw = options;
        self
    }

    /// The unit of every figure, such as `seconds`.
    pub fn unit(&self) -> String {
        self.outcome().comparison.event().unit.to_string()
    }

    /// The total of the base.
    pub fn total_before(&self) -> f64 {
        let comparison = &self.outcome().comparison;
        comparison.event().value(comparison.total().base.cost)
    }

    /// The total of the new version.
    pub fn total_after(&self) -> f64 {
        let comparison = &self.outcome().comparison;
        comparison.event().value(comparison.total().new.cost)
    }

    /// The functions that were added, removed or changed, the largest change of self cost first.
    pub fn changes(&self) -> Vec<Change> {
        Change::all_of(&self.outcome().comparison)
    }

    /// `None` unless [`CompareOptions::fail_over`] set a gate.
    pub fn verdict(&self) -> Option<Verdict> {
        let verdict = self.outcome().verdict.as_ref()?;
        Some(match verdict.outcome() {
            pconv_diff::Outcome::Passed => Verdict::Passed,
            pconv_diff::Outcome::Failed => Verdict::Failed,
            pconv_diff::Outcome::Inconclusive => Verdict::Inconclusive,
        })
    }

    /// Whether the command would exit with 0. That is so if there is no gate.
    pub fn passed(&self) -> bool {
        self.outcome().verdict.as_ref().is_none_or(|verdict| verdict.passed())
    }

    /// If noise makes the verdict inconclusive, about how many more runs a side would settle it.
    pub fn more_runs(&self) -> Option<usize> {
        match self.outcome().verdict.as_ref()?.doubt()? {
            Doubt::Noise { more_runs } => more_runs,
            Doubt::Machine => None,
        }
    }

    /// Up to three functions that are behind the change, largest first.
    pub fn causes(&self) -> Vec<Cause> {
        let Outcome { comparison, causes, .. } = self.outcome();
        causes.iter().map(|cause| Cause::of(comparison, cause)).collect()
    }

    /// The tests that got slower, each with its cost before and after, largest growth first. There
    /// are only such if the samples have the label `test`.
    pub fn slower_tests(&self) -> Vec<(&str, f64, f64)> {
        let comparison = &self.outcome().comparison;
        let mut tests = Vec::new();
        for test in comparison.slower_tests() {
            let Sides { base, new } = test.costs.map(|cost| comparison.event().value(cost));
            tests.push((test.name, base, new));
        }
        tests
    }

    /// What fails the gate: the functions, largest growth first, and then the total.
    pub fn regressions(&self) -> Vec<Regression> {
        let comparison = &self.outcome().comparison;
        let regression = |finding: &Finding| Regression {
            function: finding.watched.function().map(|index| Change::of(comparison, index)),
            before: comparison.event().value(finding.costs.base),
            after: comparison.event().value(finding.costs.new),
        };
        self.outcome().verdict.iter().flat_map(|it| &it.regressions).map(regression).collect()
    }

    /// How the gate went, in the sentences that the command prints. Without a gate there are none.
    pub fn announcements(&self) -> Vec<String> {
        self.outcome().announcements()
    }

    /// Reasons to doubt the verdict, as the command warns of them.
    pub fn warnings(&self) -> Vec<String> {
        self.outcome().warnings()
    }
}

impl fmt::Debug for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Comparison").field("verdict", &self.verdict()).finish_non_exhaustive()
    }
}

impl Regression {
    /// The function that grew, or `None` for the total.
    pub fn function(&self) -> Option<&Change> {
        self.function.as_ref()
    }

    /// Its cost in the base.
    pub fn before(&self) -> f64 {
        self.before
    }

    /// Its cost in the new version.
    pub fn after(&self) -> f64 {
        self.after
    }
}
