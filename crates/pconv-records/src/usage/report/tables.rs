//! A record as a report, a table and JSON.

use pconv_report::cells::optional_cell;
use pconv_report::document::{Cell, Column, Report, Table};
use pconv_report::json::SCHEMA;
use serde_json::{Value, json};

use super::figures::{Usage, share};
use super::peak;
use crate::usage::{Ending, Process, Record};

/// A table of up to this many processes has them in the order of their starts. A longer one begins
/// with the largest, which would otherwise be lost among the small.
const MOST_IN_ORDER_OF_START: usize = 20;

pub(super) fn report(
    usage: &Usage,
    title: &str,
    limit: usize,
    note_on_limit: fn(usize, usize, &str) -> String,
) -> Report {
    let mut report = Report::new(title);
    let Record { command, ending, .. } = &usage.record;
    // Where there is a title, it has said this.
    if let Some(trouble) = ending.trouble().filter(|_| title.is_empty()) {
        report.paragraph(format!("The command {trouble}."));
    }
    let mut facts = Vec::new();
    facts.extend((!command.is_empty()).then(|| ("Command", command.clone())));
    facts.extend(ending.status().map(|status| ("Exit status", status.to_string())));
    if !facts.is_empty() {
        report.facts(facts);
    }
    report.preformatted(usage.summary.lines());
    let peak = usage.summary.max_memory;
    let time = peak_time(usage);
    let mut about_peak = format!("Memory peaked at {peak:.2} MB after {time:.2} s.");
    if let Some(holders) = peak::holders(usage) {
        about_peak += &format!(" {holders}");
    }
    report.paragraph(about_peak);
    let mut shown = largest(usage, limit);
    if shown.len() <= MOST_IN_ORDER_OF_START {
        shown.sort_unstable();
    }
    report.table(table_of(usage, shown));
    let processes = usage.record.processes.len();
    if processes > limit {
        report.paragraph(note_on_limit(
            limit,
            processes,
            "processes, those with the most memory or CPU time",
        ));
    }
    if usage.own_cpu.is_none() {
        report.paragraph("A process's CPU time includes that of the children it waited for.");
    }
    if let Some(gap) = usage.record.long_gap() {
        report.paragraph(format!(
            "Samples are up to {gap:.1} s apart, so a peak may be missed. \
             `pconv monitor --interval 100` samples evenly."
        ));
    }
    if let Some(note) = usage.note_on_brief_processes() {
        report.paragraph(note);
    }
    report
}

/// The `limit` processes with the largest share of the memory or of the CPU time, the largest first.
fn largest(usage: &Usage, limit: usize) -> Vec<usize> {
    let processes = &usage.record.processes;
    let mut peaks = Vec::new();
    for (index, process) in processes.iter().enumerate() {
        let of_memory = share(process.max_memory(), usage.summary.max_memory);
        peaks.push(of_memory.max(share(usage.cpu_of(index), usage.summary.max_cpu)));
    }
    let mut shown: Vec<usize> = (0..processes.len()).collect();
    shown.sort_by(|&a, &b| peaks[b].total_cmp(&peaks[a]));
    shown.truncate(limit);
    shown
}

/// The same in order of appearance, as CSV and JSON have them.
fn largest_in_order(usage: &Usage, limit: usize) -> Vec<usize> {
    let mut shown = largest(usage, limit);
    shown.sort_unstable();
    shown
}

pub(super) fn table(usage: &Usage, limit: usize) -> Table {
    table_of(usage, largest_in_order(usage, limit))
}

fn table_of(usage: &Usage, processes: Vec<usize>) -> Table {
    let numbers =
        ["Max mem (MB)", "Mean mem (MB)", "CPU (s)", "From (s)", "To (s)", "At peak (MB)"];
    let mut columns = vec![Column::number("PID"), Column::text("Name")];
    columns.extend(numbers.map(Column::number));
    let has_arguments = usage.record.processes.iter().any(|process| process.arguments.is_some());
    columns.extend(has_arguments.then(|| Column::text("Arguments")));
    let mut table = Table::new(columns);
    for index in processes {
        let process = &usage.record.processes[index];
        let (from, to) = seen(usage, process);
        let numbers = [
            process.max_memory(),
            process.mean_memory(&usage.record),
            usage.cpu_of(index),
            from,
            to,
        ];
        let number = |value: f64| Cell::number(format!("{value:.2}"), value);
        let mut cells = vec![Cell::plain(process.pid), optional_cell(process.name.as_ref())];
        cells.extend(numbers.map(number));
        cells.push(process.memory_in(usage.peak_row).map_or(Cell::Empty, number));
        cells.extend(has_arguments.then(|| optional_cell(process.arguments.as_ref())));
        table.push(cells);
    }
    table
}

pub(super) fn json(usage: &Usage, limit: usize) -> Value {
    let Usage { record, summary, .. } = usage;
    let process = |index: usize| {
        let process = &record.processes[index];
        let (start, end) = seen(usage, process);
        json!({
            "pid": process.pid,
            "parent": process.parent.filter(|&parent| parent != 0),
            "name": process.name,
            "arguments": process.arguments,
            "mem_at_peak_mb": process.memory_in(usage.peak_row),
            "max_mem_mb": process.max_memory(),
            "mean_mem_mb": process.mean_memory(&usage.record),
            "max_cpu_s": process.max_cpu(),
            "own_cpu_s": usage.own_cpu.as_ref().map(|_| usage.cpu_of(index)),
            "start_s": start,
            "end_s": end,
        })
    };
    json!({
        "schema": SCHEMA,
        "command": record.command,
        "exit_status": record.ending.status(),
        "running": record.ending == Ending::Running,
        "max_mem_mb": summary.max_memory,
        "peak_s": peak_time(usage),
        "mean_mem_mb": summary.mean_memory,
        "max_cpu_s": summary.max_cpu,
        "wall_s": summary.wall,
        "cpu_wall_ratio": summary.ratio(),
        "samples": record.times.len(),
        "brief_processes": usage.brief_processes,
        "processes": Value::from_iter(largest_in_order(usage, limit).into_iter().map(process)),
    })
}

fn peak_time(usage: &Usage) -> f64 {
    usage.record.times.get(usage.peak_row).copied().unwrap_or(0.0)
}

/// The times of the first and the last sample of a process.
fn seen(usage: &Usage, process: &Process) -> (f64, f64) {
    let (first, last) = process.rows();
    (usage.record.times[first], usage.record.times[last])
}
