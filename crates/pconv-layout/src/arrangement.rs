//! One way to place a graph, and how good it is.

use crate::cycles::Link;
use crate::fans::Fans;
use crate::input::Input;
use crate::labels::{Side, Spot};
use crate::layers::Layers;
use crate::levels::Levels;
use crate::order::Order;
use crate::place::{self, Placement};
use crate::ranking;
use crate::rows::Rows;

/// How much more the sideways travel of the hottest link counts.
const HOT_TRAVEL: f64 = 6.0;

/// With this, a drawing's first crossing is as bad as a fifth more area.
const CROSSINGS_OFFSET: f64 = 11.0;

/// The sideways travel from which a turn has no room for a label inside it.
const SHARP_TURN: f64 = 30.0;

/// Where everything stands, before edges are routed.
pub(crate) struct Arrangement {
    pub(crate) layers: Layers,
    pub(crate) order: Order,
    pub(crate) fans: Fans,
    pub(crate) labels: Vec<Spot>,
    pub(crate) rows: Rows,
    pub(crate) placement: Placement,
    pub(crate) levels: Levels,
}

impl Arrangement {
    pub(crate) fn new(
        input: &Input,
        layers: Layers,
        order: Order,
        fans: Fans,
        labels: Vec<Spot>,
        detail: usize,
    ) -> Self {
        let rows = Rows::new(input, &layers, &order, &fans, &labels, detail);
        let placement = place::place(&layers, &fans, &rows);
        let levels = Levels::new(input, &layers, &rows, &placement.xs);
        Self { layers, order, fans, labels, rows, placement, levels }
    }

    /// Lower is better. As a product, it weighs relative changes in crossings, area and length of
    /// links alike at every size.
    pub(crate) fn flaws(&self, input: &Input) -> f64 {
        let Self { layers, order, placement, levels, .. } = self;
        let swerve = |link: &Link| (placement.xs[link.upper] - placement.xs[link.lower]).abs();
        let hot_travel: f64 = layers.links.iter().map(|link| link.weight * swerve(link)).sum();
        let rank_height = levels.height() / layers.rank_count as f64;
        let descent = rank_height * ranking::length(input, &layers.links, &layers.ranks);
        let length = levels.travel + HOT_TRAVEL * hot_travel + descent;
        let tangle = order.crossings as f64 + CROSSINGS_OFFSET;
        tangle * tangle * placement.width * levels.height() * length
    }

    /// The spots of the labels, with each that stands inside a turn of its link moved to the
    /// outside, where it leaves the curve room.
    pub(crate) fn labels_turned_outwards(&self) -> Vec<Spot> {
        let Self { layers, rows, placement, labels, .. } = self;
        let turn = |(link, &Spot { rank_above, side }): (usize, &Spot)| {
            let x_in = |rank| placement.xs[rows.variables[layers.vertex_in(link, rank)] as usize];
            let x = placement.xs[rows.variable_below(layers, link, rank_above)];
            let bulge = 2.0 * x - x_in(rank_above) - x_in(rank_above + 1);
            let outside = if bulge < 0.0 { Side::Left } else { Side::Right };
            Spot { rank_above, side: if bulge.abs() > SHARP_TURN { outside } else { side } }
        };
        labels.iter().enumerate().map(turn).collect()
    }
}
