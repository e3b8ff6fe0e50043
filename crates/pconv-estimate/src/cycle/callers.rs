//! The choices of a walk: each member's callers, and how likely each is.

use foldhash::HashMap;

use super::misfit::Misfit;
use super::twigs::Twigs;
use super::{Cycle, Link};
use crate::Cost;
use crate::pairing::FROM_OUTSIDE;

/// No member, link or anchor. A plain number keeps a [`Way`] small and the walks quick.
pub(super) const NONE: u32 = u32::MAX;

/// The error, in parcels, that doubles or halves the weight of a link.
const STEERING: f32 = 4.0;
/// The urgency of a member whose callers all have the right totals.
const LEAST_URGENCY: f32 = 0.1;
/// Pairs may be wrong, so a link that they use up keeps its weight divided by this.
const UNCLAIMED: Cost = 256;

/// What a walk needs to know of a link.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub(super) caller: u32,
    pub(super) callee: u32,
    pub(super) anchor: u32,
    /// The link under which this one was most likely made.
    pub(super) partner: u32,
    pub(super) cost: f32,
    pub(super) call_size: f32,
    /// Its weight while no total is off.
    weight: f32,
    pub(super) is_made_once: bool,
    pub(super) caller_may_recur: bool,
}

pub(super) struct Callers {
    /// By link.
    ways: Vec<Way>,
    /// The links to each member, largest first, each with the running sum of their weights.
    choices: Vec<(u32, f32)>,
    /// By member, where its choices start; then the end of `choices`.
    first_choice: Vec<u32>,
    /// By member, how much a change of caller there could mend. Zero if it has no choice.
    urgency: Vec<f32>,
    /// Links below this cost have no total of their own to fit.
    parcel: f32,
}

impl Callers {
    pub(super) fn new(cycle: &Cycle<'_>, twigs: &Twigs, anchor_of: &[Option<usize>]) -> Self {
        let number = |index: Option<usize>| index.map_or(NONE, |index| index as u32);
        let partners = partners(cycle);
        let weights = weights(cycle, twigs, &partners);
        let way = |(index, link): (usize, &Link)| Way {
            caller: number(link.caller),
            callee: number(link.callee),
            anchor: number(anchor_of[index]),
            partner: number(partners[index]),
            cost: link.cost as f32,
            call_size: link.call_size,
            weight: weights[index] as f32,
            is_made_once: link.is_made_once,
            caller_may_recur: link.caller.is_none_or(|member| cycle.node(member).may_recur),
        };
        let mut ways: Vec<Way> = cycle.links.iter().enumerate().map(way).collect();

        let mut choices = Vec::new();
        let mut first_choice = vec![0];
        let mut urgency = Vec::with_capacity(cycle.members.len());
        for member in 0..cycle.members.len() {
            let links = &cycle.links_to[member];
            let is_used_up = links.iter().all(|&link| weights[link as usize] <= 0);
            let mut sum = 0.0;
            for &link in links {
                let way = &mut ways[link as usize];
                if is_used_up {
                    way.weight = way.cost + 1e-3;
                }
                if way.weight > 0.0 {
                    sum += way.weight;
                    choices.push((link, sum));
                }
            }
            let has_choice = choices.len() > first_choice[member] as usize + 1;
            urgency.push(if has_choice { LEAST_URGENCY } else { 0.0 });
            first_choice.push(choices.len() as u32);
        }
        Self { ways, choices, first_choice, urgency, parcel: cycle.parcel as f32 }
    }

    pub(super) fn member_count(&self) -> usize {
        self.urgency.len()
    }

    pub(super) fn way(&self, link: u32) -> &Way {
        &self.ways[link as usize]
    }

    pub(super) fn choices(&self, member: u32) -> &[(u32, f32)] {
        let member = member as usize;
        &self.choices[self.first_choice[member] as usize..self.first_choice[member + 1] as usize]
    }

    pub(super) fn urgency(&self, member: u32) -> f32 {
        self.urgency[member as usize]
    }

    /// Steers the next walks towards the links that lack cost, and away from those with too much.
    pub(super) fn steer(&mut self, misfit: &Misfit) {
        let error = |link: u32| match self.ways[link as usize] {
            Way { anchor: NONE, cost, .. } if cost < self.parcel => 0.0,
            Way { anchor: NONE, .. } => misfit.error_of_link(link as usize),
            Way { anchor, .. } => misfit.error_under_anchor(anchor as usize),
        };
        let is_major = |&(link, _): &(u32, f32)| self.ways[link as usize].cost >= self.parcel;
        let lack = |member: usize| {
            let major = self.choices(member as u32).iter().take_while(|choice| is_major(choice));
            major.map(|&(link, _)| error(link)).fold(0.0, f32::min)
        };
        let lacks: Vec<f32> = (0..self.member_count()).map(lack).collect();

        for (member, ends) in self.first_choice.windows(2).enumerate() {
            let choices = &mut self.choices[ends[0] as usize..ends[1] as usize];
            if choices.len() < 2 || !is_major(&choices[0]) {
                continue;
            }
            let mut sum = 0.0;
            let mut worst: f32 = 0.0;
            for choice in choices {
                let Way { caller, weight, caller_may_recur, .. } = self.ways[choice.0 as usize];
                let mut error = error(choice.0);
                // A function that has its total may still be needed once more on some stacks, as
                // the way to a caller that lacks cost.
                if caller != NONE && caller_may_recur && is_major(choice) {
                    let lack = lacks[caller as usize];
                    error = (error + lack).max(error.min(lack));
                }
                let factor = 1.0 + error.abs() / STEERING;
                sum += if error < 0.0 { weight * factor } else { weight / factor };
                choice.1 = sum;
                worst = worst.max(error.abs());
            }
            self.urgency[member] = LEAST_URGENCY + worst;
        }
    }

    /// Makes every anchor a link like any other.
    pub(super) fn release_anchors(&mut self) {
        for way in &mut self.ways {
            way.anchor = NONE;
        }
    }
}

/// By link, the link under which it was most likely made.
fn partners(cycle: &Cycle<'_>) -> Vec<Option<usize>> {
    let mut link_of_call = HashMap::default();
    let mut link_from_outside = HashMap::default();
    for (index, link) in cycle.links.iter().enumerate().take_while(|it| it.1.cost >= cycle.parcel) {
        match (link.callee, cycle.calls[index]) {
            (Some(_), Some(call)) => link_of_call.insert(call, index),
            (Some(member), None) => link_from_outside.insert(member, index),
            (None, _) => None,
        };
    }
    let partner = |link: usize| match cycle.pairs.made_under[cycle.calls[link]?]? {
        FROM_OUTSIDE => link_from_outside.get(&cycle.links[link].caller?).copied(),
        call => link_of_call.get(&call).copied(),
    };
    (0..cycle.links.len()).map(partner).collect()
}

/// By link, the cost that goes on through its callee and that neither twigs nor pairs have taken.
fn weights(cycle: &Cycle<'_>, twigs: &Twigs, partners: &[Option<usize>]) -> Vec<Cost> {
    let onward = |link: usize| twigs.room[link] - twigs.ending[link];
    let mut weights: Vec<Cost> = (0..partners.len()).map(onward).collect();
    for (link, partner) in partners.iter().enumerate() {
        let Some(partner) = *partner else { continue };
        let may_nest = cycle.call(partner).is_some_and(|call| call.may_recur);
        if !(may_nest && cycle.links[link].is_made_once) {
            let least = onward(partner) / UNCLAIMED + 1;
            weights[partner] = (weights[partner] - twigs.room[link]).max(least);
        }
    }
    weights
}
