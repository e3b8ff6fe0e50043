//! Paths from the entrance of a cycle to one of its members.

use std::collections::BinaryHeap;
use std::ops::Range;

use fastrand::Rng;

use super::graph::Graph;
use super::network::Entrance;
use crate::Cost;

/// The most calls in a walk.
pub(super) const LONGEST_WALK: usize = 256;

/// The weight of a call that has no cost. It may be the only way to a function that has some.
const FAINT: f64 = 1e-6;

/// A call between two members of a cycle, or all entrances to one member.
#[derive(Clone, Copy)]
pub(super) struct Link {
    /// `None` is outside the cycle.
    pub(super) caller: Option<usize>,
    pub(super) callee: usize,
    pub(super) cost: f64,
}

/// A cycle's calls, with members numbered from 0. A path is a list of links, outermost first.
pub(super) struct Walker {
    /// Sorted by callee.
    pub(super) links: Vec<Link>,
    /// By member, where its links start; then the end of `links`.
    first_link: Vec<usize>,
    /// By link, its weight plus those of the earlier links to the same member.
    reach: Vec<f64>,
    may_recur: Vec<bool>,
    /// By link, whether it spans its caller's total and never nests, as `exec` calling a script
    /// does. Then only the caller's outermost call can have made it.
    is_outermost: Vec<bool>,
    /// By member, its last place on the path that is being shortened.
    place_of: Vec<Option<usize>>,
    /// By place on that path, the same member's place before, and the last place of a new member.
    history: Vec<(Option<usize>, usize)>,
    upwards: Vec<usize>,
    rng: Rng,
}

impl Walker {
    /// `members` is sorted.
    pub(super) fn new(graph: &Graph, members: &[usize], entrances: &[Vec<Entrance>]) -> Self {
        let (mut links, mut first_link, mut reach) = (Vec::new(), vec![0], Vec::new());
        for (callee, &function) in members.iter().enumerate() {
            let inner = graph.calls[graph.calls_to(function)].iter().filter_map(|call| {
                Some((Some(members.binary_search(&call.caller).ok()?), call.cost))
            });
            let outer = entrances[callee].iter().map(|way| way.weight).reduce(Cost::saturating_add);
            let mut sum = 0.0;
            for (caller, cost) in inner.chain(outer.map(|cost| (None, cost))) {
                links.push(Link { caller, callee, cost: cost as f64 });
                sum += cost as f64 + FAINT;
                reach.push(sum);
            }
            first_link.push(links.len());
        }
        let function = |member: usize| &graph.functions[members[member]];
        let is_outermost = |link: &Link| {
            let spans =
                |caller| graph.has_totals && link.cost >= 0.99 * function(caller).total as f64;
            !function(link.callee).may_recur && link.caller.is_some_and(spans)
        };
        Self {
            is_outermost: links.iter().map(is_outermost).collect(),
            links,
            first_link,
            reach,
            may_recur: members.iter().map(|&member| graph.functions[member].may_recur).collect(),
            place_of: vec![None; members.len()],
            history: Vec::new(),
            upwards: Vec::new(),
            rng: Rng::with_seed(0),
        }
    }

    /// For each member, the last link of its likeliest path. Callers come before their callees.
    pub(super) fn likeliest_links(&self) -> Vec<usize> {
        let members = self.may_recur.len();
        let mut links_from: Vec<Vec<usize>> = vec![Vec::new(); members + 1];
        for (index, link) in self.links.iter().enumerate() {
            links_from[link.caller.unwrap_or(members)].push(index);
        }
        let chance = |index: usize| {
            let link = self.links[index];
            (link.cost + FAINT) / self.reach[self.first_link[link.callee + 1] - 1]
        };
        // The bits of a float that is not negative have its order.
        let mut frontier: BinaryHeap<(u64, usize)> =
            links_from[members].iter().map(|&link| (chance(link).to_bits(), link)).collect();
        let mut is_reached = vec![false; members];
        let mut chosen = Vec::with_capacity(members);
        while let Some((bits, link)) = frontier.pop() {
            let member = self.links[link].callee;
            if !std::mem::replace(&mut is_reached[member], true) {
                chosen.push(link);
                let onward =
                    |&next: &usize| ((f64::from_bits(bits) * chance(next)).to_bits(), next);
                frontier.extend(links_from[member].iter().map(onward));
            }
        }
        chosen
    }

