//! The ways that cost takes through a network, and into its cycles.

use crate::{Cost, FunctionId};

/// A way for cost to leave a junction.
#[derive(Clone, Copy)]
pub(super) struct Arc {
    /// More than zero.
    pub(super) amount: Cost,
    /// The frame that it puts on the stack.
    pub(super) frame: Option<FunctionId>,
    /// The call of the graph that it stands for.
    pub(super) call: Option<u32>,
    /// An earlier junction, or `None` where the stack ends.
    pub(super) to: Option<u32>,
}

impl Arc {
    pub(super) fn end(amount: Cost) -> Self {
        Self { amount, frame: None, call: None, to: None }
    }
}

/// A way into a vertex from outside its cycle.
#[derive(Clone, Copy)]
pub(super) struct Entrance {
    pub(super) vertex: usize,
    /// `None` is from the top of the stack.
    pub(super) call: Option<usize>,
    pub(super) cost: Cost,
}
