//! The points at which links may bend, and the free stretches that hold them.
//!
//! A link has one point on each level from its upper node to its lower. Points on a level keep
//! their order, so routing adds no crossing, and stay in their channel, so no link meets a box.

use std::ops::Range;

use crate::arrangement::Arrangement;
use crate::fans::hot_link;
use crate::input::Input;
use crate::labels::Side;
use crate::rows::{Item, LINK_GAP, Slot};

/// How far links keep from nodes and from other links' labels, where there is room.
const NODE_MARGIN: f64 = 20.0;
const LABEL_MARGIN: f64 = 12.0;
/// From the corner of a node to its first link, and from link to link where there is room.
const PORT_INSET: f64 = 8.0;
const PORT_GAP: f64 = 20.0;
/// How far past the sides of its node a link may swing as it leaves.
const PORT_OVERHANG: f64 = 8.0;

/// How firmly a link is held at its label, and elsewhere, in units of its tension for each point.
const LABEL_HOLD: f64 = 0.008;
const FREE_HOLD: f64 = 0.0002;

/// A point at which a link may bend.
#[derive(Clone, Copy, Default)]
pub(super) struct Joint {
    /// Where placement put the point, and how firmly it is held there.
    pub(super) home: f64,
    pub(super) hold: f64,
    /// How much the point counts when it and a neighbour are in each other's way.
    pub(super) weight: f64,
    pub(super) channel: u32,
}

/// A free stretch of one level.
pub(super) struct Channel {
    /// Its joints from left to right, as indices into [`Channels::members`].
    pub(super) members: Range<usize>,
    /// The least distance between them, and the range that they stay in.
    pub(super) gap: f64,
    pub(super) range: (f64, f64),
    /// The sides of the boxes at its ends.
    pub(super) walls: (f64, f64),
}

pub(super) struct Channels {
    pub(super) joints: Vec<Joint>,
    pub(super) channels: Vec<Channel>,
    pub(super) members: Vec<u32>,
    /// Each link's first joint and its level, and one more entry for the end.
    firsts: Vec<(usize, usize)>,
}

/// One end of a channel.
#[derive(Clone, Copy)]
struct Wall {
    x: f64,
    /// How far links keep from it at least, and how much further where there is room.
    margin: f64,
    wish: f64,
}

impl Wall {
    fn node(x: f64) -> Self {
        Self { x, margin: LINK_GAP, wish: NODE_MARGIN - LINK_GAP }
    }

    fn label(x: f64) -> Self {
        Self { x, margin: LINK_GAP, wish: LABEL_MARGIN - LINK_GAP }
    }
}

impl Channels {
    pub(super) fn new(input: &Input, arrangement: &Arrangement) -> Self {
        let Arrangement { layers, rows, .. } = arrangement;
        let mut joints = Vec::new();
        let mut firsts = Vec::new();
        for link in &layers.links {
            let (upper, lower) = (layers.ranks[link.upper], layers.ranks[link.lower]);
            firsts.push((joints.len(), 4 * upper + 1));
            let joint = Joint { weight: 1.0 + 40.0 * link.weight, ..Joint::default() };
            joints.resize(joints.len() + 4 * (lower - upper), joint);
        }
        firsts.push((joints.len(), 0));
        let members = Vec::with_capacity(joints.len());
        let mut this = Self { joints, channels: Vec::new(), members, firsts };
        for level in 0..2 * rows.slots.len() {
            this.add_level(input, arrangement, level);
        }
        this.admit_straight_runs();
        this
    }

    /// The joints of `link` and their levels, from the top down.
    pub(super) fn of_link(&self, link: usize) -> (Range<usize>, Range<usize>) {
        let (first, level) = self.firsts[link];
        let joints = first..self.firsts[link + 1].0;
        (joints.clone(), level..level + joints.len())
    }

    pub(super) fn links(&self) -> usize {
        self.firsts.len() - 1
    }

