//! Names the functions that are behind a change.
//!
//! A cause has two ends. Its source is the function whose behaviour changed, in any package: the one
//! with the most [`blame`], weighed by what is known of its [edits](crate::edits). The other end is the own
//! function that pays, which is found along the [`path`] of the growth.

mod blame;
mod line;
mod path;

use pconv_model::{Cost, Figure, Origin};

use self::blame::{Blame, is_built_in};
pub use self::line::Line;
pub use self::path::{Behaviour, Jump};
use crate::edits::{Edit, edits};
use crate::growth::Growth;
use crate::moved::{is_moved_pause, real_growth};
use crate::noise::DRIFT;
use crate::sides::Direction;
use crate::{Comparison, Outcome, Sides, Verdict};

const MOST_CAUSES: usize = 3;
/// Where costs vary from run to run, no cause is smaller than this share of the base total.
const LEAST_SHARE: f64 = 0.01;
/// No cause is smaller than this part of the largest.
const LEAST_PART: f64 = 0.1;
/// Causes that together explain less than this part of the growth would mislead.
const LEAST_EXPLAINED: f64 = 0.25;
/// The chance that noise alone gives a comparison a cause in one direction.
const FALSE_CAUSE: f64 = 0.01;

/// A change, with the function that made it and the own function that pays for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cause {
    /// The function that pays, as an index into the comparison's changes. It is an own function
    /// wherever the change runs under one.
    pub function: usize,
    /// How much of the change it explains. It is negative for a saving.
    pub change: Figure,
    /// That function's total.
    pub costs: Sides<Cost>,
    /// The calls from it down to where the change is spent, without itself.
    pub path: Vec<usize>,
    /// The first count of calls that jumped, from the function downwards.
    pub jump: Option<Jump>,
    /// The function whose behaviour changed. It is often the one that pays.
    pub source: usize,
    /// What the source does differently.
    pub behaviour: Behaviour,
    /// The calls from the source down to where the change is spent, without itself.
    pub below_source: Vec<usize>,
    /// The line of the source that grew, or for a saving that shrank, if the profiles tell.
    pub source_line: Option<Line>,
    /// The same for the function that pays.
    pub line: Option<Line>,
}

impl Comparison<'_> {
    /// Up to three causes, largest first. Savings are among them unless a gate did not pass.
    pub fn causes(&self, verdict: Option<&Verdict>) -> Vec<Cause> {
        let outcome = verdict.map_or(Outcome::Passed, Verdict::outcome);
        let is_changed = |it: &crate::Change<'_>| it.total_changed || it.self_changed;
        if outcome != Outcome::Failed && !self.changes().iter().any(is_changed) {
            return Vec::new();
        }
        let mut directions = vec![Direction::Growth];
        if outcome == Outcome::Passed {
            directions.push(Direction::Saving);
        }

        let edits = edits(self);
        let mut causes = Vec::new();
        for direction in directions {
            let growth = Growth { comparison: self, direction, edits: &edits };
            let is_whole_sure = self.has_total_changed() && growth.profile().growth() > 0.0;
            for (rank, mut cause) in find(growth, &real_growth(growth)).into_iter().enumerate() {
                // Once the change itself is sure, its likeliest cause is named.
                let is_owed = rank == 0 && (outcome == Outcome::Failed || is_whole_sure);
                if is_owed || is_beyond_noise(growth, &cause) {
                    if cause.behaviour != Behaviour::Spread {
                        cause.source_line = line::grown(growth, cause.source, &cause.below_source);
                        cause.line = line::grown(growth, cause.function, &cause.path);
                    }
                    causes.push((rank, cause));
                }
            }
        }

        // Within a direction the likeliest source stays first, though another may be a little larger.
        let size = |cause: &Cause| (cause.change.cost as f64).abs();
        let largest = causes.iter().map(|(_, cause)| size(cause)).fold(0.0, f64::max);
        let leads =
            causes.iter().find(|(_, it)| size(it) == largest).map(|(_, it)| it.change.cost > 0);
        causes.sort_by_key(|(rank, cause)| (Some(cause.change.cost > 0) != leads, *rank));
        causes.retain(|(_, cause)| size(cause) >= LEAST_PART * largest);
        causes.into_iter().take(MOST_CAUSES).map(|(_, cause)| cause).collect()
    }
}

