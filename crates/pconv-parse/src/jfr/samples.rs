//! Turns the events that are samples into a profile.

use foldhash::HashMap;
use pconv_model::{
    Cost, Event, FunctionId, Header, Identity, LabelsId, Location, Profile, Sample, SampleSink,
    StackId, Thread, ThreadId, Unit, When, with_separators,
};

use super::chunk::{Chunk, Value};
use super::names;
use crate::{Context, Error, Result};

/// The root of the stacks whose outer frames the recorder left out.
const TRUNCATED: &str = "(truncated)";

/// What a sample may count in. The first that a recording has is its default.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Measure {
    Execution,
    CpuTime,
    WallClock,
    InNativeCode,
    Allocated,
    Allocations,
    TlabAllocated,
    TlabAllocations,
}

/// The types of events that are read, each with what counts its samples and what its bytes.
const SAMPLE_TYPES: [(&str, Measure, Option<Measure>); 7] = [
    ("jdk.ExecutionSample", Measure::Execution, None),
    ("jdk.CPUTimeSample", Measure::CpuTime, None),
    ("profiler.WallClockSample", Measure::WallClock, None),
    ("jdk.NativeMethodSample", Measure::InNativeCode, None),
    ("jdk.ObjectAllocationSample", Measure::Allocations, Some(Measure::Allocated)),
    ("jdk.ObjectAllocationInNewTLAB", Measure::TlabAllocations, Some(Measure::TlabAllocated)),
    ("jdk.ObjectAllocationOutsideTLAB", Measure::TlabAllocations, Some(Measure::TlabAllocated)),
];

impl Measure {
    /// There are two ways to sample allocations. Where both were on, they saw the same objects, and
    /// so are kept apart.
    fn event(self, all: &[Self]) -> Event {
        let has_both = all.contains(&Self::Allocated);
        match self {
            Self::Execution => Event::new("samples", Unit::Samples),
            Self::CpuTime => Event::new("cpu_time_samples", Unit::Samples),
            Self::WallClock => Event::new("wall_samples", Unit::Samples),
            Self::InNativeCode => Event::new("native_samples", Unit::Samples),
            Self::TlabAllocated if has_both => Event::new("tlab_allocated", Unit::Bytes),
            Self::TlabAllocations if has_both => Event::new("tlab_samples", Unit::Samples),
            Self::Allocated | Self::TlabAllocated => Event::new("allocated", Unit::Bytes),
            Self::Allocations | Self::TlabAllocations => {
                Event::new("allocation_samples", Unit::Samples)
            }
        }
    }
}

pub(super) struct Samples {
    sink: SampleSink,
    wants_lines: bool,
    /// By column.
    measures: Vec<Measure>,
    command: Option<String>,
    count: u64,
    truncated: u64,
}

/// What has been made of a chunk's constants, by their keys. Keys hold only within their chunk.
#[derive(Default)]
struct Known {
    /// With whether it is truncated.
    stacks: HashMap<u64, (StackId, bool)>,
    functions: HashMap<u64, Option<FunctionId>>,
    threads: HashMap<u64, Option<ThreadId>>,
    classes: HashMap<u64, Option<LabelsId>>,
    states: HashMap<u64, Option<LabelsId>>,
}

impl Samples {
    pub(super) fn new(context: &Context) -> Self {
        Self {
            sink: context.sample_sink(),
            wants_lines: !context.options.functions_only,
            measures: Vec::new(),
            command: None,
            count: 0,
            truncated: 0,
        }
    }

    pub(super) fn add_chunk(&mut self, chunk: &Chunk<'_>, context: &mut Context) -> Result<()> {
        let id_of = |name| chunk.types.named(name).map(|kind| kind.id);
        let ids = SAMPLE_TYPES.map(|(name, ..)| id_of(name));
        let jvm_information = id_of("jdk.JVMInformation");
        let row_of = |type_id| ids.iter().position(|&id| id == Some(type_id));

        // Columns are given out first, so that their order is not that of the first samples.
        let mut is_present = [false; SAMPLE_TYPES.len()];
        for row in chunk.records.filter_map(|record| row_of(record.type_id)) {
            is_present[row] = true;
        }
        let mut columns = [(0, None); SAMPLE_TYPES.len()];
        for (row, &(_, counted, weighed)) in SAMPLE_TYPES.iter().enumerate() {
            if is_present[row] {
                let bytes_column = weighed.map(|measure| self.column(measure));
                columns[row] = (self.column(counted), bytes_column);
            }
        }

        let mut known = Known::default();
        for record in chunk.records {
            if let Some(row) = row_of(record.type_id) {
                match chunk.event(record) {
                    Some(event) if !chunk.is_whole && event.get("stackTrace").is_none() => {}
                    Some(event) => self.add(chunk, event, columns[row], &mut known)?,
                    None => context.damaged(Error::new("a sample is damaged").at(record.place))?,
                }
            } else if Some(record.type_id) == jvm_information && self.command.is_none() {
                let arguments = chunk.event(record).and_then(|it| it.text("javaArguments"));
                self.command = arguments.map(|arguments| format!("java {arguments}"));
            }
        }
        Ok(())
    }

