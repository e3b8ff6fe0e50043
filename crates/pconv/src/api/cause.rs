//! A function that is behind a change.

use pconv_diff::Comparison;

use super::change::Change;

/// A change, with its two ends: the [`source`](Self::source), whose behaviour changed, and the own
/// [`function`](Self::function) that pays for it. They are often the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    function: Change,
    source: Change,
    change: f64,
    path: Vec<Change>,
    jump: Option<(Change, u64, u64)>,
    line: Option<pconv_diff::Line>,
}

impl Cause {
    pub(super) fn of(comparison: &Comparison<'_>, cause: &pconv_diff::Cause) -> Self {
        let function = |index: usize| Change::of(comparison, index);
        Self {
            function: function(cause.function),
            source: function(cause.source),
            change: comparison.event().value(cause.change.cost),
            path: cause.path.iter().copied().map(function).collect(),
            jump: cause.jump.map(|jump| (function(jump.function), jump.calls.base, jump.calls.new)),
            line: cause.source_line.clone(),
        }
    }

    /// The function whose behaviour changed, in any package.
    pub fn source(&self) -> &Change {
        &self.source
    }

    /// The file and number of the source's line that grew, if the profiles tell. For a saving, it
    /// is the line of the base that shrank.
    pub fn changed_line(&self) -> Option<(Option<&str>, u32)> {
        self.line.as_ref().map(|line| (line.file.as_deref(), line.number))
    }

    /// The function that pays: one of the program's own, wherever the change runs under one.
    pub fn function(&self) -> &Change {
        &self.function
    }

    /// How much of the change it explains. It is negative for a saving.
    pub fn change(&self) -> f64 {
        self.change
    }

    /// The functions that it calls, one below the other, down to where the change is spent.
    pub fn path(&self) -> &[Change] {
        &self.path
    }

    /// The first function on that way whose calls jumped, with their number before and after.
    pub fn jump_in_calls(&self) -> Option<(&Change, u64, u64)> {
        self.jump.as_ref().map(|(function, before, after)| (function, *before, *after))
    }
}
