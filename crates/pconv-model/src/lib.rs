//! The profile model of pconv and the arithmetic on it. No I/O.
//!
//! A reader fills a [`StacksBuilder`] or an [`EdgesBuilder`] and gets an immutable [`Profile`].
//! Transforms make new profiles, and a [`CallGraph`] is the view of one event that tables and
//! pictures use. `docs/numbers.md` says what each figure means.

mod attribution;
mod by_line;
mod by_package;
mod call_graph;
mod call_ratios;
mod call_tree;
mod cost;
mod cycles;
mod demangle;
mod edges;
mod edges_builder;
mod error;
mod event;
mod event_map;
mod filter;
mod frame_tree;
mod group;
mod ids;
mod limits;
mod line_costs;
mod lists;
mod matching;
mod mean;
mod merge;
mod names;
mod overview;
mod own_paths;
mod packages;
mod pattern;
mod profile;
mod prune;
mod recursion;
mod rename;
mod samples;
mod separate;
mod separators;
mod sort;
mod stack_edges;
mod stacks;
mod stacks_builder;
mod stand_ins;
mod symbol_table;
mod symbols;
#[cfg(test)]
mod testing;
mod timeline;
mod totals;
mod traits;
mod unfold;
mod unfolding;
mod windows_paths;

pub use crate::attribution::{Attribution, PackageCost};
pub use crate::call_graph::{Call, CallGraph, Node};
pub use crate::call_tree::{CallTree, MAX_TREE_NODES, TreeNode};
pub use crate::cost::{Cost, Figure, apportion};
pub use crate::cycles::Cycles;
pub use crate::demangle::demangled_without_parameters;
pub use crate::edges::{CallSite, Edges, Summary};
pub use crate::edges_builder::{EdgesBuilder, Totals};
pub use crate::error::Error;
pub use crate::event::{Event, Unit, duration};
pub use crate::frame_tree::{Frame, FrameTree, TreeShape, Weight};
pub use crate::ids::{FunctionId, LocationId, StackId, StringId};
pub use crate::limits::MAX_STACK_DEPTH;
pub use crate::line_costs::{LineCost, LineCosts};
pub use crate::lists::Lists;
pub use crate::merge::Merger;
pub use crate::names::{Names, distinct_endings, plain_name, strip_signature};
pub use crate::overview::{Join, Outline, Overview, OverviewBox, Part};
pub use crate::packages::{KERNEL_MARK, Origin, Ownership, Package, Packages};
pub use crate::pattern::Pattern;
pub use crate::profile::{Body, Header, Profile};
pub use crate::prune::{Pruned, Pruning};
pub use crate::samples::{
    Keep, Label, LabelPattern, LabelsId, Row, Rows, Sample, SampleOptions, SampleSink, Samples,
    Selection, Tags, Thread, ThreadId, TimeRange, When,
};
pub use crate::separators::with_separators;
pub use crate::stacks::{StackNode, Stacks, Step};
pub use crate::stacks_builder::StacksBuilder;
pub use crate::stand_ins::{NO_STACK, NO_THREAD, UNTRACED};
pub use crate::symbol_table::SymbolTable;
pub use crate::symbols::{Function, Identity, Location, Symbols, base_name};
pub use crate::timeline::{Lane, Lasting, Move, Slice, Stay, Timeline};
pub use crate::traits::{Naming, Traits};
pub use crate::unfolding::Unfolding;
pub use crate::windows_paths::{folded_path, has_drive, is_windows_path, without_long_path_prefix};
