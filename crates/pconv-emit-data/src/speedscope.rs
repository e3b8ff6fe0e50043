//! speedscope's own JSON, as a sampled profile with one weighted sample for each distinct stack.

use std::io::{self, Write};

use pconv_model::{Cost, Event, Identity, Profile, StackId, Stacks, Symbols, Unit};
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
    let file = File {
        schema: SCHEMA,
        exporter: exporter(by_line, profile.header().estimated_paths),
        name,
        active_profile_index: event - events.start,
        shared: Shared { frames },
        profiles: (events.map(|event| Sampled::new(profile, stacks, event, &frame_of)))
            .collect::<io::Result<_>>()?,
    };
    serde_json::to_writer(&mut out, &file)?;
    writeln!(out)
}

/// The frames, and by location the number of its frame.
fn frames(symbols: &Symbols, by_line: bool) -> (Vec<Frame<'_>>, Vec<usize>) {
    let frame = |function| {
        let Identity { name, file, line, object } = symbols.identity(function);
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

/// What pconv needs to read the file back has no field in the schema, so it joins the version.
fn exporter(by_line: bool, is_estimated: bool) -> String {
    let lines = if by_line { "+executing-lines" } else { "" };
    let paths = if is_estimated { "+estimated-paths" } else { "" };
    format!("pconv@{}{lines}{paths}", env!("CARGO_PKG_VERSION"))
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
    name: &'p str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'p str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "sampled", rename_all = "camelCase")]
struct Sampled<'p> {
    name: &'p str,
    unit: String,
    start_value: u8,
    end_value: Number,
    samples: Samples<'p>,
    weights: Vec<Number>,
}

impl<'p> Sampled<'p> {
    fn new(
        profile: &'p Profile,
        stacks: &'p Stacks,
        event: usize,
        frame_of: &'p [usize],
    ) -> io::Result<Self> {
        let (costs, event) = (stacks.costs(event), &profile.events()[event]);
        let (stored, unit) = stored_as(event);
        let weight = |cost: Cost| -> io::Result<Number> {
            let cost = event.convert(cost, &stored).map_err(io::Error::other)?;
            let fraction = Number::from_f64(stored.value(cost)).filter(|_| stored.decimals > 0);
            Ok(fraction.unwrap_or(cost.into()))
        };
        let kept: Vec<StackId> =
            (0..costs.len()).filter(|&index| costs[index] > 0).map(StackId::from_index).collect();
        let kept_costs = kept.iter().map(|stack| costs[stack.index()]);
        Ok(Self {
            name: &event.name,
            unit,
            start_value: 0,
            end_value: weight(kept_costs.clone().sum())?,
            weights: kept_costs.map(weight).collect::<io::Result<_>>()?,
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
