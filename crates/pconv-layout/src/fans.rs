//! The links that meet each side of a node, from left to right.

use pconv_model::Lists;

use crate::layers::Layers;
use crate::order::Order;

/// A link is hot if it weighs this much, and [`HOT_LEAD`] times as much as any other in its fan.
const HOT_WEIGHT: f64 = 0.05;
const HOT_LEAD: f64 = 2.0;

pub(crate) struct Fans {
    /// The links that leave each node's lower side.
    pub(crate) below: Lists<usize>,
    /// The links that reach its upper side.
    pub(crate) above: Lists<usize>,
}

impl Fans {
    pub(crate) fn new(layers: &Layers, order: &Order) -> Self {
        let sorted_by = |vertex: fn(&Layers, usize) -> usize| {
            let mut links: Vec<usize> = (0..layers.links.len()).collect();
            links.sort_by_key(|&link| order.positions[vertex(layers, link)]);
            links
        };
        let leaving = sorted_by(Layers::second_vertex);
        let reaching = sorted_by(Layers::last_but_one_vertex);
        Self {
            below: Lists::new(layers.nodes, leaving.iter().map(|&l| (layers.links[l].upper, l))),
            above: Lists::new(layers.nodes, reaching.iter().map(|&l| (layers.links[l].lower, l))),
        }
    }
}

/// The place in `fan` of its hot link, if it has one.
pub(crate) fn hot_link(layers: &Layers, fan: &[usize]) -> Option<usize> {
    let weights = fan.iter().map(|&link| layers.links[link].weight).enumerate();
    let (place, most) = weights.clone().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let mut others = weights.filter(|&(other, _)| other != place);
    (most >= HOT_WEIGHT && others.all(|(_, weight)| most >= HOT_LEAD * weight)).then_some(place)
}
