//! Comparison of profiles: matching across runs, statistics, gates, budgets and trends. No I/O.
//!
//! [`Runs`] keeps what is needed of a base and a new version. A [`Comparison`] pairs their functions,
//! lists each one's [`Change`] and names the [`Cause`]s, and a [`Gate`] gives it a [`Verdict`].
//! `docs/diff.md` explains them for users.

mod budget;
mod causes;
mod change;
mod change_stacks;
mod charges;
mod comparison;
mod error;
mod gate;
mod matching;
mod moved;
mod noise;
mod packages;
mod pauses;
mod payers;
mod runs;
mod side_stacks;
mod sides;
mod snapshot;
mod stats;
#[cfg(test)]
mod testing;
mod tree;
mod trend;
mod union;

pub use crate::budget::{Budget, Check, Measure};
pub use crate::causes::{Cause, Jump};
pub use crate::change::{CallChange, CallFigures, Change, Figures, Status};
pub use crate::comparison::{Comparison, Options};
pub use crate::error::Error;
pub use crate::gate::{Basis, Doubt, Finding, Gate, Outcome, Verdict, Watched};
pub use crate::runs::{Runs, Version};
pub use crate::sides::Sides;
pub use crate::tree::{ChangeTree, FrameChange};
pub use crate::trend::{Track, Trend};
pub use crate::union::UnionEvent;
