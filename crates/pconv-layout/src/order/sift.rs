//! Global sifting: each node, and each link's whole run of waypoints, is moved in turn to the place
//! where it crosses least.
//!
//! These blocks stand in one sequence, from which the order of every rank follows. Only segments
//! between different blocks are listed, so the cost does not grow with the length of links.

use fastrand::Rng;
use pconv_model::Lists;

use super::Order;
use crate::layers::Layers;
use crate::topological::topological_order;

/// How many places a link may be drawn out to save one crossing.
const CROSSING_PRICE: i64 = 60;
/// How many times harder the hottest link resists that.
const HEAT: f64 = 16.0;

/// The graph of blocks: the nodes, then the links that have waypoints.
pub(super) struct Sifter<'a> {
    layers: &'a Layers,
    /// The block of each vertex.
    blocks: Vec<u32>,
    /// The first and last vertex of each block.
    ends: Vec<(usize, usize)>,
    /// For each rank, the segments that lead down from it to another block.
    joints: Lists<(u32, u32)>,
    /// For each rank, the blocks that go on to the next.
    runs: Lists<u32>,
}

struct Sequence {
    blocks: Vec<u32>,
    places: Vec<u32>,
    /// The change in crossings when the sifted block passes each place from left to right.
    changes: Vec<i32>,
    neighbours: Vec<u32>,
}

impl<'a> Sifter<'a> {
    pub(super) fn new(layers: &'a Layers) -> Self {
        let mut blocks: Vec<u32> = (0..layers.nodes as u32).collect();
        let mut ends: Vec<(usize, usize)> = (0..layers.nodes).map(|node| (node, node)).collect();
        for waypoints in (0..layers.links.len()).map(|link| layers.waypoints(link)) {
            if !waypoints.is_empty() {
                blocks.resize(waypoints.end, ends.len() as u32);
                ends.push((waypoints.start, waypoints.end - 1));
            }
        }
        let segments = (0..layers.vertices()).flat_map(|upper| {
            let rank = layers.ranks[upper];
            let blocks = &blocks;
            let lowers = layers.below[upper].iter();
            lowers.map(move |&lower| (rank, (blocks[upper], blocks[lower as usize])))
        });
        let joints = Lists::new(layers.rank_count, segments.clone().filter(|(_, (a, b))| a != b));
        let inner = segments.filter(|(_, (a, b))| a == b).map(|(rank, (block, _))| (rank, block));
        let runs = Lists::new(layers.rank_count, inner);
        Self { layers, blocks, ends, joints, runs }
    }

    /// About how many steps one round takes.
    pub(super) fn round_cost(&self) -> u64 {
        let segments = |rank: usize| (self.joints[rank].len() + self.runs[rank].len()) as u64;
        let by_rank = (0..self.layers.rank_count)
            .map(|rank| 3 * self.joints[rank].len() as u64 * segments(rank));
        1 + (self.ends.len() as u64).pow(2) + by_rank.sum::<u64>() + 20 * self.blocks.len() as u64
    }

    /// Sifts every block `rounds` times. The result never has more crossings.
    pub(super) fn sift(&self, mut order: Order, rounds: u64, random: &mut Rng) -> Order {
        for _ in 0..rounds {
            if order.crossings == 0 {
                break;
            }
            let mut sequence = self.sequence(&order);
            let mut turns = sequence.blocks.clone();
            random.shuffle(&mut turns);
            for block in turns {
                self.tally(block, &mut sequence);
                let best = sequence.least_crossed(random.bool());
                sequence.move_to(block, best);
            }
            order = self.order(&sequence);
        }
        order
    }

    /// Sifts with a price on the distance between joined blocks too. That brings back the links
    /// that went around the whole drawing to save a crossing or two.
    pub(super) fn shorten(&self, order: &Order, rounds: u64) -> Order {
        let joints = (0..self.layers.links.len()).flat_map(|index| {
            let link = self.layers.links[index];
            let pull = 1 + (HEAT * link.weight) as i64;
            let run = self.layers.waypoints(index).next().map(|first| self.blocks[first] as usize);
            let first = (link.upper, run.unwrap_or(link.lower));
            let joints = [first].into_iter().chain(run.map(|run| (run, link.lower)));
            joints.flat_map(move |(a, b)| [(a, (b, pull)), (b, (a, pull))])
        });
        let pulls = Lists::new(self.ends.len(), joints);
        let mut sequence = self.sequence(order);
        let mut stops = Vec::new();
        for block in (0..rounds).flat_map(|_| (0..self.ends.len() as u32).rev()) {
            self.tally(block, &mut sequence);
            stops.clear();
            stops.extend(pulls[block as usize].iter().map(|&(b, pull)| (sequence.places[b], pull)));
            stops.sort_unstable();
            let best = sequence.least_stretched(&stops);
            sequence.move_to(block, best);
        }
        self.order(&sequence)
    }

