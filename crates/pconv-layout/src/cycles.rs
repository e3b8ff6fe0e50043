//! Chooses the edges that point backwards, so that the rest form no cycle.

use std::cmp::Reverse;
use std::collections::VecDeque;

use fastrand::Rng;
use pconv_model::Lists;

use crate::graph::{Edge, Node};

/// An edge between two different nodes, seen from top to bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Link {
    /// The index of the edge.
    pub(crate) edge: usize,
    pub(crate) upper: usize,
    pub(crate) lower: usize,
    pub(crate) weight: f64,
}

/// Turns the edges that lead back in a depth-first search, which are few. The search takes heavy
/// edges first, after adding up to `blur` to each weight.
pub(crate) fn depth_first(
    nodes: &[Node],
    edges: &[Edge],
    blur: f64,
    random: &mut Rng,
) -> Vec<Link> {
    let successors = successors(nodes, edges, |edge| edge.weight + blur * random.f64());
    let finished = finishing_times(&starts(nodes), &successors);
    orient(edges, |from, to| finished[from] > finished[to])
}

/// The cycle that each node is in, and how many edges lead to it from a start.
///
/// Depth-first ranks follow the longest paths, which in a large cycle wind through most of its
/// nodes. This helps to find the edges to turn for shallower ones.
pub(crate) struct Distances {
    cycles: Vec<Visit>,
    from_starts: Vec<Visit>,
}

impl Distances {
    pub(crate) fn new(nodes: &[Node], edges: &[Edge]) -> Self {
        let successors = successors(nodes, edges, |edge| edge.weight);
        let mut starts = starts(nodes);
        let from_starts = search_widely(&starts, &successors);

        // Kosaraju's method: searching backwards from the last to finish finds a cycle at a time.
        let finished = finishing_times(&starts, &successors);
        starts.sort_by_key(|&node| Reverse(finished[node]));
        let predecessors = Lists::new(nodes.len(), edges.iter().map(|edge| (edge.to, edge.from)));
        Self { cycles: search_widely(&starts, &predecessors), from_starts }
    }

    /// Within cycles, orders the nodes by their `ranks` plus `lift` times their distance. A hub
    /// that is near a start then rises above the far nodes that also lead to it.
    pub(crate) fn lift(&self, edges: &[Edge], ranks: &[usize], lift: f64) -> Vec<Link> {
        let key = |node: usize| {
            (ranks[node] as f64 + lift * self.from_starts[node].distance as f64, node)
        };
        orient(edges, |from, to| {
            self.cycles[from].start != self.cycles[to].start || key(from) < key(to)
        })
    }
}

fn orient(edges: &[Edge], points_down: impl Fn(usize, usize) -> bool) -> Vec<Link> {
    let proper = edges.iter().enumerate().filter(|(_, edge)| edge.from != edge.to);
    proper
        .map(|(index, &Edge { from, to, weight, .. })| {
            let (upper, lower) = if points_down(from, to) { (from, to) } else { (to, from) };
            Link { edge: index, upper, lower, weight }
        })
        .collect()
}

/// Each node's successors, those with the highest `priority` first.
fn successors(
    nodes: &[Node],
    edges: &[Edge],
    mut priority: impl FnMut(&Edge) -> f64,
) -> Lists<usize> {
    let mut sorted: Vec<(f64, &Edge)> = edges.iter().map(|edge| (priority(edge), edge)).collect();
    sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
    Lists::new(nodes.len(), sorted.iter().map(|(_, edge)| (edge.from, edge.to)))
}

/// All nodes: the roots first, and the heaviest first.
fn starts(nodes: &[Node]) -> Vec<usize> {
    let mut starts: Vec<usize> = (0..nodes.len()).collect();
    starts.sort_by(|&a, &b| {
        nodes[b].root.cmp(&nodes[a].root).then(nodes[b].weight.total_cmp(&nodes[a].weight))
    });
    starts
}

/// Which start a search came from to a node, and over how many edges.
#[derive(Clone, Copy)]
struct Visit {
    start: usize,
    distance: usize,
}

fn search_widely(starts: &[usize], successors: &Lists<usize>) -> Vec<Visit> {
    let mut visits = vec![None; starts.len()];
    let mut queue = VecDeque::new();
    for &start in starts {
        queue.push_back((start, 0));
        while let Some((node, distance)) = queue.pop_front() {
            if visits[node].is_none() {
                visits[node] = Some(Visit { start, distance });
                queue.extend(successors[node].iter().map(|&next| (next, distance + 1)));
            }
        }
    }
    visits.into_iter().flatten().collect()
}

fn finishing_times(starts: &[usize], successors: &Lists<usize>) -> Vec<usize> {
    let mut finished = vec![0; starts.len()];
    let mut seen = vec![false; starts.len()];
    let mut clock = 0;
    let mut path = Vec::new();
    for &start in starts {
        if !std::mem::replace(&mut seen[start], true) {
            path.push((start, successors[start].iter()));
        }
        while let Some((node, rest)) = path.last_mut() {
            if let Some(&next) = rest.find(|&&next| !seen[next]) {
                seen[next] = true;
                path.push((next, successors[next].iter()));
            } else {
                clock += 1;
                finished[*node] = clock;
                path.pop();
            }
        }
    }
    finished
}
