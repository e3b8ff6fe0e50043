//! The path that the most cost takes, without the frames that only pass it on.

use std::collections::{BTreeMap, HashSet};

use foldhash::HashMap;

use crate::{
    Attribution, Body, CallGraph, CallTree, Cost, Error, FunctionId, LocationId, TreeLimits,
    TreeNode,
};

/// The path ends where no callee has this share of the total.
const LEAST_SHARE: f64 = 0.05;
/// A library frame that passes on all but this share of the total is a wrapper.
const WRAPPER_SHARE: f64 = 0.02;

/// From the costliest root, always into the costliest callee.
#[derive(Clone, Debug)]
pub struct HotPath {
    frames: Vec<TreeNode>,
    call_sites: Vec<Option<LocationId>>,
    /// By frame, how much it tells. Wrappers have 0.
    worth: Vec<f64>,
}

/// A frame of the path that is shown.
#[derive(Clone, Copy, Debug)]
pub struct PathStep {
    /// The function, and its cost on the path. Where that is estimated to be about all of the
    /// function's stated total, it is that total.
    pub node: TreeNode,
    /// The line from which the function calls the next frame for the most cost, if the profile has
    /// it. It is a location of the profile itself, and not of its estimated stacks.
    pub call_site: Option<LocationId>,
    /// Whether frames are left out before it.
    pub skips: bool,
}

impl HotPath {
    /// `graph` is the whole graph of the same profile.
    pub fn new(attribution: &Attribution<'_>, graph: &CallGraph<'_>) -> Result<Self, Error> {
        // Recursion and frameworks split one cost among many paths, which would each look small.
        let attribution = &attribution.with_own_paths(&[])?.without_recursion()?;
        let limits = TreeLimits { min_share: LEAST_SHARE, max_nodes: None };
        let tree = CallTree::from_roots(attribution, graph, limits);
        // The largest child of a node comes right after it.
        let is_on_path = |&(index, node): &(usize, &TreeNode)| node.parent == index.checked_sub(1);
        let path = tree.nodes.iter().enumerate().take_while(is_on_path);
        let mut frames: Vec<TreeNode> = path.map(|(_, node)| *node).collect();

        let whole: f64 = attribution.costs().iter().map(|cost| cost.abs() as f64).sum();
        let is_own = |node: &TreeNode| attribution.packages().is_own(node.function);
        let has_no_source =
            |node: &TreeNode| attribution.symbols().identity(node.function).has_no_source();
        let last_own = frames.iter().rposition(is_own);
        let mut seen = HashSet::new();
        let mut worth = Vec::with_capacity(frames.len());
        for (index, node) in frames.iter().enumerate() {
            let passed_on = frames.get(index + 1).map_or(0, |next| next.total.cost);
            let kept = (node.total.cost.abs() - passed_on.abs()).max(0) as f64 / whole.max(1.0);
            let is_new = seen.insert(node.function);
            let enters_library = index > 0 && is_own(&frames[index - 1]);
            // Shares are under 1, so whole numbers rank the reasons and the share breaks ties.
            let reason = if index + 1 == frames.len() || Some(index) == last_own {
                4.0
            } else if last_own.is_some_and(|own| index == own + 1) {
                3.0
            } else if !is_new || (kept < WRAPPER_SHARE && has_no_source(node)) {
                0.0
            } else if is_own(node) {
                2.0
            } else if kept >= WRAPPER_SHARE || (index == 0 && last_own.is_none()) {
                1.0
            } else if enters_library {
                0.5
            } else {
                0.0
            };
            worth.push(if reason > 0.0 { reason + kept } else { 0.0 });
        }
        take_stated_totals(&mut frames, graph);
        Ok(Self { call_sites: call_sites(&frames, graph), frames, worth })
    }

    /// At most `most` frames: those that tell the most, in the order of the path.
    pub fn steps(&self, most: usize) -> Vec<PathStep> {
        let mut kept: Vec<usize> =
            (0..self.frames.len()).filter(|&it| self.worth[it] > 0.0).collect();
        kept.sort_by(|&a, &b| self.worth[b].total_cmp(&self.worth[a]));
        kept.truncate(most);
        kept.sort_unstable();
        let mut steps = Vec::new();
        let mut next = 0;
        for index in kept {
            let node = self.frames[index];
            steps.push(PathStep {
                node,
                call_site: self.call_sites[index],
                skips: index > next || node.is_indirect,
            });
            next = index + 1;
        }
        steps
    }
}

/// Gives each frame its function's stated total, where the estimate puts about all of that on the
/// path. Totals still never grow along the path.
fn take_stated_totals(frames: &mut [TreeNode], graph: &CallGraph<'_>) {
    if graph.is_signed {
        return;
    }
    // No frame can cost more than the least total that is stated for the functions above it.
    let mut ceiling = graph.total().cost;
    for frame in frames.iter_mut() {
        let Some(stated) = graph.stated(frame.function).map(|node| node.total) else { continue };
        if !frame.total.exact && stated.cost <= ceiling && graph.bears_out(stated, frame.total) {
            frame.total = stated;
        }
        if frame.total.exact {
            ceiling = ceiling.min(frame.total.cost);
        } else if stated.exact {
            ceiling = ceiling.min(stated.cost);
        }
    }
    let mut below = 0;
    for frame in frames.iter_mut().rev() {
        if !frame.total.exact {
            frame.total.cost = frame.total.cost.max(below);
        }
        below = frame.total.cost;
    }
}

/// By frame, the line from which its function calls that of the next frame for the most cost.
fn call_sites(frames: &[TreeNode], graph: &CallGraph<'_>) -> Vec<Option<LocationId>> {
    let profile = graph.profile();
    let symbols = profile.symbols();
    let mut sites = vec![None; frames.len()];
    if !profile.has_lines() {
        return sites;
    }
    let calls = || frames.windows(2).map(|pair| (pair[0].function, pair[1].function));
    let mut costs: HashMap<(FunctionId, FunctionId), BTreeMap<LocationId, Cost>> =
        calls().map(|call| (call, BTreeMap::new())).collect();
    let mut add = |from: LocationId, callee: FunctionId, cost: Cost| {
        if let Some(by_site) = costs.get_mut(&(symbols.function_at(from), callee)) {
            let sum = by_site.entry(from).or_default();
            *sum = sum.saturating_add(cost.saturating_abs());
        }
    };
    match profile.body() {
        Body::Stacks(stacks) => {
            let totals = stacks.inclusive_costs(graph.event_index());
            for (node, cost) in stacks.nodes().iter().zip(totals) {
                if let Some(parent) = node.parent {
                    add(stacks.node(parent).location, symbols.function_at(node.location), cost);
                }
            }
        }
        Body::Edges(edges) => {
            for (site, &cost) in edges.sites().iter().zip(edges.site_costs(graph.event_index())) {
                add(site.from, site.callee, cost);
            }
        }
    }
    for (site, call) in sites.iter_mut().zip(calls()) {
        let costliest = costs[&call].iter().max_by_key(|&(_, &cost)| cost).map(|(&at, _)| at);
        *site = costliest.filter(|&at| symbols.location(at).line.is_some_and(|line| line > 0));
    }
    sites
}
