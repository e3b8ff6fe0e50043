//! The call tree with its call counts, from the roots or from some functions up to their callers.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use crate::{
    Attribution, Call, CallGraph, Cost, Figure, FrameTree, FunctionId, Node, TreeShape, Weight,
};

/// A path with this share of a call's cost has all its calls, within the error of the estimate.
const NEARLY_ALL: f64 = 0.95;

/// A function, reached along one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeNode {
    /// The index of the node above: the caller or, in a tree of callers, the callee.
    pub parent: Option<usize>,
    /// The function.
    pub function: FunctionId,
    /// The cost of the stacks that pass through the node.
    pub total: Figure,
    /// The cost of the stacks that go no further.
    pub self_cost: Figure,
    /// From the roots, the calls along this path. In a tree of callers, all calls that this function
    /// made to the one above it.
    pub calls: Option<Figure>,
    /// The profile has no call between the two, since the stacks leave out the frames between them.
    pub is_indirect: bool,
}

/// Which nodes a tree leaves out.
#[derive(Clone, Copy, Debug)]
pub struct TreeLimits {
    /// Those under this share of the whole.
    pub min_share: f64,
    /// The narrowest of those past this number.
    pub max_nodes: Option<usize>,
}

/// Stacks merged by function.
#[derive(Clone, Debug, Default)]
pub struct CallTree {
    /// Depth first, the largest of siblings first.
    pub nodes: Vec<TreeNode>,
    /// Whether [`TreeLimits::max_nodes`] left nodes out.
    pub is_cut: bool,
}

impl CallTree {
    /// The tree from the roots. `graph` is the whole graph of the same profile.
    pub fn from_roots(
        attribution: &Attribution<'_>,
        graph: &CallGraph<'_>,
        limits: TreeLimits,
    ) -> Self {
        let mut tree = Self::of_costs(attribution, attribution.costs(), false, limits);
        let calls = tree.calls_between_functions(graph);
        for index in 0..tree.nodes.len() {
            let TreeNode { parent, function, .. } = tree.nodes[index];
            tree.nodes[index].is_indirect = graph.stated(function).is_some()
                && parent
                    .is_some_and(|it| !calls.contains_key(&(tree.nodes[it].function, function)));
        }
        if let Some(calls) = attribution.stacks().calls() {
            tree.add_counted_calls(attribution, calls);
        } else {
            tree.add_stated_figures(graph, &calls);
        }
        tree.cap_estimates(graph);
        tree.largest_first()
    }

    /// A tree for each selected function that leads up through its callers. The whole is the
    /// selected functions' totals. Under recursion the outermost call counts.
    pub fn of_callers(
        attribution: &Attribution<'_>,
        selected: &[bool],
        graph: &CallGraph<'_>,
        limits: TreeLimits,
    ) -> Self {
        let function = |node: usize| attribution.function(node).index();
        let functions = attribution.symbols().function_count();
        let mut costs =
            attribution.stacks().outermost_costs(attribution.costs(), functions, function);
        for (node, cost) in costs.iter_mut().enumerate() {
            if selected.get(function(node)) != Some(&true) {
                *cost = 0;
            }
        }
        let mut tree = Self::of_costs(attribution, &costs, true, limits);
        tree.add_missing_callers(selected, graph, limits.min_share);

        let calls = tree.calls_between_functions(graph);
        for index in 0..tree.nodes.len() {
            let TreeNode { parent, function, .. } = tree.nodes[index];
            let Some(parent) = parent else {
                let stated = graph.node(function.index());
                tree.nodes[index].total = stated.total;
                tree.nodes[index].calls = stated.calls.map(exact_count);
                continue;
            };
            let above = tree.nodes[parent];
            let call = calls.get(&(function, above.function));
            let node = &mut tree.nodes[index];
            node.is_indirect = call.is_none();
            node.calls = call.and_then(|call| call.calls).map(exact_count);
            // A call that never recursed is always the outermost, so its stated total is the row's.
            if let Some(call) = call.filter(|_| above.parent.is_none() && !node.total.exact)
                && !has_recursed(graph, above.function)
            {
                node.total = call.total;
            }
            if !node.total.exact && node.total.cost > above.total.cost && above.total.cost >= 0 {
                node.total.cost = above.total.cost;
            }
        }
        tree.cap_estimates(graph);
        tree.largest_first()
    }

