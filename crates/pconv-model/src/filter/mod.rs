//! `--focus`, `--ignore` and `--hide`. They are exact on stacks, and estimates on edges.
//!
//! Each takes, by function, whether it is selected.

mod hide_edges;
mod stacks;
mod under_edges;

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
        match &self.body {
            Body::Stacks(body) => stacks::keep(self, body, selected, under),
            Body::Edges(body) => under_edges::keep(self, body, selected, under),
        }
    }

    /// The profile without the selected functions, whose self cost and calls go to their callers.
    pub fn hiding(&self, selected: &[bool]) -> Result<Self, Error> {
        match &self.body {
            Body::Stacks(body) => stacks::hide(self, body, selected),
            Body::Edges(body) => hide_edges::hide(self, body, selected),
        }
    }
}

/// Where the functions that a filter keeps, and their locations, are in the new table.
struct Kept {
    functions: Vec<Option<FunctionId>>,
    locations: Vec<Option<LocationId>>,
}

impl Kept {
    /// Valgrind's contexts are dropped: filtered costs do not follow them.
    fn new(symbols: &Symbols, is_kept: impl Fn(usize) -> bool, table: &mut SymbolTable) -> Self {
        let functions: Vec<Option<FunctionId>> = (symbols.function_ids())
            .map(|id| is_kept(id.index()).then(|| table.add_identity(symbols.identity(id))))
            .collect();
        let import = |&at: &Location| {
            let function = functions[at.function.index()]?;
            Some(table.import_location(symbols, Location { context: None, ..at }, function))
        };
        let locations = symbols.locations().iter().map(import).collect();
        Self { functions, locations }
    }
}
