//! Gives functions new identities. Those that get the same one become one function.

use crate::profile::symbol_table::Translation;
use crate::profile::totals::{Flows, from_flows};
use crate::samples::Moved;
use crate::{
    Body, Cost, Cycles, Edges, EdgesBuilder, Error, Figure, FunctionId, Location, Profile,
    StacksBuilder, SymbolTable, Symbols,
};

impl Profile {
    /// A profile in which each function is the one that `rename` interns for it, and each file of
    /// inlined code is `inlined_file` of itself.
    ///
    /// Totals stay exact on stacks. On edges, those of joined functions are estimates.
    pub fn renamed(
        &self,
        mut rename: impl FnMut(FunctionId, &mut SymbolTable) -> FunctionId,
        mut inlined_file: impl FnMut(&str) -> String,
    ) -> Result<Self, Error> {
        let mut table = SymbolTable::default();
        let functions: Vec<_> =
            self.symbols.function_ids().map(|id| rename(id, &mut table)).collect();
        let mut translate = |at: &Location| {
            let file = at.file.map(|file| table.string(&inlined_file(self.symbols.text(file))));
            let context = at.context.map(|context| table.string(self.symbols.text(context)));
            let function = functions[at.function.index()];
            table.add_location(Location { function, file, line: at.line, context })
        };
        let locations = self.symbols.locations().iter().map(&mut translate).collect();
        let ids = Translation { functions, locations };
        let mut renamed = self.translated(table, &ids)?;
        renamed.inherit_packages(self, &ids);
        if let (Body::Edges(edges), Body::Edges(joined)) = (&self.body, &mut renamed.body)
            && renamed.symbols.function_count() < ids.functions.len()
        {
            estimate_joined(&renamed.symbols, joined, edges, &ids.functions);
        }
        match self.carried_stacks()? {
            Some(stacks) => renamed.with_renamed(&stacks, &ids.functions),
            None => Ok(renamed),
        }
    }

    /// Hands the packages that `source` states on to the functions that its own have become.
    pub(crate) fn inherit_packages(&mut self, source: &Self, ids: &Translation) {
        let (old, new) = (&source.symbols, &self.symbols);
        let of_functions = old.function_ids().zip(ids.functions.iter().copied());
        let of_locations = old.locations().iter().zip(&ids.locations);
        let of_locations = of_locations.map(|(from, &to)| (from.function, new.function_at(to)));
        let pairs = of_functions.chain(of_locations);
        self.header
            .ownership
            .rename(pairs.map(|(from, to)| (old.identity(from), new.identity(to))));
    }

    /// The same costs on the functions and locations of another table. On edges, the totals of
    /// functions that become one are added up.
    pub(crate) fn translated(&self, table: SymbolTable, ids: &Translation) -> Result<Self, Error> {
        let header = self.header.clone();
        let events = self.header.same_events();
        match &self.body {
            Body::Stacks(stacks) => {
                let mut builder = StacksBuilder::default();
                builder.symbols = table;
                let new_stacks = builder.absorb(stacks, &ids.locations, &events)?;
                builder.carry_samples(stacks, |node| Moved::whole(new_stacks[node]))?;
                builder.finish(header)
            }
            Body::Edges(edges) => {
                let mut builder = EdgesBuilder::default();
                builder.symbols = table;
                builder.absorb((&self.symbols, edges), ids, &events)?;
                builder.finish_settled(header, edges.nested)
            }
        }
    }
}

/// Replaces the summed totals of joined functions, which count twice where one calls another.
///
/// The estimate is the cost that enters the group, and at least the total of any one member.
/// Renaming joins few functions, and a plain conversion must not unfold the graph for them.
fn estimate_joined(symbols: &Symbols, joined: &mut Edges, before: &Edges, new_ids: &[FunctionId]) {
    let mut members = vec![0_u32; symbols.function_count()];
    new_ids.iter().for_each(|id| members[id.index()] += 1);
    let cycles = Cycles::new(members.len(), joined.ends(symbols));
    for site in &mut joined.sites {
        let (caller, callee) = (symbols.function_at(site.from).index(), site.callee.index());
        site.exact &= members[caller] + members[callee] == 2 || !cycles.contains(caller, callee);
    }
    for event in 0..joined.totals.len() {
        let mut largest: Vec<Cost> = vec![0; members.len()];
        for (id, total) in new_ids.iter().zip(before.totals(event)) {
            largest[id.index()] = largest[id.index()].max(total.cost);
        }
        let flows = Flows::new(symbols, joined, event);
        let by_flows = from_flows(symbols, joined, event, &flows, &cycles);
        let signed = joined.is_signed(event);
        for (function, total) in joined.totals[event].iter_mut().enumerate() {
            if members[function] > 1 {
                let cost = by_flows[function].cost;
                let bounded = cost.min(total.cost).max(largest[function]);
                *total = Figure::estimate(if signed { cost } else { bounded });
            }
        }
    }
}
