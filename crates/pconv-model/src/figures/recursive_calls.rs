//! Which calls are recursive, so that their cost is counted in other calls too.

use foldhash::{HashMap, HashSet};

use super::call_graph::CallGraph;
use super::frame_tree::FrameTree;
use crate::Cost;

/// The recursive calls of a graph, each by its caller and its callee.
///
/// To lie on a cycle of the graph is not enough: most of a Python program does, by way of `import`.
/// A call is recursive if a stack or a count of calls shows it.
#[derive(Clone, Debug, Default)]
pub struct RecursiveCalls {
    widths: HashMap<(usize, usize), Widths>,
    leading_back: HashSet<(usize, usize)>,
}

/// The frames of a callee under one of its callers.
#[derive(Clone, Copy, Debug, Default)]
struct Widths {
    /// The width of those that are inside no other frame of the callee.
    outer: Cost,
    inner: Cost,
    reenters: bool,
}

impl RecursiveCalls {
    /// `graph` is not pruned, and `top_down` has the stacks of the same functions.
    pub fn new(graph: &CallGraph<'_>, top_down: &FrameTree) -> Self {
        let mut found = Self::default();
        for (caller, callee, call) in graph.calls() {
            let counts = call.calls.zip(call.primitive_calls);
            if caller == callee || counts.is_some_and(|(all, primitive)| primitive < all) {
                found.widths.entry((caller, callee)).or_default().reenters = true;
                found.leading_back.insert((caller, callee));
            }
        }

        let frames = &top_down.frames;
        let function_of = |frame: usize| frames[frame].function.index();
        // The frames from the root to the current one, and by function its places on that path.
        let mut path: Vec<usize> = Vec::new();
        let mut places: HashMap<usize, Vec<usize>> = HashMap::default();
        for (index, frame) in frames.iter().enumerate() {
            while let Some(left) = path.pop_if(|last| Some(*last) != frame.parent) {
                places.entry(function_of(left)).or_default().pop();
            }
            let function = function_of(index);
            let above = places.entry(function).or_default();
            path.push(index);
            if let Some(parent) = frame.parent {
                let widths = found.widths.entry((function_of(parent), function)).or_default();
                if let Some(&place) = above.last() {
                    widths.inner = widths.inner.saturating_add(frame.width);
                    widths.reenters = true;
                    found.leading_back.insert((function, function_of(path[place + 1])));
                } else {
                    widths.outer = widths.outer.saturating_add(frame.width);
                }
            }
            above.push(path.len() - 1);
        }
        found
    }

    /// If some of these calls are made while the callee already runs, the share of their cost that
    /// is not.
    pub fn entering_share(&self, caller: usize, callee: usize) -> Option<f64> {
        let Widths { outer, inner, reenters } = *self.widths.get(&(caller, callee))?;
        reenters.then(|| outer as f64 / (outer as f64 + inner as f64).max(1.0))
    }

    /// Whether the caller is called again before some of these calls return.
    pub fn leads_back(&self, caller: usize, callee: usize) -> bool {
        self.leading_back.contains(&(caller, callee))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TreeShape;
    use crate::testing::stacks;

    #[test]
    fn only_calls_that_a_stack_repeats_are_recursive() {
        // The functions are numbered as they come: main, a, b, c, d.
        let profile = stacks(&[
            (&["main", "a", "b", "a"], 3),
            (&["main", "b", "a"], 1),
            (&["main", "c", "d"], 5),
            (&["main", "d", "c"], 7),
        ]);
        let frames = FrameTree::new(&profile, 0, TreeShape::default());
        let calls = RecursiveCalls::new(&CallGraph::new(&profile, 0), &frames);
        assert_eq!(calls.entering_share(2, 1), Some(0.25));
        assert!(calls.leads_back(1, 2) && !calls.leads_back(2, 1));
        for (caller, callee) in [(0, 1), (3, 4), (4, 3)] {
            assert_eq!(calls.entering_share(caller, callee), None);
            assert!(!calls.leads_back(caller, callee));
        }
    }
}