    /// Walks up from `member`, to each caller as often as its calls cost, and puts the way back down
    /// in `path`. False if the walk does not leave the cycle in time.
    pub(super) fn walk(&mut self, member: usize, path: &mut Vec<usize>) -> bool {
        self.upwards.clear();
        let first = self.draw_link(member, None);
        self.walk_on(first, &[], path)
    }

    /// Like [`walk`](Self::walk), but it leaves `old` at a random place, and may join it again.
    /// Changes add up in this way to paths that a single walk would hardly ever take.
    pub(super) fn vary(&mut self, old: &[usize], path: &mut Vec<usize>) -> bool {
        let start = self.rng.u32(0..old.len() as u32) as usize;
        let has_choice = |&link: &usize| self.links_to(self.links[link].callee).len() > 1;
        let Some(fork) = old[..=start].iter().rposition(has_choice) else { return false };
        self.upwards.clear();
        self.upwards.extend(old[fork + 1..].iter().rev());
        let first = self.draw_link(self.links[old[fork]].callee, Some(old[fork]));
        self.walk_on(first, &old[..=fork], path)
    }

    fn links_to(&self, member: usize) -> Range<usize> {
        self.first_link[member]..self.first_link[member + 1]
    }

    /// A random link to `member`, other than `avoided`.
    fn draw_link(&mut self, member: usize, avoided: Option<usize>) -> usize {
        let Range { start, end } = self.links_to(member);
        if end - start == 1 {
            return start;
        }
        let gap = avoided.map_or(0.0, |link| self.links[link].cost + FAINT);
        let mut point = self.rng.f64() * (self.reach[end - 1] - gap);
        if avoided.is_some_and(|link| point >= self.reach[link] - gap) {
            point += gap;
        }
        start + self.reach[start..end - 1].partition_point(|&reach| reach <= point)
    }

    fn walk_on(&mut self, mut link: usize, joinable: &[usize], path: &mut Vec<usize>) -> bool {
        // Joining at one place in each walk, and not at any, saves a search at each step.
        let joint = self.rng.u32(0..=joinable.len() as u32) as usize;
        let joined_member = joinable.get(joint).map(|&link| self.links[link].callee);
        loop {
            self.upwards.push(link);
            match self.links[link].caller {
                None => break,
                caller if caller == joined_member => {
                    self.upwards.extend(joinable[..=joint].iter().rev());
                    break;
                }
                Some(_) if self.upwards.len() >= LONGEST_WALK => return false,
                Some(caller) => link = self.draw_link(caller, None),
            }
        }
        self.shorten(path);
        path.len() <= LONGEST_WALK
    }

    /// Leaves out the loops that add no function to the stack, and those that cannot have happened.
    fn shorten(&mut self, path: &mut Vec<usize>) {
        path.clear();
        for index in (0..self.upwards.len()).rev() {
            let link = self.upwards[index];
            let Link { caller, callee: member, .. } = self.links[link];
            if self.is_outermost[link]
                && self.place_of[member].is_none()
                && let Some(first) =
                    path.iter().position(|&it| Some(self.links[it].callee) == caller)
            {
                self.go_back(path, first + 1);
            }
            let newest = self.history.last().map_or(0, |&(_, newest)| newest);
            match self.place_of[member] {
                Some(place) if newest <= place || !self.may_recur[member] => {
                    self.go_back(path, place + 1);
                }
                before => {
                    self.history.push((before, if before.is_some() { newest } else { path.len() }));
                    self.place_of[member] = Some(path.len());
                    path.push(link);
                }
            }
        }
        self.history.clear();
        path.iter().for_each(|&link| self.place_of[self.links[link].callee] = None);
    }

    fn go_back(&mut self, path: &mut Vec<usize>, length: usize) {
        for (link, (before, _)) in path.drain(length..).zip(self.history.drain(length..)).rev() {
            self.place_of[self.links[link].callee] = before;
        }
    }
}
