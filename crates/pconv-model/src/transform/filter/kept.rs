//! The symbols of a filtered profile.

use crate::{Body, FunctionId, Location, LocationId, Profile, SymbolTable, Symbols};

/// Where the functions that a filter keeps, and their locations, are in the new table.
pub(super) struct Kept {
    pub(super) functions: Vec<Option<FunctionId>>,
    pub(super) locations: Vec<Option<LocationId>>,
}

impl Kept {
    pub(super) fn new(
        profile: &Profile,
        is_kept: impl Fn(usize) -> bool,
        table: &mut SymbolTable,
    ) -> Self {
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
