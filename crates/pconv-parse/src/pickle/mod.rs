//! Python's pickle format as plain data. Nothing in a pickle is ever executed.

mod graph;
mod guard;
mod ops;

pub(crate) use self::graph::Graph;
pub use self::guard::check_pickle;
pub(crate) use self::ops::Value;

/// The opcode that opens every pickle since protocol 2.
pub const PICKLE_START: u8 = 0x80;
