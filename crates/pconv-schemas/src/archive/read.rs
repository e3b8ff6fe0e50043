//! Reads a file, checking every index and length in it.

use std::collections::HashMap;

use pconv_model::{
    CallSite, Cost, EdgesBuilder, Event, Figure, FunctionId, Header, Identity, Location,
    LocationId, Origin, Ownership, Profile, SampleSink, StackId, StacksBuilder, StringId, Summary,
    SymbolTable, Totals, Unit,
};
use serde::Deserialize;
use serde_json::Number;

use super::schema::*;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is not JSON, or lacks a field.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    /// A later pconv wrote it.
    #[error("it has schema {0}, and this pconv reads schema {SCHEMA}; upgrade pconv")]
    Schema(u64),
    /// It is the JSON of a subcommand such as `diff`.
    #[error(
        "this JSON is a report of pconv, not a profile; pass what `pconv INPUT -t json` writes"
    )]
    Report,
    /// Its parts do not fit together.
    #[error("the archive is damaged: {0} does not fit the rest; write it again from the profile")]
    Damaged(&'static str),
    /// Its costs overflow.
    #[error(transparent)]
    Model(#[from] pconv_model::Error),
}

type Result<T> = std::result::Result<T, Error>;

/// Reads a whole or pruned file. If it has single samples, they go through `sink`.
pub fn read(json: &[u8], sink: SampleSink) -> Result<Profile> {
    #[derive(Deserialize)]
    struct Kind {
        schema: u64,
        calls: Option<serde::de::IgnoredAny>,
    }
    match serde_json::from_slice(json)? {
        Kind { schema, .. } if schema != SCHEMA => return Err(Error::Schema(schema)),
        Kind { calls: None, .. } => return Err(Error::Report),
        Kind { .. } => {}
    }
    let document: Document<'_> = serde_json::from_slice(json)?;
    let mut table = SymbolTable::with_capacity(document.functions.len());
    let functions = Functions::intern(&document.functions, &mut table)?;
    let mut header = Header::new(document.format.as_deref().unwrap_or("json"), Vec::new());
    if document.keeps_packages {
        let stated = document.functions.iter().filter_map(|view| {
            let (Text(package), Text(origin)) = view.package.as_ref().zip(view.origin.as_ref())?;
            Some((identity(view), &**package, Origin::named(origin)?))
        });
        header.ownership = Ownership::stating(stated);
    }
    match &document.profile {
        Some(whole) => {
            let has_untraced =
                whole.edges.iter().flat_map(|edges| &edges.untraced).any(|&cost| cost != 0);
            let header = Header { estimated_total: !document.exact && !has_untraced, ..header };
            read_whole(whole, header, table, &functions, sink)
        }
        None => read_view(&document, header, table, &functions),
    }
}

fn identity<'a>(view: &'a FunctionView<'_>) -> Identity<'a> {
    let (file, object) = (view.file.as_deref(), view.object.as_deref());
    Identity { name: &view.name, file, line: view.line, object }
}

/// The functions by row and by the file's ids.
struct Functions {
    rows: Vec<FunctionId>,
    by_id: HashMap<u64, FunctionId>,
}

impl Functions {
    fn intern(views: &[FunctionView<'_>], table: &mut SymbolTable) -> Result<Self> {
        let rows: Vec<FunctionId> =
            views.iter().map(|view| table.add_identity(identity(view))).collect();
        let by_id: HashMap<_, _> =
            views.iter().map(|view| view.id).zip(rows.iter().copied()).collect();
        if by_id.len() < rows.len() {
            Err(Error::Damaged("a repeated id"))
        } else {
            Ok(Self { rows, by_id })
        }
    }

    fn get(&self, id: u64) -> Result<FunctionId> {
        self.by_id.get(&id).copied().ok_or(Error::Damaged("a function id"))
    }
}

/// A pruned file, or one that a script wrote, has one event and nothing finer than functions.
fn read_view(
    document: &Document<'_>,
    mut header: Header,
    table: SymbolTable,
    functions: &Functions,
) -> Result<Profile> {
    let unit = document.event.unit.as_deref().map_or(Unit::Samples, Unit::named);
    let mut event = Event::new(&document.event.name, unit);
    let of_functions = document.functions.iter().flat_map(|view| [&view.own, &view.total]);
    let mut numbers = of_functions.chain(document.calls.iter().map(|call| &call.total));
    if event.unit == Unit::SECONDS || numbers.any(Number::is_f64) {
        // Costs get 15 digits in all, so a thousand such files can be merged without an overflow.
        let digits = document.total.as_f64().unwrap_or(0.0).abs().log10().max(0.0) as u8;
        event.decimals = 14_u8.saturating_sub(digits).min(Event::MAX_DECIMALS);
    }
    let cost = |number: &Number| match number.as_i64().filter(|_| event.decimals == 0) {
        Some(cost) => Ok(cost),
        None => event.cost(number.as_f64().unwrap_or(f64::NAN)),
    };

    let mut builder = EdgesBuilder::default();
    builder.symbols = table;
    let mut untraced = cost(&document.total)?;
    for (view, &function) in document.functions.iter().zip(&functions.rows) {
        let location = builder.symbols.add_location(Location::within(function));
        builder.add_self(location, 0, cost(&view.own)?)?;
        untraced = untraced.saturating_sub(cost(&view.own)?);
        builder.add_total(function, 0, Figure { cost: cost(&view.total)?, exact: view.exact })?;
        if !view.self_exact {
            builder.mark_self_estimated(function);
        }
        let (calls, primitive_calls) = (view.calls, view.primitive_calls);
        builder.add_summary(function, Summary { calls, primitive_calls, root: false })?;
    }
    for call in &document.calls {
        let from = builder.symbols.add_location(Location::within(functions.get(call.caller)?));
        let site = CallSite::new(from, functions.get(call.callee)?, call.calls);
        let site = builder.add_site(CallSite { exact: call.exact, ..site })?;
        builder.add_site_cost(site, 0, cost(&call.total)?)?;
    }
    if document.exact && untraced.unsigned_abs() > cost(&document.total)?.unsigned_abs() / 100 {
        return Err(Error::Damaged("the total, which should be the sum of the self costs,"));
    }
    header.estimated_total = !document.exact;
    builder.add_untraced(0, if document.exact { 0 } else { untraced.max(0) })?;
    header.events.push(event);
    Ok(builder.finish(header, Totals::Recorded, &mut Vec::new())?)
}

fn read_whole(
    whole: &Whole<'_>,
    mut header: Header,
    mut table: SymbolTable,
    functions: &Functions,
    mut sink: SampleSink,
) -> Result<Profile> {
    for StoredEvent { name, description, unit, decimals, base, estimated_totals } in &whole.events {
        header.events.push(Event {
            description: description.clone(),
            decimals: *decimals,
            base: *base,
            has_estimated_totals: *estimated_totals,
            ..Event::new(name, Unit::named(unit))
        });
    }
    let is_too_fine = header.events.iter().any(|event| event.decimals > Event::MAX_DECIMALS);
    if whole.default_event >= header.events.len() || is_too_fine {
        return Err(Error::Damaged("an event"));
    }
    header.default_event = whole.default_event;
    header.command.clone_from(&whole.command);
    header.evidence = whole.evidence.read();

    let strings: Vec<StringId> = whole.strings.iter().map(|text| table.string(text)).collect();
    let stored = &whole.locations;
    let mut locations = Vec::new();
    for (row, &function) in stored.function.iter().enumerate() {
        locations.push(table.add_location(Location {
            function: functions.get(function)?,
            file: string(&strings, &stored.file, row)?,
            line: sparse(&stored.line, row)?,
            context: string(&strings, &stored.context, row)?,
        }));
    }
    match (&whole.stacks, &whole.edges) {
        (Some(stacks), None) if let Some(samples) = &whole.samples => {
            sink.stacks.symbols = table;
            let ids = read_tree(stacks, &locations, &mut sink.stacks)?;
            let replayed = samples.replay(&ids, header.events.len(), &mut sink);
            replayed.ok_or(Error::Damaged("the table of samples"))?;
            Ok(sink.finish(header)?)
        }
        (Some(stacks), None) => read_stacks(stacks, header, table, &locations),
        (None, Some(edges)) => {
            let read = |stacks| read_stacks(stacks, header.clone(), table.clone(), &locations);
            let stacks = edges.stacks.as_ref().map(read).transpose()?;
            let mut builder = EdgesBuilder::default();
            builder.symbols = table;
            let events = header.events.len();
            for_each_cost(&edges.own, events, &locations, |at, e, cost| {
                builder.add_self(at, e, cost)
            })?;
            for event in 0..events {
                builder.add_untraced(event, at(&edges.untraced, event)?)?;
            }
            add_functions(&mut builder, &edges.functions, events, &functions.rows)?;
            add_sites(&mut builder, &edges.sites, events, functions, &locations, &strings)?;
            let totals = Totals::Settled { nested: edges.nested };
            let profile = builder.finish(header, totals, &mut Vec::new())?;
            Ok(match stacks {
                Some(stacks) => profile.with_stacks(stacks),
                None => profile,
            })
        }
        _ => Err(Error::Damaged("the choice of stacks or edges")),
    }
}

fn read_stacks(
    stacks: &StoredStacks<'_>,
    header: Header,
    table: SymbolTable,
    locations: &[LocationId],
) -> Result<Profile> {
    let mut builder = StacksBuilder::default();
    builder.symbols = table;
    let ids = read_tree(stacks, locations, &mut builder)?;
    for_each_cost(&stacks.costs, header.events.len(), &ids, |id, e, cost| {
        builder.add(id, e, cost)
    })?;
    if let Some(calls) = &stacks.calls {
        for (row, &id) in ids.iter().enumerate() {
            builder.add_calls(id, at(calls, row)?)?;
        }
    }
    Ok(builder.finish(Header { estimated_paths: stacks.estimated, ..header })?)
}

/// Interns the stacks, and gives each row's.
fn read_tree(
    stacks: &StoredStacks<'_>,
    locations: &[LocationId],
    builder: &mut StacksBuilder,
) -> Result<Vec<StackId>> {
    let mut ids: Vec<StackId> = Vec::new();
    for (row, &location) in stacks.location.iter().enumerate() {
        let parent = at(&stacks.parent, row)?.map(|parent| at(&ids, parent)).transpose()?;
        ids.push(builder.child(parent, at(locations, location)?));
    }
    Ok(ids)
}

fn add_functions(
    builder: &mut EdgesBuilder,
    stored: &StoredFunctions<'_>,
    events: usize,
    ids: &[FunctionId],
) -> Result<()> {
    let is_root = marks(&stored.roots, ids.len())?;
    for (row, &id) in ids.iter().enumerate() {
        let (calls, primitive_calls) =
            (sparse(&stored.calls, row)?, sparse(&stored.primitive_calls, row)?);
        builder.add_summary(id, Summary { calls, primitive_calls, root: is_root[row] })?;
    }
    for_each_cost(&stored.totals, events, ids, |id, e, cost| {
        builder.add_total(id, e, Figure::exact(cost))
    })?;
    for &row in &stored.self_estimates {
        builder.mark_self_estimated(at(ids, row)?);
    }
    for (event, rows) in stored.estimates.iter().enumerate().take(events) {
        for &row in rows {
            builder.add_total(at(ids, row)?, event, Figure::estimate(0))?;
        }
    }
    Ok(())
}

fn add_sites(
    builder: &mut EdgesBuilder,
    stored: &StoredSites<'_>,
    events: usize,
    functions: &Functions,
    locations: &[LocationId],
    strings: &[StringId],
) -> Result<()> {
    let is_estimate = marks(&stored.estimates, stored.from.len())?;
    let mut sites = Vec::new();
    for (row, &from) in stored.from.iter().enumerate() {
        sites.push(builder.push_site(CallSite {
            from: at(locations, from)?,
            callee: functions.get(at(&stored.callee, row)?)?,
            context: string(strings, &stored.context, row)?,
            calls: sparse(&stored.calls, row)?,
            primitive_calls: sparse(&stored.primitive_calls, row)?,
            exact: !is_estimate[row],
        }));
    }
    for_each_cost(&stored.costs, events, &sites, |site, e, cost| {
        builder.add_site_cost(site, e, cost)
    })?;
    if !stored.callee_self.is_empty() {
        for_each_cost(&stored.callee_self, events, &sites, |s, e, cost| {
            builder.add_site_self(s, e, cost)
        })?;
    }
    Ok(())
}

fn for_each_cost<Id: Copy>(
    costs: &Costs<'_>,
    events: usize,
    ids: &[Id],
    mut add: impl FnMut(Id, usize, Cost) -> std::result::Result<(), pconv_model::Error>,
) -> Result<()> {
    if costs.len() != events || costs.iter().any(|column| column.len() != ids.len()) {
        return Err(Error::Damaged("the size of a table of costs"));
    }
    for (event, column) in costs.iter().enumerate() {
        ids.iter().zip(column.iter()).try_for_each(|(&id, &cost)| add(id, event, cost))?;
    }
    Ok(())
}

fn at<T: Copy>(column: &[T], row: usize) -> Result<T> {
    column.get(row).copied().ok_or(Error::Damaged("a row number"))
}

fn sparse<T: Copy>(column: &Sparse<T>, row: usize) -> Result<Option<T>> {
    cell(column, row).ok_or(Error::Damaged("a row number"))
}

fn string(strings: &[StringId], column: &Sparse<usize>, row: usize) -> Result<Option<StringId>> {
    sparse(column, row)?.map(|string| at(strings, string)).transpose()
}

/// By row, whether `rows` lists it.
fn marks(rows: &[usize], count: usize) -> Result<Vec<bool>> {
    let mut marks = vec![false; count];
    for &row in rows {
        *marks.get_mut(row).ok_or(Error::Damaged("a row number"))? = true;
    }
    Ok(marks)
}