    /// Estimated stacks may be a little wider than a function's exact total, but no row says more
    /// than that total, or than the row above it. A total that is itself an estimate is no limit:
    /// where cProfile missed a function's return, it is far too small.
    fn cap_estimates(&mut self, graph: &CallGraph<'_>) {
        if graph.is_signed {
            return;
        }
        for index in 0..self.nodes.len() {
            let TreeNode { parent, function, total, .. } = self.nodes[index];
            if total.exact {
                continue;
            }
            let stated = graph.stated(function).map(|node| node.total).filter(|it| it.exact);
            let above = parent.map(|parent| self.nodes[parent].total);
            let node = &mut self.nodes[index];
            for limit in stated.into_iter().chain(above) {
                node.total.cost = node.total.cost.min(limit.cost).max(node.self_cost.cost);
            }
        }
    }

    fn of_costs(
        attribution: &Attribution<'_>,
        costs: &[Cost],
        from_leaves: bool,
        limits: TreeLimits,
    ) -> Self {
        let TreeLimits { min_share, max_nodes: max_frames } = limits;
        let shape = TreeShape { from_leaves, min_share, max_frames, ..TreeShape::default() };
        let tree = FrameTree::of_costs(attribution.unfolded().0, costs, shape);
        let node = |frame: &crate::Frame| TreeNode {
            parent: frame.parent,
            function: frame.function,
            total: attribution.figure(frame.total),
            self_cost: attribution.figure(frame.self_cost),
            calls: None,
            is_indirect: false,
        };
        Self { nodes: tree.frames.iter().map(node).collect(), is_cut: tree.is_thinned }
    }

    /// The calls between the functions of the tree, which are few of the graph's.
    fn calls_between_functions<'g>(&self, graph: &'g CallGraph<'_>) -> Calls<'g> {
        let functions: HashSet<FunctionId> = self.nodes.iter().map(|node| node.function).collect();
        let mut calls = Calls::default();
        for &caller in functions.iter().filter(|&&it| graph.stated(it).is_some()) {
            for (callee, call) in graph.callees(caller.index()) {
                let callee = FunctionId::from_index(callee);
                if functions.contains(&callee) {
                    calls.insert((caller, callee), call);
                }
            }
        }
        calls
    }

    /// Adds up the counts of stacks that have them.
    fn add_counted_calls(&mut self, attribution: &Attribution<'_>, calls: &[u64]) {
        let mut children = HashMap::default();
        for (index, node) in self.nodes.iter().enumerate() {
            children.insert((node.parent, node.function), index);
        }
        let mut reached: Vec<Option<usize>> = Vec::with_capacity(calls.len());
        for (index, stack) in attribution.stacks().nodes().iter().enumerate() {
            let function = attribution.function(index);
            let node = match stack.parent {
                None => children.get(&(None, function)),
                Some(parent) => {
                    reached[parent.index()].and_then(|it| children.get(&(Some(it), function)))
                }
            };
            if let Some(&node) = node {
                let sum = self.nodes[node].calls.get_or_insert(attribution.figure(0));
                sum.cost = sum.cost.saturating_add(exact_count(calls[index]).cost);
            }
            reached.push(node.copied());
        }
    }

    /// A call graph states the figures of a function that only one path leads to. On other paths,
    /// a call's count is shared out as its cost is.
    fn add_stated_figures(&mut self, graph: &CallGraph<'_>, calls: &Calls<'_>) {
        if self.nodes.iter().all(|node| node.total.exact) {
            return;
        }
        let mut is_only_path = vec![false; self.nodes.len()];
        for index in 0..self.nodes.len() {
            let TreeNode { parent, function, total, .. } = self.nodes[index];
            let Some(stated) = graph.stated(function) else { continue };
            let callers = graph.callers(function.index());
            let callers = callers.filter(|&(caller, _)| caller != function.index()).take(2).count();
            is_only_path[index] = match parent {
                None => callers == 0,
                Some(parent) => is_only_path[parent] && callers == 1 && !stated.root,
            };
            if is_only_path[index] && stated.total.cost == total.cost {
                let node = &mut self.nodes[index];
                node.total = stated.total;
                node.self_cost.exact = stated.self_figure() == Figure::exact(node.self_cost.cost);
                node.calls = stated.calls.map(exact_count);
            } else if stated.calls == Some(1) {
                self.nodes[index].calls = Some(Figure::exact(1));
            } else if let Some(parent) = parent {
                let Node { calls: count, primitive_calls, .. } = *stated;
                let all_calls = Call { total: stated.total, calls: count, primitive_calls };
                let call = calls.get(&(self.nodes[parent].function, function));
                self.nodes[index].calls = share_of_calls(call.unwrap_or(&&all_calls), total.cost);
            }
        }
    }

