//! The call tree, or the callers of a function, for `pconv tree`.

mod folding;
mod report;

pub use self::report::{Options, Tree};
