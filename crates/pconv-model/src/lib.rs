//! The profile model of pconv and the arithmetic on it. No I/O.
//!
//! A reader fills a [`StacksBuilder`] or an [`EdgesBuilder`] and gets an immutable [`Profile`].
//! Transforms make new profiles, and a [`CallGraph`] is the view of one event that tables and
//! pictures use. `docs/numbers.md` says what each figure means.

mod error;
mod figures;
mod health;
mod lists;
mod names;
mod overview;
mod places;
mod profile;
pub mod recorders;
mod samples;
mod separators;
#[cfg(test)]
mod testing;
mod transform;
mod unfold;

pub use crate::error::Error;
pub use crate::figures::Figures;
pub use crate::figures::attribution::{Attribution, PackageCost};
pub use crate::figures::call_graph::{Call, CallGraph, Node};
pub use crate::figures::call_tree::{CallTree, TreeLimits, TreeNode};
pub use crate::figures::cycles::Cycles;
pub use crate::figures::frame_tree::{Frame, FrameTree, TreeShape, Weight};
pub use crate::figures::hot_lines::{HotLine, HotLines};
pub use crate::figures::hot_path::{HotPath, PathStep};
pub use crate::figures::hottest::Hot;
pub use crate::figures::imports::{Import, Imports, loads_modules};
pub use crate::figures::line_costs::{LineCost, LineCosts};
pub use crate::figures::prune::{Pruned, Pruning};
pub use crate::figures::recursive_calls::RecursiveCalls;
pub use crate::figures::test_runs::{TestCost, TestKind};
pub use crate::figures::timeline::{Lane, Lasting, Move, Slice, Stay, Timeline};
pub use crate::health::{Remark, RemarkKind};
pub use crate::lists::Lists;
pub use crate::names::demangle::demangled_without_parameters;
pub use crate::names::pattern::Pattern;
pub use crate::names::stable::{is_anonymous, stable_builtin, stable_name};
pub use crate::names::{Names, distinct_endings, plain_name, short_name, strip_signature};
pub use crate::overview::{Join, Outline, Overview, OverviewBox, Part};
pub use crate::places::paths::{
    base_name, folded_path, has_drive, is_absolute, is_index_file, is_windows_path, path_of_url,
    path_parts, version_in_path, without_long_path_prefix,
};
pub use crate::places::portable::{comparable_path, installed_path, portable, relative_paths};
pub use crate::places::python::module_of;
pub use crate::places::stand_ins::{
    NO_STACK, NO_THREAD, SMALLER, TRUNCATED, UNTRACED, is_real_path, is_unnamed, starts_stacks,
};
pub use crate::places::threads::ThreadFrame;
pub use crate::places::{KERNEL_MARK, Origin, Ownership, Package, Packages, is_library_header};
pub use crate::profile::cost::{Cost, Figure, apportion};
pub use crate::profile::edges::{CallSite, Edges, Summary};
pub use crate::profile::edges_builder::{EdgesBuilder, Totals};
pub use crate::profile::event::{Event, Unit, duration};
pub use crate::profile::evidence::{Evidence, Symptom, Unwinding};
pub use crate::profile::ids::{FunctionId, LocationId, StackId, StringId};
pub use crate::profile::limits::MAX_STACK_DEPTH;
pub use crate::profile::stacks::{StackNode, Stacks, Step};
pub use crate::profile::stacks_builder::StacksBuilder;
pub use crate::profile::symbol_table::SymbolTable;
pub use crate::profile::symbols::{Function, Identity, Location, Symbols};
pub use crate::profile::traits::{Naming, Traits};
pub use crate::profile::whole::{Body, Header, Profile};
pub use crate::samples::{
    Keep, Label, LabelPattern, LabelsId, Row, Rows, Sample, SampleOptions, SampleSink, Samples,
    Selection, Tags, Thread, ThreadId, TimeRange, When,
};
pub use crate::separators::with_separators;
pub use crate::transform::calls::CALLS;
pub use crate::transform::merge::Merger;
pub use crate::transform::path_map::PathRule;
