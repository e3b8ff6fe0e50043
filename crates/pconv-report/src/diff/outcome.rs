//! A comparison with its verdict.

use pconv_diff::{Basis, Comparison, Sides, Verdict};

use super::words;

/// The most regressions that standard error names. The outputs have them all.
const NAMED_REGRESSIONS: usize = 5;

/// What every output of a comparison draws on.
pub struct Outcome<'a> {
    /// The two sides, matched.
    pub comparison: Comparison<'a>,
    /// `None` if there is no gate.
    pub verdict: Option<Verdict>,
    /// What the sides are called.
    pub names: Sides<String>,
}

impl Outcome<'_> {
    /// `base → new`.
    pub fn title(&self) -> String {
        format!("{} → {}", self.names.base, self.names.new)
    }

    /// Reasons to doubt the verdict.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let Some(verdict) = &self.verdict else { return warnings };
        if verdict.basis == Basis::SingleRun {
            warnings.push(
                "with one run a side the noise is unknown; compare folders of five runs each, or \
                 exact counts such as --event calls"
                    .to_owned(),
            );
        }
        if verdict.is_excused
            && let Some(allowance) = words::machine(&self.comparison, true)
        {
            warnings.push(format!(
                "the gate passes only because {allowance}; if the machine was as fast, use \
                 --same-machine"
            ));
        }
        warnings
    }

    /// How the gate went: one sentence if it passed, and else one for each regression.
    pub fn announcements(&self) -> Vec<String> {
        let Some(verdict) = &self.verdict else { return Vec::new() };
        if verdict.passed() {
            return vec![format!("gate passed: {}", words::outcome(verdict))];
        }
        let mut sentences = Vec::new();
        for finding in verdict.regressions.iter().take(NAMED_REGRESSIONS) {
            sentences.push(format!("gate failed: {}", words::finding(&self.comparison, finding)));
        }
        let more = verdict.regressions.len() - sentences.len();
        if more > 0 {
            sentences.push(format!("gate failed: and {more} more"));
        }
        sentences
    }
}
