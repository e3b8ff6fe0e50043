//! Tries several arrangements and keeps the best.
//!
//! The amount of work depends on the graph alone, and random choices have fixed seeds, so the
//! result is the same on every run and with any number of threads.

use fastrand::Rng;
use rayon::prelude::*;

use crate::cycles::Link;
use crate::fans::Fans;
use crate::layers::Layers;
use crate::levels::Levels;
use crate::lists::Partition;
use crate::order::Order;
use crate::ranking::{self, Ranking};
use crate::rows::Rows;
use crate::{Arrangement, Error, Input, MAX_PASSAGES, narrow, place, rank};

/// How many nodes and edges all attempts at an arrangement may have between them.
const ATTEMPT_BUDGET: usize = 5_000;
const MOST_ATTEMPTS: usize = 24;
/// A larger graph gets one attempt rather than two, to bound time and memory.
const LARGEST_FOR_TWO_ATTEMPTS: usize = 30_000;

/// How narrow the attempts try to make the widest rank, in turn.
const NARROWING: [f64; 4] = [1.0, 0.75, 1.0, 0.88];

pub(crate) fn arrange(input: &Input) -> Result<Arrangement, Error> {
    let parts = connected_parts(input);
    let rankings = ranking::candidates(input, &parts);
    let passages = rank::passages(&rankings[0].ranks, &rankings[0].links);
    if passages > MAX_PASSAGES {
        return Err(Error::TooTangled { passages });
    }
    let size = input.nodes.len() + input.edges.len() + passages / 4;
    let attempts = match size {
        ..=LARGEST_FOR_TWO_ATTEMPTS => (ATTEMPT_BUDGET / size).clamp(2, MOST_ATTEMPTS) / 2 * 2,
        _ => 1,
    };
    let promising = rankings.iter().take_while(|r| r.cost <= 1.3 * rankings[0].cost).count();

    let (_, mut best) = (0..attempts)
        .into_par_iter()
        .map(|attempt| {
            let Ranking { links, ranks, .. } = &rankings[attempt / 2 % promising];
            let share = NARROWING[attempt % NARROWING.len()];
            let layers =
                Layers::new(narrow::narrow(&input.nodes, links, ranks, share), links.clone());
            let order = Order::search(&layers, attempts, &mut Rng::with_seed(attempt as u64));
            let order = order.separate(&layers, &parts);
            let fans = Fans::new(&layers, &order);
            let rows = Rows::new(input, &layers, &order, &fans);
            let placement = place::place(&layers, &fans, &rows);
            let levels = Levels::new(input, &layers, &rows, &placement.xs);
            let arrangement = Arrangement { layers, fans, rows, placement, levels };
            (flaws(input, &arrangement, order.crossings), arrangement)
        })
        .reduce_with(|first, second| if second.0 < first.0 { second } else { first })
        .expect("there is at least one attempt");

    if attempts > 1 && best.rows.turn_labels_outwards(&best.layers, &best.placement.xs) {
        best.placement = place::place(&best.layers, &best.fans, &best.rows);
        best.levels = Levels::new(input, &best.layers, &best.rows, &best.placement.xs);
    }
    Ok(best)
}

/// Lower is better. As a product, it weighs relative changes in crossings, area and length of
/// links alike at every size.
fn flaws(input: &Input, arrangement: &Arrangement, crossings: u64) -> f64 {
    let Arrangement { layers, placement, levels, .. } = arrangement;
    let rank_height = levels.height() / layers.rank_count as f64;
    let swerve = |link: &Link| (placement.xs[link.upper] - placement.xs[link.lower]).abs();
    let hot_travel: f64 = layers.links.iter().map(|link| 6.0 * link.weight * swerve(link)).sum();
    let length = levels.travel
        + hot_travel
        + rank_height * ranking::length(input, &layers.links, &layers.ranks);
    let tangle = (crossings + 11) as f64;
    tangle * tangle * placement.width * levels.height() * length
}

/// The number of each node's connected part. Parts with heavier nodes come first.
fn connected_parts(input: &Input) -> Vec<usize> {
    let mut parts = Partition::new(input.nodes.len());
    input.edges.iter().for_each(|edge| parts.join(edge.from, edge.to));
    let names = parts.into_names();
    let mut nodes: Vec<usize> = (0..names.len()).collect();
    nodes.sort_by(|&a, &b| input.nodes[b].weight.total_cmp(&input.nodes[a].weight));
    let mut numbers = vec![0; names.len()];
    for (number, &node) in nodes.iter().enumerate().rev() {
        numbers[names[node]] = number;
    }
    names.iter().map(|&name| numbers[name]).collect()
}
