//! Writes a file, one function or call a line, so that two archives compare well as text.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};

use pconv_model::{
    Body, CallGraph, Cost, Edges, Event, Identity, Location, LocationId, Packages, Profile,
    StringId, Symbols,
};
use serde::Serialize;
use serde_json::Number;

use super::evidence::StoredEvidence;
use super::schema::*;

/// Writes the graph, which should be of a sorted profile. With `is_whole`, which says that nothing
/// was pruned from the graph, the rest of the profile follows.
pub fn write(graph: &CallGraph<'_>, is_whole: bool, out: &mut dyn Write) -> io::Result<()> {
    let event = graph.event();
    let heading = serde_json::to_string(&Heading {
        schema: SCHEMA,
        format: &graph.profile().header().format,
        event: EventView { name: event.name.clone(), unit: Some(event.unit.to_string()) },
        total: number(event, graph.total().cost),
        exact: graph.total().exact,
        keeps_packages: !graph.profile().header().ownership.is_empty(),
    })?;
    out.write_all(heading.trim_end_matches('}').as_bytes())?;

    let packages = Packages::of(graph.profile());
    let functions = graph.nodes().enumerate().map(|(index, node)| {
        let package = packages.package(node.function);
        let identity = graph.identity(index);
        FunctionView {
            id: index as u64,
            name: identity.name.into(),
            file: identity.file.map(Cow::from),
            line: identity.line,
            object: identity.object.map(Cow::from),
            package: Some(Text(package.name.as_str().into())),
            origin: Some(Text(package.origin.name().into())),
            own: number(event, node.self_cost),
            total: number(event, node.total.cost),
            exact: node.total.exact,
            self_exact: node.is_self_exact,
            calls: node.calls,
            primitive_calls: node.primitive_calls,
        }
    });
    write_list("functions", functions, out)?;

    let mut calls: Vec<_> = graph.calls().collect();
    calls.sort_unstable_by_key(|&(caller, callee, _)| (caller, callee));
    let calls = calls.into_iter().map(|(caller, callee, call)| CallView {
        caller: caller as u64,
        callee: callee as u64,
        calls: call.calls,
        total: number(event, call.total.cost),
        exact: call.total.exact,
    });
    write_list("calls", calls, out)?;

    if is_whole {
        out.write_all(b",\n\"profile\":")?;
        serde_json::to_writer(&mut *out, &whole(graph.profile(), graph.event_index()))?;
    }
    out.write_all(b"}\n")
}

fn write_list(
    key: &str,
    rows: impl Iterator<Item: Serialize>,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, ",\n\"{key}\":[")?;
    let mut line = Vec::new();
    for (index, row) in rows.enumerate() {
        line.clear();
        line.extend_from_slice(if index == 0 { b"\n" } else { b",\n" });
        serde_json::to_writer(&mut line, &row)?;
        out.write_all(&line)?;
    }
    out.write_all(b"\n]")
}

/// Whole costs stay integers, which are exact beyond 2^53.
pub fn number(event: &Event, cost: Cost) -> Number {
    let fraction = (event.decimals > 0).then(|| Number::from_f64(event.value(cost)));
    fraction.flatten().unwrap_or_else(|| cost.into())
}

/// Numbers strings in the order of their first use.
struct Strings<'a> {
    symbols: &'a Symbols,
    texts: Vec<Cow<'a, str>>,
    rows: HashMap<StringId, usize>,
}

impl Strings<'_> {
    fn column(&mut self, ids: impl Iterator<Item = Option<StringId>>) -> Sparse<usize> {
        let mut row = |id| {
            *self.rows.entry(id).or_insert_with(|| {
                self.texts.push(self.symbols.text(id).into());
                self.texts.len() - 1
            })
        };
        ids.map(|id| id.map(&mut row)).collect()
    }
}

