//! Layered graph layout for pconv. It knows boxes and weights, and nothing about profiles.
//!
//! [`layout`] takes [`Node`]s, which are sizes, and [`Edge`]s between them. It gives a [`Drawing`],
//! with a [`Rect`] for each node and a [`Route`] for each edge.
//!
//! It breaks cycles, ranks the nodes, orders each rank, places the rows and routes the edges,
//! with a module for each step. No node or label overlaps another, and no edge passes
//! through a node. The result depends on the input alone.
//!
//! The steps are `cycles` and `ranking`; `rank`, `narrow` and `wrap`; `order`; `labels` and `rows`;
//! `place`; `levels`; and `route`. `search` runs up to 24 attempts and keeps the best. Each step has a
//! budget of work, never of time. Where `simplex` runs out of it, ranks fall back to longest paths,
//! and x coordinates to the tightest packing.

mod arrangement;
mod cycles;
mod error;
mod fans;
mod graph;
mod input;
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

use error::MAX_EDGES;
use input::Input;

pub use error::{Error, MAX_NODES};
pub use graph::{Direction, Drawing, Edge, Node, Piece, Point, Rect, Route, Size};
pub use search::Effort;

/// Lays out a directed graph, which may have cycles, loops and separate parts. Parts stand side by
/// side, the heaviest first.
///
/// With a `rank_width`, the boxes of a rank are together no wider than that, and those that do not
/// fit move further down.
pub fn layout(
    nodes: &[Node],
    edges: &[Edge],
    direction: Direction,
    rank_width: Option<f64>,
    effort: Effort,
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
    let arrangement = search::arrange(&input, rank_width, effort)?;
    let mut drawing = route::draw(&input, &arrangement);
    if direction == Direction::LeftToRight {
        drawing.transpose();
    }
    drawing.frame();
    Ok(drawing)
}
