//! Chooses the boxes, one at a time.
//!
//! Each stack's cost belongs to its deepest chosen function. After the functions that get a box in
//! any case, the next is the one that most raises the entropy of that split. A wrapper that only
//! passes cost on splits nothing, and so is never chosen.

use super::candidates::Candidates;
use super::joins::{Joins, flows};
use super::paths::{ALL, PathTree};
use crate::{Cost, Origin};

/// How many boxes tell the story, and how many there may be for the sake of own code.
const USUAL_BOXES: usize = 24;
const MAX_BOXES: usize = 31;

/// The most boxes on one way down. More would not fit a screen.
const MAX_DEPTH: usize = 12;
/// Own callers may take one more, for the sake of showing them all.
const MAX_OWN_DEPTH: usize = MAX_DEPTH + 1;
/// Where they cannot all be shown, they leave room for what runs under them.
const FOLDED_DEPTH: usize = MAX_DEPTH - 2;

/// What halving a box of 5% gains. Smaller splits are not worth a box.
const LEAST_GAIN: f64 = 0.035;
/// A picture with fewer boxes than this has room for splits that gain a third as much.
const FEW_BOXES: usize = 16;

/// How much less a split is worth for each box that lies between it and own code.
const PER_LIBRARY_BOX: f64 = 0.7;

/// How many candidates may turn out too deep before the search ends.
const MAX_REFUSALS: usize = 12;

/// The numbers of the chosen candidates, most needed first.
pub(super) fn choose(candidates: &Candidates) -> Vec<usize> {
    let mut chosen: Vec<usize> = candidates.leading.iter().copied().take(MAX_BOXES).collect();
    for &caller in &candidates.callers {
        if !chosen.contains(&caller) && chosen.len() < MAX_BOXES {
            chosen.push(caller);
        }
    }
    if depth(candidates, &chosen) > MAX_OWN_DEPTH {
        fold_callers(candidates, &mut chosen);
    }
    let depth_limit = depth(candidates, &chosen).max(MAX_DEPTH);
    let mut notable = candidates.notable.iter().copied();
    let mut refused = Vec::new();
    let search = Search::new(candidates);
    while chosen.len() < USUAL_BOXES && refused.len() < MAX_REFUSALS {
        let next = notable.find(|it| !chosen.contains(it));
        let Some(next) = next.or_else(|| search.best_split(&chosen, &refused)) else { break };
        chosen.push(next);
        if depth(candidates, &chosen) > depth_limit {
            refused.extend(chosen.pop());
        }
    }
    drop_wrappers(candidates, &mut chosen);
    chosen
}

/// The tree in which the item of a chosen candidate is one more than its place in the list.
pub(super) fn tree_of(candidates: &Candidates, chosen: &[usize]) -> PathTree {
    let boxes = box_numbers(candidates, chosen);
    candidates.tree.keeping(|candidate| boxes[candidate])
}

fn box_numbers(candidates: &Candidates, chosen: &[usize]) -> Vec<Option<usize>> {
    let mut boxes = vec![None; candidates.list.len()];
    for (place, &candidate) in chosen.iter().enumerate() {
        boxes[candidate] = Some(place + 1);
    }
    boxes
}

/// By box, the length of the longest way down to it.
fn depths(candidates: &Candidates, chosen: &[usize]) -> Vec<usize> {
    let flows = flows(&tree_of(candidates, chosen));
    Joins::choose(&flows, chosen.len() + 1, candidates.whole).depths
}

fn depth(candidates: &Candidates, chosen: &[usize]) -> usize {
    depths(candidates, chosen).into_iter().max().unwrap_or(0)
}

/// By place in the list, the cost that a box does not just pass on to one other.
fn kept_costs(candidates: &Candidates, chosen: &[usize]) -> Vec<Cost> {
    let tree = tree_of(candidates, chosen);
    let mut passed_on = vec![0; chosen.len() + 1];
    for ((from, _), flow) in flows(&tree) {
        passed_on[from] = flow.cost.max(passed_on[from]);
    }
    let totals = tree.totals(chosen.len() + 1);
    totals.iter().zip(passed_on).skip(1).map(|(total, passed_on)| total - passed_on).collect()
}

/// Shortens the ways that are too long, by leaving out the own callers that do least.
fn fold_callers(candidates: &Candidates, chosen: &mut Vec<usize>) {
    let excess = |chosen: &[usize]| -> usize {
        depths(candidates, chosen).iter().map(|depth| depth.saturating_sub(FOLDED_DEPTH)).sum()
    };
    let mut callers: Vec<(Cost, usize)> =
        kept_costs(candidates, chosen).into_iter().zip(chosen.iter().copied()).collect();
    callers.retain(|(_, caller)| !candidates.leading.contains(caller));
    callers.sort_unstable();
    let mut least_excess = excess(chosen);
    for (_, caller) in callers {
        let without: Vec<usize> = chosen.iter().copied().filter(|&it| it != caller).collect();
        let new_excess = excess(&without);
        if new_excess < least_excess {
            least_excess = new_excess;
            *chosen = without;
        }
    }
}

