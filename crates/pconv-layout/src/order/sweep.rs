//! The median heuristic: rank by rank, each vertex goes to the middle of its neighbours.

use pconv_model::Lists;

use super::Order;
use crate::layers::Layers;

impl Order {
    /// The best order that `sweeps` sweeps pass through, going down and up in turn.
    pub(super) fn swept(mut self, layers: &Layers, sweeps: usize) -> Self {
        let mut best = self.clone();
        for sweep in 0..sweeps {
            if best.crossings == 0 {
                break;
            }
            self.sweep(layers, sweep);
            if self.crossings < best.crossings {
                best.clone_from(&self);
            }
        }
        best
    }

    /// One sweep, whose `turn` decides its direction and whether equals change places.
    fn sweep(&mut self, layers: &Layers, turn: usize) {
        let swap_ties = turn % 4 >= 2;
        for step in 1..layers.rank_count {
            if turn.is_multiple_of(2) {
                self.sort_row(step, &layers.above, swap_ties);
            } else {
                self.sort_row(layers.rank_count - 1 - step, &layers.below, swap_ties);
            }
        }
        self.count_crossings(layers);
    }

    /// Vertices without `neighbours` keep their places.
    fn sort_row(&mut self, rank: usize, neighbours: &Lists<u32>, swap_ties: bool) {
        let row = &mut self.rows[rank];
        let is_tied = |vertex: u32| !neighbours[vertex as usize].is_empty();
        let mut around = Vec::new();
        let mut keyed = Vec::with_capacity(row.len());
        for &vertex in row.iter().filter(|&&vertex| is_tied(vertex)) {
            around.clear();
            around.extend(neighbours[vertex as usize].iter().map(|&n| self.positions[n as usize]));
            keyed.push((median(&mut around), vertex));
        }
        if swap_ties {
            keyed.reverse();
        }
        keyed.sort_by_key(|&(key, _)| key);
        for (place, (_, vertex)) in row.iter_mut().filter(|vertex| is_tied(**vertex)).zip(keyed) {
            *place = vertex;
        }
        self.number(rank);
    }
}

/// The median in sixteenths. Of two middle values, it leans to the side that is packed tighter.
fn median(positions: &mut [u32]) -> u64 {
    positions.sort_unstable();
    let at = |index: usize| u64::from(positions[index]);
    let (middle, last) = (positions.len() / 2, positions.len() - 1);
    if last.is_multiple_of(2) {
        return 16 * at(middle);
    }
    let (left_spread, right_spread) = (at(middle - 1) - at(0) + 1, at(last) - at(middle) + 1);
    16 * (at(middle - 1) * right_spread + at(middle) * left_spread) / (left_spread + right_spread)
}
