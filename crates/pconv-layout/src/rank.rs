//! Gives each node a rank, so that every link leads down and links are short.

use pconv_model::Lists;

use crate::cycles::Link;
use crate::graph::{Node, Size};
use crate::simplex::{self, RIGID, Term};
use crate::topological::topological_order;

const SIMPLEX_BUDGET: u64 = 80_000_000;

/// The rank of each node. Each connected part, as named in `parts`, starts at rank 0.
pub(crate) fn rank(parts: &[usize], links: &[Link]) -> Vec<usize> {
    let terms: Vec<Term> = links
        .iter()
        .map(|link| {
            let pull = 16 + (link.weight * 128.0) as i64;
            Term { from: link.upper, to: link.lower, gap: 1, pull, push: RIGID }
        })
        .collect();
    let highest = highest_ranks(parts.len(), links);
    let ranks = simplex::minimise(&highest, &terms, SIMPLEX_BUDGET).unwrap_or(highest);

    let mut tops = vec![i64::MAX; parts.len()];
    for (&part, &rank) in parts.iter().zip(&ranks) {
        tops[part] = tops[part].min(rank);
    }
    parts.iter().zip(ranks).map(|(&part, rank)| (rank - tops[part]) as usize).collect()
}

fn highest_ranks(nodes: usize, links: &[Link]) -> Vec<i64> {
    let pairs = links.iter().map(|link| (link.upper, link.lower));
    let below = Lists::new(nodes, pairs.clone());
    let mut ranks = vec![0; nodes];
    for node in topological_order(nodes, pairs) {
        for &lower in &below[node] {
            ranks[lower] = ranks[lower].max(ranks[node] + 1);
        }
    }
    ranks
}

/// The number of ranks.
pub(crate) fn count(ranks: &[usize]) -> usize {
    ranks.iter().max().map_or(0, |last| last + 1)
}

/// The size of each rank's nodes, side by side with no gaps.
pub(crate) fn extents(nodes: &[Node], ranks: &[usize]) -> Vec<Size> {
    let mut rows = vec![Size::default(); count(ranks)];
    for (node, &rank) in nodes.iter().zip(ranks) {
        rows[rank].width += node.size.width;
        rows[rank].height = rows[rank].height.max(node.size.height);
    }
    rows
}

/// How many ranks the links pass without ending there.
pub(crate) fn passages(ranks: &[usize], links: &[Link]) -> usize {
    links.iter().map(|link| ranks[link.lower] - ranks[link.upper] - 1).sum()
}
