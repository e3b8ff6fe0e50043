//! The first route of each parcel. An anchor keeps its first route, so most care goes to those.

use std::mem::swap;

use super::fitter::Fitter;
use super::parcel::{Content, Parcel};
use super::walk::Strictness;

/// A parcel of this size gets the best of `WALKS_IF_LARGE` first routes, and a bushy one the best of
/// `WALKS_IF_BUSHY`. Any other gets the first of `WALKS_IF_SMALL` that exceeds no total.
const LARGE: f32 = 4.0;
const WALKS_IF_LARGE: usize = 32;
const WALKS_IF_BUSHY: usize = 5;
const WALKS_IF_SMALL: usize = 3;
/// The anchors of at least this size get more walks, and are placed anew up to `ATTEMPTS` times.
const TELLING_ANCHOR: f32 = 16.0;
const WALKS_IF_TELLING: usize = 48;
const ATTEMPTS: usize = 6;
/// Anchors that exceed no total by more than this are not placed anew.
const SMALL_EXCESS: f32 = 14.0 / 3.0;

impl Fitter<'_> {
    /// Gives every parcel its first route, the largest first.
    pub(super) fn place_all(&mut self) {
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
            let parcel = &self.parcels[index];
            let is_anchor = index < self.anchors;
            let is_large = parcel.size >= LARGE;
            let walks = if is_anchor && parcel.size > TELLING_ANCHOR {
                WALKS_IF_TELLING
            } else if is_large {
                WALKS_IF_LARGE
            } else if parcel.is_bushy() {
                WALKS_IF_BUSHY
            } else {
                WALKS_IF_SMALL
            };
            let mut best = None;
            if is_large {
                self.try_walks(index, Strictness::Pairs, walks, &mut best);
            }
            if is_anchor || best.is_none_or(|(_, exceeds)| exceeds) {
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
            let (mut price, exceeds) = self.misfit.first_price(parcel, &self.offer);
            price += self.depths.price(parcel, &self.offer);
            if matches!(parcel.content, Content::Anchor) {
                price += self.distance_to_anchor(parcel) + self.surprise(parcel);
            }
            // A tie goes to the earlier route, which is more often the likelier one.
            if best.is_none_or(|(lowest, _)| price < lowest - 0.1) {
                *best = Some((price, exceeds));
                swap(&mut self.parcels[index].route, &mut self.offer);
            }
            let parcel = &self.parcels[index];
            if !exceeds && parcel.size < LARGE && !parcel.is_bushy() {
                break;
            }
        }
    }

    /// How many folders, up to three, part an anchor's file from that of the anchor that it is
    /// offered. A module is mostly imported by another of its own package.
    fn distance_to_anchor(&self, parcel: &Parcel) -> f32 {
        let Some(above) = self.offer.anchor else { return 0.0 };
        let file = |anchor: &Parcel| self.cycle.file_of(anchor.route.links[0] as usize).as_bytes();
        let ours = file(parcel);
        let theirs = file(&self.parcels[above]);
        let shared = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
        let folders = |path: &[u8]| path[shared..].iter().filter(|it| b"/\\".contains(it)).count();
        (folders(ours).min(2) + folders(theirs).min(1)) as f32
    }

    /// How many doublings longer an anchor is than the usual call of a link that it is offered. One
    /// import of a second hardly ran under one of a thousand calls that took a second together.
    fn surprise(&self, anchor: &Parcel) -> f32 {
        let mut doublings = 0;
        for &link in &self.offer.links {
            let Some(call) = self.cycle.call(link as usize) else { continue };
            let usual = call.cost.unsigned_abs() / call.outermost.unwrap_or(1).max(1);
            let times = anchor.amount.unsigned_abs() / usual.max(1);
            doublings = doublings.max(times.checked_ilog2().unwrap_or(0));
        }
        doublings as f32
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
}
