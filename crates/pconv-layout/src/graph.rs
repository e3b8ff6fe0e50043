//! What goes into the layout and what comes out. Lengths are in points, and y grows downwards.

use std::ops::{Add, Mul, Sub};

/// How far a loop reaches out from its node, or from the loop inside it.
pub(crate) const LOOP_REACH: f64 = 18.0;

/// The way that edges point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// Downwards.
    #[default]
    TopToBottom,
    /// To the right.
    LeftToRight,
}

/// The extent of a box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    /// Along x.
    pub width: f64,
    /// Along y.
    pub height: f64,
}

/// A box to be placed.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The size of the box.
    pub size: Size,
    /// Importance, from 0 to 1.
    pub weight: f64,
    /// Whether the graph is entered here. A cycle is drawn from its heaviest root on.
    pub root: bool,
}

/// An arrow to be routed.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The index of the node that the arrow leaves.
    pub from: usize,
    /// The index of the node that it points at, which may be the same.
    pub to: usize,
    /// Importance, from 0 to 1. Heavy edges are kept short and straight.
    pub weight: f64,
    /// The size of the label; zero for none.
    pub label: Size,
    /// The length of the arrowhead.
    pub arrow: f64,
}

/// A position, or the way from one to another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// From the left.
    pub x: f64,
    /// From the top.
    pub y: f64,
}

/// A placed box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The middle of the box.
    pub centre: Point,
    /// The size of the box.
    pub size: Size,
}

/// A piece of a path. It starts where the piece before it ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    /// The control point of a quadratic Bézier curve, or `None` for a straight line.
    pub control: Option<Point>,
    /// Where the piece ends.
    pub end: Point,
}

/// A routed edge.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// Where the path starts, on the border of the node that the edge leaves.
    pub start: Point,
    /// The path, up to the base of the arrowhead.
    pub pieces: Vec<Piece>,
    /// The tip of the arrowhead, on the border of the node that it points at.
    pub tip: Point,
    /// The place of the label.
    pub label: Rect,
}

/// A finished layout. It reaches from the origin to `size`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// The extent of all boxes, paths and labels.
    pub size: Size,
    /// The place of each node, in the order given.
    pub nodes: Vec<Rect>,
    /// The route of each edge, in the order given.
    pub edges: Vec<Route>,
}

impl Edge {
    /// The room that the edge and its label take, if it is a loop.
    pub(crate) fn loop_room(&self) -> Size {
        let width = LOOP_REACH + self.arrow / 2.0 + self.label_offset() + self.label.width;
        Size { width, height: self.label.height }
    }

    /// From the middle of the line to its label. Thick lines have long arrowheads.
    pub(crate) fn label_offset(&self) -> f64 {
        3.0 + 0.2 * self.arrow
    }
}

impl Size {
    pub(crate) fn transposed(self) -> Self {
        Self { width: self.height, height: self.width }
    }
}

impl Point {
    /// The distance from the origin.
    pub fn length(self) -> f64 {
        // Unlike `hypot`, a square root is rounded alike on every machine.
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// The point that lies `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

impl Rect {
    /// The top left corner.
    pub fn min(self) -> Point {
        self.centre - self.half_diagonal()
    }

    /// The bottom right corner.
    pub fn max(self) -> Point {
        self.centre + self.half_diagonal()
    }

    fn half_diagonal(self) -> Point {
        Point { x: self.size.width, y: self.size.height } * 0.5
    }
}

impl Route {
    /// Where the path ends and the arrowhead begins.
    pub fn arrow_base(&self) -> Point {
        self.pieces.last().map_or(self.start, |piece| piece.end)
    }
}

impl Drawing {
    /// Moves everything by `offset`.
    pub fn translate(&mut self, offset: Point) {
        self.for_each_point(|point| *point = *point + offset);
    }

    /// Mirrors the drawing in its diagonal.
    pub(crate) fn transpose(&mut self) {
        self.for_each_point(|point| *point = Point { x: point.y, y: point.x });
        let labels = self.edges.iter_mut().map(|route| &mut route.label);
        for rect in self.nodes.iter_mut().chain(labels) {
            rect.size = rect.size.transposed();
        }
    }

    /// Moves the drawing to the origin and sets its size.
    pub(crate) fn frame(&mut self) {
        let mut min = Point { x: f64::INFINITY, y: f64::INFINITY };
        let mut max = min * -1.0;
        let mut include = |point: Point| {
            min = Point { x: min.x.min(point.x), y: min.y.min(point.y) };
            max = Point { x: max.x.max(point.x), y: max.y.max(point.y) };
        };
        for rect in self.nodes.iter().chain(self.edges.iter().map(|route| &route.label)) {
            include(rect.min());
            include(rect.max());
        }
        self.for_each_point(|point| include(*point));
        // Whole steps keep boxes on the pixel grid.
        let origin = Point { x: min.x.floor(), y: min.y.floor() };
        self.translate(origin * -1.0);
        self.size = Size { width: (max.x - origin.x).ceil(), height: (max.y - origin.y).ceil() };
    }

    fn for_each_point(&mut self, mut visit: impl FnMut(&mut Point)) {
        for rect in &mut self.nodes {
            visit(&mut rect.centre);
        }
        for route in &mut self.edges {
            visit(&mut route.start);
            visit(&mut route.tip);
            visit(&mut route.label.centre);
            for piece in &mut route.pieces {
                piece.control.iter_mut().for_each(&mut visit);
                visit(&mut piece.end);
            }
        }
    }
}