/// Whether the source surely grew by more than other causes explain, or the end of its path did.
fn is_beyond_noise(growth: Growth<'_, '_>, cause: &Cause) -> bool {
    let comparison = growth.comparison;
    let chance = |function: usize| {
        let of_others = growth.total(function).growth() - (cause.change.cost as f64).abs();
        growth.chance(
            comparison.total_by_run(function),
            of_others.max(0.0) + DRIFT * comparison.whole,
        )
    };
    let end = cause.below_source.last().copied().unwrap_or(cause.source);
    let tests = 2 * comparison.functions_over(LEAST_SHARE * comparison.whole).max(1);
    chance(cause.source).min(chance(end)) * (tests as f64) < FALSE_CAUSE
}

/// The likeliest causes of growth, likeliest first, whether or not noise explains them.
pub(crate) fn find(growth: Growth<'_, '_>, real: &[f64]) -> Vec<Cause> {
    let comparison = growth.comparison;
    let mut search = Search { growth, blames: blame::blame(growth, real) };
    let floor = if comparison.is_exact() { 0.0 } else { LEAST_SHARE * comparison.whole };
    let mut causes = Vec::new();
    let mut has_pause = false;
    while causes.len() < MOST_CAUSES
        && let Some(source) = search.likeliest(floor)
    {
        let blame = search.blames[source];
        let cause = search.cause(source, blame);
        search.settle(source, blame.amount);
        let end = cause.path.last().copied().unwrap_or(cause.function);
        let is_in_end = growth.self_cost(end).growth() > blame.amount / 2.0;
        if !(is_in_end && is_moved_pause(growth, end)) {
            causes.push(cause);
        } else {
            has_pause = true;
        }
    }

    // Where many functions grew a little each, the deepest one that holds most of that is named.
    let largest = real.iter().copied().fold(0.0, f64::max);
    let explained: f64 = causes.iter().map(|cause| (cause.change.cost as f64).abs()).sum();
    if largest > floor && explained < LEAST_EXPLAINED * largest && !has_pause {
        let holders =
            (0..real.len()).filter(|&it| real[it] > largest / 2.0 && !is_built_in(growth, it));
        let by_size = |a: &usize, b: &usize| growth.total(*a).new.total_cmp(&growth.total(*b).new);
        if let Some(holder) = holders.min_by(by_size) {
            let cause = search.cause(holder, Blame { amount: real[holder], call: None });
            return vec![Cause { behaviour: Behaviour::Spread, ..cause }];
        }
    }
    causes
}

struct Search<'c, 'p> {
    growth: Growth<'c, 'p>,
    /// By function, the blame that no cause has taken yet.
    blames: Vec<Blame<'c>>,
}

