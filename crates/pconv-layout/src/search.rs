//! Tries several arrangements and keeps the best.
//!
//! The amount of work depends on the graph alone, and random choices have fixed seeds, so the
//! result is the same on every run and with any number of threads.

use fastrand::Rng;
use rayon::prelude::*;

use crate::arrangement::Arrangement;
use crate::error::{Error, MAX_PASSAGES};
use crate::fans::Fans;
use crate::input::Input;
use crate::layers::Layers;
use crate::order::Order;
use crate::partition::Partition;
use crate::ranking::{self, Ranking};
use crate::{labels, narrow, rank, wrap};

/// How many nodes and edges all attempts at an arrangement may have between them.
const ATTEMPT_BUDGET: usize = 5_000;
const MOST_ATTEMPTS: usize = 24;
/// A larger graph gets one attempt rather than two, to bound time and memory.
const LARGEST_FOR_TWO_ATTEMPTS: usize = 10_000;

/// How narrow the attempts try to make the widest rank, in turn.
const NARROWING: [f64; 4] = [1.0, 0.75, 1.0, 0.88];

/// Rankings that cost up to this many times the best one get attempts.
const PROMISING: f64 = 1.3;

/// The detail (see [`Rows::new`](crate::rows::Rows::new)) at which attempts are compared, and the least for the winner.
const DRAFT_DETAIL: usize = 700;
const FINE_DETAIL: usize = 4_000;

/// How many arrangements are tried. Boxes and edges keep clear of each other with either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// All that the size of the graph allows.
    Full,
    /// A quarter of those, which leaves a few more crossings.
    Quick,
}

pub(crate) fn arrange(
    input: &Input,
    rank_width: Option<f64>,
    effort: Effort,
) -> Result<Arrangement, Error> {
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
    let promising = rankings.iter().take_while(|r| r.cost <= PROMISING * rankings[0].cost).count();

    let fine_detail = FINE_DETAIL.max(2 * input.edges.len());
    let attempt = |number: usize, detail: usize| {
        let Ranking { links, ranks, .. } = &rankings[number / 2 % promising];
        let ranks = match rank_width {
            Some(width) => wrap::wrap(&input.nodes, links, ranks, width),
            None => narrow::narrow(&input.nodes, links, ranks, NARROWING[number % NARROWING.len()]),
        };
        let layers = Layers::new(ranks, links.clone());
        let order = Order::search(&layers, attempts, &mut Rng::with_seed(number as u64));
        let order = order.separate(&layers, &parts);
        let fans = Fans::new(&layers, &order);
        let labels = labels::choose(&layers, &fans);
        Arrangement::new(input, layers, order, fans, labels, detail)
    };
    let tried = if effort == Effort::Quick { attempts.div_ceil(4) } else { attempts };
    if tried == 1 {
        return Ok(attempt(0, fine_detail));
    }
    let drafts = (0..tried).into_par_iter().map(|number| attempt(number, DRAFT_DETAIL));
    let (_, best) = drafts
        .map(|draft| (draft.flaws(input), draft))
        .reduce_with(|first, second| if second.0 < first.0 { second } else { first })
        .expect("there are attempts");
    let labels = best.labels_turned_outwards();
    Ok(Arrangement::new(input, best.layers, best.order, best.fans, labels, fine_detail))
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
