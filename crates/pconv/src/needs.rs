//! The one way of telling the loader what the outputs use.

use pconv_model::Keep;

/// The parts of a profile that some outputs use. Reading less is quicker and takes less memory.
///
/// Each report says what it needs, as in [`Summary::NEEDS`](crate::Summary::NEEDS) and
/// [`Profile::needs`](crate::Profile::needs). Collect several to get what all of them need, and
/// hand that to [`ReadOptions::only_for`](crate::ReadOptions::only_for). The default is everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// A [sorted](pconv_model::Profile::sorted) profile, whose ids do not depend on how it was read.
    pub(crate) order: bool,
    /// Costs by executing line.
    pub(crate) lines: bool,
    /// What makes the stacks of a call graph exact or better: Xdebug's order, Valgrind's callers.
    pub(crate) stacks: bool,
    /// What is used of single samples.
    pub(crate) samples: Keep,
    /// A second version of the profile, with its idle time set aside.
    pub(crate) without_idle: bool,
}

impl Needs {
    /// Only the figures of functions and calls, in no particular order.
    pub(crate) const TOTALS: Self = Self {
        order: false,
        lines: false,
        stacks: false,
        samples: Keep::Sums,
        without_idle: false,
    };
    pub(crate) const FUNCTIONS: Self = Self { order: true, ..Self::TOTALS };
    pub(crate) const STACKS: Self = Self { stacks: true, ..Self::FUNCTIONS };
    pub(crate) const LINES: Self = Self { lines: true, ..Self::FUNCTIONS };
    pub(crate) const STACKS_AND_LINES: Self = Self { stacks: true, ..Self::LINES };
    pub(crate) const TIMELINE: Self = Self { samples: Keep::Times, ..Self::STACKS_AND_LINES };

    /// Whether any of the outputs sets idle time aside, so that
    /// [`keep_idle`](crate::ReadOptions::keep_idle) matters to it.
    pub fn sets_idle_aside(self) -> bool {
        self.without_idle
    }

    /// What two outputs need together.
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            order: self.order || other.order,
            lines: self.lines || other.lines,
            stacks: self.stacks || other.stacks,
            samples: self.samples.max(other.samples),
            without_idle: self.without_idle || other.without_idle,
        }
    }
}

impl Default for Needs {
    fn default() -> Self {
        Self { without_idle: true, ..Self::TIMELINE }
    }
}

impl FromIterator<Needs> for Needs {
    fn from_iter<I: IntoIterator<Item = Needs>>(all: I) -> Self {
        all.into_iter().fold(Self::TOTALS, Self::and)
    }
}