    fn column(&mut self, measure: Measure) -> usize {
        self.measures.iter().position(|&it| it == measure).unwrap_or_else(|| {
            self.measures.push(measure);
            self.measures.len() - 1
        })
    }

    fn add(
        &mut self,
        chunk: &Chunk<'_>,
        event: Value<'_>,
        (count_column, bytes_column): (usize, Option<usize>),
        known: &mut Known,
    ) -> Result<()> {
        let key = event.number("stackTrace").unwrap_or(0);
        let (stack, is_truncated) = *(known.stacks.entry(key))
            .or_insert_with(|| self.stack(event.get("stackTrace"), &mut known.functions));
        self.count += 1;
        self.truncated += u64::from(is_truncated);
        let time = event.number("startTime").and_then(|ticks| chunk.header.time(ticks as i64));
        let sample = Sample {
            stack,
            when: time.map_or(When::Unknown, When::At),
            thread: self.thread(event, known),
            labels: self.labels(event, known),
        };
        let cost = |number: u64| Cost::try_from(number).map_err(|_| pconv_model::Error::Overflow);
        let Some(bytes_column) = bytes_column else {
            // async-profiler writes one event for all the samples of a thread that stays asleep.
            let count = cost(event.number("samples").unwrap_or(1))?;
            return Ok(self.sink.add(sample, &[(count_column, count)])?);
        };
        // A sample stands for all that its thread allocated since the one before: its weight, or the
        // buffer that it began. An object too large for a buffer stands for itself.
        let sizes = ["weight", "tlabSize", "allocationSize"].into_iter();
        let bytes = sizes.filter_map(|name| event.number(name)).find(|&bytes| bytes > 0);
        Ok(self
            .sink
            .add(sample, &[(count_column, 1), (bytes_column, cost(bytes.unwrap_or(0))?)])?)
    }

    fn stack(
        &mut self,
        trace: Option<Value<'_>>,
        functions: &mut HashMap<u64, Option<FunctionId>>,
    ) -> (StackId, bool) {
        let symbols = &mut self.sink.stacks.symbols;
        let frames = trace.and_then(|trace| trace.items("frames")).unwrap_or_default();
        let is_truncated = trace.is_some_and(|trace| trace.is("truncated")) && !frames.is_empty();
        let mut path = Vec::with_capacity(frames.len() + 1);
        if is_truncated {
            path.push(symbols.add_frame(Identity::named(TRUNCATED), None));
        }
        for frame in frames.into_iter().rev() {
            let function = *(functions.entry(frame.number("method").unwrap_or(0)))
                .or_insert_with(|| names::function(frame.get("method"), symbols));
            let Some(function) = function else { continue };
            let line = if self.wants_lines { frame.number("lineNumber") } else { None };
            // An unknown line is 0 or -1.
            let line =
                line.map(|line| line as i32).filter(|&line| line > 0).map(|line| line as u32);
            path.push(symbols.add_location(Location::at(function, line)));
        }
        (self.sink.stacks.stack(path), is_truncated)
    }

    fn thread(&mut self, event: Value<'_>, known: &mut Known) -> Option<ThreadId> {
        let mut fields = ["sampledThread", "eventThread"].into_iter();
        let (field, key) = fields.find_map(|field| Some((field, event.number(field)?)))?;
        *known.threads.entry(key).or_insert_with(|| {
            let thread = event.get(field)?;
            let name = thread.text("javaName").or_else(|| thread.text("osName"));
            // A virtual thread has no id of the system's.
            let id = thread.number("osThreadId").filter(|&id| id != 0);
            let id = id.or(thread.number("javaThreadId")).map(|id| id.to_string());
            let name = name.as_deref().filter(|name| !name.is_empty());
            Some(self.sink.thread(Thread::new(name, id.as_deref())))
        })
    }

    fn labels(&mut self, event: Value<'_>, known: &mut Known) -> Option<LabelsId> {
        if let Some(key) = event.number("objectClass") {
            return *known.classes.entry(key).or_insert_with(|| {
                let class = names::class_name(&event.get("objectClass")?.text("name")?);
                self.sink.labels([("class", &*class)])
            });
        }
        *known.states.entry(event.number("state")?).or_insert_with(|| {
            let state = event.text("state")?.trim_start_matches("STATE_").to_ascii_lowercase();
            self.sink.labels([("state", &*state)])
        })
    }

    pub(super) fn finish(self, context: &mut Context) -> Result<Profile> {
        let Some(default_event) = (0..self.measures.len()).min_by_key(|&it| self.measures[it])
        else {
            return Err(Error::new(
                "no samples of execution or allocation; record a longer run, with \
                 -XX:StartFlightRecording=settings=profile",
            ));
        };
        if self.truncated > self.count / 100 {
            context.warn(format!(
                "{} of {} stacks were cut short, so the totals of outer functions are too low; \
                 record with -XX:FlightRecorderOptions=stackdepth=2048",
                with_separators(self.truncated),
                with_separators(self.count)
            ));
        }
        let events = self.measures.iter().map(|measure| measure.event(&self.measures)).collect();
        let header = Header { default_event, command: self.command, ..Header::new("jfr", events) };
        Ok(self.sink.finish(header)?.sorted())
    }
}
