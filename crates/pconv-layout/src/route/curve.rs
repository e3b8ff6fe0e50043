//! Turns a line with corners into a smooth path that ends in an arrowhead.

use crate::graph::{Piece, Point, Route};

/// How far a point may lie from the line through its neighbours and still count as on it.
const STRAIGHT: f64 = 0.04;

/// A corner of a line, with the points on its two legs between which it is rounded.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub(super) from: Point,
    pub(super) at: Point,
    pub(super) to: Point,
}

impl Corner {
    /// The widest rounding that leaves the next corners their halves of the legs. A far longer leg
    /// is not used up, as that would make the curve's tip look sharp.
    pub(super) fn new(from: Point, at: Point, to: Point) -> Self {
        let (before, after) = ((from - at).length(), (to - at).length());
        let share = |own: f64, other: f64| ((3.0 * other + 20.0) / own).min(1.0);
        Self {
            from: at.towards(from, share(before, after)),
            at,
            to: at.towards(to, share(after, before)),
        }
    }

    pub(super) fn reversed(self) -> Self {
        Self { from: self.to, at: self.at, to: self.from }
    }

    fn point(self, t: f64) -> Point {
        self.from.towards(self.at, t).towards(self.at.towards(self.to, t), t)
    }

    /// Tightens the curve until it lies between `walls` from `depth` past the corner on. The
    /// leg to `self.to` must lie between them.
    pub(super) fn keep_between(mut self, walls: (f64, f64), depth: f64) -> Self {
        let is_free = |x: f64| walls.0 <= x && x <= walls.1;
        let inside = (self.to.y - self.at.y).abs();
        for _ in 0..12 {
            if is_free(self.from.x) || inside <= depth {
                break;
            }
            if is_free(self.x_at(depth)) {
                break;
            }
            self.from = self.at.towards(self.from, 0.75);
        }
        self
    }

    /// The x of the curve where it is `depth` past the corner in y.
    fn x_at(self, depth: f64) -> f64 {
        // Solves `after * t² - before * (1 - t)² = depth`.
        let (before, after) = ((self.from.y - self.at.y).abs(), (self.to.y - self.at.y).abs());
        let root = (after * before + depth * (after - before)).max(0.0).sqrt();
        self.point((before + depth) / (before + root)).x
    }

    fn is_straight(self) -> bool {
        let (chord, side) = (self.to - self.from, self.at - self.from);
        (chord.x * side.y - chord.y * side.x).abs() <= STRAIGHT * chord.length()
    }
}

/// The x at which a line that runs down through `corners` passes `y`.
pub(super) fn x_at(corners: &[Corner], y: f64) -> f64 {
    let next = corners.partition_point(|corner| corner.to.y < y).min(corners.len() - 1);
    let corner = corners[next];
    if y >= corner.from.y || next == 0 {
        return corner.x_at(y - corner.at.y);
    }
    let left = corners[next - 1].to;
    left.towards(corner.from, (y - left.y) / (corner.from.y - left.y)).x
}

/// The path from `start` through `corners` to `tip`, cut short by the length of the `arrow`.
pub(super) fn path(start: Point, corners: &[Corner], tip: Point, arrow: f64) -> Route {
    let mut pieces = Vec::new();
    let mut reached = start;
    // Slight corners are left out for as long as one straight line can stand for them all.
    let mut skipped: Option<Point> = None;
    for &corner in corners {
        let first = skipped.unwrap_or(corner.at);
        let is_on_line = |at| Corner { from: reached, at, to: corner.to }.is_straight();
        if corner.is_straight() && is_on_line(corner.at) && is_on_line(first) {
            skipped = Some(first);
            continue;
        }
        if (corner.from - reached).length() > STRAIGHT {
            pieces.push(Piece { control: None, end: corner.from });
        }
        pieces.push(Piece { control: Some(corner.at), end: corner.to });
        (reached, skipped) = (corner.to, None);
    }
    if pieces.is_empty() || (tip - reached).length() > STRAIGHT {
        pieces.push(Piece { control: None, end: tip });
    }
    let mut route = Route { start, pieces, tip, ..Route::default() };
    make_room_for_arrow(&mut route, arrow);
    route
}

fn make_room_for_arrow(route: &mut Route, arrow: f64) {
    let tip = route.tip;
    let is_clear = |point: Point| (point - tip).length() >= arrow;
    while let Some(Piece { control, end }) = route.pieces.pop() {
        let from = route.arrow_base();
        if !is_clear(from) && !route.pieces.is_empty() {
            continue;
        }
        let curve = Corner { from, at: control.unwrap_or(from.towards(end, 0.5)), to: end };
        let (mut clear, mut covered) = (0.0, 1.0);
        for _ in 0..20 {
            let t = f64::midpoint(clear, covered);
            *(if is_clear(curve.point(t)) { &mut clear } else { &mut covered }) = t;
        }
        let control = control.map(|control| from.towards(control, clear));
        route.pieces.push(Piece { control, end: curve.point(clear) });
        return;
    }
}
