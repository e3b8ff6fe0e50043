//! Finds a good order from several random starts, within a budget.

use fastrand::Rng;

use super::Order;
use super::sift::Sifter;
use crate::layers::Layers;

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
}
