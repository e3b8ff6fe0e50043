//! Counts of calls as an event, so that they can be compared like any cost.

use pconv_model::{
    CallGraph, CallSite, Cost, EdgesBuilder, Event, Figure, FunctionId, Location, Node, Profile,
    Summary, Totals, Unit,
};

use crate::Error;

/// The name of the event that [`counting_calls`] makes.
pub const CALLS: &str = "calls";

/// A profile whose only event is calls: a function's self cost is how often it was called, and its
/// total estimates the calls made while it is on the stack.
pub fn counting_calls(profile: &Profile) -> Result<Profile, Error> {
    if !profile.has_calls() {
        return Err(Error::NoCalls { format: profile.header().format.clone() });
    }
    // Totals are first left open, so that each call weighs its count when they are shared out.
    let open = Figure::estimate(Cost::MAX);
    let recorded = CallGraph::new(profile, profile.header().default_event);
    let counted = rebuilt(&recorded, |_| open, |call| Figure::estimate(as_cost(call.calls)))?;
    let shared = CallGraph::new(&counted, 0).with_call_ratio_totals();
    rebuilt(&shared, |node| node.total, |call| call.total)
}

fn as_cost(calls: Option<u64>) -> Cost {
    Cost::try_from(calls.unwrap_or(0)).unwrap_or(Cost::MAX)
}

fn rebuilt(
    graph: &CallGraph<'_>,
    node_total: impl Fn(&Node) -> Figure,
    call_total: impl Fn(&pconv_model::Call) -> Figure,
) -> Result<Profile, Error> {
    let mut builder = EdgesBuilder::default();
    let mut places = Vec::with_capacity(graph.nodes().len());
    for (index, node) in graph.nodes().enumerate() {
        let function = builder.symbols.add_identity(graph.identity(index));
        let Node { calls, primitive_calls, root, .. } = *node;
        places.push(builder.symbols.add_location(Location::within(function)));
        builder.add_self(places[index], 0, as_cost(calls))?;
        builder.add_total(function, 0, node_total(node))?;
        builder.add_summary(function, Summary { calls, primitive_calls, root })?;
    }
    for (caller, callee, call) in graph.calls() {
        let site = CallSite::new(places[caller], FunctionId::from_index(callee), call.calls);
        let site = builder.push_site(CallSite { exact: false, ..site });
        builder.add_site_cost(site, 0, call_total(call).cost)?;
    }
    let header = graph.profile().header().derived(vec![Event::new(CALLS, Unit::Count)]);
    Ok(builder.finish(header, Totals::Settled { nested: false }, &mut Vec::new())?)
}
