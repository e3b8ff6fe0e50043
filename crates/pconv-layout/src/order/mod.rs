//! Orders the vertices of each rank so that few segments cross.
//!
//! Median sweeps find the rough shape and sifting refines it. Neither lets two links cross between
//! waypoints, so long links run side by side, and placement can rely on that.

mod sift;
mod sweep;

use fastrand::Rng;

use crate::layers::Layers;
use sift::Sifter;

/// The steps that all sifting for one layout may take.
const BUDGET: u64 = 30_000_000;
/// A graph too large for [`LEAST_ROUNDS`] within that still gets as many as fit in this.
const LARGE_BUDGET: u64 = 400_000_000;
const LEAST_ROUNDS: u64 = 6;

/// Each start gets sweeps and a few rounds of sifting, and the best start gets more rounds.
const MOST_STARTS: u64 = 4;
const SWEEPS: usize = 8;
const TRIAL_ROUNDS: u64 = 3;
const FINAL_ROUNDS: u64 = 8;
const SHORTENING_ROUNDS: u64 = 3;

/// The vertices of each rank, from left to right.
#[derive(Clone)]
pub(crate) struct Order {
    pub(crate) rows: Vec<Vec<u32>>,
    /// The index of each vertex in its row.
    pub(crate) positions: Vec<u32>,
    pub(crate) crossings: u64,
}

impl Order {
    /// A good order, found with the share of the budgets that falls to one of `attempts`.
    pub(crate) fn search(layers: &Layers, attempts: usize, random: &mut Rng) -> Self {
        let sifter = Sifter::new(layers);
        let cost = sifter.round_cost();
        let rounds = (BUDGET / attempts as u64 / cost).max(LEAST_ROUNDS.min(LARGE_BUDGET / cost));
        let starts = (rounds / (2 * TRIAL_ROUNDS)).clamp(1, MOST_STARTS);
        let trial_rounds = TRIAL_ROUNDS.min(rounds);
        let mut start = || {
            let swept = Self::as_met(layers, random).swept(layers, SWEEPS);
            sifter.sift(swept, trial_rounds, random)
        };
        let mut best = start();
        for _ in 1..starts {
            if best.crossings > 0 {
                best = std::cmp::min_by_key(best, start(), |order| order.crossings);
            }
        }
        let best = sifter.sift(best, FINAL_ROUNDS.min(rounds - starts * trial_rounds), random);
        sifter.shorten(&best, SHORTENING_ROUNDS.min(rounds / 2))
    }

    /// The order in which a search with random turns meets the vertices. A tree has no crossings
    /// in it.
    fn as_met(layers: &Layers, random: &mut Rng) -> Self {
        let downwards = random.bool();
        let (ahead, behind) =
            if downwards { (&layers.below, &layers.above) } else { (&layers.above, &layers.below) };
        let mut stack: Vec<u32> =
            (0..layers.nodes as u32).filter(|&node| behind[node as usize].is_empty()).collect();
        random.shuffle(&mut stack);
        let mut rows = vec![Vec::new(); layers.rank_count];
        let mut seen = vec![false; layers.vertices()];
        while let Some(vertex) = stack.pop() {
            if !std::mem::replace(&mut seen[vertex as usize], true) {
                rows[layers.ranks[vertex as usize]].push(vertex);
                let known = stack.len();
                stack.extend(&ahead[vertex as usize]);
                random.shuffle(&mut stack[known..]);
            }
        }
        Self::from_rows(layers, rows)
    }

    fn from_rows(layers: &Layers, rows: Vec<Vec<u32>>) -> Self {
        let mut order = Self { rows, positions: vec![0; layers.vertices()], crossings: 0 };
        (0..layers.rank_count).for_each(|rank| order.number(rank));
        order.count_crossings(layers);
        order
    }

    /// Keeps each connected part together. That cannot add a crossing.
    pub(crate) fn separate(self, layers: &Layers, parts: &[usize]) -> Self {
        let mut rows = self.rows;
        for row in &mut rows {
            row.sort_by_key(|&vertex| {
                let owner = layers.owner(vertex as usize);
                parts[owner.map_or(vertex as usize, |link| layers.links[link].upper)]
            });
        }
        Self::from_rows(layers, rows)
    }

    fn number(&mut self, rank: usize) {
        for (position, &vertex) in self.rows[rank].iter().enumerate() {
            self.positions[vertex as usize] = position as u32;
        }
    }

    /// Counts, for each segment, the earlier ones that end further right, with a Fenwick tree.
    fn count_crossings(&mut self, layers: &Layers) {
        self.crossings = 0;
        let mut tree = Vec::new();
        for pair in self.rows.windows(2) {
            let width = pair[1].len();
            tree.clear();
            tree.resize(width + 1, 0u32);
            for &upper in &pair[0] {
                let from_right = |&lower: &u32| width - self.positions[lower as usize] as usize;
                let ends = layers.below[upper as usize].iter().map(from_right);
                for mut index in ends.clone().map(|end| end - 1) {
                    while index > 0 {
                        self.crossings += u64::from(tree[index]);
                        index &= index - 1;
                    }
                }
                for mut index in ends {
                    while index <= width {
                        tree[index] += 1;
                        index += index & index.wrapping_neg();
                    }
                }
            }
        }
    }
}
