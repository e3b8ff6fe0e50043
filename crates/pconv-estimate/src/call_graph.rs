//! The input: what a profiler states about one event.

use crate::Cost;

/// Functions and the calls between them.
///
/// The magnitudes of the self costs and of the untraced cost must add up to no more than
/// [`Cost::MAX`]. The other figures may be anything, and need not agree with each other.
#[derive(Clone, Debug, Default)]
pub struct CallGraph<'a> {
    /// The nodes of one function are next to each other. Their order breaks all ties.
    pub nodes: Vec<Node<'a>>,
    /// At most one for each pair of nodes, and none from a node to itself.
    pub calls: Vec<Call>,
    /// Cost that is in the totals but is no function's self cost.
    pub untraced: Option<Untraced>,
}

/// A function or, where Valgrind tells them apart, one of its recursion levels or caller chains.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node<'a> {
    /// The number that stands for the function in stacks. Numbers index tables, so keep them dense.
    pub function: u32,
    /// The function's name. Names, files and lines show which function is written inside which.
    pub name: &'a str,
    /// The source file.
    pub file: Option<&'a str>,
    /// The line where the function starts.
    pub line: Option<u32>,
    /// The cost of the node without its callees.
    pub self_cost: Cost,
    /// The cost with its callees. Where the profiler counts nested calls again, so does this.
    pub total: Cost,
    /// How often the function as a whole was called.
    pub calls: Option<u64>,
    /// Whether stacks may start here.
    pub is_root: bool,
    /// False where the profiler proves that the node was never on a stack twice.
    pub may_recur: bool,
    /// The same for the function as a whole.
    pub function_may_recur: bool,
    /// The cost of the stacks that have the function, each counted once, if that is stated.
    pub function_total: Option<Cost>,
    /// The function's total, if users are shown it as exact. The function is never more than two
    /// points of the profile total wider in the stacks, unless its self cost alone is.
    pub exact_total: Option<Cost>,
}

/// All calls from one node to another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Call {
    /// An index into [`CallGraph::nodes`].
    pub caller: usize,
    /// An index into [`CallGraph::nodes`].
    pub callee: usize,
    /// The cost of these calls, with all that they called.
    pub cost: Cost,
    /// The callee's self cost in these calls, or zero if that is not stated.
    pub self_cost: Cost,
    /// How many calls were made.
    pub count: Option<u64>,
    /// How many of them were not made inside another of them.
    pub outermost: Option<u64>,
    /// False where the profiler proves that none was made inside another.
    pub may_recur: bool,
    /// Whether `cost` counts each stack once, so that stacks can be fitted to it.
    pub is_total: bool,
}

impl Call {
    /// Whether all of the cost has the same stack above it.
    pub(crate) fn is_made_once(&self) -> bool {
        self.count == Some(1) && self.is_total
    }
}

/// Cost of functions that the profiler did not trace, such as built-ins under yappi.
#[derive(Clone, Copy, Debug)]
pub struct Untraced {
    /// The number that stands for those functions in stacks.
    pub function: u32,
    /// Their cost, which is more than zero.
    pub cost: Cost,
}
