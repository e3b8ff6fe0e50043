//! Random routes from a parcel up to an entrance or an anchor.

use fastrand::Rng;

use super::LONGEST_WALK;
use super::callers::{Callers, NONE};
use super::parcel::{Parcel, Route};

/// How often a caller is drawn again when the one drawn is impossible or unlikely.
const REDRAWS: usize = 8;
/// The chance of joining the old route where a walk meets it.
const JOIN: f32 = 0.6;
/// The chance of joining it at once further up, which takes a loop out.
const SHORTCUT: f32 = 0.15;
/// The chance of following a pair where totals are right. It halves at an error of `DOUBT` parcels.
const TRUST: f32 = 0.9;
const DOUBT: f32 = 64.0;
/// The chance of a link whose calls are, all together, shorter than a usual one of those below it.
const TOO_SHORT: f32 = 0.2;

/// Which of the guides a walk follows. Each level allows what the one before does not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    /// Every pair of calls is followed.
    Pairs,
    /// Only what is certain is always followed.
    Certain,
    /// A call may lie under a shorter one, for inputs whose figures do not add up.
    Loose,
}

pub(super) struct Walker {
    pub(super) callers: Callers,
    pub(super) strictness: Strictness,
    pub(super) rng: Rng,
    /// The places where the route that is being varied may fork, with their summed urgency.
    forks: Vec<(usize, f32)>,
    /// By member, the last walk that passed it.
    passed: Vec<u32>,
    /// By member, the last walk whose old route has it further up.
    joinable: Vec<u32>,
    walk: u32,
}

/// What a walk has met so far.
struct Progress {
    /// Only the anchors before this one may be reached.
    anchors: u32,
    /// The largest call that was made once. Every call above it costs at least as much.
    floor: f32,
    /// The largest mean cost of a call.
    call_size: f32,
    /// The partners of the latest paired links, which lie further up.
    partners: [u32; 2],
}

impl Walker {
    pub(super) fn new(callers: Callers, seed: u64) -> Self {
        Self {
            strictness: Strictness::Certain,
            rng: Rng::with_seed(seed),
            forks: Vec::new(),
            passed: vec![0; callers.member_count()],
            joinable: vec![0; callers.member_count()],
            walk: 0,
            callers,
        }
    }

    /// Puts a whole new route for parcel number `index` in `route`. False if the walk got stuck.
    pub(super) fn fresh(&mut self, index: usize, parcel: &Parcel, route: &mut Route) -> bool {
        self.walk += 1;
        self.walk_from(parcel.fixed, index, parcel, route)
    }

    /// Finds where a parcel's route may fork, for [`vary`](Self::vary). Gives the summed urgency.
    pub(super) fn find_forks(&mut self, parcel: &Parcel) -> f32 {
        let mut sum = 0.0;
        self.forks.clear();
        if parcel.start.is_none() {
            return sum;
        }
        for place in parcel.fixed..parcel.route.len() {
            let urgency = self.callers.urgency(self.member_at(parcel, place));
            if urgency > 0.0 {
                sum += urgency;
                self.forks.push((place, sum));
            }
        }
        sum
    }

    /// Like [`fresh`](Self::fresh), but it leaves the old route at a fork, and may join it again.
    /// Changes add up in this way to routes that a single walk would hardly ever take, such as one
    /// through every layer of a web framework's middleware.
    pub(super) fn vary(&mut self, index: usize, parcel: &Parcel, route: &mut Route) -> bool {
        let Some(fork) = pick(&self.forks, self.rng.f32()) else { return false };
        self.walk += 1;
        for place in fork..parcel.route.len() {
            let member = self.member_at(parcel, place);
            self.joinable[member as usize] = self.walk;
        }
        self.walk_from(fork, index, parcel, route)
    }

    /// The member that the link at `place` of a parcel's route, or else its anchor, calls.
    fn member_at(&self, parcel: &Parcel, place: usize) -> u32 {
        match place.checked_sub(1) {
            Some(below) => self.callers.way(parcel.route.links[below]).caller,
            None => parcel.start.map_or(NONE, |member| member as u32),
        }
    }

    fn walk_from(&mut self, fork: usize, index: usize, parcel: &Parcel, route: &mut Route) -> bool {
        let mut progress =
            Progress { anchors: index as u32, floor: 0.0, call_size: 0.0, partners: [NONE; 2] };
        route.links.clear();
        route.anchor = None;
        for &link in &parcel.route.links[..fork] {
            self.take(link, &mut progress, route);
        }
        let mut member = self.member_at(parcel, fork);
        while member != NONE && route.links.len() < LONGEST_WALK {
            let has_left = route.links.len() > fork;
            if self.joinable[member as usize] == self.walk
                && self.rng.f32() < if has_left { JOIN } else { SHORTCUT }
                && self.join(member, fork + usize::from(!has_left), parcel, &progress, route)
            {
                return route.links.len() <= LONGEST_WALK;
            }
            let Some(link) = self.draw(member, &progress) else { return false };
            let way = self.callers.way(link);
            if way.anchor != NONE {
                route.anchor = Some(way.anchor as usize);
                return true;
            }
            member = way.caller;
            self.take(link, &mut progress, route);
        }
        member == NONE
    }