/// Removes the boxes that later choices have left with nothing to do but pass cost on.
fn drop_wrappers(candidates: &Candidates, chosen: &mut Vec<usize>) {
    let mut kept = kept_costs(candidates, chosen);
    for place in (0..chosen.len()).rev() {
        let candidate = chosen[place];
        let is_wanted = candidates.list[candidate].origin == Origin::Own
            || candidates.leading.contains(&candidate)
            || candidates.notable.contains(&candidate);
        if !is_wanted && kept[place] < candidates.whole / 50 {
            chosen.remove(place);
            kept = kept_costs(candidates, chosen);
        }
    }
}

struct Search<'a> {
    candidates: &'a Candidates,
    /// By node, the nearest node above it of the same candidate.
    repeats: Vec<Option<usize>>,
}

impl<'a> Search<'a> {
    fn new(candidates: &'a Candidates) -> Self {
        Self { candidates, repeats: candidates.tree.nearest_alike(|node| node.item) }
    }

    /// The candidate that gains most, if it gains enough.
    fn best_split(&self, chosen: &[usize], refused: &[usize]) -> Option<usize> {
        let Candidates { list, tree, whole, .. } = self.candidates;
        let boxes = box_numbers(self.candidates, chosen);
        let width = chosen.len() + 1;

        // By node, the cost under it that no chosen node further down takes.
        let mut free = tree.costs.clone();
        for (index, node) in tree.nodes.iter().enumerate().skip(1).rev() {
            if boxes[node.item].is_none() {
                free[node.parent] += free[index];
            }
        }
        let mut staying: Vec<Cost> = vec![0; width];
        staying[ALL] = free[0];
        // By candidate and box, the cost that the candidate would take from the box.
        let mut taken: Vec<Cost> = vec![0; list.len() * width];
        // By candidate, that cost again, less the further it lies from own code.
        let mut worth = vec![0.0; list.len()];
        // By node, the nearest chosen node at or above it, and what cost is worth there.
        let mut owners: Vec<(usize, Option<f64>)> = vec![(0, None)];
        for (index, node) in tree.nodes.iter().enumerate().skip(1) {
            let (owner, nearness) = owners[node.parent];
            let is_own = list[node.item].origin == Origin::Own;
            if let Some(number) = boxes[node.item] {
                staying[number] += free[index];
                let nearness =
                    if is_own { Some(1.0) } else { nearness.map(|it| it * PER_LIBRARY_BOX) };
                owners.push((index, nearness));
                continue;
            }
            if self.repeats[index].is_none_or(|above| above < owner) {
                let number = boxes[tree.nodes[owner].item].unwrap_or(ALL);
                taken[node.item * width + number] += free[index];
                let nearness = if is_own { 2.0 } else { nearness.unwrap_or(1.0) };
                worth[node.item] += nearness * free[index] as f64;
            }
            owners.push((owner, nearness));
        }

        let least_gain = if chosen.len() < FEW_BOXES { LEAST_GAIN / 3.0 } else { LEAST_GAIN };
        let mut best = (least_gain, None);
        for (candidate, taken) in taken.chunks(width).enumerate() {
            let sum: Cost = taken.iter().sum();
            if sum < whole / 50 || sum == 0 || refused.contains(&candidate) {
                continue;
            }
            // A function with many callers ties the picture in knots.
            let from_one_box = taken.iter().copied().max().unwrap_or(0) as f64 / sum as f64;
            let for_its_name = if list[candidate].is_nameless { 0.7 } else { 1.0 };
            let nearness = worth[candidate] / sum as f64;
            let gain =
                entropy_gain(&staying, taken, *whole) * from_one_box * for_its_name * nearness;
            if gain > best.0 {
                best = (gain, Some(candidate));
            }
        }
        best.1
    }
}

/// How much the entropy of `staying` grows when a new box takes these parts of it.
fn entropy_gain(staying: &[Cost], taken: &[Cost], whole: Cost) -> f64 {
    let entropy = |cost: Cost| {
        let share = cost as f64 / whole as f64;
        if cost > 0 { -share * share.ln() } else { 0.0 }
    };
    let mut gain = entropy(taken.iter().sum());
    for (number, (&before, &lost)) in staying.iter().zip(taken).enumerate() {
        if number == ALL {
            // Cost that has no box yet is not explained at all, so giving it one is pure gain.
            gain += lost as f64 / whole as f64 * 0.1;
        }
        gain += entropy(before - lost) - entropy(before);
    }
    gain
}
