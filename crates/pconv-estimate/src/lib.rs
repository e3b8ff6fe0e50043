//! Estimates call stacks from a call graph. `docs/numbers.md` says how good the estimates are.
//!
//! A [`CallGraph`] is what a profiler such as cProfile or Callgrind states of one event: a [`Node`]
//! for each function, and a [`Call`] for each pair of caller and callee. [`unfold`] turns it into a
//! tree of [`Stack`]s that agrees with those figures.
//!
//! ```
//! use pconv_estimate::{Call, CallGraph, Node, unfold};
//!
//! let main = Node { function: 0, self_cost: 1, total: 5, is_root: true, ..Node::default() };
//! let work = Node { function: 1, self_cost: 4, total: 4, ..Node::default() };
//! let call = Call { caller: 0, callee: 1, cost: 4, ..Call::default() };
//! let stacks = unfold(CallGraph { nodes: vec![main, work], calls: vec![call], untraced: None })?;
//!
//! let rows: Vec<_> = stacks.iter().map(|it| (it.parent, it.function, it.self_cost)).collect();
//! assert_eq!(rows, [(None, 0, 1), (Some(0), 1, 4)]);
//! # Ok::<(), pconv_estimate::TooManyStacks>(())
//! ```
//!
//! The work has five steps:
//!
//! 1. `gaps` adds the calls that the profiler missed, `signs` parts gains from losses, and
//!    `pairing` guesses under which of its callers a function made each call.
//! 2. `cycle` replaces each cycle by a tree of paths through it, fitted to the stated totals.
//! 3. `network` joins those trees and the other calls into a flow without cycles.
//! 4. `spread` follows that flow from the top, and makes a stack of each path that it takes.
//! 5. `widths` narrows any function that the input's contradictions have left too wide.

mod arcs;
mod call_graph;
mod cost;
mod cycle;
mod gaps;
mod graph;
mod network;
mod pairing;
mod signs;
mod spread;
mod widths;

pub use crate::call_graph::{Call, CallGraph, Node, Untraced};
pub use crate::cost::Cost;
use crate::graph::Graph;
use crate::network::Network;
use crate::pairing::Pairs;
pub use crate::spread::{MAX_STACKS, Stack, TooManyStacks};

/// Estimates the stacks of a call graph. Parents come before their children.
///
/// Every function keeps its self cost exactly. Where the graph has no cycle, every function and
/// call keeps its total too. The result is the same on every machine.
///
/// Two rows may have the same functions all the way up, and their costs then add up.
pub fn unfold(stated: CallGraph<'_>) -> Result<Vec<Stack>, TooManyStacks> {
    let mut stacks = Vec::new();
    for (sign, graph) in signs::split(Graph::new(gaps::fill(stated))) {
        if graph.total == 0 {
            continue;
        }
        let pairs = Pairs::new(&graph);
        let network = Network::new(&graph, &pairs);
        let part = widths::narrow(&graph, spread::stacks(&graph, &pairs, &network)?);
        let first = stacks.len() as u32;
        stacks.extend(part.into_iter().map(|stack| Stack {
            parent: stack.parent.map(|parent| first + parent),
            self_cost: sign * stack.self_cost,
            ..stack
        }));
    }
    Ok(stacks)
}