    /// Estimated stacks may have no room for a cheap function, or for a caller that makes many cheap
    /// calls. The call graph still knows them.
    fn add_missing_callers(&mut self, selected: &[bool], graph: &CallGraph<'_>, min_share: f64) {
        let mut present = HashMap::default();
        for (index, node) in self.nodes.iter().enumerate() {
            present.insert((node.parent, node.function), index);
        }
        let all = || (0..graph.nodes().len()).filter(|&it| selected[it]).map(|it| graph.node(it));
        let all_calls: f64 = all().map(|node| node.calls.unwrap_or(0) as f64).sum();
        let all_cost: f64 = all().map(|node| node.total.cost.abs() as f64).sum();
        let matters = |total: Figure, calls: Option<u64>| {
            let is_frequent = calls.is_some_and(|it| it > 0 && it as f64 >= min_share * all_calls);
            is_frequent || (total.cost != 0 && total.cost.abs() as f64 >= min_share * all_cost)
        };
        let mut find_or_add = |parent, function, total| {
            *present.entry((parent, function)).or_insert_with(|| {
                let self_cost = Figure::estimate(0);
                self.nodes.push(TreeNode {
                    parent,
                    function,
                    total,
                    self_cost,
                    calls: None,
                    is_indirect: false,
                });
                self.nodes.len() - 1
            })
        };
        for node in all().filter(|node| matters(node.total, node.calls)) {
            let root = find_or_add(None, node.function, node.total);
            if has_recursed(graph, node.function) {
                continue;
            }
            for (caller, call) in graph.callers(node.function.index()) {
                if matters(call.total, call.calls) {
                    find_or_add(Some(root), FunctionId::from_index(caller), call.total);
                }
            }
        }
    }

    /// By node, its children, and last the roots.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.nodes.len() + 1];
        for (index, node) in self.nodes.iter().enumerate() {
            children[node.parent.unwrap_or(self.nodes.len())].push(index);
        }
        children
    }

    fn largest_first(self) -> Self {
        let mut children = self.children();
        for siblings in &mut children {
            siblings.sort_by_key(|&node| Reverse(Weight::of(self.nodes[node].total.cost).size));
        }
        let mut nodes = Vec::with_capacity(self.nodes.len());
        let roots = &children[self.nodes.len()];
        let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, None)).collect();
        while let Some((old, parent)) = pending.pop() {
            pending.extend(children[old].iter().rev().map(|&child| (child, Some(nodes.len()))));
            nodes.push(TreeNode { parent, ..self.nodes[old] });
        }
        Self { nodes, ..self }
    }
}

/// By caller and callee.
type Calls<'g> = HashMap<(FunctionId, FunctionId), &'g Call>;

/// Whether a function may have run inside itself, as far as its figures tell.
fn has_recursed(graph: &CallGraph<'_>, function: FunctionId) -> bool {
    let node = graph.node(function.index());
    match node.primitive_calls {
        Some(primitive) => Some(primitive) != node.calls,
        None => {
            let incoming = graph.callers(function.index()).map(|(_, call)| call.total.cost);
            !node.total.exact || incoming.fold(0, Cost::saturating_add) > node.total.cost
        }
    }
}

/// The part of a call's count that goes with a part of its cost. Under recursion the costs of its
/// paths overlap, and say nothing of their counts.
fn share_of_calls(call: &Call, cost: Cost) -> Option<Figure> {
    let count = call.calls.filter(|&count| count > 0)?;
    if call.primitive_calls.is_some_and(|it| it != count) || call.total.cost <= 0 {
        return None;
    }
    let share = cost as f64 / call.total.cost as f64;
    let share = if share > NEARLY_ALL { 1.0 } else { share.max(0.0) };
    Some(Figure::estimate(((count as f64 * share).round() as Cost).max(1)))
}

fn exact_count(count: u64) -> Figure {
    Figure::exact(Cost::try_from(count).unwrap_or(Cost::MAX))
}
