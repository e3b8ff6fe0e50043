//! Chooses the row and the side of each link's label.

use crate::fans::{Fans, hot_link};
use crate::layers::Layers;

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