    fn sequence(&self, order: &Order) -> Sequence {
        let block_of = |vertex: u32| self.blocks[vertex as usize] as usize;
        let side_by_side = order.rows.iter().flat_map(|row| row.windows(2));
        let pairs = side_by_side.map(|pair| (block_of(pair[0]), block_of(pair[1])));
        let count = self.ends.len();
        let blocks = topological_order(count, pairs).into_iter().map(|b| b as u32).collect();
        let (places, changes) = (vec![0; count], vec![0; count]);
        let mut sequence = Sequence { blocks, places, changes, neighbours: Vec::new() };
        sequence.number(0..count);
        sequence
    }

    fn order(&self, sequence: &Sequence) -> Order {
        let mut rows = vec![Vec::new(); self.layers.rank_count];
        for &block in &sequence.blocks {
            let (first, last) = self.ends[block as usize];
            (first..=last).for_each(|vertex| rows[self.layers.ranks[vertex]].push(vertex as u32));
        }
        Order::from_rows(self.layers, rows)
    }

    /// Fills in the `changes` for `block`.
    fn tally(&self, block: u32, sequence: &mut Sequence) {
        let (first, last) = self.ends[block as usize];
        let (top, bottom) = (self.layers.ranks[first], self.layers.ranks[last]);
        let runs = |rank: usize| self.runs[rank].iter().map(|&run| (run, run));
        let block_of = |&vertex: &u32| self.blocks[vertex as usize];
        if top > 0 {
            let others = self.joints[top - 1].iter().map(|&(upper, lower)| (lower, upper));
            let above = self.layers.above[first].iter().map(block_of);
            sequence.tally_end(block, above, others.chain(runs(top - 1)));
        }
        let below = self.layers.below[last].iter().map(block_of);
        sequence.tally_end(block, below, self.joints[bottom].iter().copied().chain(runs(bottom)));

        // A run crosses a joint while it stands between the joint's ends.
        for &(upper, lower) in (top..bottom).flat_map(|rank| &self.joints[rank]) {
            let (a, b) = (sequence.places[upper as usize], sequence.places[lower as usize]);
            sequence.changes[a.min(b) as usize] += 1;
            sequence.changes[a.max(b) as usize] -= 1;
        }
    }
}

impl Sequence {
    fn number(&mut self, places: std::ops::Range<usize>) {
        for place in places {
            self.places[self.blocks[place] as usize] = place as u32;
        }
    }

    /// Tallies the segments from `block` to `neighbours` against the `others` between the same two
    /// ranks, each given by its end in the block's rank and its far end.
    fn tally_end(
        &mut self,
        block: u32,
        neighbours: impl Iterator<Item = u32>,
        others: impl Iterator<Item = (u32, u32)>,
    ) {
        self.neighbours.clear();
        self.neighbours.extend(neighbours.map(|neighbour| self.places[neighbour as usize]));
        if self.neighbours.is_empty() {
            return;
        }
        others.filter(|&(near, _)| near != block).for_each(|(near, far)| {
            let far = self.places[far as usize];
            let change: i32 = self.neighbours.iter().map(|own| far.cmp(own) as i32).sum();
            self.changes[self.places[near as usize] as usize] += change;
        });
    }

    /// Takes the leftmost or rightmost of equally good places, which lets the search drift on.
    fn least_crossed(&self, rightmost: bool) -> usize {
        let (mut crossings, mut least, mut best) = (0, 0, 0);
        let slack = i32::from(rightmost);
        for (place, &change) in self.changes.iter().enumerate() {
            crossings += change;
            if crossings < least + slack {
                (least, best) = (crossings, place + 1);
            }
        }
        best
    }

    /// The best place for a block that is pulled towards the sorted `(place, pull)` of `stops`.
    fn least_stretched(&self, stops: &[(u32, i64)]) -> usize {
        let mut slope = -stops.iter().map(|&(_, pull)| pull).sum::<i64>();
        let mut stops = stops.iter().peekable();
        let (mut cost, mut least, mut best) = (0, 0, 0);
        for (place, &change) in self.changes.iter().enumerate() {
            cost += CROSSING_PRICE * i64::from(change) + slope;
            while let Some((_, pull)) = stops.next_if(|stop| stop.0 as usize == place) {
                slope += 2 * pull;
                cost += pull;
            }
            if cost < least {
                (least, best) = (cost, place + 1);
            }
        }
        best
    }

    /// Moves `block` to just before the block at `best`, and clears the tally.
    fn move_to(&mut self, block: u32, best: usize) {
        self.changes.fill(0);
        let place = self.places[block as usize] as usize;
        if best > place {
            self.blocks[place..best].rotate_left(1);
            self.number(place..best);
        } else {
            self.blocks[best..=place].rotate_right(1);
            self.number(best..place + 1);
        }
    }
}
