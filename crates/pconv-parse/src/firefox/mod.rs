//! The Firefox Profiler's two formats: the raw one that Firefox writes, and the processed one that the
//! profiler saves and that samply and Python's sampler write.
//!
//! In both, a sample names a row of a stack table, which names a frame and the row of its caller. The
//! layout is told by the tables that are there, since writers state versions that they do not follow.

mod file;
mod frames;
mod interval;
mod stacks;
mod symbols;
mod table;

use pconv_model::{Event, Header, Profile, Sample, SampleSink, Unit, When};
use serde_json::Value;

use self::file::{File, PanelRecording, Thread, Unread};
use self::frames::Frames;
use self::stacks::Stacks;
use self::symbols::Symbols;
use self::table::Table;
use crate::{Context, Error, Result, Source, json};

/// The latest version of the processed format whose changes are known here.
const LATEST_VERSION: u32 = 75;

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    (source.has_json_key(&["meta"]) && source.has_json_key(&["libs", "threads"]))
        || is_from_panel(source)
}

fn is_from_panel(source: &Source<'_>) -> bool {
    source.has_json_key(&["profile"]) && source.has_json_key(&["fileType", "markers"])
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let file = read_file(source, context)?;
    if let Some(version) = file.meta.preprocessed_profile_version.filter(|&it| it > LATEST_VERSION)
    {
        context.warn(format!(
            "it has version {version} of the Firefox Profiler's format, and is read as version \
             {LATEST_VERSION}, the latest that pconv knows"
        ));
    }
    let mut reader = Reader {
        sink: context.sample_sink(),
        symbols: Symbols::default(),
        events: Vec::new(),
        start_time: file.meta.start_time,
        interval: None,
        context,
    };
    let mut processes = vec![file];
    while let Some(mut process) = processes.pop() {
        processes.extend(process.processes.drain(..).rev());
        if process.meta.preprocessed_profile_version.is_none() {
            process.libs.sort_by_key(|library| library.start);
        }
        reader.add_process(&process)?;
    }
    let Reader { sink, mut events, .. } = reader;
    if events.is_empty() {
        events.push(milliseconds("time"));
    }
    crate::frames::finish(sink, Header::new("firefox", events))
}

fn read_file(source: Source<'_>, context: &mut Context) -> Result<File> {
    let is_from_panel = is_from_panel(&source);
    let text = json::read_text(source, context)?;
    if is_from_panel {
        return Ok(json::decode::<PanelRecording>(&text)?.profile);
    }
    let file: File = json::decode(&text)?;
    let has_samples = file.threads.iter().any(|it| !it.samples.column("stack").is_empty());
    if has_samples || !file.processes.is_empty() {
        return Ok(file);
    }
    let has_rows = |table: &Option<Table>, column| {
        table.as_ref().is_some_and(|table| !table.column(column).is_empty())
    };
    let mut holds = None;
    for thread in json::decode::<Unread>(&text)?.threads {
        if has_rows(&thread.js_allocations, "stack")
            || has_rows(&thread.native_allocations, "stack")
        {
            holds = Some("allocations");
        } else if has_rows(&thread.markers, "name") {
            holds.get_or_insert("markers");
        }
    }
    match holds {
        Some(what) => Err(Error::new(format!(
            "this profile holds {what}, which pconv does not read, and no samples; open it in the \
             Firefox Profiler, or record with stack sampling on"
        ))),
        None => Ok(file),
    }
}

/// An event in milliseconds, whose costs are nanoseconds.
fn milliseconds(name: &str) -> Event {
    Event { decimals: 6, ..Event::new(name, Unit::Time { nanos: 1_000_000 }) }
}

struct Reader<'a> {
    sink: SampleSink,
    symbols: Symbols,
    events: Vec<Event>,
    /// That of the outermost process.
    start_time: f64,
    /// The milliseconds that a sample stands for, in the process that is being read.
    interval: Option<f64>,
    context: &'a mut Context,
}

/// The events that one thread's samples have a cost in.
#[derive(Default)]
struct Measures {
    /// With the milliseconds that a weight of 1 stands for.
    time: Option<(usize, f64)>,
    /// The weight as it is: samples or bytes.
    weight: Option<usize>,
    /// With the milliseconds in a unit of `threadCPUDelta`.
    cpu: Option<(usize, f64)>,
}

