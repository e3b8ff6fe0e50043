//! What a profile is made of: events, costs, symbols, and a body of stacks or of edges.

pub(crate) mod cost;
pub(crate) mod edges;
pub(crate) mod edges_builder;
pub(crate) mod event;
pub(crate) mod event_map;
pub(crate) mod evidence;
pub(crate) mod ids;
pub(crate) mod limits;
pub(crate) mod sort;
pub(crate) mod stack_edges;
pub(crate) mod stacks;
pub(crate) mod stacks_builder;
pub(crate) mod symbol_table;
pub(crate) mod symbols;
pub(crate) mod totals;
pub(crate) mod traits;
pub(crate) mod whole;
