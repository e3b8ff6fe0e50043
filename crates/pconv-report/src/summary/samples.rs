//! The run's length, and the shares of its threads and labels.

use pconv_model::{CallGraph, Cost, NO_THREAD, duration};
use pconv_schemas::archive::number;
use serde::Serialize;
use serde_json::Number;
use unicode_width::UnicodeWidthStr;

use crate::document::{Shorten, shorten};

/// The most keys of labels that get a line of their own.
const KEY_LINES: usize = 2;
const LONGEST_NAME: usize = 40;

/// A line each, of at most `columns`, for what the input has of them.
pub(super) fn facts(graph: &CallGraph<'_>, columns: usize) -> Vec<(&'static str, String)> {
    let Some(samples) = graph.profile().samples() else { return Vec::new() };
    let mut facts = Vec::new();
    if let Some(length) = samples.length() {
        facts.push(("Length", format!("{}, for the whole run", duration(length))));
    }
    let threads = samples.thread_costs(graph.event_index());
    if threads.iter().any(|(thread, _)| thread.is_some()) {
        let named = threads.iter().map(|&(thread, cost)| {
            (thread.map_or_else(|| NO_THREAD.to_owned(), ToString::to_string), cost)
        });
        facts.push(("Threads", shares(String::new(), named.collect(), graph, columns)));
    }
    // A key may belong to another event, as the class of an allocation does.
    let mut keys = samples.tags().keys();
    // Tests have a table of their own.
    keys.retain(|key| ![pconv_model::Label::TEST, pconv_model::Label::FIXTURE].contains(key));
    keys.retain(|key| {
        samples.label_costs(key, graph.event_index()).iter().any(|(value, _)| value.is_some())
    });
    if keys.len() > KEY_LINES {
        // A trace has a key for each argument, and those that cover most of the run say most.
        keys.sort_by_cached_key(|key| {
            let costs = samples.label_costs(key, graph.event_index()).into_iter();
            costs.filter(|(value, _)| value.is_none()).map(|(_, cost)| cost).sum::<Cost>()
        });
    }
    for key in keys.iter().take(KEY_LINES) {
        let values = samples.label_costs(key, graph.event_index()).into_iter();
        let named = values.map(|(value, cost)| (value.unwrap_or_else(|| "(none)".into()), cost));
        facts.push(("Label", shares(format!("{key}: "), named.collect(), graph, columns)));
    }
    if keys.len() > KEY_LINES {
        facts.push(("Labels", format!("also {}", keys[KEY_LINES..].join(", "))));
    }
    facts
}

/// `line`, followed by as many names with their shares as fit.
fn shares(
    mut line: String,
    costs: Vec<(String, Cost)>,
    graph: &CallGraph<'_>,
    columns: usize,
) -> String {
    let count = costs.len();
    let room = columns.saturating_sub(format!(", and {count} more").len());
    for (index, (name, cost)) in costs.into_iter().enumerate() {
        let comma = if index == 0 { "" } else { ", " };
        let name = shorten(name.into(), LONGEST_NAME, Shorten::End);
        let item = format!("{comma}{name} {:.1}%", 100.0 * graph.share(cost));
        if index > 0 && line.width() + item.width() > room {
            return format!("{line}, and {} more", count - index);
        }
        line += &item;
    }
    line
}

/// The same for JSON, whole.
#[derive(Default, Serialize)]
pub(super) struct Fields<'a> {
    /// In seconds.
    length: Option<f64>,
    threads: Vec<Thread<'a>>,
    labels: Vec<Label<'a>>,
}

#[derive(Serialize)]
struct Thread<'a> {
    name: Option<&'a str>,
    id: Option<&'a str>,
    total: Number,
}

#[derive(Serialize)]
struct Label<'a> {
    key: &'a str,
    value: Option<String>,
    total: Number,
}

pub(super) fn fields<'a>(graph: &CallGraph<'a>) -> Fields<'a> {
    let mut fields = Fields::default();
    let Some(samples) = graph.profile().samples() else { return fields };
    fields.length = samples.length().map(|nanos| nanos as f64 / 1e9);
    if !samples.tags().threads().is_empty() {
        for (thread, cost) in samples.thread_costs(graph.event_index()) {
            let name = thread.and_then(|thread| thread.name.as_deref());
            let id = thread.and_then(|thread| thread.id.as_deref());
            fields.threads.push(Thread { name, id, total: number(graph.event(), cost) });
        }
    }
    for key in samples.tags().keys() {
        for (value, cost) in samples.label_costs(key, graph.event_index()) {
            fields.labels.push(Label { key, value, total: number(graph.event(), cost) });
        }
    }
    fields
}
