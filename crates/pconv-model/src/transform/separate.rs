//! `--separate-recursion` and `--separate-callers`: Valgrind's contexts as functions of their own.

use crate::profile::totals::{Flows, derive_with};
use crate::{
    Body, CallSite, Cost, EdgesBuilder, Error, FunctionId, Identity, Location, Profile, StringId,
    SymbolTable,
};

impl Profile {
    /// One input with its recursion levels, its callers or both moved into the functions' names.
    pub fn separated(self, recursion: bool, callers: bool) -> Result<Self, Error> {
        let symbols = &self.symbols;
        let has_contexts = || symbols.locations().iter().any(|at| at.context.is_some());
        let edges = match &self.body {
            Body::Edges(edges) if (recursion || callers) && edges.nested && has_contexts() => edges,
            _ => return Ok(self),
        };
        let split = |context: Option<StringId>| {
            Location::split_context(context.map_or("", |c| symbols.text(c)))
        };
        let intern = |table: &mut SymbolTable, function: FunctionId, context| {
            let (identity, (level, chain)) = (symbols.identity(function), split(context));
            let name = [
                identity.name,
                if recursion { level } else { "" },
                if callers { chain } else { "" },
            ];
            table.add_identity(Identity { name: &name.concat(), ..identity })
        };

        let mut builder = EdgesBuilder::default();
        let mut locations = Vec::with_capacity(symbols.locations().len());
        let mut may_nest = Vec::new();
        for &at in symbols.locations() {
            let function = intern(&mut builder.symbols, at.function, at.context);
            let plain = Location { context: None, ..at };
            locations.push(builder.symbols.import_location(symbols, plain, function));
            may_nest.extend((!split(at.context).0.is_empty()).then_some(function));
        }
        let has_levels = !may_nest.is_empty();
        let events = 0..self.events().len();
        for (row, site) in edges.sites.iter().enumerate() {
            let from = locations[site.from.index()];
            let callee = intern(&mut builder.symbols, site.callee, site.context);
            may_nest.extend((builder.symbols.function_at(from) == callee).then_some(callee));
            let site = builder.add_site(CallSite::new(from, callee, site.calls))?;
            events
                .clone()
                .try_for_each(|e| builder.add_site_cost(site, e, edges.site_costs(e)[row]))?;
        }
        for event in events.clone() {
            let mut costs = locations.iter().zip(edges.self_costs(event));
            costs.try_for_each(|(&at, &cost)| builder.add_self(at, event, cost))?;
        }

        let mut profile = builder.finish_settled(self.header.clone(), true)?;
        if let Body::Edges(edges) = &mut profile.body {
            let first_level = |event| {
                let flows = Flows::new(&profile.symbols, edges, event);
                let mut totals: Vec<Option<Cost>> =
                    (0..flows.own.len()).map(|f| Some(flows.spent(f))).collect();
                may_nest.iter().for_each(|function| totals[function.index()] = None);
                totals
            };
            let first_levels = has_levels.then(|| events.map(first_level).collect());
            derive_with(&profile.symbols, edges, first_levels, false);
        }
        Ok(profile)
    }
}
