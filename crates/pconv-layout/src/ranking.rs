//! Compares ways to break the cycles by the ranks that they lead to.

use fastrand::Rng;
use rayon::prelude::*;

use crate::cycles::{self, Distances, Link};
use crate::input::Input;
use crate::rank;

/// How many nodes and edges all depth-first searches may have between them.
const BUDGET: usize = 20_000;
const MOST_SEARCHES: usize = 32;
/// The blur of the edges' weights grows by this with the square of the search's number.
const BLUR: f64 = 0.004;
/// See [`Distances::lift`]. The last leaves the order to distance alone.
const LIFTS: [f64; 6] = [0.4, 0.8, 1.5, 4.0, 16.0, 1e6];
/// Lifting brings more crossings and backward edges, so it must lower the cost by this factor.
const LIFT_HANDICAP: f64 = 1.2;
/// About how much taller a rank is than its boxes, beside how much wider it is.
const RANK_PITCH: f64 = 1.3;
/// Links that pass more ranks than this on average are very long.
const LONG: usize = 10;

/// How many ranks of length a backward edge is as bad as, and how many more the hottest.
const BACKWARD: f64 = 6.0;
const HOT_BACKWARD: f64 = 40.0;
/// How much more the length of the hottest edge counts.
const HOT_LENGTH: f64 = 4.0;

pub(crate) struct Ranking {
    pub(crate) links: Vec<Link>,
    pub(crate) ranks: Vec<usize>,
    pub(crate) cost: f64,
}

/// At least one ranking, the most promising first.
pub(crate) fn candidates(input: &Input, parts: &[usize]) -> Vec<Ranking> {
    let Input { nodes, edges, .. } = input;
    let searches = (BUDGET / (nodes.len() + edges.len())).clamp(1, MOST_SEARCHES) as u64;
    let deep = (0..searches).map(|seed| {
        cycles::depth_first(nodes, edges, (seed * seed) as f64 * BLUR, &mut Rng::with_seed(seed))
    });
    let mut distinct: Vec<Vec<Link>> = Vec::new();
    for links in deep {
        if !distinct.contains(&links) {
            distinct.push(links);
        }
    }
    let mut rankings: Vec<Ranking> =
        distinct.into_par_iter().map(|links| Ranking::new(input, parts, links, 1.0)).collect();
    rankings.sort_by(|a, b| a.cost.total_cmp(&b.cost));

    let distances = Distances::new(nodes, edges);
    let mut latest = 0;
    for lift in LIFTS {
        if !rankings[latest].is_too_deep(input) {
            break;
        }
        let links = distances.lift(edges, &rankings[0].ranks, lift);
        if links != rankings[latest].links {
            latest = rankings.len();
            rankings.push(Ranking::new(input, parts, links, LIFT_HANDICAP));
        }
    }
    rankings.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    rankings
}

impl Ranking {
    fn new(input: &Input, parts: &[usize], links: Vec<Link>, handicap: f64) -> Self {
        let ranks = rank::rank(parts, &links);
        let depth = rank::count(&ranks) as f64;
        Self { cost: handicap * depth.sqrt() * length(input, &links, &ranks), links, ranks }
    }

    /// Whether the drawing would be taller than wide, or its links very long.
    fn is_too_deep(&self, input: &Input) -> bool {
        let rows = rank::extents(&input.nodes, &self.ranks);
        let width = rows.iter().map(|row| row.width).fold(0.0, f64::max);
        let height = RANK_PITCH * rows.iter().map(|row| row.height).sum::<f64>();
        height > width || rank::passages(&self.ranks, &self.links) > LONG * self.links.len()
    }
}

/// The length of all links in ranks, with more for those that are hot or point backwards.
pub(crate) fn length(input: &Input, links: &[Link], ranks: &[usize]) -> f64 {
    let of_link = |link: &Link| {
        let stretch = (ranks[link.lower] - ranks[link.upper] - 1) as f64;
        let is_backward = input.edges[link.edge].from != link.upper;
        let against = if is_backward { BACKWARD + HOT_BACKWARD * link.weight } else { 0.0 };
        1.0 + stretch * (1.0 + HOT_LENGTH * link.weight) + against
    };
    1.0 + links.iter().map(of_link).sum::<f64>()
}
