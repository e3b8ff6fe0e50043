//! The ranked graph, with a waypoint wherever a link passes a rank.

use pconv_model::Lists;

use crate::cycles::Link;

/// Vertices are the nodes, then the waypoints of each link from the top down. A segment joins
/// two vertices of neighbouring ranks.
pub(crate) struct Layers {
    pub(crate) nodes: usize,
    pub(crate) links: Vec<Link>,
    /// The rank of each vertex.
    pub(crate) ranks: Vec<usize>,
    pub(crate) rank_count: usize,
    /// The far ends of each vertex's segments.
    pub(crate) above: Lists<u32>,
    pub(crate) below: Lists<u32>,
    /// Each link's first waypoint, and one more entry for the end.
    first_waypoints: Vec<usize>,
    /// The link of each waypoint.
    owners: Vec<u32>,
}

impl Layers {
    pub(crate) fn new(mut ranks: Vec<usize>, links: Vec<Link>) -> Self {
        let nodes = ranks.len();
        let rank_count = crate::rank::count(&ranks);
        let mut first_waypoints = Vec::with_capacity(links.len() + 1);
        let mut owners = Vec::new();
        let mut segments = Vec::new();
        for (index, link) in links.iter().enumerate() {
            first_waypoints.push(ranks.len());
            let mut upper = link.upper as u32;
            for rank in ranks[link.upper] + 1..ranks[link.lower] {
                segments.push((upper, ranks.len() as u32));
                upper = ranks.len() as u32;
                ranks.push(rank);
                owners.push(index as u32);
            }
            segments.push((upper, link.lower as u32));
        }
        first_waypoints.push(ranks.len());
        let above = Lists::new(ranks.len(), segments.iter().map(|&(a, b)| (b as usize, a)));
        let below = Lists::new(ranks.len(), segments.iter().map(|&(a, b)| (a as usize, b)));
        Self { nodes, links, ranks, rank_count, above, below, first_waypoints, owners }
    }

    pub(crate) fn vertices(&self) -> usize {
        self.ranks.len()
    }

    pub(crate) fn waypoints(&self, link: usize) -> std::ops::Range<usize> {
        self.first_waypoints[link]..self.first_waypoints[link + 1]
    }

    /// The link that `vertex` is a waypoint of, if it is not a node.
    pub(crate) fn owner(&self, vertex: usize) -> Option<usize> {
        vertex.checked_sub(self.nodes).map(|waypoint| self.owners[waypoint] as usize)
    }

    /// The vertex of `link` in `rank`, which it must reach.
    pub(crate) fn vertex_in(&self, link: usize, rank: usize) -> usize {
        let Link { upper, lower, .. } = self.links[link];
        match rank - self.ranks[upper] {
            0 => upper,
            steps => self.waypoints(link).nth(steps - 1).unwrap_or(lower),
        }
    }

    /// The vertex that `link` reaches first.
    pub(crate) fn second_vertex(&self, link: usize) -> usize {
        self.waypoints(link).next().unwrap_or(self.links[link].lower)
    }

    /// The vertex that `link` passes last.
    pub(crate) fn last_but_one_vertex(&self, link: usize) -> usize {
        self.waypoints(link).next_back().unwrap_or(self.links[link].upper)
    }
}
