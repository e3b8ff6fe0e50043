//! `--group-by`: costs by file or object rather than by function.

use std::collections::HashMap;

use crate::names::distinct_endings;
use crate::profile::stack_edges::StackTotals;
use crate::profile::symbol_table::Translation;
use crate::{
    Body, CallGraph, Cost, Cycles, EdgesBuilder, Error, Figure, FunctionId, Identity, Location,
    Profile, SymbolTable, folded_path,
};

impl Profile {
    /// A profile whose functions are this one's source files.
    pub fn by_file(&self) -> Result<Self, Error> {
        self.by_path(
            |of| of.file,
            "(unknown file)",
            |name, file| Identity { file, ..Identity::named(name) },
        )
    }

    /// A profile whose functions are this one's executables and libraries.
    pub fn by_object(&self) -> Result<Self, Error> {
        self.by_path(
            |of| of.object,
            "(unknown object)",
            |name, object| Identity { object, ..Identity::named(name) },
        )
    }

    fn by_path<'a>(
        &'a self,
        path_of: impl Fn(Identity<'a>) -> Option<&'a str>,
        unknown: &'a str,
        group: impl Fn(&'a str, Option<&'a str>) -> Identity<'a>,
    ) -> Result<Self, Error> {
        let recorded = |id| path_of(self.symbols.identity(id)).filter(|path| !path.is_empty());
        // One Windows path may have several spellings, and the first in order stands for all.
        let mut spellings = HashMap::new();
        for path in self.symbols.function_ids().filter_map(recorded) {
            let first = spellings.entry(folded_path(path)).or_insert(path);
            *first = path.min(first);
        }
        let path_of = |id| recorded(id).map(|path| spellings[&folded_path(path)]);
        let names = distinct_endings(spellings.values().copied().collect());
        self.grouped(|id| group(path_of(id).map_or(unknown, |path| names[path]), path_of(id)))
    }

    /// A profile in which each function is `group_of` itself, and has no lines. Functions with the
    /// same group become one.
    ///
    /// A call graph is unfolded for the totals of groups whose members may be on a stack together.
    pub(crate) fn grouped<'a>(
        &self,
        mut group_of: impl FnMut(FunctionId) -> Identity<'a>,
    ) -> Result<Self, Error> {
        let unfolded = self.unfolded()?;
        let source = if unfolded.header.estimated_paths { self } else { &unfolded };
        let mut table = SymbolTable::default();
        let mut functions: Vec<_> =
            self.symbols.function_ids().map(|id| table.add_identity(group_of(id))).collect();
        let added = source.symbols.function_ids().skip(functions.len());
        functions.extend(added.map(|id| table.add_identity(source.symbols.identity(id))));
        let within =
            |at: &Location| table.add_location(Location::within(functions[at.function.index()]));
        let locations = source.symbols.locations().iter().map(within).collect();
        let ids = Translation { functions, locations };
        let Body::Edges(edges) = &source.body else {
            let mut grouped = source.translated(table, &ids)?;
            grouped.inherit_packages(source, &ids);
            return Ok(grouped);
        };

        let mut builder = EdgesBuilder::default();
        builder.symbols = table;
        let mut plain = edges.clone();
        plain.sites.iter_mut().for_each(|site| site.context = None);
        plain.site_self_costs.clear();
        builder.absorb((&self.symbols, &plain), &ids, &self.header.same_events())?;
        let sums = builder.finish_settled(self.header.clone(), false)?;
        let mut grouped = sums.with_renamed(&unfolded, &ids.functions)?;
        grouped.settle_groups(self, &ids.functions);
        grouped.inherit_packages(source, &ids);
        Ok(grouped)
    }

    /// Replaces the summed totals of groups and their calls, which count twice where members are on
    /// a stack together. `group_of` has the group of each function of `source`.
    fn settle_groups(&mut self, source: &Self, group_of: &[FunctionId]) {
        let (Body::Edges(edges), Some(stacks)) = (&mut self.body, &self.carried) else { return };
        let estimates = StackTotals::new(stacks);
        let mut members = vec![0_u32; self.symbols.function_count()];
        group_of.iter().for_each(|group| members[group.index()] += 1);
        let ends: Vec<(usize, usize)> = edges.ends(&self.symbols).collect();
        let cycles = Cycles::new(members.len(), ends.iter().copied());
        let may_overlap = |(caller, callee): (usize, usize)| {
            members[caller] + members[callee] > 2 && cycles.contains(caller, callee)
        };
        for (site, &ends) in edges.sites.iter_mut().zip(&ends) {
            if may_overlap(ends) {
                site.exact = false;
                site.primitive_calls = None;
            }
        }
        for (summary, _) in edges.summaries.iter_mut().zip(&members).filter(|(_, it)| **it > 1) {
            summary.primitive_calls = None;
        }

        for event in 0..edges.totals.len() {
            let is_signed = edges.is_signed(event);
            let mut entering = vec![Figure::exact(0); members.len()];
            for (site, &(caller, callee)) in ends.iter().enumerate() {
                let cost = &mut edges.site_costs[event][site];
                if may_overlap((caller, callee)) {
                    let estimate = estimates.of_call(event, caller, callee);
                    *cost = if is_signed { estimate } else { estimate.min(*cost) };
                }
                if caller != callee {
                    entering[callee].cost = entering[callee].cost.saturating_add(*cost);
                    entering[callee].exact &= edges.sites[site].exact;
                }
            }
            let mut largest: Vec<Cost> = vec![0; members.len()];
            let graph = CallGraph::build(source, event, false, f64::INFINITY);
            for (node, group) in graph.nodes().zip(group_of).filter(|(it, _)| it.total.exact) {
                largest[group.index()] = largest[group.index()].max(node.total.cost);
            }
            for (group, total) in edges.totals[event].iter_mut().enumerate() {
                let estimate = estimates.of_function(event, group);
                let is_only_entered = !cycles.has_company(group) && !edges.summaries[group].root;
                if members[group] == 1 {
                    continue;
                } else if is_only_entered && entering[group].exact && total.exact {
                    *total = entering[group];
                } else if is_signed {
                    *total = Figure::estimate(estimate);
                } else {
                    *total = Figure::estimate(estimate.min(total.cost).max(largest[group]));
                }
            }
        }
    }
}
