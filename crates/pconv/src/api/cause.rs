//! A function that is behind a change.

use pconv_diff::Comparison;

use super::change::Change;

/// A function that is behind a change: usually one of the program's own, with the library code that
/// runs on its behalf.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    function: Change,
    change: f64,
    path: Vec<Change>,
    jump: Option<(Change, u64, u64)>,
}

impl Cause {
    pub(super) fn of(comparison: &Comparison<'_>, cause: &pconv_diff::Cause) -> Self {
        let function = |index: usize| Change::of(comparison, index);
        Self {
            function: function(cause.function),
            change: comparison.event().value(cause.change.cost),
            path: cause.path.iter().copied().map(function).collect(),
            jump: cause.jump.map(|jump| (function(jump.function), jump.calls.base, jump.calls.new)),
        }
    }

    /// The function.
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
