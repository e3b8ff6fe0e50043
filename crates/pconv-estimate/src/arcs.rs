//! The ways that cost takes through a network, and into its cycles.

use crate::Cost;

/// A way for cost to leave a junction.
#[derive(Clone, Copy)]
pub(crate) struct Arc {
    /// More than zero.
    pub(crate) amount: Cost,
    /// The frame that it puts on the stack.
    pub(crate) frame: Option<u32>,
    /// The call of the graph that it stands for.
    pub(crate) call: Option<u32>,
    /// An earlier junction, or `None` where the stack ends.
    pub(crate) to: Option<u32>,
}

impl Arc {
    pub(crate) fn end(amount: Cost) -> Self {
        Self { amount, frame: None, call: None, to: None }
    }
}

/// A way into a node from outside its cycle.
#[derive(Clone, Copy)]
pub(crate) struct Entrance {
    pub(crate) node: usize,
    /// `None` is from the top of the stack.
    pub(crate) call: Option<usize>,
    pub(crate) cost: Cost,
}
