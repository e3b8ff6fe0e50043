//! Narrows a drawing by moving nodes out of its widest ranks, which set its width.
//!
//! A node moves one rank down, with all that hangs directly below it. No rank is added.

use pconv_model::Lists;

use crate::cycles::Link;
use crate::graph::Node;
use crate::rank;

/// How many times harder the hottest link resists being stretched.
const HEAT: f64 = 60.0;
/// Ranks need be no narrower than this share of their boxes' height, all taken together.
const SLIM: f64 = 0.7;
/// The most nodes that move together.
const LARGEST_GROUP: usize = 16;
/// The most nodes to consider for a move, in all.
const BUDGET: usize = 20_000;

/// Ranks that are at most `share` as wide as the widest was, as far as moves can make them.
pub(crate) fn narrow(nodes: &[Node], links: &[Link], ranks: &[usize], share: f64) -> Vec<usize> {
    let mut ranks = Ranks::new(nodes, links, ranks, share);
    let mut group = Vec::new();
    let mut considered = 0;
    while considered < BUDGET {
        let mut best: Option<(f64, usize)> = None;
        for node in (0..nodes.len()).filter(|&node| ranks.excess(ranks.of[node], 0.0) > 0.0) {
            considered += 1;
            if ranks.gather(node, &mut group) {
                let worth = ranks.gain(&group) / ranks.stretch(&group);
                if worth > best.map_or(0.0, |(most, _)| most) {
                    best = Some((worth, node));
                }
            }
        }
        let Some((_, node)) = best else { break };
        ranks.gather(node, &mut group);
        ranks.lower(&group);
    }
    ranks.of
}

struct Ranks<'a> {
    nodes: &'a [Node],
    /// The far end and the weight of each node's links.
    above: Lists<(usize, f64)>,
    below: Lists<(usize, f64)>,
    /// The rank of each node.
    of: Vec<usize>,
    widths: Vec<f64>,
    wanted_width: f64,
}

impl<'a> Ranks<'a> {
    fn new(nodes: &'a [Node], links: &[Link], ranks: &[usize], share: f64) -> Self {
        let rows = rank::extents(nodes, ranks);
        let widths: Vec<f64> = rows.iter().map(|row| row.width).collect();
        let slim = SLIM * rows.iter().map(|row| row.height).sum::<f64>();
        Self {
            nodes,
            above: Lists::new(nodes.len(), links.iter().map(|l| (l.lower, (l.upper, l.weight)))),
            below: Lists::new(nodes.len(), links.iter().map(|l| (l.upper, (l.lower, l.weight)))),
            of: ranks.to_vec(),
            wanted_width: slim.max(share * widths.iter().copied().fold(0.0, f64::max)),
            widths,
        }
    }

    fn width(&self, node: usize) -> f64 {
        self.nodes[node].size.width
    }

    /// The square of how much too wide `rank` is after a `change`.
    fn excess(&self, rank: usize, change: f64) -> f64 {
        let excess = (self.widths[rank] + change - self.wanted_width).max(0.0);
        excess * excess
    }

    /// Collects `top` and the nodes that it would push down, rank by rank. False if they cannot go.
    fn gather(&self, top: usize, group: &mut Vec<usize>) -> bool {
        group.clear();
        group.push(top);
        let mut done = 0;
        while let Some(&node) = group.get(done) {
            done += 1;
            let next = self.of[node] + 1;
            let is_hub = self.below[node].len().max(self.above[node].len()) > LARGEST_GROUP;
            if next == self.widths.len() || is_hub || group.len() > LARGEST_GROUP {
                return false;
            }
            for &(lower, _) in &self.below[node] {
                if self.of[lower] == next && !group.contains(&lower) {
                    group.push(lower);
                }
            }
        }
        true
    }

    fn gain(&self, group: &[usize]) -> f64 {
        let mut gain = 0.0;
        let mut rank = self.of[group[0]];
        let mut arriving = 0.0;
        for row in group.chunk_by(|&a, &b| self.of[a] == self.of[b]).chain([&[][..]]) {
            let leaving: f64 = row.iter().map(|&node| self.width(node)).sum();
            gain += self.excess(rank, 0.0) - self.excess(rank, arriving - leaving);
            (rank, arriving) = (rank + 1, leaving);
        }
        gain
    }

    /// The price of the links that a move makes longer, less those that it makes shorter.
    fn stretch(&self, group: &[usize]) -> f64 {
        let outside = |links: &Lists<(usize, f64)>| -> f64 {
            let all = group.iter().flat_map(|&node| &links[node]);
            all.filter(|(end, _)| !group.contains(end)).map(|(_, weight)| 1.0 + HEAT * weight).sum()
        };
        let roots = group.iter().filter(|&&node| self.above[node].is_empty());
        let buried: f64 = roots.map(|&node| HEAT * self.nodes[node].weight).sum();
        0.3 + buried + (outside(&self.above) - outside(&self.below)).max(0.0)
    }

    fn lower(&mut self, group: &[usize]) {
        for &node in group {
            self.widths[self.of[node]] -= self.width(node);
            self.of[node] += 1;
            self.widths[self.of[node]] += self.width(node);
        }
    }
}
