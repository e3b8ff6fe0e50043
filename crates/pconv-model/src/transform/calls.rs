//! Counts of calls as an event, so that they can be compared like any cost.

use std::collections::HashMap;

use crate::profile::stack_edges::StackTotals;
use crate::{
    Body, Call, CallGraph, CallSite, Cost, EdgesBuilder, Error, Event, Figure, FunctionId, Header,
    Location, LocationId, Node, Profile, StackId, Stacks, StacksBuilder, Summary, SymbolTable,
    Totals, Unit, apportion,
};

/// The name of the event that [`Profile::counting_calls`] makes.
pub const CALLS: &str = "calls";

impl Profile {
    /// A profile whose only event is calls: a function's self cost is how often it was called, and its
    /// total is the calls made while it is on the stack, which a call graph only lets us estimate.
    pub fn counting_calls(&self) -> Result<Self, Error> {
        if !self.has_calls() {
            return Err(Error::NoCalls { format: self.header().format.clone() });
        }
        if let Body::Stacks(stacks) = self.body()
            && let Some(calls) = stacks.calls()
        {
            return counted_stacks(self, stacks, calls);
        }
        // Totals are first left open, so that each call weighs its count when they are shared out.
        let open = Figure::estimate(Cost::MAX);
        let recorded = CallGraph::new(self, self.header().default_event);
        let counted =
            rebuilt(&recorded, |_| open, |_, _, call| Figure::estimate(as_cost(call.calls)))?;
        let shared = CallGraph::new(&counted, 0).with_call_ratio_totals();
        let by_ratios = rebuilt(&shared, |node| node.total, |_, _, call| call.total)?.sorted();

        // Ratios give a function inside a cycle next to nothing, although its stacks may hold most
        // calls. So the totals are read off those stacks, and then every view agrees.
        let stacks = by_ratios.unfolded()?.into_owned();
        let totals = StackTotals::new(&stacks);
        let of_function =
            |node: &Node| Figure::estimate(totals.of_function(0, node.function.index()));
        let graph = CallGraph::new(&by_ratios, 0);
        let of_call = |caller, callee, call: &Call| match totals.of_call(0, caller, callee) {
            // The stacks leave out direct recursion, and calls that are too small to follow.
            0 => call.total,
            cost => Figure::estimate(cost),
        };
        Ok(rebuilt(&graph, of_function, of_call)?.with_stacks(stacks))
    }
}

fn counted_stacks(profile: &Profile, stacks: &Stacks, calls: &[u64]) -> Result<Profile, Error> {
    let mut builder = StacksBuilder::default();
    let mut ids: Vec<StackId> = Vec::with_capacity(calls.len());
    for (node, &count) in stacks.nodes().iter().zip(calls) {
        let location = same_line(profile, node.location, &mut builder.symbols);
        let id = builder.child(node.parent.map(|parent| ids[parent.index()]), location);
        builder.add(id, 0, as_cost(Some(count)))?;
        builder.add_calls(id, count)?;
        ids.push(id);
    }
    builder.finish(header(profile))
}

/// A location of `profile` in another table, without Valgrind's context.
fn same_line(profile: &Profile, at: LocationId, table: &mut SymbolTable) -> LocationId {
    let symbols = profile.symbols();
    let Location { function, file, line, .. } = symbols.location(at);
    let function = table.add_identity(symbols.identity(function));
    let file = file.map(|file| table.string(symbols.text(file)));
    table.add_location(Location { function, file, line, context: None })
}

fn header(profile: &Profile) -> Header {
    profile.header().derived(vec![Event::new(CALLS, Unit::Count)])
}

fn as_cost(calls: Option<u64>) -> Cost {
    Cost::try_from(calls.unwrap_or(0)).unwrap_or(Cost::MAX)
}

fn rebuilt(
    graph: &CallGraph<'_>,
    node_total: impl Fn(&Node) -> Figure,
    call_total: impl Fn(usize, usize, &Call) -> Figure,
) -> Result<Profile, Error> {
    let mut builder = EdgesBuilder::default();
    for (index, node) in graph.nodes().enumerate() {
        let function = builder.symbols.add_identity(graph.identity(index));
        let Node { calls, primitive_calls, root, .. } = *node;
        let place = builder.symbols.add_location(Location::within(function));
        builder.add_self(place, 0, as_cost(calls))?;
        builder.add_total(function, 0, node_total(node))?;
        builder.add_summary(function, Summary { calls, primitive_calls, root })?;
    }

    // Each line that makes a call gets its part of the call's total, so that lines can be annotated.
    let profile = graph.profile();
    let edges = profile.edges();
    let mut sites: HashMap<(usize, usize), Vec<&CallSite>> = HashMap::new();
    for site in edges.sites() {
        let caller = profile.symbols().function_at(site.from);
        sites.entry((caller.index(), site.callee.index())).or_default().push(site);
    }
    for (caller, callee, call) in graph.calls() {
        let Some(sites) = sites.get(&(caller, callee)) else { continue };
        let counts: Vec<Cost> = sites.iter().map(|site| as_cost(site.calls)).collect();
        for (site, part) in
            sites.iter().zip(apportion(call_total(caller, callee, call).cost, &counts))
        {
            let from = same_line(profile, site.from, &mut builder.symbols);
            let site = CallSite::new(from, FunctionId::from_index(callee), site.calls);
            let site = builder.push_site(CallSite { exact: false, ..site });
            builder.add_site_cost(site, 0, part)?;
        }
    }
    builder.finish(header(profile), Totals::Settled { nested: false }, &mut Vec::new())
}
