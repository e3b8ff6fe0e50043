//! Chooses the row and the side of each link's label.

use crate::Arrangement;
use crate::fans::{Fans, hot_link};
use crate::layers::Layers;

/// The sideways travel from which a turn has no room for a label inside it.
const SHARP_TURN: f64 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

/// Where a label stands on its link.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub(crate) rank_above: usize,
    pub(crate) side: Side,
}

/// A label stands at the end where fewer links meet, and on the outer side of the fan at the other.
pub(crate) fn choose(layers: &Layers, fans: &Fans) -> Vec<Spot> {
    let mut spots = vec![Spot { rank_above: 0, side: Side::Right }; layers.links.len()];
    for node in 0..layers.nodes {
        for (fan, is_above) in [(&fans.above[node], true), (&fans.below[node], false)] {
            let hot = hot_link(layers, fan).filter(|&hot| hot > 0 || fan.len() > 2);
            let middle = hot.unwrap_or(fan.len() / 2);
            for (place, &index) in fan.iter().enumerate() {
                let link = layers.links[index];
                let fans_in = fans.above[link.lower].len() > fans.below[link.upper].len();
                if fans_in == is_above {
                    let (top, bottom) = (layers.ranks[link.upper], layers.ranks[link.lower]);
                    spots[index] = Spot {
                        rank_above: if fans_in { top } else { bottom - 1 },
                        side: if place < middle { Side::Left } else { Side::Right },
                    };
                }
            }
        }
    }
    spots
}

/// The spots of `draft`, with each label that stands inside a turn of its link moved to the
/// outside, where it leaves the curve room.
pub(crate) fn turned_outwards(draft: &Arrangement) -> Vec<Spot> {
    let Arrangement { layers, rows, placement, labels, .. } = draft;
    let turn = |(link, &Spot { rank_above, side }): (usize, &Spot)| {
        let x_in = |rank| placement.xs[rows.variables[layers.vertex_in(link, rank)] as usize];
        let x = placement.xs[rows.variable_below(layers, link, rank_above)];
        let bulge = 2.0 * x - x_in(rank_above) - x_in(rank_above + 1);
        let outside = if bulge < 0.0 { Side::Left } else { Side::Right };
        Spot { rank_above, side: if bulge.abs() > SHARP_TURN { outside } else { side } }
    };
    labels.iter().enumerate().map(turn).collect()
}
