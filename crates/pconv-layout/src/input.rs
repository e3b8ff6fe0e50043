//! The graph as the steps of the layout take it.

use crate::graph::{Direction, Edge, Node, Size};

/// Larger sizes count as this, which keeps all sums exact.
const MAX_LENGTH: f64 = 1e6;

/// The graph, turned so that edges point down, and with every number in range.
pub(crate) struct Input {
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
    /// The room that each node's loops take at its right.
    pub(crate) loop_room: Vec<Size>,
}

impl Input {
    pub(crate) fn new(nodes: &[Node], edges: &[Edge], direction: Direction) -> Self {
        let up_to = |most: f64, value: f64| if value > 0.0 { value.min(most) } else { 0.0 };
        let turned = |size: Size| {
            let size = if direction == Direction::LeftToRight { size.transposed() } else { size };
            Size { width: up_to(MAX_LENGTH, size.width), height: up_to(MAX_LENGTH, size.height) }
        };
        let nodes: Vec<Node> = (nodes.iter())
            .map(|node| Node { size: turned(node.size), weight: up_to(1.0, node.weight), ..*node })
            .collect();
        let edges: Vec<Edge> = (edges.iter())
            .map(|edge| Edge {
                weight: up_to(1.0, edge.weight),
                label: turned(edge.label),
                arrow: up_to(MAX_LENGTH, edge.arrow),
                ..*edge
            })
            .collect();
        let mut loop_room = vec![Size::default(); nodes.len()];
        for edge in edges.iter().filter(|edge| edge.from == edge.to) {
            let own = edge.loop_room();
            let all = &mut loop_room[edge.from];
            *all = Size { width: all.width + own.width, height: all.height.max(own.height) };
        }
        Self { nodes, edges, loop_room }
    }
}
