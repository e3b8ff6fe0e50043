//! Routes through a cycle, chosen so that its functions and calls keep their recorded totals.
//!
//! What each member spends is cut into parcels, and each parcel gets a random walk up to an
//! entrance. Then each is offered changes, and takes those that bring the totals closer.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::graph::Graph;
use super::network::Entrance;
use super::walks::{LONGEST_WALK, Link, Walker};
use crate::{Cost, apportion};

/// A parcel is about the profile total divided by this.
const PARCELS: Cost = 1024;
/// Smaller amounts than the profile total divided by this take their likeliest path.
const SMALLEST_WALKER: Cost = 16 * PARCELS;
/// How many changes to its path a parcel is offered.
const ROUNDS: usize = 32;
/// How much an error in a call's total counts, beside one in a function's.
const CALL_WEIGHT: f64 = 0.25;
/// The same for an entrance, whose error is handed on to every caller above it.
const ENTRANCE_WEIGHT: f64 = 4.0;

/// A node of the tree of routes. Parents come first.
pub(super) struct Step {
    pub(super) parent: Option<usize>,
    /// An index into the cycle's members.
    pub(super) member: usize,
    /// The cost whose route ends here.
    pub(super) ending: Cost,
}

struct Parcel {
    member: usize,
    amount: Cost,
    path: Vec<usize>,
}

/// Routes that bring each of `members` what it has `spent` on itself and on calls out of the cycle.
pub(super) fn through(
    graph: &Graph,
    members: &[usize],
    spent: &[Cost],
    entrances: &[Vec<Entrance>],
    profile_total: Cost,
) -> Vec<Step> {
    let mut walker = Walker::new(graph, members, entrances);
    let likeliest = walker.likeliest_links();
    let mut paths = vec![(0, 0); members.len()];
    for &index in &likeliest {
        let Link { caller, callee, .. } = walker.links[index];
        paths[callee] = (index, caller.map_or(0, |caller| paths[caller].1) + 1);
    }

    let mut parcels = Vec::new();
    let mut settled = spent.to_vec();
    for (member, amount) in settled.iter_mut().enumerate() {
        if *amount > profile_total / SMALLEST_WALKER && paths[member].1 < LONGEST_WALK {
            let above = |&link: &usize| walker.links[link].caller.map(|caller| paths[caller].0);
            let mut path: Vec<usize> =
                std::iter::successors(Some(paths[member].0), above).collect();
            path.reverse();
            let count = (*amount / (profile_total / PARCELS).max(1)).max(1);
            let equal = vec![1; count as usize];
            let amounts = apportion(std::mem::take(amount), &equal);
            parcels.extend(amounts.map(|amount| Parcel { member, amount, path: path.clone() }));
        }
    }
    parcels.sort_by_key(|parcel| Reverse(parcel.amount));

    let mut offer = Vec::new();
    for parcel in &mut parcels {
        if walker.walk(parcel.member, &mut offer) {
            std::mem::swap(&mut parcel.path, &mut offer);
        }
    }
    if graph.has_totals {
        let totals = members.iter().map(|&member| graph.functions[member].total);
        let mut misfit = Misfit::new(totals, &walker.links);
        misfit.add_likeliest(&walker.links, &likeliest, &settled);
        improve(&mut parcels, &mut walker, &mut misfit);
    }
    plant(&walker.links, &likeliest, &settled, &parcels)
}

fn improve(parcels: &mut [Parcel], walker: &mut Walker, misfit: &mut Misfit) {
    for parcel in &*parcels {
        misfit.add(&walker.links, &parcel.path, parcel.amount as f64);
    }
    let mut offer = Vec::new();
    for _ in 0..ROUNDS {
        for parcel in &mut *parcels {
            if !walker.vary(&parcel.path, &mut offer) || offer == parcel.path {
                continue;
            }
            let (links, amount) = (&walker.links, parcel.amount as f64);
            let gain = misfit.add(links, &parcel.path, -amount);
            if gain + misfit.price(links, &offer, amount) < 0.0 {
                std::mem::swap(&mut parcel.path, &mut offer);
            }
            misfit.add(links, &parcel.path, amount);
        }
    }
}

/// Joins the likeliest paths and those of the parcels into one tree.
fn plant(links: &[Link], likeliest: &[usize], settled: &[Cost], parcels: &[Parcel]) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut known: HashMap<(Option<usize>, usize), usize> = HashMap::default();
    let mut step = |parent, member, ending| {
        let index = *known.entry((parent, member)).or_insert(steps.len());
        match steps.get_mut(index) {
            Some(step) => step.ending += ending,
            None => steps.push(Step { parent, member, ending }),
        }
        Some(index)
    };
    let mut likeliest_step = vec![None; settled.len()];
    for &link in likeliest {
        let Link { caller, callee, .. } = links[link];
        let parent = caller.and_then(|caller| likeliest_step[caller]);
        likeliest_step[callee] = step(parent, callee, settled[callee]);
    }
    for parcel in parcels {
        let callers = parcel.path.iter().filter_map(|&link| links[link].caller);
        let parent = callers.fold(None, |parent, member| step(parent, member, 0));
        step(parent, parcel.member, parcel.amount);
    }
    steps
}

/// The weighted sum of squared errors in the totals of members and links.
struct Misfit {
    /// One for each link, then one for each member.
    terms: Vec<Term>,
    visit: u64,
}

struct Term {
    error: f64,
    weight: f64,
    /// The last visit that counted this term. A total counts each stack once.
    visit: u64,
}

impl Misfit {
    fn new(totals: impl Iterator<Item = Cost>, links: &[Link]) -> Self {
        let term = |target: f64, weight: f64| Term { error: -target, weight, visit: 0 };
        let of_link =
            |link: &Link| term(link.cost, link.caller.map_or(ENTRANCE_WEIGHT, |_| CALL_WEIGHT));
        let of_members = totals.map(|total| term(total as f64, 1.0));
        Self { terms: links.iter().map(of_link).chain(of_members).collect(), visit: 0 }
    }

    /// Counts the amounts that take their likeliest paths.
    fn add_likeliest(&mut self, links: &[Link], likeliest: &[usize], settled: &[Cost]) {
        let mut passing = settled.to_vec();
        for &link in likeliest.iter().rev() {
            let Link { caller, callee, .. } = links[link];
            self.terms[link].error += passing[callee] as f64;
            self.terms[links.len() + callee].error += passing[callee] as f64;
            if let Some(caller) = caller {
                passing[caller] += passing[callee];
            }
        }
    }

    /// By how much the misfit would grow with `amount` more on `path`.
    fn price(&mut self, links: &[Link], path: &[usize], amount: f64) -> f64 {
        self.visit_terms(links, path, amount, 0.0)
    }

    /// Puts `amount` more on `path`, and gives its [price](Self::price).
    fn add(&mut self, links: &[Link], path: &[usize], amount: f64) -> f64 {
        self.visit_terms(links, path, amount, amount)
    }

    fn visit_terms(&mut self, links: &[Link], path: &[usize], amount: f64, added: f64) -> f64 {
        self.visit += 1;
        let mut price = 0.0;
        for index in path.iter().flat_map(|&link| [link, links.len() + links[link].callee]) {
            let term = &mut self.terms[index];
            if std::mem::replace(&mut term.visit, self.visit) != self.visit {
                price += term.weight * amount * (2.0 * term.error + amount);
                term.error += added;
            }
        }
        price
    }
}
