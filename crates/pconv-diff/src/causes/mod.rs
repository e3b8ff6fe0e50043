//! Names the functions that are behind a change.
//!
//! The largest changes of self cost are usually in a library's leaves, which nobody can act on. So
//! a cause is an own function whose charged cost changed. Where that explains too little, or the
//! profile does not tell own code from other code, it is the deepest function that holds most of
//! the change.

mod path;

use pconv_model::{Cost, Figure, portable, relative_paths};

pub use self::path::Jump;
use self::path::Scope;
use crate::charges::Charges;
use crate::moved::Moved;
use crate::noise::ByRun;
use crate::payers::Payers;
use crate::sides::Direction;
use crate::stats::median;
use crate::{Comparison, Error, Outcome, Sides, Verdict};

const MOST_CAUSES: usize = 3;
/// Where costs vary from run to run, no cause is smaller than this share of the base total.
const LEAST_SHARE: f64 = 0.01;
/// No cause is smaller than this part of the largest. It is also how far moved cost may be off.
const LEAST_PART: f64 = 0.1;
/// Moved cost is taken off a cause's change when it is more than this part of it. Less than that
/// is as likely to be noise.
const NOTABLY_MOVED: f64 = 0.2;
/// To name a function that holds this share of the profile, such as `main`, says nothing.
const EVERYTHING: f64 = 0.9;

/// A function that is behind a change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cause {
    /// The function, as an index into the comparison's changes.
    pub function: usize,
    /// How much of the change it explains. It is negative for a saving.
    pub change: Figure,
    /// The cost that it answers for: its charged cost, or else its total.
    pub costs: Sides<Cost>,
    /// The calls from it down to where the change is spent, without itself.
    pub path: Vec<usize>,
    /// The first count of calls that jumped, from the function downwards.
    pub jump: Option<Jump>,
}

impl Comparison<'_> {
    /// Up to three causes, largest first. Savings are among them unless a gate did not pass.
    pub fn causes(&self, verdict: Option<&Verdict>) -> Result<Vec<Cause>, Error> {
        let outcome = verdict.map_or(Outcome::Passed, Verdict::outcome);
        if outcome == Outcome::Passed {
            return self.causes_in(&[Direction::Growth, Direction::Saving], Proof::Required);
        }
        let causes = self.causes_in(&[Direction::Growth], Proof::Required)?;
        if causes.is_empty() && outcome == Outcome::Failed {
            return self.causes_in(&[Direction::Growth], Proof::Waived);
        }
        Ok(causes)
    }

    /// The file of an own function, without the folder that holds all own code of its side.
    pub fn path_in_project(&self, function: usize) -> Option<String> {
        let payers = self.payers();
        let changes = self.changes();
        let file = changes[function].identity.file.filter(|_| payers.are_own)?;
        // The two sides may be checkouts in different folders.
        let is_removed = changes[function].figures.new.is_none();
        let mut files = Vec::new();
        for (other, change) in changes.iter().enumerate().filter(|&(it, _)| payers.pays[it]) {
            let identity = match is_removed {
                true => self.base_identity(other),
                false => change.figures.new.map(|_| change.identity),
            };
            files.extend(identity.and_then(|identity| identity.file));
        }
        let path = relative_paths(files.into_iter()).remove(file)?;
        // If all own code is in one package, that package's folder is part of the project.
        let in_package = format!("{}/{path}", self.packages()[function].name);
        let has_package = portable(file).ends_with(&format!("/{in_package}"));
        Some(if has_package { in_package } else { path })
    }

    fn causes_in(&self, directions: &[Direction], proof: Proof) -> Result<Vec<Cause>, Error> {
        let is_waived = proof == Proof::Waived;
        let floor = if self.is_exact() || is_waived { 0.0 } else { LEAST_SHARE * self.whole };
        let mut suspects = Vec::new();
        for (function, change) in self.changes().iter().enumerate() {
            let size = (change.total().delta() as f64).abs();
            let own_size = (change.self_cost().delta() as f64).abs();
            let has_changed = change.total_changed || change.self_changed;
            if size.max(own_size) > floor && (has_changed || is_waived) {
                suspects.push(function);
            }
        }
        if suspects.is_empty() {
            return Ok(Vec::new());
        }

        let payers = self.payers();
        let charges = Charges::new(self)?;
        let mut causes = Vec::new();
        for &direction in directions {
            let moved = Moved::new(self, direction, &|_| true);
            let search = Search { comparison: self, payers, moved, direction, proof, floor };
            causes.extend(search.causes(&suspects, &charges));
        }
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.change.cost.unsigned_abs()));
        causes.truncate(MOST_CAUSES);
        let size = |cause: &Cause| (cause.change.cost as f64).abs();
        let largest = causes.first().map_or(0.0, size);
        causes.retain(|cause| size(cause) >= LEAST_PART * largest);
        Ok(causes)
    }
}

/// Whether a cause must stand out from the noise.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Proof {
    Required,
    /// The gate has shown that there is a regression, so the likeliest function is named.
    Waived,
}

/// The search for causes in one direction.
struct Search<'c, 'p> {
    comparison: &'c Comparison<'p>,
    payers: &'c Payers,
    moved: Moved<'c, 'p>,
    direction: Direction,
    proof: Proof,
    floor: f64,
}

