//! Which functions answer for cost.

use pconv_model::{Cost, Origin, Package};

use crate::{Change, Sides};

/// Own code must be on the stack for this share of the cost, or it says too little.
const LEAST_OWN_SHARE: f64 = 0.05;
/// With less than this share in other code, the profile has only own code.
const LEAST_OTHER_SHARE: f64 = 0.01;
/// Comprehensions count for the function that runs them, as most do from Python 3.12 on.
const COMPREHENSIONS: [&str; 4] = ["<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>"];

/// The functions that cost is charged to: the own ones, or all where the profile shows none.
pub(crate) struct Payers {
    /// By function.
    pub(crate) pays: Vec<bool>,
    /// Whether they are the own functions.
    pub(crate) are_own: bool,
    /// The profile has both own and other code.
    pub(crate) is_mixed: bool,
}

impl Payers {
    /// `packages` is by function, as `changes` is. `whole` is what 100% stands for.
    pub(crate) fn new(changes: &[Change<'_>], packages: &[Package], whole: f64) -> Self {
        let is_own: Vec<bool> = packages.iter().map(|it| it.origin == Origin::Own).collect();
        let larger = |costs: Sides<Cost>| (costs.base.max(costs.new) as f64).abs() / whole.max(1.0);
        let mut shows_own = false;
        let mut other_share = 0.0;
        for (change, &is_own) in changes.iter().zip(&is_own) {
            if is_own {
                shows_own |= larger(change.total()) >= LEAST_OWN_SHARE;
            } else {
                other_share += larger(change.self_cost());
            }
        }
        let mut pays = if shows_own { is_own } else { vec![true; changes.len()] };
        for (pays, change) in pays.iter_mut().zip(changes) {
            *pays &= !COMPREHENSIONS.contains(&change.identity.name);
        }
        Self { pays, are_own: shows_own, is_mixed: shows_own && other_share >= LEAST_OTHER_SHARE }
    }
}
