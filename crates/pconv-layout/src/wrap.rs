//! Holds ranks to a width by adding more of them, as text wraps into lines.

use pconv_model::Lists;

use crate::cycles::Link;
use crate::graph::Node;

/// Ranks whose boxes together are at most `width` wide. The heaviest nodes keep their place, and
/// the others move down with all that hangs below them.
pub(crate) fn wrap(nodes: &[Node], links: &[Link], ranks: &[usize], width: f64) -> Vec<usize> {
    let above = Lists::new(nodes.len(), links.iter().map(|link| (link.lower, link.upper)));
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.sort_by(|&a, &b| {
        ranks[a].cmp(&ranks[b]).then(nodes[b].weight.total_cmp(&nodes[a].weight))
    });
    let mut wrapped = ranks.to_vec();
    // By rank. Each node adds at most one.
    let mut used = vec![0.0; nodes.len() + 1];
    for node in order {
        let needed = nodes[node].size.width;
        let mut rank = above[node].iter().map(|&upper| wrapped[upper] + 1).max().unwrap_or(0);
        while used[rank] > 0.0 && used[rank] + needed > width {
            rank += 1;
        }
        used[rank] += needed;
        wrapped[node] = rank;
    }
    wrapped
}
