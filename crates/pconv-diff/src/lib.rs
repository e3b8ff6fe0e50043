//! Comparison of profiles: matching across runs, statistics, gates, budgets and trends. No I/O.
//!
//! [`Runs`] keeps what is needed of a base and a new version. A [`Comparison`] pairs their functions
//! and lists each one's [`Change`]. From there on the code follows `docs/diff.md`:
//!
//! 1. `noise` finds the machine's speed in each run, and tests whether a cost surely changed.
//! 2. `moved` tells real growth from cost that only moved, with the hints of `edits`.
//! 3. A [`Gate`] holds what is left against its limits, and gives a [`Verdict`].
//! 4. `causes` names each [`Cause`]: the function that changed, and the own function that pays.
//!
//! Runs of a test [`Suite`] are first cut down to the tests that both sides ran.
//!
//! A [`Trend`] follows functions through a history and finds its [`Step`]s. A [`Budget`] holds one
//! profile against fixed ceilings.

mod budget;
mod call_index;
mod causes;
mod change;
mod change_stacks;
mod comparison;
mod edits;
mod error;
mod gate;
mod growth;
mod matching;
mod moved;
mod noise;
mod packages;
mod runs;
mod side_stacks;
mod sides;
mod slower_tests;
mod snapshot;
mod stats;
mod steps;
mod suite;
mod suite_imports;
#[cfg(test)]
mod testing;
mod tree;
mod trend;
mod union;

pub use crate::budget::{Budget, Check, Measure};
pub use crate::causes::{Behaviour, Cause, Jump, Line};
pub use crate::change::{CallChange, CallFigures, Change, Figures, Status};
pub use crate::change_stacks::Counting;
pub use crate::comparison::{Comparison, Options};
pub use crate::error::Error;
pub use crate::gate::{Basis, Doubt, Excuse, Excused, Finding, Gate, Outcome, Verdict, Watched};
pub use crate::runs::Runs;
pub use crate::sides::{Sides, Version};
pub use crate::slower_tests::SlowerTest;
pub use crate::steps::Step;
pub use crate::suite::Suite;
pub use crate::tree::{ChangeTree, FrameChange};
pub use crate::trend::{Track, Trend};
pub use crate::union::UnionEvent;
