//! speedscope's own JSON: shared frames, and a sampled or evented profile for each thread.

use pconv_model::{Event, Header, Identity, LocationId, Profile, StackId, StacksBuilder, Unit};
use serde::Deserialize;
use serde_json::Number;

use crate::error::{MAX_EVENTS, too_many_events};
use crate::{Context, Error, Options, Result, Source, columns, json};

/// The format does not say which line a frame's is. These write the line of definition; py-spy,
/// rbspy, Austin and the rest write the executing one.
const WRITE_DEFINITIONS: [&str; 3] = ["pconv", "speedscope", "pyinstrument"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    shared: Shared,
    profiles: Vec<Thread>,
    active_profile_index: Option<usize>,
    exporter: Option<String>,
}

#[derive(Deserialize)]
struct Shared {
    frames: Vec<Frame>,
}

#[derive(Deserialize)]
struct Frame {
    name: Option<String>,
    file: Option<String>,
    line: Option<f64>,
    col: Option<f64>,
}

impl Frame {
    /// Its identity, if its line is that of the definition.
    fn identity(&self) -> Identity<'_> {
        let name = self.name.as_deref().filter(|name| !name.is_empty()).unwrap_or("(anonymous)");
        let file = self.file.as_deref().filter(|file| !file.is_empty());
        Identity { name, file, line: position(self.line), object: None }
    }
}

fn position(number: Option<f64>) -> Option<u32> {
    number.filter(|&number| number >= 0.0).map(|number| number as u32)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Thread {
    r#type: Style,
    name: Option<String>,
    unit: Option<String>,
    end_value: Option<f64>,
    /// Each is outermost first.
    #[serde(default)]
    samples: Vec<Vec<u32>>,
    #[serde(default)]
    weights: Vec<Number>,
    #[serde(default)]
    events: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Style {
    Sampled,
    Evented,
}

#[derive(Deserialize)]
struct Step {
    r#type: Move,
    at: f64,
    frame: u32,
}

#[derive(Deserialize)]
enum Move {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    source.has_json_key(&["profiles", "shared", "activeProfileIndex"])
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let text = &json::read_text(source, context)?;
    let file: File = json::decode(text)?;
    let exporter = file.exporter.as_deref().unwrap_or_default().to_ascii_lowercase();
    let has_definitions = WRITE_DEFINITIONS.iter().any(|name| exporter.starts_with(name))
        && !exporter.contains("+executing-lines");
    let frames = &file.shared.frames;
    let column = |frame: &Frame| position(frame.col).filter(|_| has_definitions);
    let mut reader = Reader {
        frames,
        names: columns::distinct_names(frames.iter().map(|it| (it.identity(), column(it)))),
        locations: vec![None; frames.len()],
        has_definitions,
        options: context.options,
        builder: StacksBuilder::default(),
    };
    let is_ours = exporter.starts_with("pconv");
    let mut header = Header::new("speedscope", Vec::new());
    header.estimated_paths = is_ours && exporter.contains("+estimated-paths");
    for (number, thread) in file.profiles.iter().enumerate() {
        let column = Column::of(thread, is_ours, &mut header.events)?;
        if file.active_profile_index == Some(number) {
            header.default_event = column.event;
        }
        let name = thread.name.as_deref().filter(|_| context.options.keep_threads && !is_ours);
        let root = name.map(|name| {
            let frame = reader.builder.symbols.add_frame(Identity::named(name), None);
            reader.builder.child(None, frame)
        });
        let mut damaged =
            |what: String| context.damaged(Error::new(format!("profiles[{number}].{what}")));
        match thread.r#type {
            Style::Sampled => reader.sampled(thread, root, column, &mut damaged)?,
            Style::Evented => reader.evented(thread, root, column, &mut damaged)?,
        }
    }
    if header.events.is_empty() {
        header.events.push(Event::new("samples", Unit::Samples));
    }
    Ok(reader.builder.finish(header)?.sorted())
}

/// Where a profile's weights go. Profiles with like units are threads, and add up.
#[derive(Clone, Copy)]
struct Column {
    event: usize,
    /// From the profile's unit to the event's.
    scale: f64,
}

impl Column {
    /// pconv names a profile after its event.
    fn of(thread: &Thread, is_ours: bool, events: &mut Vec<Event>) -> Result<Self> {
        let unit = Unit::named(thread.unit.as_deref().unwrap_or_default());
        let event =
            events.iter().position(|event| event.unit.is_like(&unit)).unwrap_or(events.len());
        if event == MAX_EVENTS {
            return Err(too_many_events());
        } else if event == events.len() {
            let name = match (&thread.name, &unit) {
                (Some(name), _) if is_ours => name.clone(),
                (_, Unit::Time { .. }) => "time".to_owned(),
                _ => unit.to_string(),
            };
            events.push(Event::new(name, unit.clone()));
        }
        let scale = match (unit, &events[event].unit) {
            (Unit::Time { nanos }, &Unit::Time { nanos: target }) => nanos as f64 / target as f64,
            _ => 1.0,
        };
        Ok(Self { event, scale })
    }
}

struct Reader<'a> {
    frames: &'a [Frame],
    /// By frame, the name that replaces its own.
    names: Vec<Option<String>>,
    /// By frame. Only those in use are interned.
    locations: Vec<Option<LocationId>>,
    has_definitions: bool,
    options: Options,
    builder: StacksBuilder,
}

