//! Draws the edges of a finished arrangement, and sets their labels beside them.

mod channels;
mod curve;
mod loops;
mod relax;

use crate::arrangement::Arrangement;
use crate::graph::{Drawing, Edge, Point, Rect, Route};
use crate::input::Input;
use crate::labels::{Side, Spot};
use crate::levels::NODE_CLEARANCE;
use channels::Channels;
use curve::Corner;

/// The most that a link leans, in x for each y, where it meets a node.
const MOST_LEAN: f64 = 0.7;
/// The least distance from a curve to the corner of a node.
const CLEARANCE: f64 = 2.5;
const SHORTEST_LEG: f64 = 18.0;

pub(crate) fn draw(input: &Input, arrangement: &Arrangement) -> Drawing {
    let Arrangement { layers, labels, rows, placement, levels, .. } = arrangement;
    let nodes: Vec<Rect> = (input.nodes.iter().zip(&placement.xs).zip(&layers.ranks))
        .map(|((node, &x), rank)| Rect {
            centre: Point { x, y: levels.middle(2 * rank) },
            size: node.size,
        })
        .collect();

    let channels = Channels::new(input, arrangement);
    let xs = relax::relax(&channels, &levels.ys);
    let mut edges = vec![Route::default(); input.edges.len()];
    for (index, link) in layers.links.iter().enumerate() {
        let edge = &input.edges[link.edge];
        let (top, mut corners, bottom) =
            round(&bends(&channels, index, &xs, &levels.ys), nodes[link.upper], nodes[link.lower]);
        let Spot { rank_above, side } = labels[index];
        let home = placement.xs[rows.variable_below(layers, index, rank_above)];
        let y = levels.middle(2 * rank_above + 1);
        // An empty label does not hold its link near `home`.
        let label =
            if edge.label.width == 0.0 { top } else { label_centre(edge, &corners, y, side, home) };
        let mut route = if edge.from == link.upper {
            curve::path(top, &corners, bottom, edge.arrow)
        } else {
            corners.reverse();
            corners.iter_mut().for_each(|corner| *corner = corner.reversed());
            curve::path(bottom, &corners, top, edge.arrow)
        };
        route.label = Rect { centre: label, size: edge.label };
        edges[link.edge] = route;
    }

    let mut taken = vec![0.0; nodes.len()];
    for (edge, route) in input.edges.iter().zip(&mut edges).filter(|(e, _)| e.from == e.to) {
        *route = loops::route(edge, nodes[edge.from], taken[edge.from]);
        taken[edge.from] += edge.loop_room().width;
    }
    Drawing { nodes, edges, ..Drawing::default() }
}

/// A point at which a link turns, with the rows that its curve must keep clear of.
#[derive(Clone, Copy)]
struct Bend {
    at: Point,
    above: Option<Opening>,
    below: Option<Opening>,
}

/// The free stretch of a row, and the y at which the row's boxes begin.
#[derive(Clone, Copy)]
struct Opening {
    walls: (f64, f64),
    y: f64,
}

/// The bends of a link from the top down. Two joints that lie close together make one bend, as
/// there is no room between them to round both.
fn bends(channels: &Channels, link: usize, xs: &[f64], ys: &[f64]) -> Vec<Bend> {
    let joint = |index: usize, level: usize| {
        let (left, right) = channels.channels[channels.joints[index].channel as usize].walls;
        let depth = if level % 4 < 2 { NODE_CLEARANCE - CLEARANCE } else { CLEARANCE };
        let y = ys[level] + if level.is_multiple_of(2) { depth } else { -depth };
        (
            Point { x: xs[index], y: ys[level] },
            Opening { walls: (left + CLEARANCE, right - CLEARANCE), y },
        )
    };
    let (joints, levels) = channels.of_link(link);
    let mut bends = Vec::with_capacity(joints.len());
    for (index, level) in joints.zip(levels).step_by(2) {
        let ((top, above), (bottom, below)) = (joint(index, level), joint(index + 1, level + 1));
        let (left, right) = (above.walls.0.max(below.walls.0), above.walls.1.min(below.walls.1));
        let middle = top.towards(bottom, 0.5);
        if (bottom - top).length() < SHORTEST_LEG && left <= right {
            let at = Point { x: middle.x.clamp(left, right), y: middle.y };
            bends.push(Bend { at, above: Some(above), below: Some(below) });
        } else {
            bends.push(Bend { at: top, above: Some(above), below: None });
            bends.push(Bend { at: bottom, above: None, below: Some(below) });
        }
    }
    bends
}

/// Where a link meets its upper node, its rounded corners, and where it meets its lower node.
fn round(bends: &[Bend], upper: Rect, lower: Rect) -> (Point, Vec<Corner>, Point) {
    let last = bends.len() - 1;
    let top = port(upper, upper.max().y, bends[0].at, bends[1].at);
    let bottom = port(lower, lower.min().y, bends[last].at, bends[last - 1].at);
    let corners = bends.iter().enumerate().map(|(i, &Bend { at, above, below })| {
        let from = if i == 0 { top } else { share_leg(bends, i - 1) };
        let to = if i == last { bottom } else { share_leg(bends, i) };
        let mut corner = Corner::new(from, at, to);
        if let Some(Opening { walls, y }) = below {
            corner = corner.keep_between(walls, y - at.y);
        }
        if let Some(Opening { walls, y }) = above {
            corner = corner.reversed().keep_between(walls, at.y - y).reversed();
        }
        corner
    });
    (top, corners.collect(), bottom)
}

/// Divides the leg after bend `i` between its two ends. The sharper bend gets more of it.
fn share_leg(bends: &[Bend], i: usize) -> Point {
    let sharpness = |i: usize| match (i.checked_sub(1), bends.get(i + 1)) {
        (Some(before), Some(after)) => {
            let (a, b) = (bends[i].at - bends[before].at, after.at - bends[i].at);
            0.15 + (a * (1.0 / a.length()) - b * (1.0 / b.length())).length()
        }
        _ => 0.3,
    };
    let (first, second) = (sharpness(i), sharpness(i + 1));
    bends[i].at.towards(bends[i + 1].at, first / (first + second))
}

/// Where the line from `beyond` through `joint` meets the side of `node` at `y`.
fn port(node: Rect, y: f64, joint: Point, beyond: Point) -> Point {
    let lean = ((joint.x - beyond.x) / (joint.y - beyond.y).abs()).clamp(-MOST_LEAN, MOST_LEAN);
    let x = joint.x + lean * (y - joint.y).abs().min(2.0 * NODE_CLEARANCE);
    Point { x: x.max(node.min().x).min(node.max().x), y }
}

/// Slides a label from beside `home` up to its link. The room that it slides through is free, as
/// it lies between the label and its own link.
fn label_centre(edge: &Edge, corners: &[Corner], y: f64, side: Side, home: f64) -> Point {
    let outwards = if side == Side::Left { -1.0 } else { 1.0 };
    // The corners of a label's box hold no ink.
    let half = (edge.label.height / 2.0 - 1.0).max(0.0);
    let reach = [-1.0, -0.5, 0.0, 0.5, 1.0]
        .map(|share| outwards * (curve::x_at(corners, y + share * half) - home))
        .into_iter()
        .fold(f64::NEG_INFINITY, f64::max);
    Point {
        x: home + outwards * (reach.min(0.0) + edge.label_offset() + edge.label.width / 2.0),
        y,
    }
}
