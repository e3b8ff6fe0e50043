//! Pairs functions that have one name in one file: lambdas, or the `__init__`s of several classes.
//!
//! Edits shift lines and seldom reorder them, so twins are aligned in order between landmarks, the
//! functions of the file that are paired for certain. Behaviour decides which twin is the new one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::candidate::{Candidate, Kinship};
use crate::snapshot::Behaviour;

/// More pairs than this are not weighed, and twins are then taken in order.
const MAX_PAIRS: usize = 250_000;
/// What a pair earns for lying as far from a landmark in both runs.
const SAME_DISTANCE: f64 = 2.0;
/// What a pair loses for having moved where nothing around it did. Only near-identical behaviour
/// makes up for it.
const MOVED_ALONE: f64 = -8.0;
/// The score that twins need to be paired across landmarks, as when functions are reordered.
const CONVINCING: f64 = 6.0;

/// A function's file, and its lines in the earlier and the later run.
pub(super) type Landmark = (u32, [u32; 2]);

/// The landmarks of all files, in the order of each run.
#[derive(Default)]
pub(super) struct Landmarks([Vec<Landmark>; 2]);

impl Landmarks {
    pub(super) fn add(&mut self, file: u32, old: &Candidate<'_>, new: &Candidate<'_>) {
        // A module starts at its first line, whatever is inserted below.
        if let (Some(from), Some(to), false) = (old.line, new.line, old.name == "<module>") {
            self.0.iter_mut().for_each(|side| side.push((file, [from, to])));
        }
    }

    pub(super) fn sort(&mut self) {
        for (side, landmarks) in self.0.iter_mut().enumerate() {
            landmarks.sort_unstable_by_key(|&(file, lines)| (file, lines[side], lines));
        }
    }

    pub(super) fn of_file(&self, file: u32) -> [&[Landmark]; 2] {
        self.0.each_ref().map(|all| {
            &all[all.partition_point(|at| at.0 < file)..all.partition_point(|at| at.0 <= file)]
        })
    }
}

struct Twin<'a> {
    index: usize,
    line: i64,
    /// The lines of the landmarks at or above it, and below it.
    around: [Option<[u32; 2]>; 2],
    behaviour: Behaviour<'a>,
}

