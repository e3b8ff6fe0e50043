//! Applies a recording's records, in the order of their times.

use std::sync::Arc;

use foldhash::HashMap;
use linux_perf_data::linux_perf_event_reader::{EventRecord, Mmap2FileId, RawData, RecordType};
use pconv_model::{
    Cost, Header, Identity, LocationId, Profile, Sample, SampleSink, Thread, ThreadId, Unwinding,
    When,
};
use rayon::prelude::*;

use super::attributes::Attribute;
use super::chains::{Chain, Chains, Surroundings};
use super::machine::{Machine, Mmap};
use super::names;
use super::objects::Objects;
use super::records::Record;
use super::tree::{NodeId, Tree};
use super::unwinder::Processor;
use crate::perf::events;
use crate::perf::samples::{Recorded, SAMPLES};
use crate::{Context, Error, Result, frames};

/// In the `misc` of a fork, the mark of a thread that was running before the recording began.
const WAS_RUNNING: u16 = 1 << 13;
const PROT_EXEC: u32 = 4;

/// How many samples a thread is given at a time. Fewer are not worth waking it for, and the chains
/// of more would no longer fit the processor's cache.
const SAMPLES_OF_A_THREAD: std::ops::RangeInclusive<usize> = 128..=2048;

/// A thread under one of its names.
#[derive(PartialEq, Eq, Hash)]
struct Task {
    pid: i32,
    tid: i32,
    command: Arc<str>,
}

/// A sample whose addresses have no names yet.
struct Unnamed {
    node: NodeId,
    thread: ThreadId,
    time: Option<i64>,
    event: usize,
    weight: Cost,
}

pub(super) struct Samples<'a> {
    attributes: &'a [Attribute],
    processor: Option<&'static Processor>,
    machine: Machine,
    objects: Objects,
    sink: SampleSink,
    /// The events that have samples, in the order of their first.
    events: Vec<Recorded>,
    /// By attribute, its place in `events`.
    event_of: Vec<Option<usize>>,
    /// Each with the frame that its stacks start with.
    threads: HashMap<Task, (ThreadId, Option<LocationId>)>,
    /// One for each core.
    workers: Vec<Chains>,
    tree: Tree,
    samples: Vec<Unnamed>,
    lost: u64,
}

impl<'a> Samples<'a> {
    pub(super) fn new(
        attributes: &'a [Attribute],
        processor: Option<&'static Processor>,
        objects: Objects,
        context: &Context,
    ) -> Self {
        Self {
            attributes,
            processor,
            machine: Machine::default(),
            objects,
            sink: context.sample_sink(),
            events: Vec::new(),
            event_of: vec![None; attributes.len()],
            threads: HashMap::default(),
            workers: (0..rayon::current_num_threads()).map(|_| Chains::default()).collect(),
            tree: Tree::default(),
            samples: Vec::new(),
            lost: 0,
        }
    }

