//! Gives every slot its x coordinate.
//!
//! The sum of the links' sideways travel is minimised exactly, which makes chains straight and the
//! drawing narrow. That sum is often the same over a whole range of places, so a second step
//! centres each straight chain among its neighbours.

use pconv_model::Lists;

use crate::fans::{Fans, hot_link};
use crate::layers::Layers;
use crate::partition::Partition;
use crate::rows::{Rows, Slot};
use crate::simplex::{self, RIGID, Term};
use crate::topological::topological_order;

const SIMPLEX_BUDGET: u64 = 300_000_000;

/// The pull of a link towards the node at the busier of its ends, and towards the other.
const FAN_PULL: f64 = 10.0;
const STEM_PULL: f64 = 16.0;
/// The pull of a link that shares neither end with another.
const CHAIN_PULL: f64 = 36.0;
/// The pull that keeps a link straight between waypoints.
const RUN_PULL: f64 = 20.0;
/// The same for its last slot: less than a stem's, so that it turns above its label, not below.
const LAST_PULL: f64 = 14.0;
/// How many times harder the hottest link pulls.
const HEAT: f64 = 12.0;
/// The drawing may be this many times as wide as it must be. Past that its sides pull inwards.
const FREE_WIDTH: f64 = 1.08;
const SIDE_PULL: i64 = 300;
const SIDE_PULL_PER_ROW: i64 = 2;

const CENTRING_SWEEPS: usize = 24;

/// The value of every variable of the rows, between 0 and `width`.
pub(crate) struct Placement {
    pub(crate) xs: Vec<f64>,
    pub(crate) width: f64,
}

/// A segment, with the sideways travel that suits it best.
struct Tie {
    upper: usize,
    lower: usize,
    offset: i64,
    pull: f64,
    /// Whether centring must keep the segment straight, if it is.
    stiff: bool,
}

pub(crate) fn place(layers: &Layers, fans: &Fans, rows: &Rows) -> Placement {
    let (left_side, right_side) = (rows.variable_count, rows.variable_count + 1);
    let count = rows.variable_count + 2;
    let gaps = gaps(rows, left_side, right_side);
    let ties = ties(layers, fans, rows);

    let packed = pack(count, &gaps);
    let least_width = packed[right_side] - packed[left_side];
    let sides = Term {
        from: left_side,
        to: right_side,
        gap: (least_width as f64 * FREE_WIDTH) as i64,
        pull: SIDE_PULL + SIDE_PULL_PER_ROW * rows.slots.len() as i64,
        push: 0,
    };
    let pulls = ties.iter().map(|tie| {
        let pull = tie.pull as i64;
        Term { from: tie.upper, to: tie.lower, gap: tie.offset, pull, push: pull }
    });
    let terms: Vec<Term> = pulls.chain(gaps.iter().copied()).chain([sides]).collect();
    let mut xs = simplex::minimise(&packed, &terms, SIMPLEX_BUDGET).unwrap_or(packed);
    centre(&mut xs, rows.variable_count, &ties, &gaps);

    let from_left = |x: &i64| (x - xs[left_side]) as f64;
    Placement { xs: xs.iter().map(from_left).collect(), width: from_left(&xs[right_side]) }
}

/// The least distances between neighbours, and to the sides of the drawing.
fn gaps(rows: &Rows, left_side: usize, right_side: usize) -> Vec<Term> {
    let mut gaps: Vec<Term> = Vec::new();
    // Neighbours often stay neighbours for many rows, and need one term for all of them.
    let mut latest = vec![usize::MAX; right_side];
    let mut keep_apart = |from: usize, to: usize, gap: i64| match gaps.get_mut(latest[from]) {
        Some(term) if term.to == to => term.gap = term.gap.max(gap),
        _ => {
            latest[from] = gaps.len();
            gaps.push(Term { from, to, gap, pull: 0, push: RIGID });
        }
    };
    for row in &rows.slots {
        let (Some(first), Some(last)) = (row.first(), row.last()) else { continue };
        keep_apart(left_side, first.variable as usize, first.left.ceil() as i64);
        for pair in row.windows(2) {
            let gap = pair[0].distance_to(&pair[1]);
            keep_apart(pair[0].variable as usize, pair[1].variable as usize, gap);
        }
        keep_apart(last.variable as usize, right_side, last.right.ceil() as i64);
    }
    gaps
}

