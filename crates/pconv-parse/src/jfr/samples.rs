//! Turns the events that are samples into a profile.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pconv_model::recorders::JFR;
use pconv_model::{Cost, Header, Profile, Sample, SampleSink, When, with_separators};

use super::batches::Batches;
use super::chunk::{Chunk, Value};
use super::constants::Constants;
use super::first_weights::FirstWeights;
use super::measures::{Measure, SAMPLE_TYPES, bytes_of};
use super::thread_time::ThreadTime;
use crate::{Context, Error, Result};

/// How many types of events the error for a recording without samples names.
const NAMED_TYPES: usize = 3;

#[derive(Default)]
pub(super) struct Samples {
    sink: SampleSink,
    /// By column.
    measures: Vec<Measure>,
    command: Option<String>,
    first_weights: FirstWeights,
    thread_time: ThreadTime,
    /// The objects of the last chunk that lists any. Each dump lists all that are alive again.
    live: Vec<(Sample, Cost)>,
    /// By type, the number of events. They are counted only until a sample is found.
    unread: BTreeMap<String, u64>,
}

/// What is kept while one chunk is read.
struct InChunk<'c> {
    chunk: &'c Chunk<'c>,
    constants: Constants,
    batches: Batches,
    live: Vec<(Sample, Cost)>,
}

impl Samples {
    pub(super) fn new(context: &Context) -> Self {
        Self { sink: context.sample_sink(), ..Self::default() }
    }

    pub(super) fn add_chunk(&mut self, chunk: &Chunk<'_>, context: &mut Context) -> Result<()> {
        let id_of = |name| chunk.types.named(name).map(|kind| kind.id);
        let ids = SAMPLE_TYPES.map(|(name, _)| id_of(name));
        let row_of = |type_id| ids.iter().position(|&id| id == Some(type_id));
        let measure_of = |type_id| row_of(type_id).map(|row| SAMPLE_TYPES[row].1);
        let jvm_information = id_of("jdk.JVMInformation");
        let setting = id_of("jdk.ActiveSetting");
        let thread_start = id_of("jdk.ThreadStart");
        let lost_samples = id_of("jdk.CPUTimeSamplesLost");

        // Columns are given out first, so that their order is not that of the first samples.
        let mut is_present = [false; SAMPLE_TYPES.len()];
        for record in chunk.records {
            if let Some(row) = row_of(record.type_id).filter(|&row| !is_present[row]) {
                is_present[row] =
                    chunk.event(record).is_some_and(|it| SAMPLE_TYPES[row].1.counts(it));
            }
        }
        for (&(_, measure), _) in SAMPLE_TYPES.iter().zip(is_present).filter(|&(_, is)| is) {
            for measure in [measure].into_iter().chain(measure.counter()) {
                self.column(measure);
            }
        }
        if self.measures.is_empty() {
            self.count_unread(chunk);
        }

        let constants = Constants::new(!context.options.functions_only);
        let mut state = InChunk { chunk, constants, batches: Batches::default(), live: Vec::new() };
        for record in chunk.records {
            let type_id = Some(record.type_id);
            if let Some(measure) = measure_of(record.type_id) {
                match chunk.event(record) {
                    Some(event) if !chunk.is_whole && event.get("stackTrace").is_none() => {}
                    Some(event) if !measure.counts(event) => {}
                    Some(event) => self.add(event, measure, &mut state)?,
                    None => context.damaged(Error::new("a sample is damaged").at(record.place))?,
                }
            } else if type_id == jvm_information && self.command.is_none() {
                let arguments = chunk.event(record).and_then(|it| it.text("javaArguments"));
                self.command = arguments.map(|arguments| format!("java {arguments}"));
            } else if type_id == setting
                && let Some(event) = chunk.event(record)
                && let Some(measure) = event.number("id").and_then(measure_of)
            {
                self.thread_time.note_setting(measure, event);
            } else if type_id == thread_start
                && let Some(event) = chunk.event(record)
                // The main thread has no parent. It announces itself late, after the recorder's start.
                && event.get("parentThread").is_some()
                && let Some(thread) = state.constants.thread(event, "thread", &mut self.sink)
            {
                self.first_weights.note_start(thread);
            } else if type_id == lost_samples {
                let lost = chunk.event(record).and_then(|it| it.number("lostSamples")).unwrap_or(0);
                context.evidence.lost_records = context.evidence.lost_records.saturating_add(lost);
            }
        }

        for (sample, count) in state.batches.into_spread() {
            self.add_cost(sample, Measure::WallClock, count)?;
        }
        if !state.live.is_empty() {
            self.live = state.live;
        }
        context.evidence.frame_limit = context.evidence.frame_limit.or(state.constants.frame_limit);
        Ok(())
    }

