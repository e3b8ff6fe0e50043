//! Compares two sides and writes the result, for `diff` and `--compare`.

use std::path::Path;

use anyhow::Result;
use pconv::{CompareOptions, Comparison, DrawOptions, Format, Part, Verdict};

use crate::console::Console;
use crate::flags::input::{InputArgs, or_stdin};
use crate::flags::output::OutputArgs;
use crate::flags::unused;
use crate::status::Status;

/// A comparison to make and write.
pub(super) struct Job<'a> {
    pub(super) base: (&'a Path, &'a Part),
    pub(super) new: (&'a Path, &'a Part),
    pub(super) input: &'a InputArgs,
    pub(super) options: CompareOptions,
    pub(super) draw: DrawOptions,
    pub(super) is_colored_by_cost: bool,
    /// The most rows of a table.
    pub(super) rows: Option<usize>,
}

impl Job<'_> {
    pub(super) fn run(
        self,
        output: &OutputArgs,
        default: Format,
        console: &Console,
    ) -> Result<Status> {
        let inputs = or_stdin(&[self.base.0.to_owned(), self.new.0.to_owned()])?;
        let mut offered = Comparison::FORMATS.to_vec();
        offered.sort_by_key(|&format| format != default);
        let outputs = output.plan_with_rows(self.rows, &offered, &inputs, console)?;
        let formats: Vec<Format> = outputs.formats().collect();
        unused::warn_for_comparison(&formats, self.is_colored_by_cost, console);

        let needs = formats.into_iter().map(Comparison::needs).collect();
        let read = self.input.options(&console.session)?.only_for(needs);
        let comparison =
            read.compare_parts(self.base, self.new, &self.options)?.with_drawing(self.draw);
        outputs.write(&comparison)?;
        let status = announce(&comparison, console);
        // Freeing large profiles takes time, and the process is about to end.
        std::mem::forget(comparison);
        Ok(status)
    }
}

/// Says on standard error how the gate went, since the outputs may all be files.
fn announce(comparison: &Comparison, console: &Console) -> Status {
    for warning in comparison.warnings() {
        console.warn(warning);
    }
    if !comparison.passed() {
        return Status::of_gate(&comparison.announcements(), console);
    }
    for sentence in comparison.announcements() {
        if comparison.verdict() == Some(Verdict::Inconclusive) {
            console.warn(sentence);
        } else {
            console.note(sentence);
        }
    }
    Status::Done
}
