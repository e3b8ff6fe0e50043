//! speedscope's own JSON, as a sampled profile with one weighted sample for each distinct stack.

use std::io::{self, Write};

use pconv_model::{Cost, Event, Profile, StackId, Stacks, Unit};
use serde::{Serialize, Serializer};
use serde_json::Number;

const SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";

/// Writes one event of the profile's `stacks`. Negative costs, which speedscope refuses, are left
/// out.
pub fn write_speedscope(
    profile: &Profile,
    stacks: &Stacks,
    event: usize,
    name: &str,
    mut out: impl Write,
) -> io::Result<()> {
    let symbols = profile.symbols();
    let frames = symbols.function_ids().map(|id| symbols.identity(id));
    let frames =
        frames.map(|it| Frame { name: it.name, file: it.file.or(it.object), line: it.line });
    let file = File {
        schema: SCHEMA,
        exporter: concat!("pconv@", env!("CARGO_PKG_VERSION")),
        name,
        active_profile_index: 0,
        shared: Shared { frames: frames.collect() },
        profiles: vec![Sampled::new(profile, stacks, event)?],
    };
    serde_json::to_writer(&mut out, &file)?;
    writeln!(out)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'p> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    exporter: &'static str,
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
    fn new(profile: &'p Profile, stacks: &'p Stacks, event: usize) -> io::Result<Self> {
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
            samples: Samples { profile, stacks, kept },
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
    profile: &'p Profile,
    stacks: &'p Stacks,
    kept: Vec<StackId>,
}

impl Serialize for Samples<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let frame = |location| self.profile.symbols().function_at(location).index();
        serializer.collect_seq(self.kept.iter().map(|&stack| {
            let mut frames: Vec<usize> = self.stacks.frames(stack).map(frame).collect();
            frames.reverse();
            frames
        }))
    }
}
