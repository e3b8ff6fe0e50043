//! Gives each node a rank, so that every link leads down and links are short.

use crate::cycles::Link;
use crate::lists::{Lists, topological_order};
use crate::simplex::{self, RIGID, Term};

const SIMPLEX_BUDGET: u64 = 200_000_000;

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

/// How many ranks the links pass without ending there.
pub(crate) fn passages(ranks: &[usize], links: &[Link]) -> usize {
    links.iter().map(|link| ranks[link.lower] - ranks[link.upper] - 1).sum()
}