    fn count_unread(&mut self, chunk: &Chunk<'_>) {
        for record in chunk.records.filter(|record| record.is_event()) {
            if let Some(kind) = chunk.types.with_id(record.type_id) {
                *self.unread.entry(kind.name.to_string()).or_default() += 1;
            }
        }
    }

    fn column(&mut self, measure: Measure) -> usize {
        self.measures.iter().position(|&it| it == measure).unwrap_or_else(|| {
            self.measures.push(measure);
            self.measures.len() - 1
        })
    }

    fn add(&mut self, event: Value<'_>, measure: Measure, state: &mut InChunk<'_>) -> Result<()> {
        let header = state.chunk.header;
        let mut sample = state.constants.sample(state.chunk, event, &mut self.sink);
        let cost = |number: u64| Cost::try_from(number).map_err(|_| pconv_model::Error::Overflow);
        let nanos_in = |field| header.nanos(event.number(field).unwrap_or(0) as i64).unwrap_or(0);
        if let Some(counter) = measure.counter() {
            self.add_cost(sample, counter, 1)?;
        }
        match measure {
            Measure::WallClock => {
                state.batches.push(sample, cost(event.number("samples").unwrap_or(1))?);
            }
            Measure::Live => state.live.push((sample, cost(bytes_of(event))?)),
            Measure::Allocated => {
                let weighed = (sample, cost(bytes_of(event))?);
                // The weights of a virtual thread are its carrier's, so its first is nothing special.
                let is_virtual = event.get("eventThread").is_some_and(|it| it.is("virtual"));
                let counted = match is_virtual {
                    true => Some(weighed),
                    false => self.first_weights.exchange(weighed.0, weighed.1),
                };
                if let Some((sample, weight)) = counted {
                    self.add_cost(sample, measure, weight)?;
                }
            }
            Measure::TlabAllocated | Measure::NativeAllocated => {
                self.add_cost(sample, measure, cost(bytes_of(event))?)?;
            }
            Measure::LockWait => {
                let nanos = nanos_in("duration").max(0);
                if let When::At(start) = sample.when {
                    sample.when = When::Span { start, end: start.saturating_add(nanos) };
                }
                self.thread_time.add(measure, nanos.unsigned_abs());
                self.add_cost(sample, measure, nanos)?;
            }
            _ => {
                if measure == Measure::CpuTime {
                    self.thread_time.set_period(measure, nanos_in("samplingPeriod").unsigned_abs());
                }
                self.thread_time.add(measure, 1);
                self.add_cost(sample, measure, 1)?;
            }
        }
        Ok(())
    }

    fn add_cost(&mut self, sample: Sample, measure: Measure, cost: Cost) -> Result<()> {
        let column = self.column(measure);
        Ok(self.sink.add(sample, &[(column, cost)])?)
    }

    pub(super) fn finish(mut self, context: &mut Context) -> Result<Profile> {
        for (sample, weight) in std::mem::take(&mut self.first_weights).into_counted() {
            self.add_cost(sample, Measure::Allocated, weight)?;
        }
        for (sample, bytes) in std::mem::take(&mut self.live) {
            self.add_cost(sample, Measure::Live, bytes)?;
        }
        let Some(default_event) = (0..self.measures.len()).min_by_key(|&it| self.measures[it])
        else {
            return Err(without_samples(self.unread));
        };
        if context.evidence.lost_records > 0 {
            context.evidence.kept_records = self.thread_time.sum(Measure::CpuTime);
        }
        for (measure, nanos) in self.thread_time.into_disjoint() {
            context.evidence.thread_time.insert(measure.event(&self.measures).name, nanos);
        }
        let events = self.measures.iter().map(|measure| measure.event(&self.measures)).collect();
        let header = Header { default_event, command: self.command, ..Header::new("jfr", events) };
        Ok(self.sink.finish(header)?.sorted())
    }
}

/// The error for a recording that has only these events, by type.
fn without_samples(unread: BTreeMap<String, u64>) -> Error {
    if unread.is_empty() {
        return Error::new(format!("it holds no events; record a longer run, with `{JFR}`"));
    }
    let mut types: Vec<(String, u64)> = unread.into_iter().collect();
    types.sort_by_key(|&(_, count)| Reverse(count));
    let describe = |(name, count): &(String, u64)| format!("{} {name}", with_separators(*count));
    let mut list = types.iter().take(NAMED_TYPES).map(describe).collect::<Vec<_>>().join(", ");
    if types.len() > NAMED_TYPES {
        list += &format!(" and {} more type(s)", types.len() - NAMED_TYPES);
    }
    Error::new(format!(
        "it holds only events that pconv does not read ({list}), and no samples of execution, \
         allocation or lock waits; `jfr print` shows them, and `{JFR}` records samples"
    ))
}