    fn take(&mut self, link: u32, progress: &mut Progress, route: &mut Route) {
        let way = self.callers.way(link);
        route.links.push(link);
        if let Some(passed) = self.passed.get_mut(way.caller as usize) {
            *passed = self.walk;
        }
        if way.is_made_once && self.strictness != Strictness::Loose {
            // Clocks round, so a caller may seem a little shorter than its callee.
            progress.floor = progress.floor.max(way.cost * 0.999);
        }
        progress.call_size = progress.call_size.max(way.call_size);
        for partner in &mut progress.partners {
            if *partner != NONE && self.callers.way(*partner).callee == way.callee {
                *partner = NONE;
            }
        }
        if way.partner != NONE {
            let [latest, earlier] = progress.partners;
            progress.partners = [way.partner, if latest == NONE { earlier } else { latest }];
        }
    }

    /// Ends `route` as the old one goes on from a place of `member`, no lower than `lowest`.
    fn join(
        &mut self,
        member: u32,
        lowest: usize,
        parcel: &Parcel,
        progress: &Progress,
        route: &mut Route,
    ) -> bool {
        let old = &parcel.route;
        let mut places = (lowest..old.len()).filter(|&it| self.member_at(parcel, it) == member);
        let Some(nearest) = places.next() else { return false };
        let further = places.next();
        let rest = &old.links[further.filter(|_| self.rng.bool()).unwrap_or(nearest)..];
        if let Some(&next) = rest.first() {
            let partner = self.partner(member, progress).filter(|&(partner, _)| partner != next);
            let chance = partner.map_or(1.0, |(_, trust)| 1.0 - trust);
            if self.rng.f32() >= chance * self.chance(next, progress) {
                return false;
            }
        }
        if progress.floor > 0.0 && rest.iter().any(|&it| self.callers.way(it).cost < progress.floor)
        {
            return false;
        }
        route.links.extend(rest);
        route.anchor = old.anchor;
        true
    }

    /// The link to `member` that a link of the walk is paired with, and the chance of following
    /// it. Pairs are guesses, so that falls where totals are off.
    fn partner(&self, member: u32, progress: &Progress) -> Option<(u32, f32)> {
        let is_here = |&&link: &&u32| link != NONE && self.callers.way(link).callee == member;
        let partner = *progress.partners.iter().find(is_here)?;
        if self.strictness == Strictness::Pairs {
            return Some((partner, 1.0));
        }
        Some((partner, TRUST / (1.0 + self.callers.urgency(member) / DOUBT)))
    }

    /// A link to `member`, by the weights, among those that can have led to the walk so far.
    fn draw(&mut self, member: u32, progress: &Progress) -> Option<u32> {
        let mut choices = self.callers.choices(member);
        if let [(only, _)] = *choices {
            return (self.chance(only, progress) > 0.0).then_some(only);
        }
        if let Some((partner, trust)) = self.partner(member, progress)
            && self.rng.f32() < trust
            && self.chance(partner, progress) > 0.0
        {
            return Some(partner);
        }
        if progress.floor > 0.0 {
            let is_large = |&(link, _): &(u32, f32)| self.callers.way(link).cost >= progress.floor;
            choices = &choices[..choices.partition_point(is_large)];
        }
        let mut possible = None;
        for _ in 0..REDRAWS {
            let link = pick(choices, self.rng.f32())?;
            let chance = self.chance(link, progress);
            if chance >= 1.0 || self.rng.f32() < chance {
                return Some(link);
            }
            if chance > 0.0 {
                possible = Some(link);
            }
        }
        possible
    }

    /// How well a link suits the walk so far, from 0 for impossible to 1.
    fn chance(&self, link: u32, progress: &Progress) -> f32 {
        let way = self.callers.way(link);
        let recurs = !way.caller_may_recur && self.passed[way.caller as usize] == self.walk;
        let is_later_anchor = way.anchor != NONE && way.anchor >= progress.anchors;
        if recurs || is_later_anchor || way.cost < progress.floor {
            0.0
        } else if way.cost < progress.call_size {
            TOO_SHORT
        } else {
            1.0
        }
    }
}

/// The item at `fraction` of the whole weight, given each with the running sum of the weights.
fn pick<T: Copy>(items: &[(T, f32)], fraction: f32) -> Option<T> {
    let ((_, whole), before) = items.split_last()?;
    Some(items[before.partition_point(|&(_, sum)| sum <= fraction * whole)].0)
}
