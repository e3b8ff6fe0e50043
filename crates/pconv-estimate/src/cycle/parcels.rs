//! Cuts the cost of a cycle into the parcels whose routes are fitted.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::misfit::Misfit;
use super::parcel::{Content, Parcel, Route};
use super::twigs::Twigs;
use super::{Cycle, Step, children};
use crate::Cost;
use crate::cost::split;

/// A call that was made once is an anchor if it is at least as large as this many parcels.
const SMALLEST_ANCHOR: Cost = 4;
/// The most anchors in a cycle, which bounds the memory for the terms above them.
const MAX_ANCHORS: usize = 1024;

/// The parcels of a cycle. The anchors come first, largest first, and each lies under earlier ones.
pub(super) struct Parcels {
    pub(super) all: Vec<Parcel>,
    /// By link, its anchor.
    pub(super) anchor_of: Vec<Option<usize>>,
    pub(super) anchors: usize,
}

impl Parcels {
    pub(super) fn new(cycle: &Cycle<'_>, twigs: &Twigs, misfit: &Misfit) -> Self {
        let on_link = |content, amount: Cost, link: usize| Parcel {
            content,
            amount,
            size: misfit.in_parcels(amount),
            start: cycle.links[link].caller,
            tips: 0,
            fixed: 1,
            below: Vec::new(),
            route: Route { links: vec![link as u32], anchor: None },
            is_impossible: false,
        };
        let mut anchor_of = vec![None; cycle.links.len()];
        let mut all = Vec::new();
        for link in anchor_links(cycle) {
            anchor_of[link] = Some(all.len());
            all.push(on_link(Content::Anchor, cycle.links[link].cost, link));
        }
        let anchors = all.len();

        for (link, &ending) in twigs.ending.iter().enumerate().filter(|&(_, &ending)| ending > 0) {
            if anchor_of[link].is_some() {
                let route = Route { links: Vec::new(), anchor: anchor_of[link] };
                all.push(Parcel {
                    start: None,
                    fixed: 0,
                    route,
                    ..on_link(Content::Ending, ending, link)
                });
                continue;
            }
            let is_whole = cycle.links[link].is_made_once || cycle.links[link].caller.is_none();
            let count = if is_whole { 1 } else { ending / cycle.parcel + 1 };
            let equal = vec![1; count as usize];
            all.extend(split(ending, &equal).map(|part| on_link(Content::Ending, part, link)));
        }
        bundle_twigs(cycle, twigs, misfit, &mut all);
        // Large parcels need room, and bushy ones a short route, so both choose early.
        let chooses_early = |parcel: &Parcel| parcel.size > 1.5 || parcel.is_bushy();
        all[anchors..].sort_by_key(|parcel| Reverse((chooses_early(parcel), parcel.amount)));
        Self { all, anchor_of, anchors }
    }
}

fn anchor_links(cycle: &Cycle<'_>) -> Vec<usize> {
    let least = cycle.parcel.saturating_mul(SMALLEST_ANCHOR);
    let is_anchor = |&index: &usize| {
        let link = &cycle.links[index];
        link.is_made_once && link.cost >= least && link.callee.is_some() && !cycle.is_minor(index)
    };
    let mut links: Vec<usize> = (0..cycle.links.len()).filter(is_anchor).collect();
    // A function with no self cost has the same total as its only callee, and must come first.
    let depth = |link: usize| cycle.links[link].caller.map(|member| cycle.likeliest[member].length);
    links.sort_by_key(|&link| (Reverse(cycle.links[link].cost), depth(link)));
    links.truncate(MAX_ANCHORS);
    links
}

/// Joins the twigs of each member into parcels.
fn bundle_twigs(cycle: &Cycle<'_>, twigs: &Twigs, misfit: &Misfit, parcels: &mut Vec<Parcel>) {
    let Twigs { steps, amounts, .. } = twigs;
    let start = |step: usize| cycle.links[steps[step].link].caller;
    let mut firsts: Vec<usize> = (0..steps.len())
        .filter(|&step| steps[step].parent.is_none() && amounts[step] > 0)
        .collect();
    firsts.sort_by_key(|&step| start(step));

    let children = children(steps);
    let mut open = vec![0_u32; misfit.term_count()];
    let mut sums: Vec<Cost> = vec![0; misfit.term_count()];
    let mut rest = &firsts[..];
    while let [first, ..] = *rest {
        let mut amount = 0;
        let is_in_bundle = |&&step: &&usize| {
            let fits = start(step) == start(first) && amount <= cycle.parcel / 2;
            amount += if fits { amounts[step] } else { 0 };
            fits
        };
        let bundle;
        (bundle, rest) = rest.split_at(rest.iter().take_while(is_in_bundle).count());

        // A term counts where it is outermost in a twig.
        let mut terms = Vec::new();
        let mut tips = 0;
        let mut pending: Vec<(usize, bool)> = bundle.iter().map(|&step| (step, true)).collect();
        while let Some((step, is_entering)) = pending.pop() {
            if amounts[step] == 0 {
                continue;
            }
            for &term in misfit.terms_of(steps[step].link) {
                let index = term as usize;
                if !is_entering {
                    open[index] -= 1;
                    continue;
                }
                if sums[index] == 0 {
                    terms.push(term);
                }
                if open[index] == 0 {
                    sums[index] += amounts[step];
                }
                open[index] += 1;
            }
            if is_entering {
                tips += u32::from(steps[step].ending > 0);
                pending.push((step, false));
                pending.extend(children[step].iter().map(|&child| (child as usize, true)));
            }
        }
        let sum = |term: u32| (term, misfit.in_parcels(std::mem::take(&mut sums[term as usize])));
        parcels.push(Parcel {
            content: Content::Twigs(bundle.to_vec()),
            amount,
            size: misfit.in_parcels(amount),
            tips,
            is_impossible: false,
            start: start(first),
            fixed: 0,
            below: terms.into_iter().map(sum).collect(),
            route: Route::default(),
        });
    }
}

/// Joins the routes of the parcels and their twigs into one tree.
pub(super) fn plant(parcels: &[Parcel], twigs: &Twigs) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut known: HashMap<(Option<usize>, u32), usize> = HashMap::default();
    let mut last_steps: Vec<Option<usize>> = Vec::with_capacity(parcels.len());
    let mut twig_parents = vec![None; twigs.steps.len()];
    for parcel in parcels {
        let mut last = parcel.route.anchor.and_then(|anchor| last_steps[anchor]);
        for &link in parcel.route.links.iter().rev() {
            last = Some(*known.entry((last, link)).or_insert_with(|| {
                steps.push(Step { parent: last, link: link as usize, ending: 0 });
                steps.len() - 1
            }));
        }
        last_steps.push(last);
        match (&parcel.content, last) {
            (Content::Ending, Some(last)) => steps[last].ending += parcel.amount,
            (Content::Twigs(firsts), _) => firsts.iter().for_each(|&it| twig_parents[it] = last),
            _ => {}
        }
    }
    let offset = steps.len();
    for (step, above) in twigs.steps.iter().zip(twig_parents) {
        steps.push(Step { parent: step.parent.map(|parent| parent + offset).or(above), ..*step });
    }
    steps
}
