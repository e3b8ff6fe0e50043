//! Everything that needs room, row by row. Rows of nodes alternate with rows of labels.
//!
//! A row of labels takes its order from the rank below it. So links cross and travel sideways
//! above the labels, and each label stands beside a steep part of its own link.

use crate::fans::Fans;
use crate::input::Input;
use crate::labels::{Side, Spot};
use crate::layers::Layers;
use crate::order::Order;

const NODE_GAP: f64 = 12.0;
const NODE_TO_LINK_GAP: f64 = 11.0;
pub(crate) const LINK_GAP: f64 = 6.0;
const LABEL_GAP: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    Node(u32),
    Link(u32),
    /// A link with its label beside it.
    Labelled(u32, Side),
}

/// An item's place in a row.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) item: Item,
    /// The index of its x coordinate: that of a node's middle, or of a link's line.
    pub(crate) variable: u32,
    /// How far the item reaches to each side of that.
    pub(crate) left: f32,
    pub(crate) right: f32,
}

impl Slot {
    /// The least distance from this slot's coordinate to that of the `next`.
    pub(crate) fn distance_to(&self, next: &Self) -> i64 {
        let gap = match (self.item, next.item) {
            (Item::Node(_), Item::Node(_)) => NODE_GAP,
            (Item::Node(_), _) | (_, Item::Node(_)) => NODE_TO_LINK_GAP,
            (Item::Labelled(_, Side::Right), Item::Labelled(_, Side::Left)) => NODE_GAP,
            (Item::Labelled(_, Side::Right), _) | (_, Item::Labelled(_, Side::Left)) => LABEL_GAP,
            (Item::Labelled(..), Item::Labelled(..)) => 2.0 * LINK_GAP,
            _ => LINK_GAP,
        };
        (f64::from(self.right + next.left) + gap).ceil() as i64
    }
}

pub(crate) struct Rows {
    /// Row `2 * rank` holds that rank, and the next row the labels below it.
    pub(crate) slots: Vec<Vec<Slot>>,
    /// The variable of each vertex. That of a node is its index.
    pub(crate) variables: Vec<u32>,
    pub(crate) variable_count: usize,
    /// Each link's slot in the last row of labels that it passes.
    pub(crate) last_slots: Vec<Slot>,
}

impl Rows {
    /// The waypoints get about `detail` variables between them. With too few, a link's waypoints
    /// share one for several ranks, which makes placement quicker and the drawing wider.
    pub(crate) fn new(
        input: &Input,
        layers: &Layers,
        order: &Order,
        fans: &Fans,
        labels: &[Spot],
        detail: usize,
    ) -> Self {
        let (variables, variable_count) = share_variables(layers, detail);
        let line = |link: usize, variable| Slot {
            item: Item::Link(link as u32),
            variable,
            left: 0.0,
            right: 0.0,
        };
        let label_slot = |link: usize, rank_below: usize, variable| {
            let Spot { rank_above, side } = labels[link];
            let edge = &input.edges[layers.links[link].edge];
            if rank_above + 1 != rank_below || edge.label.width == 0.0 {
                return line(link, variable);
            }
            let reach = (edge.label.width + edge.label_offset()) as f32;
            let (left, right) = if side == Side::Left { (reach, 0.0) } else { (0.0, reach) };
            Slot { item: Item::Labelled(link as u32, side), variable, left, right }
        };
        let node_slot = |node: usize| {
            let half = input.nodes[node].size.width / 2.0;
            let (left, right) = (half as f32, (half + input.loop_room[node].width) as f32);
            Slot { item: Item::Node(node as u32), variable: node as u32, left, right }
        };
        let last_slots: Vec<Slot> = (layers.links.iter().zip(layers.nodes as u32..).enumerate())
            .map(|(index, (link, variable))| label_slot(index, layers.ranks[link.lower], variable))
            .collect();

        let mut slots = Vec::new();
        for (rank, row) in order.rows.iter().enumerate() {
            let (mut label_row, mut node_row) = (Vec::new(), Vec::with_capacity(row.len()));
            for vertex in row.iter().map(|&vertex| vertex as usize) {
                if let Some(link) = layers.owner(vertex) {
                    label_row.push(label_slot(link, rank, variables[vertex]));
                    node_row.push(line(link, variables[vertex]));
                } else {
                    label_row.extend(fans.above[vertex].iter().map(|&link| last_slots[link]));
                    node_row.push(node_slot(vertex));
                }
            }
            if rank > 0 {
                slots.push(label_row);
            }
            slots.push(node_row);
        }
        Self { slots, variables, variable_count, last_slots }
    }

    /// The variable of the slot that `link` has in the row of labels below `rank`.
    pub(crate) fn variable_below(&self, layers: &Layers, link: usize, rank: usize) -> usize {
        match layers.vertex_in(link, rank + 1) {
            node if node < layers.nodes => self.last_slots[link].variable as usize,
            waypoint => self.variables[waypoint] as usize,
        }
    }
}

/// Numbers the variables: the nodes, the last slot of each link, then the waypoints.
fn share_variables(layers: &Layers, detail: usize) -> (Vec<u32>, usize) {
    let shared_ranks = (layers.vertices() - layers.nodes).div_ceil(detail);
    let mut variables: Vec<u32> = (0..layers.nodes as u32).collect();
    let mut count = layers.nodes + layers.links.len();
    for link in 0..layers.links.len() {
        for (index, waypoint) in layers.waypoints(link).enumerate() {
            count += usize::from(index == 0 || layers.ranks[waypoint].is_multiple_of(shared_ranks));
            variables.push(count as u32 - 1);
        }
    }
    (variables, count)
}
