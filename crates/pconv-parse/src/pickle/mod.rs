//! Python's pickle format as plain data. Nothing in a pickle is ever executed.

mod graph;
mod guard;
mod ops;

pub(crate) use self::graph::{Graph, Value};
pub use self::guard::check_pickle;