/// Pairs of indexes into `olds` and `news`.
pub(super) fn pair(
    olds: &[&Candidate<'_>],
    news: &[&Candidate<'_>],
    landmarks: [&[Landmark]; 2],
    kinship: Kinship,
) -> Vec<(usize, usize)> {
    // `--normalize` numbers namesakes from 2 by their cost in one run, so such names prove nothing.
    let least_number = olds.iter().chain(news).filter_map(|twin| twin.number()).min();
    let is_ranked = least_number.is_some_and(|number| number >= 2);
    let [old_order, new_order] = [olds, news].map(|twins| {
        let mut order: Vec<usize> = (0..twins.len()).collect();
        order.sort_by_key(|&at| {
            let twin = twins[at];
            (twin.line, is_ranked.then(|| Reverse(twin.costs())), twin.identity)
        });
        order
    });
    let in_order = || old_order.iter().copied().zip(new_order.iter().copied());
    let is_unmoved = |(old, new): (usize, usize)| {
        (olds[old].line, olds[old].identity.name) == (news[new].line, news[new].identity.name)
    };
    let is_one_line =
        |twins: &[&Candidate<'_>]| twins.iter().all(|twin| twin.line == twins[0].line);
    let has_lines = olds.iter().chain(news).all(|twin| twin.line.is_some())
        && !(is_ranked && is_one_line(olds) && is_one_line(news));
    let is_file_unmoved = landmarks[0].iter().all(|(_, [from, to])| from == to);
    if !is_ranked && olds.len() == news.len() && is_file_unmoved && in_order().all(is_unmoved) {
        return in_order().collect();
    }

    let describe = |side: usize, candidates: &[&Candidate<'_>], index: usize| {
        let (marks, line) = (landmarks[side], candidates[index].line.unwrap_or(0));
        let below = marks.partition_point(|(_, lines)| lines[side] <= line);
        let around = [below.checked_sub(1), Some(below)].map(|at| Some(marks.get(at?)?.1));
        (line.into(), around)
    };
    let [old_twins, new_twins] =
        [(0, olds, &old_order), (1, news, &new_order)].map(|(side, candidates, order)| {
            let twin = |&index: &usize| {
                let (line, around) = describe(side, candidates, index);
                Twin { index, line, around, behaviour: candidates[index].behaviour() }
            };
            order.iter().map(twin).collect::<Vec<_>>()
        });

    let mut pairs = Vec::new();
    if has_lines {
        let mut regions: BTreeMap<_, [Vec<&Twin<'_>>; 2]> = BTreeMap::new();
        for (side, twins) in [&old_twins, &new_twins].into_iter().enumerate() {
            twins
                .iter()
                .for_each(|twin| regions.entry(twin.around[0]).or_default()[side].push(twin));
        }
        for [above, below] in regions.values() {
            pairs.extend(align(above, below, kinship));
        }
    } else if !is_ranked {
        // An address or hash that is the same in both runs is the same function.
        let named = |at: usize| (olds[at].identity.name, at);
        let mut by_name: BTreeMap<&str, usize> = old_order.iter().copied().map(named).collect();
        let namesake = |&new: &usize| Some((by_name.remove(news[new].identity.name)?, new));
        pairs.extend(new_order.iter().filter_map(namesake));
    }

    let mut is_taken = [vec![false; olds.len()], vec![false; news.len()]];
    pairs.iter().for_each(|&(old, new)| (is_taken[0][old], is_taken[1][new]) = (true, true));
    let [old_rest, new_rest] = [(0, &old_twins), (1, &new_twins)].map(|(side, twins)| {
        twins.iter().filter(|twin| !is_taken[side][twin.index]).collect::<Vec<_>>()
    });
    match (has_lines, kinship) {
        (false, _) => pairs.extend(best_first(&old_rest, &new_rest, 0.0, kinship)),
        (true, Kinship::Revision) => {
            pairs.extend(best_first(&old_rest, &new_rest, CONVINCING, kinship));
        }
        (true, Kinship::Repeat) => {}
    }
    pairs
}

/// How well two twins fit, by behaviour and by their distances from the landmarks around them.
/// `has_company` says that the twin beside it would shift as far.
fn score(old: &Twin<'_>, new: &Twin<'_>, has_company: bool, kinship: Kinship) -> f64 {
    let shift = new.line - old.line;
    let shifts = [0, 1].map(|end| {
        let [from, to] = old.around[end].filter(|_| old.around[end] == new.around[end])?;
        Some(i64::from(to) - i64::from(from))
    });
    let kept = shifts.iter().filter(|&&of_landmark| of_landmark == Some(shift)).count();
    let is_rigid = match (shifts, kinship) {
        ([Some(above), Some(below)], _) => above == below,
        ([Some(0), None] | [None, Some(0)], Kinship::Repeat) => true,
        _ => false,
    };
    let place = match kept {
        0 if is_rigid && kinship == Kinship::Repeat => f64::NEG_INFINITY,
        0 if is_rigid => MOVED_ALONE,
        0 if has_company || (shifts == [None; 2] && shift == 0 && old.line > 0) => {
            SAME_DISTANCE / 2.0
        }
        _ => SAME_DISTANCE * kept as f64,
    };
    place + old.behaviour.likeness(&new.behaviour)
}

/// The pairs with the best sum of scores that keep both orders.
fn align(olds: &[&Twin<'_>], news: &[&Twin<'_>], kinship: Kinship) -> Vec<(usize, usize)> {
    if olds.len() * news.len() > MAX_PAIRS {
        return olds.iter().zip(news).map(|(old, new)| (old.index, new.index)).collect();
    }
    let has_company = |old: usize, shift: i64| {
        let beside = [old.wrapping_sub(1), old + 1].into_iter().filter_map(|at| olds.get(at));
        let is_there = |line: i64| news.binary_search_by_key(&line, |new| new.line).is_ok();
        beside.map(|twin| twin.line + shift).any(is_there)
    };
    let width = news.len() + 1;
    let mut best = vec![0.0_f64; (olds.len() + 1) * width];
    for old in (0..olds.len()).rev() {
        for new in (0..news.len()).rev() {
            let company = has_company(old, news[new].line - olds[old].line);
            let paired = 1.0 + score(olds[old], news[new], company, kinship);
            let at = old * width + new;
            best[at] = (paired + best[at + width + 1]).max(best[at + width]).max(best[at + 1]);
        }
    }
    let (mut old, mut new, mut pairs) = (0, 0, Vec::new());
    while old < olds.len() && new < news.len() {
        let at = old * width + new;
        if best[at] == best[at + 1] {
            new += 1;
        } else if best[at] == best[at + width] {
            old += 1;
        } else {
            pairs.push((olds[old].index, news[new].index));
            (old, new) = (old + 1, new + 1);
        }
    }
    pairs
}

/// The pairs that score at least `least`, taken best first and in any order.
fn best_first(
    olds: &[&Twin<'_>],
    news: &[&Twin<'_>],
    least: f64,
    kinship: Kinship,
) -> Vec<(usize, usize)> {
    if olds.len() * news.len() > MAX_PAIRS {
        return align(olds, news, kinship);
    }
    let mut candidates: Vec<(f64, usize, usize)> = (0..olds.len())
        .flat_map(|old| (0..news.len()).map(move |new| (old, new)))
        .map(|(old, new)| (score(olds[old], news[new], false, kinship), old, new))
        .filter(|&(score, ..)| score >= least)
        .collect();
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.abs_diff(a.2).cmp(&b.1.abs_diff(b.2))));
    let mut is_taken = [vec![false; olds.len()], vec![false; news.len()]];
    let mut pairs = Vec::new();
    for (_, old, new) in candidates {
        if !is_taken[0][old] && !is_taken[1][new] {
            (is_taken[0][old], is_taken[1][new]) = (true, true);
            pairs.push((olds[old].index, news[new].index));
        }
    }
    pairs
}
