//! Puts the loops of a route in one order, and takes out those that it repeats.
//!
//! Totals say which calls are on a stack, but not in what order or how often. Left to chance, a
//! web framework's view would be scattered over every order and number of its middleware's layers.
//! A tidied route has the same calls as before, so the totals stay as they were fitted.

use super::Cycle;
use super::parcel::Parcel;

pub(super) fn tidy(cycle: &Cycle<'_>, parcels: &mut [Parcel]) {
    let mut tidier = Tidier {
        cycle,
        exits: vec![Vec::new(); cycle.members.len()],
        left_at: vec![None; cycle.members.len()],
        is_taken: vec![false; cycle.links.len()],
    };
    for parcel in parcels {
        let mut free = parcel.route.links.split_off(parcel.fixed);
        free.reverse();
        let mut tidied = Vec::with_capacity(free.len());
        // Nothing may move past an entrance or a call that was made once.
        let is_firm = |link: u32| {
            let link = &cycle.links[link as usize];
            link.is_made_once || link.caller.is_none()
        };
        for stretch in free.chunk_by_mut(|&a, &b| !is_firm(a) && !is_firm(b)) {
            if stretch.len() > 1 {
                tidier.order(stretch);
                tidier.push_without_repeats(stretch, &mut tidied);
            } else {
                tidied.extend(&*stretch);
            }
        }
        parcel.route.links.extend(tidied.into_iter().rev());
    }
}

/// Works on links between members, outermost first. Its tables are empty between stretches.
struct Tidier<'a> {
    cycle: &'a Cycle<'a>,
    /// By member, the links by which the stretch leaves it, the last first.
    exits: Vec<Vec<u32>>,
    /// By member, the latest place in the tidied route where it is the caller.
    left_at: Vec<Option<usize>>,
    /// By link.
    is_taken: Vec<bool>,
}

impl Tidier<'_> {
    fn caller(&self, link: u32) -> usize {
        self.cycle.links[link as usize].caller.unwrap_or_default()
    }

    fn callee(&self, link: u32) -> usize {
        self.cycle.links[link as usize].callee.unwrap_or_default()
    }

    /// Where the stretch leaves a member several times, it takes the more costly calls first, since
    /// a call costs more than those inside it. While each member's last exit stays the last, any
    /// order of the others leads through all links to the same end.
    fn order(&mut self, stretch: &mut [u32]) {
        for &link in stretch.iter().rev() {
            let caller = self.caller(link);
            let exits = &mut self.exits[caller];
            // Links are numbered from the most costly.
            let place = match exits.split_first() {
                Some((_last, others)) => 1 + others.partition_point(|&it| it > link),
                None => 0,
            };
            exits.insert(place, link);
        }
        let mut member = self.caller(stretch[0]);
        for place in stretch {
            *place = self.exits[member].pop().unwrap_or(*place);
            member = self.callee(*place);
        }
    }

    /// Adds the stretch to `route`, less each loop whose links have all been taken before.
    fn push_without_repeats(&mut self, stretch: &[u32], route: &mut Vec<u32>) {
        // The links from here on are all repeats.
        let mut repeats = route.len();
        for &link in stretch {
            let caller = self.caller(link);
            self.left_at[caller] = Some(route.len());
            route.push(link);
            if !std::mem::replace(&mut self.is_taken[link as usize], true) {
                repeats = route.len();
            }
            let callee = self.callee(link);
            if let Some(start) = self.left_at[callee]
                && start >= repeats
                && route.get(start).is_some_and(|&first| self.caller(first) == callee)
            {
                route.truncate(start);
            }
        }
        for &link in stretch {
            let caller = self.caller(link);
            self.left_at[caller] = None;
            self.is_taken[link as usize] = false;
        }
    }
}
