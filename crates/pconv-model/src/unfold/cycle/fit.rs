//! Gives the parcels routes, and changes them until the totals fit.
//!
//! The figures here were chosen with `cargo xtask bench estimates`. Errors are in parcels, of which
//! about twenty make a point.

use std::mem::swap;

use super::callers::Callers;
use super::misfit::Misfit;
use super::parcel::{Content, Parcel, Route};
use super::parcels::Parcels;
use super::twigs::Twigs;
use super::walk::{Strictness, Walker};
use super::{Cycle, PARCELS};

/// A parcel of this size gets the best of `WALKS_IF_LARGE` first routes. A smaller one gets the
/// first of `WALKS_IF_SMALL` that exceeds no total.
const LARGE: f32 = 4.0;
const WALKS_IF_LARGE: usize = 32;
const WALKS_IF_SMALL: usize = 3;
/// How often the anchors of at least `TELLING_ANCHOR` are placed anew, at most.
const ATTEMPTS: usize = 6;
const TELLING_ANCHOR: f32 = 16.0;
/// The most rounds, and how many changes a parcel is offered in its turn.
const ROUNDS: usize = 12;
const OFFERS: usize = 3;
/// The fit is done when no total is off by more than this.
const GOOD_ENOUGH: f32 = 18.0;
/// The same once anchors are released. Routes are then long, and each round takes more time.
const GOOD_ENOUGH_IF_RELEASED: f32 = 24.0;
/// When the worst error hardly shrinks, the fit ends if it is within this, and else anchors are
/// released.
const BEARABLE: f32 = 30.0;
/// When it does not shrink at all after that, the fit ends if it is within this.
const BEARABLE_IF_RELEASED: f32 = 40.0;
/// Anchors that exceed no total by more than this are not placed anew.
const SMALL_EXCESS: f32 = 14.0 / 3.0;
/// A parcel whose forks have less urgency than this gets only some of its turns.
const CALM: f32 = 20.0;
/// How much harm a change may do and still be kept, on average.
const TOLERANCE: f32 = 3.0;

struct Fitter<'a> {
    cycle: &'a Cycle<'a>,
    parcels: Vec<Parcel>,
    /// How many of the first parcels are anchors.
    anchors: usize,
    misfit: Misfit,
    walker: Walker,
    offer: Route,
}

pub(super) fn fit(cycle: &Cycle<'_>, twigs: &Twigs) -> Vec<Parcel> {
    let mut misfit = Misfit::new(cycle);
    let Parcels { all: parcels, anchor_of, anchors } = Parcels::new(cycle, twigs, &misfit);
    misfit.add_anchors(&parcels[..anchors]);
    let walker = Walker::new(Callers::new(cycle, twigs, &anchor_of));
    let mut fitter = Fitter { cycle, parcels, anchors, misfit, walker, offer: Route::default() };
    fitter.place_all();

    // A cycle with few parcels, as in a profile of a few hundred samples, has to fit more closely.
    let entering = cycle.links.iter().filter(|link| link.caller.is_none());
    let parcels: f32 = entering.map(|link| fitter.misfit.in_parcels(link.cost)).sum();
    let strictness = (PARCELS as f32 / 2.0 / parcels.max(1.0)).max(1.0);
    let mut before = f32::INFINITY;
    let mut is_released = false;
    for round in 0..ROUNDS {
        let worst = strictness * fitter.misfit.worst_error();
        let good_enough = if is_released { GOOD_ENOUGH_IF_RELEASED } else { GOOD_ENOUGH };
        let is_stuck = round >= 2 && worst > 0.85 * before;
        if (round >= 2 && worst < good_enough)
            || (is_stuck && worst <= BEARABLE)
            || (is_released && worst >= before && worst <= BEARABLE_IF_RELEASED)
        {
            break;
        }
        if is_stuck && fitter.anchors > 0 {
            fitter.release_anchors();
            is_released = true;
        }
        before = worst;
        fitter.walker.callers.steer(&fitter.misfit);
        for index in fitter.anchors..fitter.parcels.len() {
            fitter.improve(index);
        }
        fitter.misfit.press();
    }
    fitter.parcels
}

