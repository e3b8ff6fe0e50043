//! Orders the vertices of each rank so that few segments cross.
//!
//! Median sweeps find the rough shape and sifting refines it. Neither lets two links cross between
//! waypoints, so long links run side by side, and placement can rely on that.

mod search;
mod sift;
mod sweep;

use crate::layers::Layers;

/// The vertices of each rank, from left to right.
#[derive(Clone)]
pub(crate) struct Order {
    pub(crate) rows: Vec<Vec<u32>>,
    /// The index of each vertex in its row.
    pub(crate) positions: Vec<u32>,
    pub(crate) crossings: u64,
}

impl Order {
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