fn ties(layers: &Layers, fans: &Fans, rows: &Rows) -> Vec<Tie> {
    let mut node_slots = vec![None; layers.nodes];
    for slot in rows.slots.iter().step_by(2).flatten() {
        if let Some(entry) = node_slots.get_mut(slot.variable as usize) {
            *entry = Some(*slot);
        }
    }
    let first_variable =
        |link: usize| rows.variable_below(layers, link, layers.ranks[layers.links[link].upper]);
    let heat = |link: usize| 1.0 + HEAT * layers.links[link].weight;

    let mut ties = Vec::new();
    for node in 0..layers.nodes {
        for (fan, is_below) in [(&fans.below[node], true), (&fans.above[node], false)] {
            // What a fan spreads over: the nodes that it alone leads to, else its links.
            let slots = fan.iter().map(|&link| {
                let lower = layers.links[link].lower;
                let is_child = is_below && layers.waypoints(link).is_empty();
                let child = node_slots[lower].filter(|_| is_child && fans.above[lower].len() == 1);
                child.unwrap_or(rows.last_slots[link])
            });
            let hot = hot_link(layers, fan);
            for (place, (&link, offset)) in fan.iter().zip(spread(slots, hot)).enumerate() {
                let ends = layers.links[link];
                let far = if is_below { &fans.above[ends.lower] } else { &fans.below[ends.upper] };
                let stiff = fan.len() == 1 || hot == Some(place);
                let pull = if fan.len() < far.len() { STEM_PULL } else { FAN_PULL };
                let pull = match (stiff, fan.len() + far.len()) {
                    (true, 2) => CHAIN_PULL * heat(link),
                    (true, _) => pull * heat(link),
                    (false, _) => pull,
                };
                let (upper, lower, offset) = if is_below {
                    (node, first_variable(link), offset)
                } else {
                    (rows.last_slots[link].variable as usize, node, -offset)
                };
                ties.push(Tie { upper, lower, offset, pull, stiff });
            }
        }
    }
    for link in 0..layers.links.len() {
        let mut upper = first_variable(link);
        let waypoints = rows.variables[layers.waypoints(link)].iter();
        for lower in waypoints.chain([&rows.last_slots[link].variable]).map(|&v| v as usize) {
            if lower != upper {
                let is_last = lower < layers.nodes + layers.links.len();
                let pull = if is_last { LAST_PULL } else { RUN_PULL } * heat(link);
                ties.push(Tie { upper, lower, offset: 0, pull, stiff: true });
                upper = lower;
            }
        }
    }
    ties
}

/// The coordinates of `slots` when packed side by side, with 0 at the `hot` one or in the middle.
fn spread(slots: impl Iterator<Item = Slot>, hot: Option<usize>) -> Vec<i64> {
    let mut previous: Option<Slot> = None;
    let mut x = 0;
    let mut xs: Vec<i64> = slots
        .map(|slot| {
            x += previous.replace(slot).map_or(0, |previous| previous.distance_to(&slot));
            x
        })
        .collect();
    let middle = match hot {
        Some(hot) => xs[hot],
        None if xs.len() % 2 == 1 => xs[xs.len() / 2],
        None => x / 2,
    };
    xs.iter_mut().for_each(|x| *x -= middle);
    xs
}

/// Coordinates that keep all gaps: halfway between packing to the left and to the right.
fn pack(count: usize, gaps: &[Term]) -> Vec<i64> {
    let order = topological_order(count, gaps.iter().map(|gap| (gap.from, gap.to)));
    let to_right = Lists::new(count, gaps.iter().map(|gap| (gap.from, (gap.to, gap.gap))));
    let (mut leftmost, mut rightmost) = (vec![0i64; count], vec![0i64; count]);
    for &variable in &order {
        for &(next, gap) in &to_right[variable] {
            leftmost[next] = leftmost[next].max(leftmost[variable] + gap);
        }
    }
    for &variable in order.iter().rev() {
        for &(next, gap) in &to_right[variable] {
            rightmost[variable] = rightmost[variable].min(rightmost[next] - gap);
        }
    }
    leftmost.iter().zip(rightmost).map(|(left, right)| (left + right).div_euclid(2)).collect()
}

/// Moves each straight chain among the first `movable` variables towards the middle of what it is
/// tied to, as far as its neighbours allow.
fn centre(xs: &mut [i64], movable: usize, ties: &[Tie], gaps: &[Term]) {
    let mut chains = Partition::new(xs.len());
    for tie in ties.iter().filter(|tie| tie.stiff && xs[tie.upper] == xs[tie.lower]) {
        chains.join(tie.upper, tie.lower);
    }
    let chain = chains.into_names();
    let pulls = ties.iter().filter(|tie| chain[tie.upper] != chain[tie.lower]).flat_map(|tie| {
        let (upper, lower) = (chain[tie.upper], chain[tie.lower]);
        [(upper, (lower, -tie.offset, tie.pull)), (lower, (upper, tie.offset, tie.pull))]
    });
    let pulls = Lists::new(xs.len(), pulls);
    let lefts = Lists::new(xs.len(), gaps.iter().map(|g| (chain[g.to], (chain[g.from], g.gap))));
    let rights = Lists::new(xs.len(), gaps.iter().map(|g| (chain[g.from], (chain[g.to], g.gap))));

    let mut loose: Vec<usize> = (0..movable).filter(|&name| !pulls[name].is_empty()).collect();
    loose.sort_by_key(|&name| xs[name]);
    for _ in 0..CENTRING_SWEEPS {
        for &name in &loose {
            let (mut sum, mut weight) = (0.0, 0.0);
            for &(other, offset, pull) in &pulls[name] {
                sum += pull * (xs[other] + offset) as f64;
                weight += pull;
            }
            let wanted = (sum / weight).round() as i64;
            let wanted = lefts[name].iter().fold(wanted, |x, &(other, gap)| x.max(xs[other] + gap));
            xs[name] = rights[name].iter().fold(wanted, |x, &(other, gap)| x.min(xs[other] - gap));
        }
        loose.reverse();
    }
    for variable in 0..xs.len() {
        xs[variable] = xs[chain[variable]];
    }
}
