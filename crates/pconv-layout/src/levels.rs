//! Gives every row its y coordinates.
//!
//! Each row has a level just above it and one just below, at which links may bend. The strip
//! between two rows grows with the sideways travel in it, so that those links stay apart.

use crate::input::Input;
use crate::layers::Layers;
use crate::rows::{Item, Rows};

/// From a row of nodes to its levels.
pub(crate) const NODE_CLEARANCE: f64 = 6.0;
/// From a row of labels to its levels.
const LABEL_CLEARANCE: f64 = 1.0;
/// The least height of a row of labels, and of the strip between two rows.
const LEAST_LABEL_ROW: f64 = 14.0;
const LEAST_STRIP: f64 = 2.0;
/// A strip grows by this times the square root of the travel in it.
const STRIP_GROWTH: f64 = 0.7;
/// All strips together grow by at most this share of the rows' height, and by up to this much more
/// in a graph of long links.
const GROWTH_CAP: f64 = 0.08;
const LONG_GROWTH_CAP: f64 = 0.25;

pub(crate) struct Levels {
    /// Levels `2 * row` and `2 * row + 1` lie above and below that row.
    pub(crate) ys: Vec<f64>,
    /// The sideways travel of all links.
    pub(crate) travel: f64,
}

impl Levels {
    pub(crate) fn new(input: &Input, layers: &Layers, rows: &Rows, xs: &[f64]) -> Self {
        let height = |item: Item| match item {
            Item::Node(node) => {
                let loops = input.loop_room[node as usize];
                let node = input.nodes[node as usize];
                node.size.height.max(loops.height) + 2.0 * NODE_CLEARANCE
            }
            Item::Link(_) => 0.0,
            Item::Labelled(link, _) => {
                input.edges[layers.links[link as usize].edge].label.height + 2.0 * LABEL_CLEARANCE
            }
        };
        let heights: Vec<f64> = (rows.slots.iter())
            .map(|row| row.iter().map(|slot| height(slot.item)).fold(LEAST_LABEL_ROW, f64::max))
            .collect();
        let travel = travel_below_rows(layers, rows, xs);

        let growth: Vec<f64> = travel.iter().map(|travel| STRIP_GROWTH * travel.sqrt()).collect();
        let long_links = 1.0 - layers.nodes as f64 / layers.vertices() as f64;
        let allowed =
            heights.iter().sum::<f64>() * (GROWTH_CAP + LONG_GROWTH_CAP * long_links * long_links);
        let share = (allowed / growth.iter().sum::<f64>()).min(1.0);

        let mut ys = Vec::with_capacity(2 * heights.len());
        let mut y = 0.0;
        for (height, growth) in heights.iter().zip(growth) {
            ys.extend([y, y + height.ceil()]);
            y += height.ceil() + (LEAST_STRIP + share * growth).round();
        }
        Self { ys, travel: travel.iter().sum() }
    }

    pub(crate) fn middle(&self, row: usize) -> f64 {
        self.ys[2 * row].midpoint(self.ys[2 * row + 1])
    }

    pub(crate) fn height(&self) -> f64 {
        self.ys.last().copied().unwrap_or(0.0)
    }
}

fn travel_below_rows(layers: &Layers, rows: &Rows, xs: &[f64]) -> Vec<f64> {
    let mut travel = vec![0.0; rows.slots.len()];
    for (index, link) in layers.links.iter().enumerate() {
        let waypoints = rows.variables[layers.waypoints(index)].iter();
        let mut x = xs[link.upper];
        for (rank, &next) in
            (layers.ranks[link.upper]..).zip(waypoints.chain([&rows.last_slots[index].variable]))
        {
            travel[2 * rank] += (xs[next as usize] - x).abs();
            x = xs[next as usize];
        }
        // The node's own width takes up some of the way to it.
        travel[2 * layers.ranks[link.lower] - 1] += ((xs[link.lower] - x).abs() - 30.0).max(0.0);
    }
    travel
}
