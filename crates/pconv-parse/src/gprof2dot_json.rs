//! The JSON that gprof2dot reads, as memtrail writes it: functions, and call chains with costs.

use pconv_model::{Event, Header, Identity, Profile, StacksBuilder, Unit};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Number;

use crate::error::{MAX_EVENTS, too_many_events};
use crate::{Context, Error, Result, Source, json, json_keys};

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    version: u64,
    #[serde(default)]
    costs: Vec<Measure>,
    functions: Vec<Function>,
    events: Vec<Sample>,
}

#[derive(Deserialize)]
struct Measure {
    description: Option<String>,
    unit: Option<String>,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    module: Option<String>,
}

#[derive(Deserialize)]
struct Sample {
    /// Innermost first.
    callchain: Vec<usize>,
    cost: Vec<Number>,
}

const KEYS: &[&str] = &["events", "costs"];

/// Any object, so that no looser format takes JSON for its own.
pub(crate) fn sniff(source: &Source<'_>) -> bool {
    source.has_json_key(KEYS) || json_keys::start(source.text_head().trim_ascii_start()) == Some(0)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let has_keys = source.has_json_key(KEYS);
    let text = &json::read_text(source, context)?;
    if !has_keys {
        json::decode::<IgnoredAny>(text)?;
        return Err(Error::new(
            "unknown format: this JSON is not from pconv, speedscope, V8 or for gprof2dot; \
             `pconv formats` lists what is read",
        ));
    }
    let file: File = json::decode(text)?;
    if file.version != 0 {
        let version = file.version;
        return Err(Error::new(format!(
            "its version is {version}, and gprof2dot's JSON has only 0"
        )));
    }
    let columns = file.events.iter().map(|sample| sample.cost.len()).max().unwrap_or(0).max(1);
    if columns > MAX_EVENTS {
        return Err(too_many_events());
    }

    let mut builder = StacksBuilder::default();
    let mut locations = vec![None; file.functions.len()];
    for (number, sample) in file.events.iter().enumerate() {
        if let Some(index) = sample.callchain.iter().find(|&&index| index >= locations.len()) {
            context
                .damaged(Error::new(format!("events[{number}]: there is no function {index}")))?;
            continue;
        }
        let frames = sample.callchain.iter().rev().map(|&index| {
            *locations[index].get_or_insert_with(|| {
                let Function { name, module } = &file.functions[index];
                let identity = Identity { object: module.as_deref(), ..Identity::named(name) };
                builder.symbols.add_frame(identity, None)
            })
        });
        let frames: Vec<_> = frames.collect();
        let stack = builder.stack(frames);
        for (event, cost) in sample.cost.iter().enumerate() {
            json::add_number(&mut builder, (stack, event), cost)?;
        }
    }
    let events = (0..columns).map(|column| event(file.costs.get(column), column)).collect();
    Ok(builder.finish(Header::new("gprof2dot-json", events))?.sorted())
}

fn event(measure: Option<&Measure>, column: usize) -> Event {
    let unit = measure.and_then(|measure| measure.unit.as_deref());
    let name = measure.and_then(|measure| measure.description.clone()).unwrap_or_else(|| {
        if column == 0 { "cost".to_owned() } else { format!("cost{}", column + 1) }
    });
    Event::new(name, unit.map_or(Unit::Samples, Unit::named))
}