    pub(super) fn add_records(
        &mut self,
        records: &[Record<'_>],
        context: &mut Context,
    ) -> Result<()> {
        let is_sample = |record: &Record<'_>| record.kind == RecordType::SAMPLE;
        // Nothing is mapped between the samples of a run, so they can be unwound side by side.
        for run in records.chunk_by(|a, b| is_sample(a) && is_sample(b)) {
            if !is_sample(&run[0]) {
                self.apply(&run[0], context)?;
                continue;
            }
            for samples in run.chunks(self.workers.len() * SAMPLES_OF_A_THREAD.end()) {
                self.add_samples(samples, context)?;
            }
        }
        Ok(())
    }

    /// Applies a record that is no sample.
    fn apply(&mut self, record: &Record<'_>, context: &mut Context) -> Result<()> {
        let layout = self.attributes[record.attribute].layout;
        let (bytes, record) = (record.body(layout), record.raw(layout));
        let Ok(parsed) = record.parse() else {
            return context.damaged(damaged_record(record.record_type));
        };
        let text = |data: RawData<'_>| String::from_utf8_lossy(&data.as_slice()).into_owned();
        match parsed {
            EventRecord::Comm(comm) => self.machine.name(comm.tid, &text(comm.name)),
            EventRecord::Fork(fork) => self.machine.fork(&fork, record.misc & WAS_RUNNING != 0),
            EventRecord::Lost(lost) => self.lost = self.lost.saturating_add(lost.count),
            EventRecord::Mmap(mmap) => {
                let mmap = Mmap {
                    mode: mmap.cpu_mode,
                    pid: mmap.pid,
                    start: mmap.address,
                    length: mmap.length,
                    offset: mmap.page_offset,
                    path: text(mmap.path),
                    build_id: None,
                    is_executable: mmap.is_executable,
                };
                self.machine.map(mmap, &mut self.objects)?;
            }
            EventRecord::Mmap2(mmap) => {
                let mmap = Mmap {
                    mode: mmap.cpu_mode,
                    pid: mmap.pid,
                    start: mmap.address,
                    length: mmap.length,
                    offset: mmap.page_offset,
                    path: text(mmap.path),
                    build_id: match mmap.file_id {
                        Mmap2FileId::BuildId(id) if !id.is_empty() => Some(id),
                        _ => None,
                    },
                    is_executable: mmap.protection & PROT_EXEC != 0,
                };
                self.machine.map(mmap, &mut self.objects)?;
            }
            _ if record.record_type == RecordType::KSYMBOL => {
                // An address, a length, four bytes of type and flags, and a name.
                if let Some(extent) = bytes.number(0, 8).zip(bytes.number(8, 4))
                    && let Some(name) = bytes.text(16)
                {
                    self.machine.add_kernel_function(extent, text(name.into()), &mut self.objects);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn add_samples(&mut self, records: &[Record<'_>], context: &mut Context) -> Result<()> {
        let surroundings = Surroundings {
            attributes: self.attributes,
            processor: self.processor,
            machine: &self.machine,
            objects: &self.objects,
            resolver: context.resolver.as_deref(),
        };
        let share = records.len().div_ceil(self.workers.len()).max(*SAMPLES_OF_A_THREAD.start());
        let mut workers = std::mem::take(&mut self.workers);
        let busy = &mut workers[..records.len().div_ceil(share)];
        let parts = busy.par_iter_mut().zip(records.par_chunks(share));
        parts.for_each(|(worker, records)| worker.find(records, &surroundings));

        for worker in &*busy {
            for chain in worker.found() {
                match chain {
                    Some(chain) => self.add_sample(&chain, context)?,
                    None => context.damaged(damaged_record(RecordType::SAMPLE))?,
                }
            }
        }
        self.workers = workers;
        Ok(())
    }

    fn add_sample(&mut self, chain: &Chain<'_>, context: &Context) -> Result<()> {
        let sample = chain.sample;
        let (thread, root) = self.thread(sample.pid, sample.tid, context);
        let node = self.tree.add(root, sample.is_cut, chain.positions);
        let event = self.event(sample.attribute);
        self.events[event].samples += 1;
        let Attribute { is_tracepoint, period, .. } = self.attributes[sample.attribute];
        let weight = if is_tracepoint { 1 } else { sample.period.unwrap_or(period) };
        let weight = Cost::try_from(weight).map_err(|_| pconv_model::Error::Overflow)?;
        let time = sample.time.and_then(|time| i64::try_from(time).ok());
        self.samples.push(Unnamed { node, thread, time, event, weight });
        Ok(())
    }

    fn thread(&mut self, pid: i32, tid: i32, context: &Context) -> (ThreadId, Option<LocationId>) {
        let task = Task { pid, tid, command: self.machine.command(tid) };
        *self.threads.entry(task).or_insert_with_key(|Task { command, .. }| {
            let thread = Thread::new(Some(command), Some(&tid.to_string())).in_process(pid);
            let thread = self.sink.thread(thread.with_frames(vec![format!("{command}-{tid}")]));
            let root = (!context.options.keep_threads && !command.is_empty())
                .then(|| self.sink.stacks.symbols.add_frame(Identity::named(command), None));
            (thread, root)
        })
    }

    /// Attributes of one name are one event, as they are in the text of `perf script`.
    fn event(&mut self, attribute: usize) -> usize {
        *self.event_of[attribute].get_or_insert_with(|| {
            let Attribute { name, is_tracepoint, .. } = &self.attributes[attribute];
            let known = self.events.iter().position(|event| *event.name == *name.as_bytes());
            known.unwrap_or_else(|| {
                let name = name.as_bytes().into();
                self.events.push(Recorded { name, has_period: !is_tracepoint, samples: 0 });
                self.events.len() - 1
            })
        })
    }

    pub(super) fn finish(
        mut self,
        command: Option<String>,
        context: &mut Context,
    ) -> Result<Profile> {
        let symbols = &mut self.sink.stacks.symbols;
        let frames = names::look_up(self.tree.positions(), &self.objects, symbols, context);
        let stacks = self.tree.stacks(&frames, &mut self.sink.stacks);
        for &Unnamed { node, thread, time, event, weight } in &self.samples {
            let when = time.map_or(When::Unknown, When::At);
            let sample =
                Sample { stack: stacks.of(node), when, thread: Some(thread), labels: None };
            self.sink.add(sample, &[(SAMPLES, 1), (1 + event, weight)])?;
        }

        let evidence = &mut context.evidence;
        evidence.kept_records = self.samples.len() as u64;
        evidence.lost_records = self.lost;
        if let Some(first) = self.event_of.iter().position(|&event| event == Some(0)) {
            let Attribute { unwinding, frame_limit, .. } = self.attributes[first];
            evidence.unwinding = Some(unwinding);
            evidence.frame_limit = (unwinding == Unwinding::FramePointers).then_some(frame_limit);
        }
        let events::Events { header, samples } = events::settle(&mut self.sink, &self.events)?;
        context.samples_by_event = samples;
        frames::finish(self.sink, Header { format: "perf-data".to_owned(), command, ..header })
    }
}

fn damaged_record(kind: RecordType) -> Error {
    Error::new(format!("a record of type {kind:?} is damaged"))
}