    /// Margins leave room for curves, so a link that runs straight is not pushed aside by them.
    fn admit_straight_runs(&mut self) {
        for link in 0..self.links() {
            for run in self.joints[self.of_link(link).0].windows(3) {
                let x = run[1].home;
                if run[0].home == x && run[2].home == x {
                    let range = &mut self.channels[run[1].channel as usize].range;
                    *range = (range.0.min(x), range.1.max(x));
                }
            }
        }
    }

    fn add_level(&mut self, input: &Input, arrangement: &Arrangement, level: usize) {
        let Arrangement { layers, fans, rows, placement, .. } = arrangement;
        let mut wall = Wall::node(-2.0 * NODE_MARGIN);
        for &Slot { item, variable, left, right } in &rows.slots[level / 2] {
            let x = placement.xs[variable as usize];
            let (left, right) = (x - f64::from(left), x + f64::from(right));
            match item {
                Item::Link(link) => self.add_joint(link as usize, level, x, FREE_HOLD),
                Item::Node(node) => {
                    self.close(wall, Wall::node(left));
                    let side = if level.is_multiple_of(2) { &fans.above } else { &fans.below };
                    let fan = &side[node as usize];
                    self.add_ports(fan, hot_link(layers, fan), level, x, x - left);
                    wall = Wall::node(right);
                }
                Item::Labelled(link, side) => {
                    let edge = &input.edges[layers.links[link as usize].edge];
                    let margin = edge.label_offset();
                    if side == Side::Left {
                        self.close(wall, Wall::label(left));
                        wall = Wall { x: x - margin, margin, wish: 0.0 };
                    }
                    self.add_joint(link as usize, level, x, LABEL_HOLD);
                    if side == Side::Right {
                        self.close(wall, Wall { x: x + margin, margin, wish: 0.0 });
                        wall = Wall::label(right);
                    }
                }
            }
        }
        self.close(wall, Wall::node(placement.width + 2.0 * NODE_MARGIN));
    }

    fn add_joint(&mut self, link: usize, level: usize, home: f64, hold: f64) {
        let (first, first_level) = self.firsts[link];
        let index = first + level - first_level;
        let channel = self.channels.len() as u32;
        self.joints[index] = Joint { home, hold, channel, ..self.joints[index] };
        self.members.push(index as u32);
    }

    /// The members that are in no channel yet.
    fn pending(&self) -> Range<usize> {
        self.channels.last().map_or(0, |channel| channel.members.end)..self.members.len()
    }

    /// Makes the pending joints a channel. Margins give way where placement left less room.
    fn close(&mut self, left: Wall, right: Wall) {
        let members = self.pending();
        if members.is_empty() {
            return;
        }
        let (from, to) = (left.x + left.margin, right.x - right.margin);
        let spare = to - from - LINK_GAP * (members.len() - 1) as f64;
        let share = (spare / (left.wish + right.wish).max(1.0)).min(1.0);
        let range = (from + share * left.wish, to - share * right.wish);
        self.channels.push(Channel { members, gap: LINK_GAP, range, walls: (left.x, right.x) });
    }

    /// Spreads the links of `fan` along the side of a node.
    fn add_ports(
        &mut self,
        fan: &[usize],
        hot: Option<usize>,
        level: usize,
        middle: f64,
        half_width: f64,
    ) {
        if fan.is_empty() {
            return;
        }
        let reach = (half_width - PORT_INSET).max(half_width / 2.0);
        for &link in fan {
            self.add_joint(link, level, middle, 1.2 / reach.max(1.0));
        }
        // The others close up a little, so that a hot link can leave from the middle.
        let last = fan.len() - 1;
        let steps = hot.map_or(last, |hot| 2 * hot.max(last - hot)).max(1);
        let gap = (2.0 * reach / steps as f64).clamp(LINK_GAP, PORT_GAP);
        self.channels.push(Channel {
            members: self.pending(),
            gap: gap.min(2.0 * reach / last.max(1) as f64),
            range: (middle - reach, middle + reach),
            walls: (middle - half_width - PORT_OVERHANG, middle + half_width + PORT_OVERHANG),
        });
    }
}
