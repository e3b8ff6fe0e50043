//! `--group-by line`: costs by executing line rather than by function.

use std::collections::HashMap;

use crate::profile::symbol_table::Translation;
use crate::{
    Body, CallGraph, CallSite, Cost, Cycles, Edges, EdgesBuilder, Error, Figure, FunctionId,
    Identity, LocationId, Node, Profile, Summary, SymbolTable,
};

impl Profile {
    /// A profile whose functions are this one's executing lines.
    ///
    /// Edges do not say which line of a callee ran for which caller, so there each function stays,
    /// as the caller of its own lines.
    pub fn by_line(&self) -> Result<Self, Error> {
        let symbols = &self.symbols;
        let mut table = SymbolTable::default();
        let line_of = |index| {
            let id = LocationId::from_index(index);
            let whole = symbols.identity(symbols.function_at(id));
            let line = symbols.location(id).line.or(whole.line);
            table.add_frame(Identity { file: symbols.file_at(id), line, ..whole }, None)
        };
        let locations: Vec<LocationId> = (0..symbols.locations().len()).map(line_of).collect();
        let ids = Translation { functions: Vec::new(), locations };
        let mut by_line = match &self.body {
            Body::Stacks(_) => {
                let mut by_line = self.translated(table, &ids)?;
                // Calls are to functions, not to lines.
                by_line.parts_of_stacks().1.calls = None;
                by_line
            }
            Body::Edges(edges) => self.edges_by_line(edges, table, &ids.locations)?,
        };
        by_line.inherit_packages(self, &ids);
        Ok(by_line)
    }

    fn edges_by_line(
        &self,
        edges: &Edges,
        table: SymbolTable,
        lines: &[LocationId],
    ) -> Result<Self, Error> {
        let symbols = &self.symbols;
        let mut builder = EdgesBuilder::default();
        builder.symbols = table;
        let entries: Vec<LocationId> = symbols
            .function_ids()
            .map(|id| builder.symbols.add_frame(symbols.identity(id), None))
            .collect();
        let function_of = |places: &[LocationId]| -> Vec<FunctionId> {
            places.iter().map(|&at| builder.symbols.function_at(at)).collect()
        };
        let (entry_functions, line_functions) = (function_of(&entries), function_of(lines));
        let cycles = Cycles::new(entries.len(), edges.ends(symbols));

        let mut calls = Vec::with_capacity(edges.sites.len());
        let mut recurses = vec![false; lines.len()];
        for ((caller, callee), site) in edges.ends(symbols).zip(&edges.sites) {
            let from = lines[site.from.index()];
            let function = entry_functions[callee];
            calls.push(builder.add_site(CallSite {
                from,
                callee: function,
                context: None,
                ..*site
            })?);
            recurses[site.from.index()] |= cycles.contains(caller, callee) || !site.exact;
        }
        for event in 0..self.events().len() {
            let graph = CallGraph::new(self, event);
            let mut spent: Vec<Cost> = edges.self_costs(event).to_vec();
            for ((site, &row), &cost) in edges.sites.iter().zip(&calls).zip(edges.site_costs(event))
            {
                builder.add_site_cost(row, event, cost)?;
                spent[site.from.index()] = spent[site.from.index()].saturating_add(cost);
            }
            for (node, &function) in graph.nodes().zip(&entry_functions) {
                builder.add_total(function, event, node.total)?;
                if event == 0 {
                    let Node { calls, primitive_calls, root, .. } = *node;
                    builder.add_summary(function, Summary { calls, primitive_calls, root })?;
                }
            }
            // Recursion levels of one line add up, and together may not exceed their function.
            let mut room: HashMap<LocationId, Cost> = HashMap::new();
            for (index, at) in symbols.locations().iter().enumerate() {
                builder.add_self(lines[index], event, edges.self_costs(event)[index])?;
                let entry = entries[at.function.index()];
                let line = line_functions[index];
                if !graph.node(at.function.index()).is_self_exact {
                    builder.mark_self_estimated(line);
                }
                if entry != lines[index] {
                    let whole = graph.node(at.function.index()).total.cost;
                    let room = room.entry(lines[index]).or_insert(whole);
                    let cost =
                        if recurses[index] { spent[index].min(*room).max(0) } else { spent[index] };
                    *room = room.saturating_sub(cost);
                    let exact = !recurses[index];
                    builder.add_total(line, event, Figure { cost, exact })?;
                    let row =
                        builder.add_site(CallSite { exact, ..CallSite::new(entry, line, None) })?;
                    builder.add_site_cost(row, event, cost)?;
                }
            }
            builder.add_untraced(event, edges.untraced(event))?;
        }
        builder.finish_settled(self.header.clone(), false)
    }
}
