//! `--focus`, `--ignore` and `--hide`. Each takes, by function, whether it is selected.
//!
//! All three work on stacks. A call graph is unfolded first, and the result is a call graph again:
//! it has the stated totals and counts wherever the filter cannot have changed them, and elsewhere
//! what the filtered stacks say. It carries those stacks, so that nothing is estimated twice.

mod balance;
mod hide_calls;
mod keep_calls;
mod reach;
mod stacks;

use crate::{Body, Error, FunctionId, Location, LocationId, Profile, SymbolTable, Symbols};

/// The function that gets hidden cost with no visible caller.
pub const HIDDEN: &str = "(hidden)";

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
        let unfolded = self.unfolded()?;
        let selected = padded(selected, &unfolded);
        match &self.body {
            Body::Edges(edges) if unfolded.header.estimated_paths => {
                hide_calls::hide(self, edges, &unfolded, &selected)
            }
            _ => stacks::hide(&unfolded, &selected),
        }
    }
}

/// Unfolding may add a function for untraced time, which is never selected.
fn padded(selected: &[bool], unfolded: &Profile) -> Vec<bool> {
    let mut selected = selected.to_vec();
    selected.resize(unfolded.symbols.function_count(), false);
    selected
}

/// Where the functions that a filter keeps, and their locations, are in the new table.
struct Kept {
    functions: Vec<Option<FunctionId>>,
    locations: Vec<Option<LocationId>>,
}

impl Kept {
    fn new(profile: &Profile, is_kept: impl Fn(usize) -> bool, table: &mut SymbolTable) -> Self {
        let symbols: &Symbols = &profile.symbols;
        let functions: Vec<Option<FunctionId>> = (symbols.function_ids())
            .map(|id| is_kept(id.index()).then(|| table.add_identity(symbols.identity(id))))
            .collect();
        // The filtered costs of a call graph no longer follow Valgrind's contexts.
        let keeps_contexts = matches!(profile.body, Body::Stacks(_));
        let import = |&at: &Location| {
            let function = functions[at.function.index()]?;
            let context = at.context.filter(|_| keeps_contexts);
            Some(table.import_location(symbols, Location { context, ..at }, function))
        };
        let locations = symbols.locations().iter().map(import).collect();
        Self { functions, locations }
    }
}