impl Reader<'_> {
    fn sampled(
        &mut self,
        thread: &Thread,
        root: Option<StackId>,
        column: Column,
        damaged: &mut impl FnMut(String) -> Result<()>,
    ) -> Result<()> {
        let (samples, weights) = (thread.samples.len(), thread.weights.len());
        if samples != weights {
            damaged(format!("weights: there are {weights}, for {samples} samples"))?;
        }
        for (number, (frames, weight)) in thread.samples.iter().zip(&thread.weights).enumerate() {
            if let Some(frame) = frames.iter().find(|&&frame| !self.has(frame)) {
                damaged(format!("samples[{number}]: there is no frame {frame}"))?;
                continue;
            }
            let stack = frames.iter().fold(root, |parent, &frame| Some(self.child(parent, frame)));
            let stack = stack.unwrap_or_else(|| self.builder.stack([]));
            match weight.as_f64().filter(|_| column.scale != 1.0) {
                Some(weight) => {
                    self.builder.add_weight(stack, column.event, weight * column.scale)?
                }
                None => json::add_number(&mut self.builder, (stack, column.event), weight)?,
            }
        }
        Ok(())
    }

    /// Time in which no frame is open belongs to no stack.
    fn evented(
        &mut self,
        thread: &Thread,
        root: Option<StackId>,
        column: Column,
        damaged: &mut impl FnMut(String) -> Result<()>,
    ) -> Result<()> {
        let mut open: Vec<(u32, StackId)> = Vec::new();
        let mut now = f64::MIN;
        for (number, &Step { ref r#type, at, frame }) in thread.events.iter().enumerate() {
            let top = open.last().copied();
            // Writers that add up fractions step back by a rounding error.
            if at < now - now.abs() * 1e-9 {
                damaged(format!("events[{number}]: it is earlier than the one before"))?;
            }
            if let Some((_, stack)) = top.filter(|_| at > now) {
                self.builder.add_weight(stack, column.event, (at - now) * column.scale)?;
            }
            now = now.max(at);
            match r#type {
                _ if !self.has(frame) => {
                    damaged(format!("events[{number}]: there is no frame {frame}"))?
                }
                Move::Open => {
                    open.push((frame, self.child(top.map(|(_, stack)| stack).or(root), frame)))
                }
                Move::Close if top.is_some_and(|(innermost, _)| innermost == frame) => {
                    open.pop();
                }
                Move::Close => damaged(format!(
                    "events[{number}]: frame {frame} is not the innermost open one"
                ))?,
            }
        }
        if let Some((&(_, stack), end)) = open.last().zip(thread.end_value.filter(|&end| end > now))
        {
            self.builder.add_weight(stack, column.event, (end - now) * column.scale)?;
        }
        Ok(())
    }

    fn has(&self, frame: u32) -> bool {
        (frame as usize) < self.frames.len()
    }

    fn child(&mut self, parent: Option<StackId>, frame: u32) -> StackId {
        let location = *self.locations[frame as usize].get_or_insert_with(|| {
            let Identity { name, file, line, .. } = self.frames[frame as usize].identity();
            let name = self.names[frame as usize].as_deref().unwrap_or(name);
            let (defined, executing) =
                if self.has_definitions { (line, None) } else { (None, line) };
            let executing = executing.filter(|&line| line > 0 && !self.options.functions_only);
            self.builder
                .symbols
                .add_frame(Identity { name, file, line: defined, object: None }, executing)
        });
        self.builder.child(parent, location)
    }
}
