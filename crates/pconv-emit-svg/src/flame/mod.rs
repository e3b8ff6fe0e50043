//! Flame graphs, as SVG that zooms and searches where scripts run and reads well where they do not.
//!
//! [`Flame::of_tree`] gives the picture of a profile, and [`Flame::of_changes`] that of a
//! comparison.

mod blocks;
mod chart;
mod draw;
mod look;
mod of_changes;
mod of_tree;
mod slivers;
mod totals;

pub use self::blocks::{Block, Flame};
pub use self::chart::FlameChart;
pub use self::look::{Look, MAX_ROWS};
