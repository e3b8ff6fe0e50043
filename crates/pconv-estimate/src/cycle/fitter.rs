//! The parcels of a cycle on their routes, and the changes that bring the totals closer.

use std::mem::swap;

use super::callers::Callers;
use super::misfit::Misfit;
use super::parcel::{Parcel, Route};
use super::parcels::Parcels;
use super::twigs::Twigs;
use super::walk::Walker;
use super::{Cycle, PARCELS};

/// How many changes a parcel is offered in its turn.
const OFFERS: usize = 3;
/// A parcel whose forks have less urgency than this gets only some of its turns.
const CALM: f32 = 20.0;
/// How much harm a change may do and still be kept, on average.
const TOLERANCE: f32 = 3.0;

/// The price of a frame above each of a parcel's tips.
const FRAME_PRICE: f32 = 0.03;

pub(super) struct Fitter<'a> {
    pub(super) cycle: &'a Cycle<'a>,
    pub(super) parcels: Vec<Parcel>,
    /// How many of the first parcels are anchors.
    pub(super) anchors: usize,
    pub(super) misfit: Misfit,
    pub(super) walker: Walker,
    pub(super) offer: Route,
    pub(super) depths: Depths,
}

/// By anchor, the length of its whole route.
pub(super) struct Depths(Vec<usize>);

impl Depths {
    fn of(&self, route: &Route) -> usize {
        route.links.len() + route.anchor.map_or(0, |anchor| self.0[anchor])
    }

    /// The price of the frames that a route puts on a parcel's stacks. Collapsed stacks repeat them
    /// for each, so it halves their size to leave the long routes to parcels with few stacks.
    pub(super) fn price(&self, parcel: &Parcel, route: &Route) -> f32 {
        FRAME_PRICE * parcel.tips.saturating_sub(1) as f32 * self.of(route) as f32
    }
}

impl<'a> Fitter<'a> {
    /// The parcels have no routes yet.
    pub(super) fn new(cycle: &'a Cycle<'a>, twigs: &Twigs, seed: u64) -> Self {
        let mut misfit = Misfit::new(cycle);
        let Parcels { all: parcels, anchor_of, anchors } = Parcels::new(cycle, twigs, &misfit);
        misfit.add_anchors(&parcels[..anchors]);
        let walker = Walker::new(Callers::new(cycle, twigs, &anchor_of), seed);
        let depths = Depths(vec![0; anchors]);
        Self { cycle, parcels, anchors, misfit, walker, offer: Route::default(), depths }
    }

    /// The worst error. A cycle with few parcels, as in a profile of a few hundred samples, has to
    /// fit more closely, so its errors count for more.
    pub(super) fn error(&self) -> f32 {
        let entering = self.cycle.links.iter().filter(|link| link.caller.is_none());
        let parcels: f32 = entering.map(|link| self.misfit.in_parcels(link.cost)).sum();
        let strictness = (PARCELS as f32 / 2.0 / parcels.max(1.0)).max(1.0);
        strictness * self.misfit.worst_error()
    }

    /// Counts a parcel on its route.
    pub(super) fn settle(&mut self, index: usize) {
        self.parcels[index].is_impossible = self.misfit.add(&self.parcels[index]);
        if index < self.anchors {
            let route = &self.parcels[index].route;
            self.depths.0[index] = self.depths.of(route);
            self.misfit.set_anchor(index, route);
        }
    }

    /// One round, in which each parcel but the anchors may change its route.
    pub(super) fn improve_all(&mut self) {
        self.walker.callers.steer(&self.misfit);
        for index in self.anchors..self.parcels.len() {
            self.improve(index);
        }
        self.misfit.find_drift(&self.parcels[..self.anchors]);
        self.misfit.press();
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
        let mut price =
            self.misfit.price(parcel, &parcel.route) + self.depths.price(parcel, &parcel.route);
        for _ in 0..if parcel.size > 2.0 { 4 * OFFERS } else { OFFERS } {
            if !self.walker.vary(index, parcel, &mut self.offer) || self.offer == parcel.route {
                continue;
            }
            let offered =
                self.misfit.price(parcel, &self.offer) + self.depths.price(parcel, &self.offer);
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
    pub(super) fn release_anchors(&mut self) {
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
