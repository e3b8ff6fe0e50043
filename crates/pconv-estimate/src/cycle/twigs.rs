//! Small calls, each with the tree of routes below it.
//!
//! A parcel would overfill a call that is smaller than itself. So each such call is followed
//! downwards, and takes its cost from what the calls below it have left. That gives small
//! functions their totals, however the parcels fall.

use fastrand::Rng;

use super::{Cycle, Link, Step};
use crate::Cost;
use crate::cost::part;

/// How many frames above a new one are searched for a function that may not recur.
const LOOKBACK: usize = 48;
/// How many of a member's calls may be tried in vain before the rest of an amount is given up.
const MAX_MISSES: usize = 12;
/// After this many, a call will do whose mean cost is too long for the twig.
const MISSES_BEFORE_LONG_CALLS: usize = 8;

/// A forest of routes, and what it leaves for the parcels.
pub(super) struct Twigs {
    /// A step with no parent is an entrance, or a call from a major member.
    pub(super) steps: Vec<Step>,
    /// By step, the cost of the routes through it.
    pub(super) amounts: Vec<Cost>,
    /// By link, the cost that has no route yet.
    pub(super) room: Vec<Cost>,
    /// By link, the part of that which ends there.
    pub(super) ending: Vec<Cost>,
}

struct Grower<'a> {
    cycle: &'a Cycle<'a>,
    twigs: Twigs,
    /// By member, a step that leads to it.
    home: Vec<Option<usize>>,
    /// By link, its cost plus that of the larger links from the same member.
    reach: Vec<f64>,
    /// By member, how many of its links, the largest, are known to have no room.
    used_up: Vec<usize>,
    rng: Rng,
}

pub(super) fn grow(cycle: &Cycle<'_>) -> Twigs {
    let mut reach = vec![0.0; cycle.links.len()];
    for member in 0..cycle.members.len() {
        let mut sum = 0.0;
        for &link in &cycle.links_from[member] {
            sum += cycle.links[link as usize].cost as f64;
            reach[link as usize] = sum;
        }
    }
    let twigs = Twigs {
        steps: Vec::new(),
        amounts: Vec::new(),
        room: cycle.links.iter().map(|link| link.cost.max(link.ending)).collect(),
        ending: cycle.links.iter().map(|link| link.ending).collect(),
    };
    let home = vec![None; cycle.members.len()];
    let used_up = vec![0; cycle.members.len()];
    let mut grower = Grower { cycle, twigs, home, reach, used_up, rng: Rng::with_seed(0) };

    // The calls of minor members are mostly used up by the time that their turn comes.
    let is_from_major =
        |&link: &usize| cycle.links[link].caller.is_none_or(|it| cycle.is_major(it));
    let minor = (0..cycle.links.len()).filter(|&link| cycle.is_minor(link));
    let (first, later): (Vec<usize>, Vec<usize>) = minor.partition(is_from_major);
    for link in first.into_iter().chain(later) {
        if grower.twigs.room[link] > 0 {
            let parent = grower.home_of(cycle.links[link].caller);
            grower.follow(parent, link);
        }
    }
    grower.finish()
}

