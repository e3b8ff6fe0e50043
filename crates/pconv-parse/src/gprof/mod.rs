//! The reports of gprof (GNU, BSD and AIX), and VTune's `-report gprof-cc`, which has their layout
//! without call counts.

mod report;
mod row;
mod totals;

use foldhash::{HashMap, HashSet};
use pconv_model::{
    CallSite, Cost, EdgesBuilder, Event, Figure, FunctionId, Header, Identity, Location, Profile,
    Summary, Totals,
};

use self::report::{Dialect, Report};
use self::row::Row;
use self::totals::Call;
use crate::{Context, Error, Place, Result, Source};

fn has_own_row(line: &[u8]) -> bool {
    line.starts_with(b"[")
        && Row::parse(&String::from_utf8_lossy(line)).is_some_and(|row| row.is_own)
}

/// GNU's flat profile comes first and may be long. Its headings may be translated; rows are not.
pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let marks: [&[u8]; 4] =
        [b"Flat profile:", b"call graph profile:", b"granularity: ", b"%   cumulative   self"];
    let is_heading = |line: &[u8]| marks.iter().any(|mark| line.starts_with(mark));
    source.head_lines().take(50).any(is_heading) || source.head_lines().any(has_own_row)
}

pub(crate) fn sniff_vtune(source: &Source<'_>) -> bool {
    let has = |line, text: &str| memchr::memmem::find(line, text.as_bytes()).is_some();
    let is_heading = |line| has(line, ":Self") && has(line, ":Children");
    source.head_lines().take(200).any(|line| line.starts_with(b"Index") && is_heading(line))
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    read(source, Dialect::Gprof, context)
}

pub(crate) fn parse_vtune(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    read(source, Dialect::Vtune, context)
}

fn read(source: Source<'_>, dialect: Dialect, context: &mut Context) -> Result<Profile> {
    let bytes = source.read_text(context)?;
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines().map(str::trim);
    let is_of_graph = |line: &str| {
        has_own_row(line.as_bytes()) || line.starts_with("Index by") || line.starts_with("index %")
    };
    if !lines.any(is_of_graph) {
        return Err(Error::new(
            "it has no call graph, so it is truncated or only a flat profile; run `gprof PROGRAM \
             gmon.out` without -p, or `vtune -report gprof-cc`",
        )
        .at(Place::Line(text.lines().count() as u64)));
    }
    let report = Report::read(&text, dialect, context)?;
    if report.functions.values().any(|row| row.name.ends_with(')') && row.name.contains(" @ ")) {
        return Err(Error::new("this report is line by line; run gprof without -l"));
    }

    let event = Event::seconds("time");
    let times = |row: &Row<'_>| -> Result<[Cost; 2]> {
        let [own, callees] = row.times.unwrap_or_default();
        Ok([event.cost(own)?, event.cost(own + callees)?])
    };
    let mut builder = EdgesBuilder::default();
    let ids = add_functions(&report, &mut builder);
    let (mut own_costs, mut totals) = (Vec::new(), Vec::new());
    for row in report.functions.values() {
        let [own, total] = if row.is_own { times(row)? } else { [0, 0] };
        own_costs.push(own);
        totals.push(Figure::exact(total));
    }
    let (mut calls, mut own_in_calls) = (Vec::new(), Vec::new());
    for (&(caller, callee), row) in &report.calls {
        let (caller, callee, [own, total]) =
            (ids[&caller].index(), ids[&callee].index(), times(row)?);
        calls.push(Call {
            caller,
            callee,
            count: row.calls,
            cost: Figure { cost: total, exact: false },
        });
        // A call into a cycle has the figures of the whole cycle.
        own_in_calls.push(own.min(own_costs[callee]));
    }
    let whole = own_costs.iter().fold(0, |sum: Cost, &own| sum.saturating_add(own));
    totals::settle(&mut totals, &mut calls, whole, dialect == Dialect::Vtune);

    for (index, row) in report.functions.values().enumerate() {
        let function = FunctionId::from_index(index);
        let location = builder.symbols.add_location(Location::within(function));
        builder.add_self(location, 0, own_costs[index])?;
        builder.add_total(function, 0, totals[index])?;
        builder.add_summary(function, summary(row))?;
    }
    for (call, own) in calls.into_iter().zip(own_in_calls) {
        let [caller, callee] = [call.caller, call.callee].map(FunctionId::from_index);
        let from = builder.symbols.add_location(Location::within(caller));
        let site = CallSite { exact: call.cost.exact, ..CallSite::new(from, callee, call.count) };
        let site = builder.push_site(site);
        builder.add_site_cost(site, 0, call.cost.cost)?;
        builder.add_site_self(site, 0, own)?;
    }
    let format = if dialect == Dialect::Vtune { "axe" } else { "prof" };
    let header = Header::new(format, vec![event]);
    Ok(builder.finish(header, Totals::Recorded, &mut context.warnings)?)
}

fn summary(row: &Row<'_>) -> Summary {
    // The calls of a function that only the system calls are blank, or 0.
    let outer = row.calls.filter(|&calls| row.is_own && calls > 0);
    let calls = outer.map(|calls| calls.saturating_add(row.recursive_calls));
    Summary { calls, primitive_calls: outer.filter(|_| !row.is_in_cycle), root: false }
}

/// Interns one function for each of the report's, in its order.
fn add_functions(report: &Report<'_>, builder: &mut EdgesBuilder) -> HashMap<u32, FunctionId> {
    let files = files_of_statics(report);
    let mut seen = HashSet::default();
    let mut add = |row: &Row<'_>| {
        let (mut name, file) = (row.name.to_owned(), files.get(&row.index).copied());
        // Only the index tells apart static functions whose file is unknown.
        while !seen.insert((name.clone(), file)) {
            name = format!("{name} [{}]", row.index);
        }
        builder.symbols.add_identity(Identity { file, ..Identity::named(&name) })
    };
    report.functions.values().map(|row| (row.index, add(row))).collect()
}

/// The index by name has `[7] helper (util.c)` for a static function with debug information.
fn files_of_statics<'a>(report: &Report<'a>) -> HashMap<u32, &'a str> {
    let file = |item: &'a str| {
        let (index, rest) = item.split_once("] ")?;
        let row = report.functions.get(&index.parse().ok()?)?;
        let (file, _) = rest.strip_prefix(row.name)?.strip_prefix(" (")?.split_once(')')?;
        Some((row.index, file))
    };
    report.rest.split('[').filter_map(file).collect()
}