struct Candidate {
    function: usize,
    costs: Sides<Cost>,
    /// Its growth, less what only moved and what the machine explains.
    net: f64,
    /// The growth to report.
    shown: f64,
    is_exact: bool,
}

impl Search<'_, '_> {
    fn causes(&self, suspects: &[usize], charges: &Charges<'_, '_>) -> Vec<Cause> {
        let changes = self.comparison.changes();
        let mut payers = Vec::new();
        let mut holders = Vec::new();
        for &function in suspects {
            if self.moved.net_growth(function) <= self.floor {
                continue;
            }
            if self.payers.pays[function] {
                let is_exact = charges.is_exact(function);
                payers.extend(self.candidate(function, &charges.by_run(function), is_exact));
            }
            if changes[function].total_changed || self.proof == Proof::Waived {
                let totals = self.comparison.total_by_run(function);
                holders.extend(self.candidate(function, &totals, changes[function].is_exact()));
            }
        }
        payers.sort_by(|a, b| b.net.total_cmp(&a.net));

        let of_payers: f64 = payers.iter().map(|payer| payer.net).sum();
        let whole_change = holders.iter().map(|holder| holder.net).fold(of_payers, f64::max);
        payers.truncate(MOST_CAUSES);
        let are_enough = payers.iter().map(|payer| payer.net).sum::<f64>() > whole_change / 2.0;
        let holder = self.deepest_holder(holders, whole_change / 2.0).filter(|holder| {
            let is_payer = |payer: &Candidate| {
                payer.function == holder.function && payer.net > holder.net / 2.0
            };
            let is_better = !self.payers.is_mixed && !self.is_everything(holder.function);
            !payers.iter().any(is_payer) && (is_better || !are_enough)
        });

        let mut causes = Vec::new();
        if let Some(holder) = holder {
            let is_below = self.grown_below(holder.function);
            payers.retain(|payer| !is_below[payer.function]);
            causes.push(self.cause(&holder, Scope::Total));
        }
        for payer in &payers {
            causes.push(self.cause(payer, Scope::Charged));
        }
        causes
    }

    /// A function, if one of its costs surely grew by more than what only moved there.
    fn candidate(&self, function: usize, by_run: &ByRun<f64>, is_exact: bool) -> Option<Candidate> {
        let comparison = self.comparison;
        let costs = by_run.as_ref().map(|side| median(side.iter().copied()).round() as Cost);
        let growth = self.direction.orient(comparison.levelled(costs)).growth();
        let net = growth.min(self.moved.net_growth_with_callees(function));
        let moved = growth - net;
        let measured = self.direction.orient(costs).delta() as f64;
        if net <= self.floor + LEAST_PART * moved || measured <= 0.0 {
            return None;
        }
        let margin = self.floor + (1.0 + LEAST_PART) * moved;
        let is_proven = self.proof == Proof::Waived
            || (comparison.is_beyond_tolerance(net.round() as Cost)
                && comparison.is_beyond_noise(by_run, self.direction, margin));
        let shown = if moved > NOTABLY_MOVED * growth { net } else { measured };
        is_proven.then_some(Candidate { function, costs, net, shown, is_exact })
    }

    /// Among the functions that hold more than `half`, one that hands no such share to another.
    fn deepest_holder(&self, mut holders: Vec<Candidate>, half: f64) -> Option<Candidate> {
        holders.retain(|holder| holder.net > half);
        let mut holds = vec![false; self.comparison.changes().len()];
        for holder in &holders {
            holds[holder.function] = true;
        }
        holders.into_iter().min_by_key(|holder| {
            let mut calls = self.comparison.callees(holder.function);
            let hands_on = calls.any(|call| holds[call.callee] && self.growth(call.total()) > half);
            (hands_on, self.direction.orient(holder.costs).new)
        })
    }

    fn is_everything(&self, function: usize) -> bool {
        let own = self.direction.orient(self.comparison.changes()[function].total()).new;
        let whole = self.direction.orient(self.comparison.total()).new.cost;
        own as f64 >= EVERYTHING * whole as f64
    }

    /// By function, whether calls that grew lead to it from `top`.
    fn grown_below(&self, top: usize) -> Vec<bool> {
        let mut is_below = vec![false; self.comparison.changes().len()];
        is_below[top] = true;
        let mut pending = vec![top];
        while let Some(caller) = pending.pop() {
            for call in self.comparison.callees(caller) {
                if self.growth(call.total()) > 0.0 && !is_below[call.callee] {
                    is_below[call.callee] = true;
                    pending.push(call.callee);
                }
            }
        }
        is_below
    }

    fn growth(&self, costs: Sides<Cost>) -> f64 {
        self.direction.orient(self.comparison.levelled(costs)).growth()
    }

    fn cause(&self, candidate: &Candidate, scope: Scope) -> Cause {
        let Candidate { function, costs, net, shown, is_exact } = *candidate;
        let calls = path::follow(self.comparison, self.direction, function, net, scope);
        let cost = (shown * self.direction.sign()).round() as Cost;
        Cause {
            function,
            change: Figure { cost, exact: is_exact },
            costs,
            path: calls.iter().map(|call| call.callee).collect(),
            jump: path::first_jump(self.comparison, self.direction, function, &calls),
        }
    }
}

#[cfg(test)]
mod tests;
