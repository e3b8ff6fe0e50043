//! `--focus`, `--ignore` and `--hide`. Each takes, by function, whether it is selected.
//!
//! All three work on stacks. A call graph is unfolded first, and the result is a call graph again:
//! it has the stated totals and counts wherever the filter cannot have changed them, and elsewhere
//! what the filtered stacks say. It carries those stacks, so that nothing is estimated twice.

mod balance;
mod hide_calls;
mod keep_calls;
mod kept;
mod reach;
mod stacks;

pub(crate) use self::keep_calls::cost_under;
use crate::{Body, Error, Profile};

impl Profile {
    /// Only the cost under the selected functions. Their callers stay, with no self cost.
    pub fn focused(&self, selected: &[bool]) -> Result<Self, Error> {
        self.keeping(selected, true)
    }

    /// All but the cost under the selected functions.
    pub fn ignoring(&self, selected: &[bool]) -> Result<Self, Error> {
        self.keeping(selected, false)
    }

    fn keeping(&self, selected: &[bool], under: bool) -> Result<Self, Error> {
        let unfolded = self.unfolded()?;
        let selected = padded(selected, &unfolded);
        match &self.body {
            Body::Edges(edges) if unfolded.header.estimated_paths => {
                keep_calls::keep(self, edges, &unfolded, &selected, under)
            }
            _ => stacks::keep(&unfolded, &selected, under),
        }
    }

    /// The profile without the selected functions, whose self cost and calls go to their callers.
    pub fn hiding(&self, selected: &[bool]) -> Result<Self, Error> {
        self.hiding_in(&*self.unfolded()?, selected)
    }

    /// The same, where the profile has been [unfolded](Self::unfolded).
    pub(crate) fn hiding_in(&self, unfolded: &Self, selected: &[bool]) -> Result<Self, Error> {
        let selected = padded(selected, unfolded);
        match &self.body {
            Body::Edges(edges) if unfolded.header.estimated_paths => {
                hide_calls::hide(self, edges, unfolded, &selected)
            }
            _ => stacks::hide(unfolded, &selected),
        }
    }
}

/// Unfolding may add a function for untraced time, which `selected` need not cover.
fn padded(selected: &[bool], unfolded: &Profile) -> Vec<bool> {
    let mut selected = selected.to_vec();
    selected.resize(unfolded.symbols.function_count(), false);
    selected
}