impl Grower<'_> {
    /// Hands back to the links what found no way on from them.
    fn finish(self) -> Twigs {
        let Twigs { steps, amounts: taken, mut room, ending } = self.twigs;
        let mut amounts: Vec<Cost> = steps.iter().map(|step| step.ending).collect();
        for (index, step) in steps.iter().enumerate().rev() {
            room[step.link] += (taken[index] - amounts[index]).max(0);
            if let Some(parent) = step.parent {
                amounts[parent] += amounts[index];
            }
        }
        Twigs { steps, amounts, room, ending }
    }

    /// The step that a new call from `member` follows: none if parcels start at the member.
    fn home_of(&mut self, mut member: Option<usize>) -> Option<usize> {
        let cycle = self.cycle;
        let mut missing = Vec::new();
        let mut step = None;
        while let Some(minor) = member.filter(|&member| !cycle.is_major(member)) {
            step = self.home[minor];
            if step.is_some() {
                break;
            }
            let link = cycle.likeliest[minor].link;
            missing.push(link);
            member = cycle.links[link].caller;
        }
        for link in missing.into_iter().rev() {
            step = Some(self.add_step(step, link, 0).0);
        }
        step
    }

    /// Routes all that is left of a link.
    fn follow(&mut self, parent: Option<usize>, link: usize) {
        let mut pending = vec![(self.add_step(parent, link, self.twigs.room[link]), Cost::MAX)];
        while let Some(((step, mut amount), limit)) = pending.pop() {
            let Link { callee, cost, .. } = self.cycle.links[self.twigs.steps[step].link];
            let Some(member) = callee else { continue };
            // No call below can be longer than all of those above it together.
            let limit = limit.min(cost);
            let mut misses = 0;
            while amount > 0 && misses < MAX_MISSES {
                let Some(next) = self.choose(member, misses) else { break };
                let is_short = self.cycle.links[next].call_size <= limit as f32
                    || misses > MISSES_BEFORE_LONG_CALLS;
                if is_short && self.may_follow(step, next, amount) {
                    let taken = amount.min(self.twigs.room[next]);
                    amount -= taken;
                    pending.push((self.add_step(Some(step), next, taken), limit));
                } else {
                    misses += 1;
                }
            }
        }
    }

    /// A link from `member` that has room: by chance in proportion to cost, or else in order.
    fn choose(&mut self, member: usize, misses: usize) -> Option<usize> {
        let has_room = |&link: &usize| self.twigs.room[link] > 0;
        let links = &self.cycle.links_from[member];
        let point = self.rng.f64() * self.reach[*links.last()? as usize];
        let place = links.partition_point(|&link| self.reach[link as usize] < point);
        if let Some(link) = links.get(place).map(|&link| link as usize).filter(has_room) {
            return Some(link);
        }
        let used_up = &mut self.used_up[member];
        while !has_room(&(*links.get(*used_up)? as usize)) {
            *used_up += 1;
        }
        let open = links[*used_up..].iter().map(|&link| link as usize).take(4 * MAX_MISSES);
        Some(open.filter(has_room).nth(misses).unwrap_or(links[*used_up] as usize))
    }

    /// Whether `amount` may go on from a step along `link`, by what is certain.
    fn may_follow(&self, step: usize, link: usize, amount: Cost) -> bool {
        let cycle = self.cycle;
        let Link { callee, cost, is_made_once, .. } = cycle.links[link];
        if is_made_once && (amount < cost - cost / 8 || !cycle.is_minor(link)) {
            return false;
        }
        let Some(callee) = callee else { return true };
        let steps = &self.twigs.steps;
        let above = std::iter::successors(Some(step), |&step| steps[step].parent);
        let mut above = above.take(LOOKBACK).map(|step| steps[step].link);
        if cycle.node(callee).may_recur {
            // Going round a loop twice would only use up the link.
            above.all(|earlier| earlier != link)
        } else {
            above
                .map(|it| cycle.links[it])
                .all(|it| it.callee != Some(callee) && it.caller != Some(callee))
        }
    }

    /// Takes `amount` from a link. Gives the new step, and how much goes on from it.
    fn add_step(&mut self, parent: Option<usize>, link: usize, amount: Cost) -> (usize, Cost) {
        let Twigs { steps, amounts, room, ending } = &mut self.twigs;
        // A small amount ends as early as it can. Left in part at every step, it would make
        // several stacks that are each too small to see.
        let ends_here = if amount < self.cycle.parcel / 2 {
            amount.min(ending[link])
        } else {
            part(amount, ending[link], room[link].max(1))
        };
        room[link] -= amount;
        ending[link] -= ends_here;
        if let Some(callee) = self.cycle.links[link].callee {
            self.home[callee].get_or_insert(steps.len());
        }
        amounts.push(amount);
        steps.push(Step { parent, link, ending: ends_here });
        (steps.len() - 1, amount - ends_here)
    }
}
