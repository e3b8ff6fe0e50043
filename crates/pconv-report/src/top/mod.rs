//! Tables of functions with their callers and callees, for `pconv top` and `-t text`.

mod data;
mod listing;
mod order;
mod pstats;
mod report;
mod row;
mod selection;

pub use self::order::Order;
pub use self::selection::{Options, Top, with_top};
