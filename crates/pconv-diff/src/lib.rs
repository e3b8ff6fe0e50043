//! Comparison of profiles: matching across runs, statistics, gates, budgets and trends. No I/O.
//!
//! A [`Comparison`] pairs the functions of two sets of runs and lists each one's [`Change`].
//! `docs/diff.md` explains the matching and the statistics.

mod budget;
mod calls;
mod change;
mod comparison;
mod error;
mod gate;
mod matching;
mod names;
mod noise;
mod packages;
mod paths;
mod rewrite;
mod runs;
mod stats;
#[cfg(test)]
mod testing;
mod tree;
mod trend;
mod union;

pub use crate::budget::{Budget, Check, Measure};
pub use crate::calls::{CALLS, counting_calls};
pub use crate::change::{CallChange, CallFigures, Change, Figures, Sides, Status};
pub use crate::comparison::{Comparison, Options};
pub use crate::error::Error;
pub use crate::gate::{Basis, Finding, Gate, Verdict};
pub use crate::paths::installed_path;
pub use crate::rewrite::{PathRule, normalized, with_paths_mapped};
pub use crate::tree::{ChangeTree, FrameChange};
pub use crate::trend::{Track, Trend};
pub use crate::union::UnionEvent;