impl Fitter<'_> {
    /// Gives every parcel its first route, the largest first.
    fn place_all(&mut self) {
        let anchors = &self.parcels[..self.anchors];
        let telling = anchors.partition_point(|anchor| anchor.size >= TELLING_ANCHOR);
        // An anchor in the wrong place can leave a later one no room.
        let empty = self.misfit.clone();
        let mut least_excess = f32::INFINITY;
        let mut best = Vec::new();
        for _ in 0..ATTEMPTS {
            (0..telling).for_each(|index| self.place(index));
            let excess = self.misfit.worst_excess();
            if excess < least_excess {
                least_excess = excess;
                best = self.parcels[..telling].iter().map(|it| it.route.clone()).collect();
            }
            self.misfit.clone_from(&empty);
            if excess < SMALL_EXCESS {
                break;
            }
        }
        for (index, route) in best.into_iter().enumerate() {
            self.parcels[index].route = route;
            self.settle(index);
        }
        (telling..self.parcels.len()).for_each(|index| self.place(index));
    }

    fn place(&mut self, index: usize) {
        if self.parcels[index].start.is_some() {
            let is_large = self.parcels[index].size >= LARGE;
            let walks = if is_large { WALKS_IF_LARGE } else { WALKS_IF_SMALL };
            let mut best = None;
            if is_large {
                self.try_walks(index, Strictness::Pairs, walks, &mut best);
            }
            if best.is_none_or(|(_, exceeds)| exceeds) {
                self.try_walks(index, Strictness::Certain, walks, &mut best);
            }
            for strictness in [Strictness::Certain, Strictness::Loose] {
                if best.is_none() {
                    self.try_walks(index, strictness, 2 * WALKS_IF_SMALL, &mut best);
                }
            }
            self.walker.strictness = Strictness::Certain;
            if best.is_none() {
                self.take_likeliest_route(index);
            }
        }
        self.settle(index);
    }

    /// Gives a parcel any route that beats `best`: the lowest price so far, and whether that route
    /// exceeds a total.
    fn try_walks(
        &mut self,
        index: usize,
        strictness: Strictness,
        walks: usize,
        best: &mut Option<(f32, bool)>,
    ) {
        self.walker.strictness = strictness;
        for _ in 0..walks {
            let parcel = &self.parcels[index];
            let is_found = self.walker.fresh(index, parcel, &mut self.offer);
            if !is_found || (best.is_some() && self.offer == parcel.route) {
                continue;
            }
            let (price, exceeds) = self.misfit.first_price(parcel, &self.offer);
            let price = price + self.distance_to_anchor(parcel);
            // A tie goes to the earlier route, which is more often the likelier one.
            if best.is_none_or(|(lowest, _)| price < lowest - 0.1) {
                *best = Some((price, exceeds));
                swap(&mut self.parcels[index].route, &mut self.offer);
            }
            if !exceeds && self.parcels[index].size < LARGE {
                break;
            }
        }
    }

    /// How many folders, up to three, part an anchor's file from that of the anchor that it is
    /// offered. A module is mostly imported by another of its own package.
    fn distance_to_anchor(&self, parcel: &Parcel) -> f32 {
        let (Content::Anchor, Some(above)) = (&parcel.content, self.offer.anchor) else {
            return 0.0;
        };
        let file = |anchor: &Parcel| self.cycle.file_of(anchor.route.links[0] as usize).as_bytes();
        let ours = file(parcel);
        let theirs = file(&self.parcels[above]);
        let shared = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
        let folders = |path: &[u8]| path[shared..].iter().filter(|it| b"/\\".contains(it)).count();
        (folders(ours).min(2) + folders(theirs).min(1)) as f32
    }

    /// Unlike a walk, this route always exists.
    fn take_likeliest_route(&mut self, index: usize) {
        let Parcel { start, fixed, route, .. } = &mut self.parcels[index];
        route.links.truncate(*fixed);
        route.anchor = None;
        let mut member = *start;
        while let Some(link) = member.map(|member| self.cycle.likeliest[member].link) {
            let anchor = self.walker.callers.way(link as u32).anchor as usize;
            if anchor < index {
                route.anchor = Some(anchor);
                return;
            }
            route.links.push(link as u32);
            member = self.cycle.links[link].caller;
        }
    }

    /// Counts a parcel on its route.
    fn settle(&mut self, index: usize) {
        self.parcels[index].is_impossible = self.misfit.add(&self.parcels[index]);
        if index < self.anchors {
            self.misfit.set_anchor(index, &self.parcels[index].route);
        }
    }

    /// Offers a parcel changes to its route. It takes those that lower the misfit, and others with
    /// a chance that falls with the harm, so that the routes stay as varied as the totals allow.
    fn improve(&mut self, index: usize) {
        let parcel = &mut self.parcels[index];
        // Small parcels change little, and get fewer turns.
        let turn = self.walker.rng.f32() / parcel.size;
        if turn > 2.0 && !parcel.is_impossible {
            return;
        }
        if self.walker.find_forks(parcel) < turn * CALM && !parcel.is_impossible {
            return;
        }
        self.misfit.remove(parcel);
        let mut price = self.misfit.price(parcel, &parcel.route);
        for _ in 0..if parcel.size > 2.0 { 4 * OFFERS } else { OFFERS } {
            if !self.walker.vary(index, parcel, &mut self.offer) || self.offer == parcel.route {
                continue;
            }
            let offered = self.misfit.price(parcel, &self.offer);
            // This is distributed about as `-ln(u)` is, which would differ between machines.
            let luck = self.walker.rng.u32(..).leading_zeros() as f32 * 0.69 + 0.31;
            if offered < price + parcel.size * TOLERANCE * luck {
                price = offered;
                swap(&mut parcel.route, &mut self.offer);
                self.walker.find_forks(parcel);
            }
        }
        parcel.is_impossible = self.misfit.add(parcel);
    }

    /// Gives each parcel its whole route, so that it can leave its anchor. Where an anchor was put
    /// in the wrong place, the totals are then met by moving a part of it.
    fn release_anchors(&mut self) {
        for parcel in &self.parcels {
            self.misfit.remove(parcel);
        }
        self.misfit.remove_anchors();
        self.walker.callers.release_anchors();
        for index in 0..self.parcels.len() {
            let Some(anchor) = self.parcels[index].route.anchor.take() else { continue };
            let (earlier, later) = self.parcels.split_at_mut(index);
            let parcel = &mut later[0];
            if parcel.route.links.is_empty() && parcel.start.is_none() {
                parcel.start = earlier[anchor].start;
                parcel.fixed = earlier[anchor].fixed;
            }
            parcel.route.links.extend(&earlier[anchor].route.links);
        }
        self.parcels.drain(..self.anchors);
        self.anchors = 0;
        (0..self.parcels.len()).for_each(|index| self.settle(index));
    }
}
