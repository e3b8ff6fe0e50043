//! Timings as a report, a table and JSON.

use pconv_emit_svg::chart::format_seconds;
use pconv_model::with_separators;
use pconv_report::document::{Cell, Column, Report, Table};
use pconv_report::json::SCHEMA;
use pconv_report::words::note_on_limit;
use serde_json::{Value, json};

use crate::csp::{GraphInfo, Node, Statistics, Timings, TypeMemory};

pub(super) const PERCENTILES: [&str; 3] = ["p50", "p90", "p99"];

pub(super) fn report(timings: &Timings, limit: usize) -> Report {
    let mut report = Report::new("csp timings");
    let facts = facts(timings);
    if !facts.is_empty() {
        report.facts(facts);
    }
    if !timings.nodes.is_empty() {
        report.heading("Nodes").table(node_table(timings, limit, ""));
        if timings.nodes.len() > limit {
            report.paragraph(note_on_limit(limit, timings.nodes.len(), "node types"));
        }
    }
    if let Some(note) = nesting_note(timings) {
        report.paragraph(format!("Nested: {note}."));
    }
    if let Some(graph) = &timings.graph {
        describe_graph(graph, limit, &mut report);
    }
    if !timings.memory.is_empty() {
        describe_memory(&timings.memory, &mut report);
    }
    report
}

/// What to know about rows that include others.
pub(crate) fn nesting_note(timings: &Timings) -> Option<String> {
    let nested = timings.nodes.iter().filter(|node| node.contains_others());
    let names: Vec<&str> = nested.map(|node| node.name.as_str()).collect();
    (!names.is_empty()).then(|| {
        format!(
            "the time of {} includes that of the nodes inside, which have rows of their own, so the \
             total and the percentages count it twice, as csp does",
            names.join(", ")
        )
    })
}

fn facts(timings: &Timings) -> Vec<(String, String)> {
    let mut facts = Vec::new();
    let mut add = |name: &str, value| facts.push((name.to_owned(), value));
    if let Some(time) = timings.build_time {
        add("Build time", format_seconds(time));
    }
    if let Some(cycles) = &timings.cycles {
        add("Cycles executed", with_separators(cycles.count));
        add("Mean cycle time", format_seconds(cycles.mean()));
        for (name, time) in PERCENTILES.iter().zip(cycles.percentiles.into_iter().flatten()) {
            add(&format!("{name} cycle time"), format_seconds(time));
        }
        add("Max cycle time", format_seconds(cycles.max));
    }
    if let Some(utilization) = timings.utilization {
        add("Graph utilization", format!("{utilization:.3}"));
    }
    if !timings.nodes.is_empty() {
        add("Time in nodes", format_seconds(timings.total()));
    }
    facts
}

/// The table for CSV: the nodes, or the cycles where that is all there is.
pub(super) fn table(timings: &Timings, limit: usize) -> Table {
    const UNIT: &str = " (s)";
    let Some(cycles) = timings.cycles.filter(|_| timings.nodes.is_empty()) else {
        return node_table(timings, limit, UNIT);
    };
    let mut table =
        Table::new([Column::number("Cycles")].into_iter().chain(time_columns(&cycles, UNIT)));
    table.push([Cell::plain(cycles.count)].into_iter().chain(time_cells(&cycles)));
    table
}

fn node_table(timings: &Timings, limit: usize, unit: &str) -> Table {
    let example = timings.nodes.first().map(|node| node.time).unwrap_or_default();
    let columns = [Column::text("Node type"), Column::number("Executions")].into_iter();
    let mut table =
        Table::new(columns.chain(time_columns(&example, unit)).chain([Column::number("% Total")]));
    let total = timings.total();
    for Node { name, time } in timings.nodes.iter().take(limit) {
        let count = time.count;
        let percent = percent(time.total, total);
        let cells = [Cell::text(name), Cell::number(with_separators(count), count)].into_iter();
        table.push(
            cells.chain(time_cells(time)).chain([Cell::number(format!("{percent:.2}"), percent)]),
        );
    }
    table
}

fn time_columns(example: &Statistics, unit: &str) -> impl Iterator<Item = Column> {
    let percentiles = example.percentiles.map(|_| PERCENTILES).into_iter().flatten();
    let names = ["Total", "Mean"].into_iter().chain(percentiles).chain(["Max"]);
    names.map(move |name| Column::number(format!("{name}{unit}")))
}

fn time_cells(time: &Statistics) -> impl Iterator<Item = Cell> {
    let times = [time.total, time.mean()].into_iter().chain(time.percentiles.into_iter().flatten());
    times.chain([time.max]).map(|seconds| Cell::number(format_seconds(seconds), seconds))
}

pub(super) fn percent(part: f64, total: f64) -> f64 {
    if total > 0.0 { 100.0 * part / total } else { 0.0 }
}

fn describe_graph(graph: &GraphInfo, limit: usize, report: &mut Report) {
    let path = &graph.longest_path;
    report.heading("Graph").facts([
        ("Nodes", graph.node_count.to_string()),
        ("Edges", graph.edge_count.to_string()),
        ("Longest path", format!("{} nodes: {}", path.len(), path.join(" -> "))),
    ]);
    let mut counts = Vec::from_iter(&graph.nodetype_counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut table = Table::new([Column::text("Node type"), Column::number("Count")]);
    for &(name, &count) in counts.iter().take(limit) {
        table.push([Cell::text(name), Cell::plain(count)]);
    }
    report.table(table);
}

fn describe_memory(memory: &[TypeMemory], report: &mut Report) {
    let mut table =
        Table::new([Column::text("Type"), Column::number("Objects"), Column::number("Bytes")]);
    let number = |value: u64| Cell::number(with_separators(value), value);
    for TypeMemory { name, count, bytes } in memory {
        table.push([Cell::text(name), number(*count), number(*bytes)]);
    }
    let total: i128 = memory.iter().map(|of_type| i128::from(of_type.bytes)).sum();
    report.heading("Memory").facts([("Bytes in these types", with_separators(total))]).table(table);
}

pub(super) fn json(timings: &Timings, limit: usize) -> Value {
    let figures = |time: &Statistics, mut object: Value| {
        object["total"] = time.total.into();
        object["mean"] = time.mean().into();
        object["max"] = time.max.into();
        for (index, name) in PERCENTILES.into_iter().enumerate() {
            object[name] = time.percentiles.map(|times| times[index]).into();
        }
        object
    };
    let total = timings.total();
    let node = |node: &Node| {
        let Node { name, time } = node;
        let percent = percent(time.total, total);
        let nested = node.contains_others();
        figures(
            time,
            json!({ "name": name, "executions": time.count, "percent": percent, "nested": nested }),
        )
    };
    json!({
        "schema": SCHEMA,
        "total": total,
        "nodes": Value::from_iter(timings.nodes.iter().take(limit).map(node)),
        "cycles": timings.cycles.map(|cycles| figures(&cycles, json!({ "count": cycles.count }))),
        "utilization": timings.utilization,
        "build_time": timings.build_time,
        "graph": timings.graph,
        "memory": (!timings.memory.is_empty()).then_some(&timings.memory),
    })
}
