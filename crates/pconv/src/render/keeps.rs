//! What each data format can hold, and the note on what a conversion loses.

use pconv_emit_data::{collapsed_keeps_lines, pstats_keeps_lines, speedscope_keeps_all};
use pconv_model::{Body, Profile, Unit};

use super::Subject;
use crate::output::OutputFormat;

/// How many other events a note names.
const NAMED_EVENTS: usize = 4;

/// What a format holds beside each function's self cost.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Keeps {
    pub(crate) call_counts: bool,
    /// Whole stacks, and not only pairs of caller and callee.
    pub(crate) stacks: bool,
    /// Costs by executing line.
    pub(crate) lines: bool,
    /// The executable or library of each function.
    pub(crate) objects: bool,
    /// More events than one.
    pub(crate) events: bool,
}

impl Keeps {
    const NOTHING: Self =
        Self { call_counts: false, stacks: false, lines: false, objects: false, events: false };
    const EVERYTHING: Self =
        Self { call_counts: true, stacks: true, lines: true, objects: true, events: true };
    /// One event by function.
    const TABLE: Self = Self { call_counts: true, objects: true, ..Self::NOTHING };

    /// `None` for pictures and other views, which no program reads as a profile.
    pub(crate) fn of(format: OutputFormat) -> Option<Self> {
        use OutputFormat::*;
        Some(match format {
            Json => Self::EVERYTHING,
            Callgrind => Self { stacks: false, ..Self::EVERYTHING },
            Pprof => Self { call_counts: false, ..Self::EVERYTHING },
            Collapsed => Self { stacks: true, objects: true, ..Self::NOTHING },
            Speedscope => Self { stacks: true, ..Self::NOTHING },
            Pstats => Self { call_counts: true, ..Self::NOTHING },
            Csv => Self::TABLE,
            Dot | Svg | Png | Flamegraph | Html | Text | Markdown => return None,
        })
    }
}

/// Says what `format` cannot hold of the profile, and what it needs that the profile lacks.
pub(super) fn note_losses(subject: &Subject<'_>, profile: &Profile, format: OutputFormat) {
    use OutputFormat::*;
    let Some(mut keeps) = Keeps::of(format) else { return };
    let mut name = format.to_string();
    match format {
        Json if subject.args.graph.data_pruning().is_some() => {
            (keeps, name) = (Keeps::TABLE, "pruned json".to_owned());
        }
        Collapsed => {
            keeps.lines = collapsed_keeps_lines(profile);
            keeps.events = subject.keeps_both_weights();
        }
        Pstats => keeps.lines = pstats_keeps_lines(profile),
        Speedscope if speedscope_keeps_all(profile) => keeps = Keeps::EVERYTHING,
        _ => {}
    }
    let event = &profile.events()[subject.event];
    let (has_stacks, has_callers) = match profile.body() {
        Body::Stacks(stacks) => (true, stacks.nodes().iter().any(|node| node.parent.is_some())),
        Body::Edges(edges) => (false, !edges.sites().is_empty()),
    };
    let is_unfolded = matches!(format, Collapsed | Pprof | Speedscope) && !has_stacks;
    let symbols = profile.symbols();
    let has_objects = || symbols.function_ids().any(|id| symbols.function(id).object.is_some());

    let mut lost: Vec<String> = Vec::new();
    let mut lose = |is_lost: bool, what: &str| lost.extend(is_lost.then(|| what.to_owned()));
    lose(!keeps.call_counts && profile.has_calls(), "call counts");
    lose(format == Csv && has_callers, "callers");
    lose(!keeps.stacks && has_stacks, "whole stacks");
    // Lines are not read for a table of functions, and nobody looks for them there.
    lose((!keeps.lines || is_unfolded) && format != Csv && profile.has_lines(), "costs by line");
    lose(!keeps.objects && has_objects(), "objects");
    lose(format == Speedscope && has_negative_costs(profile, subject.event), "negative costs");
    if !keeps.events && profile.events().len() > 1 {
        lost.push(other_events(profile, subject.event));
    }

    let mut clauses = Vec::new();
    if let Some((last, rest)) = lost.split_last() {
        let and = if rest.is_empty() { "" } else { " and " };
        clauses.push(format!("leaves out {}{and}{last}", rest.join(", ")));
    }
    if is_unfolded {
        clauses.push("has estimated paths and exact self costs, as the input has no stacks".into());
    }
    if (format == Pstats || (format == Callgrind && has_callers)) && !profile.has_calls() {
        clauses.push("has 1 for every call count, as the input has none".into());
    }
    if format == Pstats && !matches!(event.unit, Unit::Time { .. }) {
        clauses.push(format!("holds {event} where Python's tools say seconds"));
    }
    if !clauses.is_empty() {
        subject.messages.note(format!("the {name} output {}", clauses.join("; it ")));
    }
}

fn has_negative_costs(profile: &Profile, event: usize) -> bool {
    match profile.body() {
        Body::Edges(edges) => edges.is_signed(event),
        Body::Stacks(stacks) => stacks.costs(event).iter().any(|&cost| cost < 0),
    }
}

fn other_events(profile: &Profile, written: usize) -> String {
    let others = profile.events().iter().enumerate().filter(|&(event, _)| event != written);
    let mut names: Vec<&str> = others.map(|(_, event)| &*event.name).collect();
    if names.len() > NAMED_EVENTS {
        names.splice(NAMED_EVENTS.., ["…"]);
    }
    let written = &profile.events()[written].name;
    format!("events other than {written} (--event picks {})", names.join(", "))
}
