//! Layered graph layout for pconv. It knows boxes and weights, and nothing about profiles.
//!
//! [`layout`] breaks cycles, ranks the nodes, orders each rank, places the rows and routes the
//! edges, with a module for each step. No node or label overlaps another, and no edge passes
//! through a node. The result depends on the input alone.
//!
//! The steps are `cycles` and `ranking`; `rank`, `narrow` and `wrap`; `order`; `labels` and `rows`;
//! `place`; `levels`; and `route`. `search` runs up to 24 attempts and keeps the best. Each step has a
//! budget of work, never of time. Where `simplex` runs out of it, ranks fall back to longest paths,
//! and x coordinates to the tightest packing.

mod cycles;
mod fans;
mod graph;
mod labels;
mod layers;
mod levels;
mod narrow;
mod order;
mod partition;
mod place;
mod rank;
mod ranking;
mod route;
mod rows;
mod search;
mod simplex;
mod topological;
mod wrap;

use search::Arrangement;

pub use graph::{Direction, Drawing, Edge, Node, Piece, Point, Rect, Route, Size};

/// The most nodes in a graph.
pub const MAX_NODES: usize = 20_000;

/// The most edges in a graph.
pub const MAX_EDGES: usize = 100_000;

/// The most times that edges may pass a rank on their way to another, in all.
pub const MAX_PASSAGES: usize = 1_000_000;

/// Larger sizes count as this, which keeps all sums exact.
const MAX_LENGTH: f64 = 1e6;

/// Why a graph cannot be laid out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It has more than [`MAX_NODES`] or [`MAX_EDGES`].
    #[error(
        "the graph has {nodes} nodes and {edges} edges, and a picture holds at most {MAX_NODES} \
         and {MAX_EDGES}"
    )]
    TooLarge {
        /// The number of nodes.
        nodes: usize,
        /// The number of edges.
        edges: usize,
    },
    /// It has more than [`MAX_PASSAGES`].
    #[error(
        "the graph is too tangled to draw: its edges pass {passages} rows of nodes in all, and \
         the limit is {MAX_PASSAGES}"
    )]
    TooTangled {
        /// How many times its edges pass a rank.
        passages: usize,
    },
    /// An edge names a node that is not there.
    #[error("edge {0} ends at a node that is not in the graph")]
    UnknownNode(usize),
}

/// Lays out a directed graph, which may have cycles, loops and separate parts. Parts stand side by
/// side, the heaviest first.
pub fn layout(nodes: &[Node], edges: &[Edge], direction: Direction) -> Result<Drawing, Error> {
    layout_wrapped(nodes, edges, direction, None)
}

/// Like [`layout`]. With a `rank_width`, the boxes of a rank are together no wider than that, and
/// those that do not fit move further down.
pub fn layout_wrapped(
    nodes: &[Node],
    edges: &[Edge],
    direction: Direction,
    rank_width: Option<f64>,
) -> Result<Drawing, Error> {
    if nodes.len() > MAX_NODES || edges.len() > MAX_EDGES {
        return Err(Error::TooLarge { nodes: nodes.len(), edges: edges.len() });
    }
    if let Some(edge) = edges.iter().position(|edge| edge.from.max(edge.to) >= nodes.len()) {
        return Err(Error::UnknownNode(edge));
    }
    if nodes.is_empty() {
        return Ok(Drawing::default());
    }
    let input = Input::new(nodes, edges, direction);
    let arrangement = search::arrange(&input, rank_width)?;
    let mut drawing = route::draw(&input, &arrangement);
    if direction == Direction::LeftToRight {
        drawing.transpose();
    }
    drawing.frame();
    Ok(drawing)
}

/// The graph, turned so that edges point down, and with every number in range.
struct Input {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// The room that each node's loops take at its right.
    loop_room: Vec<Size>,
}

impl Input {
    fn new(nodes: &[Node], edges: &[Edge], direction: Direction) -> Self {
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
            let (all, own) = (&mut loop_room[edge.from], route::loops::room(edge));
            *all = Size { width: all.width + own.width, height: all.height.max(own.height) };
        }
        Self { nodes, edges, loop_room }
    }
}
