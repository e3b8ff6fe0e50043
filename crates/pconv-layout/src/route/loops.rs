//! Edges from a node to itself. They stand at its right, each around the one before.

use super::curve::{self, Corner};
use crate::graph::{Edge, LOOP_REACH, Point, Rect, Route};

/// Routes a loop around the room that the node's earlier loops have `taken`.
pub(super) fn route(edge: &Edge, node: Rect, taken: f64) -> Route {
    let side = node.max().x;
    let far = side + taken + LOOP_REACH + edge.arrow / 2.0;
    let half = node.size.height * if taken == 0.0 { 0.26 } else { 0.45 };
    let at = |x: f64, share: f64| Point { x, y: node.centre.y + share * half };
    let middle = side.midpoint(far);
    let (start, top, bottom, tip) =
        (at(side, -0.6), at(middle, -1.0), at(middle, 1.0), at(side, 0.6));
    let shoulder = side.midpoint(middle);
    let corners = [
        Corner { from: start, at: at(shoulder, -1.0), to: top },
        Corner { from: top, at: at(far, -1.0), to: at(far, 0.0) },
        Corner { from: at(far, 0.0), at: at(far, 1.0), to: bottom },
        Corner { from: bottom, at: at(shoulder, 1.0), to: tip },
    ];
    let centre = at(far + edge.label_offset() + edge.label.width / 2.0, 0.0);
    Route {
        label: Rect { centre, size: edge.label },
        ..curve::path(start, &corners, tip, edge.arrow)
    }
}
