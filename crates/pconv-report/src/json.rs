//! The parts that the JSON documents of several commands share.

use std::io::{self, Write};

use pconv_diff::Figures;
use pconv_model::{CallGraph, Event, Figure, HotLine, Identity};
use pconv_schemas::archive::number;
use serde::Serialize;
use serde_json::Number;

/// The version of the documents, which `docs/json.md` describes.
pub const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub(crate) struct EventName<'a> {
    name: &'a str,
    unit: String,
}

#[derive(Serialize)]
pub(crate) struct Name<'a> {
    name: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    object: Option<&'a str>,
}

#[derive(Serialize)]
pub(crate) struct Side {
    #[serde(rename = "self")]
    self_cost: Number,
    total: Number,
    calls: Option<u64>,
    exact: bool,
}

impl<'a> From<&'a Event> for EventName<'a> {
    fn from(event: &'a Event) -> Self {
        Self { name: &event.name, unit: event.unit.to_string() }
    }
}

impl<'a> From<Identity<'a>> for Name<'a> {
    fn from(Identity { name, file, line, object }: Identity<'a>) -> Self {
        Self { name, file, line, object }
    }
}

impl Side {
    pub(crate) fn new(
        event: &Event,
        Figures { self_cost, is_self_exact, total, calls }: Figures,
    ) -> Self {
        let self_cost = number(event, self_cost);
        let exact = is_self_exact && total.exact;
        Self { self_cost, total: number(event, total.cost), calls, exact }
    }
}

/// Writes a document, indented.
pub fn write_json(document: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, document)?;
    writeln!(out)
}

/// The fields that open a document about one event of a profile.
#[derive(Serialize)]
pub(crate) struct Head<'a> {
    schema: u32,
    event: EventName<'a>,
    total: Number,
    /// The idle time that was set aside. It is in no other figure.
    idle: Number,
}

impl<'a> Head<'a> {
    pub(crate) fn of(graph: &CallGraph<'a>) -> Self {
        let event = graph.event();
        Self {
            schema: SCHEMA,
            event: event.into(),
            total: number(event, graph.total().cost),
            idle: number(event, event.idle),
        }
    }
}

/// A document about some functions of a graph.
#[derive(Serialize)]
pub(crate) struct Functions<'a, F> {
    #[serde(flatten)]
    pub(crate) head: Head<'a>,
    pub(crate) functions: Vec<F>,
}

/// A self cost and a total, and whether both are exact.
#[derive(Serialize)]
pub(crate) struct Costs {
    #[serde(rename = "self")]
    self_cost: Number,
    total: Number,
    exact: bool,
}

impl Costs {
    pub(crate) fn new(event: &Event, self_cost: Figure, total: Figure) -> Self {
        Self {
            self_cost: number(event, self_cost.cost),
            total: number(event, total.cost),
            exact: self_cost.exact && total.exact,
        }
    }
}

/// The line of a function that is charged with the most cost.
#[derive(Serialize)]
pub(crate) struct HottestLine<'a> {
    file: Option<&'a str>,
    line: u32,
    charged: Number,
    exact: bool,
}

impl<'a> HottestLine<'a> {
    pub(crate) fn new(event: &Event, HotLine { file, line, charged }: HotLine<'a>) -> Self {
        Self { file, line, charged: number(event, charged.cost), exact: charged.exact }
    }
}