impl Reader<'_> {
    fn add_process(&mut self, process: &File) -> Result<()> {
        // Threads without a stack table of their own share their frames too.
        let own = process.threads.iter().filter(|thread| thread.stacks.is_some());
        let one_that_shares = process.threads.iter().find(|thread| thread.stacks.is_none());
        let tables = own.chain(one_that_shares).map(|thread| Frames::of(process, thread));
        self.symbols.look_up(tables.flat_map(Frames::addresses), self.context);

        let mut shared = None;
        self.interval = interval::of(process);
        for thread in process.threads.iter().filter(|it| !it.samples.column("stack").is_empty()) {
            let frames = Frames::of(process, thread);
            let stacks = match &thread.stacks {
                Some(table) => &mut Stacks::new(table, frames),
                None => shared.get_or_insert_with(|| Stacks::new(&process.shared.stacks, frames)),
            };
            self.add_thread(process, thread, stacks)?;
        }
        Ok(())
    }

    fn add_thread(
        &mut self,
        process: &File,
        thread: &Thread,
        stacks: &mut Stacks<'_>,
    ) -> Result<()> {
        let name = thread.name.as_deref().filter(|name| !name.is_empty());
        let mut description = pconv_model::Thread::new(name, id(&thread.tid).as_deref());
        if let Some(process) = id(&thread.pid) {
            description = description.in_process(&process);
        }
        let thread_id = self.sink.thread(description);
        let measures = self.measures(process, thread)?;
        let [rows, times, deltas, weights, cpu] =
            ["stack", "time", "timeDeltas", "weight", "threadCPUDelta"]
                .map(|column| thread.samples.column(column));
        let in_thread = |cause| Error::new(format!("thread {}: {cause}", name.unwrap_or("?")));
        if !weights.is_empty() && weights.len() != rows.len() {
            return Err(in_thread(format!("{} weights for {} samples", weights.len(), rows.len())));
        }

        let clock = milliseconds("");
        let start = process.meta.start_time - self.start_time;
        // Vernier joins a run of equal samples into one, which has the time of the first.
        let interval_in_runs = self.interval.filter(|_| process.meta.is_from_vernier());
        let mut elapsed = 0.0;
        for index in 0..rows.len() {
            let delta = deltas.number(index);
            elapsed += delta.unwrap_or(0.0);
            let time = times.number(index).or(delta.map(|_| elapsed));
            let run_length = interval_in_runs.zip(weights.number(index).filter(|&it| it > 1.0));
            let when = match (time, run_length) {
                (Some(time), Some((interval, weight))) => {
                    let next = times.number(index + 1).unwrap_or(f64::INFINITY);
                    let end = next.min(time + interval * weight).max(time);
                    When::Span { start: clock.cost(start + time)?, end: clock.cost(start + end)? }
                }
                (Some(time), None) => When::At(clock.cost(start + time)?),
                (None, _) => When::Unknown,
            };
            // A sample with neither stack nor weight only says that the one before it has ended.
            if rows.index(index).is_none() && weights.number(index) == Some(0.0) {
                if let Some((time, _)) = when.bounds() {
                    self.sink.end_at(time);
                }
                continue;
            }
            let builder = &mut self.sink.stacks;
            let stack = match rows.index(index) {
                Some(row) => stacks.intern(row, builder, &mut self.symbols, self.context),
                None => Ok(None),
            };
            let stack = match stack {
                Ok(stack) => stack.unwrap_or_else(|| builder.stack([])),
                Err(error) => {
                    // The table is of no more use, and each later sample might walk it all again.
                    return self.context.damaged(in_thread(format!("sample {index}: {error}")));
                }
            };
            let sample = Sample { when, thread: Some(thread_id), ..Sample::of(stack) };
            self.add_sample(sample, weights.number(index), cpu.number(index), &measures)?;
        }
        Ok(())
    }

    fn add_sample(
        &mut self,
        sample: Sample,
        weight: Option<f64>,
        cpu: Option<f64>,
        measures: &Measures,
    ) -> Result<()> {
        let weight = weight.unwrap_or(1.0);
        let mut costs = Vec::with_capacity(3);
        for (measure, amount) in [(measures.time, Some(weight)), (measures.cpu, cpu)] {
            if let Some(((event, scale), amount)) = measure.zip(amount) {
                costs.push((event, self.events[event].cost(amount * scale)?));
            }
        }
        match measures.weight {
            Some(event) if weight.fract() != 0.0 => self.sink.add_weight(sample, event, weight)?,
            Some(event) => costs.push((event, self.events[event].cost(weight)?)),
            None => {}
        }
        Ok(self.sink.add(sample, &costs)?)
    }

    fn measures(&mut self, process: &File, thread: &Thread) -> Result<Measures> {
        let mut measures = Measures::default();
        match thread.samples.weight_type.as_deref() {
            None | Some("samples") => {
                if let Some(interval) = self.interval {
                    measures.time = Some((self.event(milliseconds("time")), interval));
                }
                measures.weight = Some(self.event(Event::new("samples", Unit::Samples)));
            }
            Some("tracing-ms") => measures.time = Some((self.event(milliseconds("time")), 1.0)),
            Some("bytes") => measures.weight = Some(self.event(Event::new("bytes", Unit::Bytes))),
            Some(other) => return Err(Error::new(format!("'{other}' is no known `weightType`"))),
        }
        // On Windows the unit is "variable CPU cycles", which is no time.
        let unit = process.meta.sample_units.as_ref().and_then(|units| units.cpu.as_deref());
        let cpu = thread.samples.column("threadCPUDelta");
        if let Some(Unit::Time { nanos }) = unit.map(Unit::named)
            && (0..cpu.len()).any(|sample| cpu.number(sample).is_some_and(|time| time > 0.0))
        {
            measures.cpu = Some((self.event(milliseconds("cpu")), nanos as f64 / 1e6));
        }
        Ok(measures)
    }

    /// The column of an event, which is added if it is new.
    fn event(&mut self, event: Event) -> usize {
        self.events.iter().position(|known| *known == event).unwrap_or_else(|| {
            self.events.push(event);
            self.events.len() - 1
        })
    }
}

fn id(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