fn whole(profile: &Profile, default_event: usize) -> Whole<'_> {
    let symbols = profile.symbols();
    let mut strings = Strings { symbols, texts: Vec::new(), rows: HashMap::new() };
    let places = symbols.locations().iter();
    let locations = Locations {
        function: places.clone().map(|at| at.function.index() as u64).collect(),
        line: places.clone().map(|at| at.line).collect(),
        file: strings.column(places.clone().map(|at| at.file)),
        context: strings.column(places.map(|at| at.context)),
    };
    let events = 0..profile.events().len();
    let (mut stacks, mut edges) = (None, None);
    match profile.body() {
        Body::Stacks(_) => stacks = stored_stacks(profile, |at| Some(at.index())),
        Body::Edges(body) => {
            let stacks = true_stacks(profile);
            edges = Some(StoredEdges { stacks, ..stored_edges(body, events, &mut strings) });
        }
    }
    let stored_event = |event: &Event| StoredEvent {
        name: event.name.clone(),
        description: event.description.clone(),
        unit: event.unit.to_string(),
        decimals: event.decimals,
        estimated_totals: event.has_estimated_totals,
        base: event.base,
    };
    Whole {
        command: profile.header().command.clone(),
        evidence: StoredEvidence::of(&profile.header().evidence),
        events: profile.events().iter().map(stored_event).collect(),
        default_event,
        strings: strings.texts,
        locations,
        stacks,
        edges,
        samples: profile.samples().and_then(|it| StoredSamples::of(it, profile.events().len())),
    }
}

/// `None` if the profile has no stacks, or `row_of` lacks one of their locations.
fn stored_stacks(
    profile: &Profile,
    row_of: impl Fn(LocationId) -> Option<usize>,
) -> Option<StoredStacks<'_>> {
    let Body::Stacks(body) = profile.body() else { return None };
    Some(StoredStacks {
        estimated: profile.header().estimated_paths,
        parent: body.nodes().iter().map(|node| node.parent.map(|id| id.index())).collect(),
        location: body.nodes().iter().map(|node| row_of(node.location)).collect::<Option<_>>()?,
        costs: (0..profile.events().len()).map(|event| body.costs(event).into()).collect(),
        calls: body.calls().map(Cow::from),
    })
}

/// The true stacks that a call graph carries, on its own locations.
fn true_stacks(profile: &Profile) -> Option<StoredStacks<'_>> {
    let stacks = profile.true_stacks()?;
    fn place(symbols: &Symbols, at: Location) -> (Identity<'_>, Option<u32>) {
        (symbols.identity(at.function), at.line)
    }
    let ours = profile.symbols().locations().iter().map(|&at| place(profile.symbols(), at));
    let rows: HashMap<_, usize> = ours.zip(0..).collect();
    let symbols = stacks.symbols();
    stored_stacks(stacks, |at| rows.get(&place(symbols, symbols.location(at))).copied())
}

fn stored_edges<'a>(
    edges: &'a Edges,
    events: std::ops::Range<usize>,
    strings: &mut Strings<'_>,
) -> StoredEdges<'a> {
    fn rows_where<T>(table: &[T], test: impl Fn(&T) -> bool) -> Vec<usize> {
        (0..table.len()).filter(|&row| test(&table[row])).collect()
    }
    let (summaries, sites) = (edges.summaries(), edges.sites());
    let totals = events.clone().map(|event| edges.totals(event));
    StoredEdges {
        nested: edges.is_nested(),
        untraced: events.clone().map(|event| edges.untraced(event)).collect(),
        own: events.clone().map(|event| edges.self_costs(event).into()).collect(),
        functions: StoredFunctions {
            calls: summaries.iter().map(|summary| summary.calls).collect(),
            primitive_calls: summaries.iter().map(|summary| summary.primitive_calls).collect(),
            totals: totals.clone().map(|totals| totals.iter().map(|t| t.cost).collect()).collect(),
            estimates: totals.map(|totals| rows_where(totals, |total| !total.exact)).collect(),
            self_estimates: rows_where(edges.estimated_self_costs(), |&it| it),
            roots: rows_where(summaries, |summary| summary.root),
        },
        sites: StoredSites {
            from: sites.iter().map(|site| site.from.index()).collect(),
            callee: sites.iter().map(|site| site.callee.index() as u64).collect(),
            context: strings.column(sites.iter().map(|site| site.context)),
            calls: sites.iter().map(|site| site.calls).collect(),
            primitive_calls: sites.iter().map(|site| site.primitive_calls).collect(),
            costs: events.clone().map(|event| edges.site_costs(event).into()).collect(),
            callee_self: events.filter_map(|e| edges.site_self_costs(e).map(Cow::from)).collect(),
            estimates: rows_where(sites, |site| !site.exact),
        },
        stacks: None,
    }
}
