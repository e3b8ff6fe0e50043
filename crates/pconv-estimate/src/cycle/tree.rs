//! A tree of paths through a cycle.

use crate::Cost;

/// One edge of a path. In a list of steps, parents come first.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) parent: Option<usize>,
    pub(crate) edge: usize,
    /// The cost whose path ends here.
    pub(crate) ending: Cost,
}
