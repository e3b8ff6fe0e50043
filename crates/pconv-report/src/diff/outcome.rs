//! A comparison with its verdict and its causes.

use pconv_diff::{Basis, Cause, Comparison, Error, Gate, Sides, Verdict};
use pconv_style::{printable, remark_lines};

use super::{causes, verdict, words};
use crate::document::Item;

/// The most regressions that standard error names. The outputs have them all.
const NAMED_REGRESSIONS: usize = 5;
/// Go overshoots its time by up to a fifth, so two runs for a fixed time differ by less than this.
const FIXED_TIME_SPREAD: f64 = 0.25;

/// What every output of a comparison draws on.
pub struct Outcome<'a> {
    /// The two sides, matched.
    pub comparison: Comparison<'a>,
    /// `None` if there is no gate.
    pub verdict: Option<Verdict>,
    /// Up to three functions that are behind the change, largest first.
    pub causes: Vec<Cause>,
    /// What the sides are called.
    pub names: Sides<String>,
    /// The causes in words.
    pub(super) explanations: Vec<Item>,
    /// Each package that moved, with its change in words.
    pub(super) packages: Vec<(String, String)>,
}

impl<'a> Outcome<'a> {
    /// Applies the gate, if there is one, and finds the causes.
    pub fn new(
        comparison: Comparison<'a>,
        gate: Option<Gate>,
        names: Sides<String>,
    ) -> Result<Self, Error> {
        let verdict = gate.map(|gate| gate.apply(&comparison));
        let causes = comparison.causes(verdict.as_ref());
        let explanations = causes::describe(&comparison, &causes)?;
        // Without a cause, what the packages differ by is noise.
        let packages = if causes.is_empty() { Vec::new() } else { words::packages(&comparison)? };
        Ok(Self { comparison, verdict, causes, names, explanations, packages })
    }

    /// `base → new`.
    pub fn title(&self) -> String {
        format!("{} → {}", self.names.base, self.names.new)
    }

    /// The verdict in one line, if there is a gate.
    pub(super) fn headline(&self) -> Option<String> {
        Some(format!("Gate {}", verdict::headline(&self.comparison, self.verdict.as_ref()?)))
    }

    /// For an inconclusive verdict, each side's spread, and what would settle it.
    pub(super) fn doubt(&self) -> Vec<String> {
        let doubt = self.verdict.as_ref().and_then(|it| verdict::doubt(&self.comparison, it));
        doubt.map(Vec::from).unwrap_or_default()
    }

    /// `Total time: 1.20 s → 1.50 s, +300 ms (+25.0%)`.
    pub(super) fn total(&self) -> String {
        let (name, total) = words::total(&self.comparison);
        format!("{name}: {total}")
    }

    /// What a picture's caption starts with: the verdict, the total and the first cause.
    pub(super) fn opening(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.headline());
        lines.extend(self.comparison.health().iter().flat_map(remark_lines));
        lines.extend(self.doubt());
        lines.push(format!("{}. {}", self.title(), self.total()));
        lines.extend(self.explanations.first().map(|it| format!("First cause: {}", it.headline)));
        lines.iter().map(|line| printable(line).into_owned()).collect()
    }

    /// Go's benchmarks run for a fixed time unless told otherwise, so slower code only does less.
    /// The sign of it is a change that the total does not show.
    pub(super) fn fixed_time_warning(&self) -> Option<String> {
        let changes = self.comparison.changes();
        let is_benchmark = changes.iter().any(|it| it.identity.name == "testing.(*B).runN");
        let growth = self.comparison.total().map(|total| total.cost).relative()?;
        let has_changed = changes.iter().any(|it| it.total_changed || it.self_changed);
        (is_benchmark && has_changed && growth.abs() < FIXED_TIME_SPREAD).then(|| {
            "go test -bench runs for a fixed time, which hides a change of speed; record both \
             sides with a fixed count, such as -benchtime=100x"
                .to_owned()
        })
    }

    /// Reasons to doubt the comparison or its verdict.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.comparison.warnings().to_vec();
        if self.verdict.as_ref().is_some_and(|verdict| verdict.basis == Basis::SingleRun) {
            let counts = words::or_count_calls(&self.comparison);
            warnings.push(format!(
                "with one run a side the noise is unknown; compare folders of five runs each{counts}"
            ));
        }
        warnings.extend(self.fixed_time_warning());
        warnings
    }

    /// How the gate went: a sentence for each regression, or else one for the verdict.
    pub fn announcements(&self) -> Vec<String> {
        let Some(verdict) = &self.verdict else { return Vec::new() };
        if verdict.regressions.is_empty() {
            let mut sentences =
                vec![format!("gate {}", verdict::headline(&self.comparison, verdict))];
            sentences.extend(Some(self.doubt().join(" ")).filter(|doubt| !doubt.is_empty()));
            return vec![sentences.join(". ")];
        }
        let mut sentences = Vec::new();
        for finding in verdict.regressions.iter().take(NAMED_REGRESSIONS) {
            sentences.push(format!("gate failed: {}", verdict::finding(&self.comparison, finding)));
        }
        let more = verdict.regressions.len() - sentences.len();
        if more > 0 {
            sentences.push(format!("gate failed: and {more} more"));
        }
        sentences
    }
}