impl<'c> Search<'c, '_> {
    /// A function's blame, weighed by how likely it is to have been edited.
    fn score(&self, function: usize) -> f64 {
        let weight = match self.growth.edits[function] {
            _ if is_built_in(self.growth, function) => 0.1,
            // These are named only if the change runs under nothing else.
            Edit::Impossible => 0.1,
            Edit::Unlikely => 0.4,
            Edit::Possible => 0.75,
            Edit::Likely => 1.0,
        };
        weight * self.blames[function].amount
    }

    fn likeliest(&self, floor: f64) -> Option<usize> {
        let by_score = |a: &usize, b: &usize| self.score(*a).total_cmp(&self.score(*b));
        let is_candidate = |&function: &usize| {
            let amount = self.blames[function].amount;
            amount > floor && self.growth.comparison.is_beyond_tolerance(amount as Cost)
        };
        let candidates = || (0..self.blames.len()).filter(is_candidate);
        let old = candidates().filter(|&it| !self.growth.is_new(it)).max_by(by_score);
        let mut source = old.or_else(|| candidates().max_by(by_score))?;

        // Of nested candidates the inner one wins, if it has most of the outer one's blame. One that
        // only the costlier side runs counts for its caller, unless it is likelier to have been edited.
        let mut is_passed = vec![false; self.blames.len()];
        loop {
            is_passed[source] = true;
            let below = self.below(source, self.blames[source].amount / 2.0);
            let wins = |&function: &usize| {
                !is_passed[function]
                    && self.blames[function].amount > self.blames[source].amount / 2.0
                    && self.score(function) > self.score(source) / 2.0
                    && (!self.growth.is_new(function)
                        || self.is_own_module_in_suite(function)
                        || self.growth.edits[function] > self.growth.edits[source])
            };
            match below.into_iter().find(wins) {
                Some(inner) => source = inner,
                None => return Some(source),
            }
        }
    }

    /// Whether a function is the top level of an own module in a test suite. If one side lacks it,
    /// that is mostly because it was too quick to be sampled there, and its caller is just the runner.
    fn is_own_module_in_suite(&self, function: usize) -> bool {
        let comparison = self.growth.comparison;
        comparison.suite().is_some()
            && comparison.changes()[function].identity.name == "<module>"
            && comparison.packages()[function].origin == Origin::Own
    }

    /// The functions that calls which grew by over `least` lead to from `top`, nearest first.
    fn below(&self, top: usize, least: f64) -> Vec<usize> {
        self.reached(top, |function| {
            self.growth.grown_calls(function, least).iter().map(|call| call.callee).collect()
        })
    }

    /// The functions from which such calls lead to `bottom`, nearest first.
    fn above(&self, bottom: usize, least: f64) -> Vec<usize> {
        self.reached(bottom, |function| {
            let calls = self.growth.comparison.callers(function);
            calls.filter(|it| self.growth.call(it).growth() > least).map(|it| it.caller).collect()
        })
    }

    fn reached(&self, start: usize, next: impl Fn(usize) -> Vec<usize>) -> Vec<usize> {
        let mut is_found = vec![false; self.blames.len()];
        is_found[start] = true;
        let mut found = vec![start];
        let mut done = 0;
        while let Some(&function) = found.get(done) {
            for other in next(function) {
                if !std::mem::replace(&mut is_found[other], true) {
                    found.push(other);
                }
            }
            done += 1;
        }
        found.split_off(1)
    }

    /// Takes a cause's amount off the functions above and below it, whose blame may hold it too.
    fn settle(&mut self, source: usize, amount: f64) {
        let mut related = self.above(source, amount / 2.0);
        related.extend(self.below(source, LEAST_PART * amount));
        related.sort_unstable();
        related.dedup();
        for function in related {
            self.blames[function].amount -= amount;
        }
        self.blames[source].amount = 0.0;
    }

    fn cause(&self, source: usize, blame: Blame<'c>) -> Cause {
        let growth = self.growth;
        let comparison = growth.comparison;
        let is_own = |&function: &usize| {
            comparison.packages()[function].origin == Origin::Own && !is_built_in(growth, function)
        };
        let down = path::follow(growth, blame.call, blame.amount);
        let mut functions = vec![source];
        functions.extend(down.iter().map(|call| call.callee));
        // The last own function on the way down pays. A library's change is paid for further up.
        if !functions.iter().any(is_own) {
            functions.splice(..0, path::way_in(growth, source, blame.amount, is_own));
        }
        let payer = functions.iter().rposition(is_own).unwrap_or(0);
        let function = functions[payer];

        // Where the source explains all of a total's growth, the figure is that total's own.
        let explains_all = |&function: &usize| {
            let measured = growth.direction.orient(comparison.changes()[function].total()).delta();
            measured > 0
                && (blame.amount / growth.total(function).growth() - 1.0).abs() <= LEAST_PART
        };
        let change = match [function, source].into_iter().find(explains_all) {
            Some(it) => {
                let change = &comparison.changes()[it];
                Figure { cost: change.total().delta(), exact: change.is_exact() }
            }
            None => Figure::estimate((blame.amount * growth.direction.sign()).round() as Cost),
        };
        Cause {
            function,
            change,
            costs: comparison.changes()[function].total(),
            jump: path::first_jump(growth, &functions[payer..]),
            path: functions.split_off(payer + 1),
            source,
            behaviour: path::behaviour(growth, &down),
            below_source: down.iter().map(|call| call.callee).collect(),
            source_line: None,
            line: None,
        }
    }
}

#[cfg(test)]
mod tests;
