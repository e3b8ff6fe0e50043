//! speedscope's own JSON, with a sampled profile for each thread.
//!
//! Samples are in the order in which they were taken or, where that is not known, summed by stack.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};

use pconv_model::{Cost, Event, Identity, NO_THREAD, Profile, Row, StackId, Stacks, Symbols, Unit};
use pconv_schemas::speedscope::{Notes, with_object};
use serde::{Serialize, Serializer};
use serde_json::Number;

const SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";

/// Whether every event and the executing lines are written. They are for speedscope's own files
/// alone, so that those lose nothing. Of others, readers would add up events with like units, and
/// speedscope would show each line as a function.
pub fn speedscope_keeps_all(profile: &Profile) -> bool {
    profile.header().traits.profile_per_event
}

/// Writes `event` of the profile's `stacks`. Negative costs, which speedscope refuses, are left out.
pub fn write_speedscope(
    profile: &Profile,
    stacks: &Stacks,
    event: usize,
    name: &str,
    mut out: impl Write,
) -> io::Result<()> {
    let keeps_all = speedscope_keeps_all(profile);
    let by_line = keeps_all && profile.has_lines();
    let (frames, frame_of) = frames(profile.symbols(), by_line);
    let events = if keeps_all { 0..profile.events().len() } else { event..event + 1 };
    let samples = profile.samples();
    let rows = samples.and_then(|samples| samples.rows());
    let threads = rows.is_some_and(|rows| rows.all().iter().any(|row| row.thread.is_some()));
    let notes = Notes {
        executing_lines: by_line,
        estimated_paths: profile.header().estimated_paths,
        in_order: rows.is_some_and(|rows| rows.are_in_order()),
        threads,
        event: (threads && events.len() == 1).then(|| profile.events()[event].name.clone()),
    };

    let mut profiles = Vec::new();
    // The costliest thread of the event is shown first.
    let mut active = (0, Cost::MIN);
    for index in events {
        let kept: Vec<(Row, Cost)> = stacks.rows(index).filter(|&(_, cost)| cost > 0).collect();
        let mut by_thread: Vec<_> = kept.chunk_by(|a, b| a.0.thread == b.0.thread).collect();
        by_thread.resize(by_thread.len().max(1), &[]);
        for rows in by_thread {
            let cost = rows.iter().map(|&(_, cost)| cost).sum();
            if index == event && cost > active.1 {
                active = (profiles.len(), cost);
            }
            let thread =
                rows.first().and_then(|(row, _)| Some(samples?.tags().thread(row.thread?)));
            // A thread from a speedscope file keeps the name that it had there.
            let title =
                thread.filter(|_| keeps_all).and_then(|it| it.frames.as_ref()?.first().cloned());
            let thread = title.or(thread.map(ToString::to_string));
            let event = &profile.events()[index];
            let name = notes.title(&event.name, thread.as_deref().unwrap_or(NO_THREAD));
            profiles.push(Sampled::new(name, event, rows, stacks, &frame_of)?);
        }
    }
    let file = File {
        schema: SCHEMA,
        exporter: notes.to_string(),
        name,
        active_profile_index: active.0,
        shared: Shared { frames },
        profiles,
    };
    serde_json::to_writer(&mut out, &file)?;
    writeln!(out)
}

/// The frames, and by location the number of its frame.
fn frames(symbols: &Symbols, by_line: bool) -> (Vec<Frame<'_>>, Vec<usize>) {
    // The format has no objects, and readers add up the frames that are alike without them.
    let mut uses: HashMap<_, usize> = HashMap::new();
    for function in symbols.function_ids() {
        let Identity { name, file, line, object } = symbols.identity(function);
        if file.is_some() && object.is_some() {
            *uses.entry((name, file, line)).or_default() += 1;
        }
    }
    let frame = |function| {
        let Identity { name, file, line, object } = symbols.identity(function);
        let has_namesake = uses.get(&(name, file, line)).is_some_and(|&count| count > 1);
        let name = match object.filter(|_| has_namesake) {
            Some(object) => with_object(name, object).into(),
            None => name.into(),
        };
        Frame { name, file: file.or(object), line }
    };
    let locations = symbols.locations().iter();
    if by_line {
        let frames = locations.map(|at| Frame { line: at.line, ..frame(at.function) });
        (frames.collect(), (0..symbols.locations().len()).collect())
    } else {
        let frames = symbols.function_ids().map(frame);
        (frames.collect(), locations.map(|at| at.function.index()).collect())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'p> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    exporter: String,
    name: &'p str,
    active_profile_index: usize,
    shared: Shared<'p>,
    profiles: Vec<Sampled<'p>>,
}

#[derive(Serialize)]
struct Shared<'p> {
    frames: Vec<Frame<'p>>,
}

#[derive(Serialize)]
struct Frame<'p> {
    name: Cow<'p, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'p str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "sampled", rename_all = "camelCase")]
struct Sampled<'p> {
    name: String,
    unit: String,
    start_value: Number,
    end_value: Number,
    samples: Samples<'p>,
    weights: Vec<Number>,
}

impl<'p> Sampled<'p> {
    fn new(
        name: String,
        event: &Event,
        rows: &[(Row, Cost)],
        stacks: &'p Stacks,
        frame_of: &'p [usize],
    ) -> io::Result<Self> {
        let (stored, unit) = stored_as(event);
        let weight = |cost: Cost| -> io::Result<Number> {
            let cost = event.convert(cost, &stored).map_err(io::Error::other)?;
            let fraction = Number::from_f64(stored.value(cost)).filter(|_| stored.decimals > 0);
            Ok(fraction.unwrap_or(cost.into()))
        };
        let first_time = rows.first().and_then(|(row, _)| row.when.bounds());
        let start = match (first_time, &event.unit) {
            (Some((start, _)), Unit::Time { .. }) => Event::seconds("").convert(start, event),
            _ => Ok(0),
        };
        let start = start.map_err(io::Error::other)?;
        let costs = rows.iter().map(|&(_, cost)| cost);
        let kept = rows.iter().map(|(row, _)| row.stack).collect();
        Ok(Self {
            name,
            unit,
            start_value: if start == 0 { 0.into() } else { weight(start)? },
            end_value: weight(start.saturating_add(costs.clone().sum()))?,
            weights: costs.map(weight).collect::<io::Result<_>>()?,
            samples: Samples { stacks, frame_of, kept },
        })
    }
}

/// The event in the nearest of speedscope's six units, and the name of that unit.
fn stored_as(event: &Event) -> (Event, String) {
    match event.unit {
        Unit::Bytes | Unit::Time { nanos: 1 | 1_000 | 1_000_000 | 1_000_000_000 } => {
            (event.clone(), event.unit.to_string())
        }
        Unit::Time { .. } => {
            (Event::new(&event.name, Unit::NANOSECONDS), Unit::NANOSECONDS.to_string())
        }
        _ => (event.clone(), "none".to_owned()),
    }
}

/// Spells out each stack only while it is written: together they are far larger than their tree.
struct Samples<'p> {
    stacks: &'p Stacks,
    frame_of: &'p [usize],
    kept: Vec<StackId>,
}

impl Serialize for Samples<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.kept.iter().map(|&stack| {
            let mut frames: Vec<usize> =
                self.stacks.frames(stack).map(|at| self.frame_of[at.index()]).collect();
            frames.reverse();
            frames
        }))
    }
}
