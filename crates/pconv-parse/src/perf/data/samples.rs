//! Applies a recording's records, in the order of their times.

use std::rc::Rc;

use foldhash::HashMap;
use linux_perf_data::linux_perf_event_reader::constants::{
    PERF_CONTEXT_HV, PERF_CONTEXT_KERNEL, PERF_CONTEXT_MAX, PERF_CONTEXT_USER,
};
use linux_perf_data::linux_perf_event_reader::{
    CpuMode, Endianness, EventRecord, Mmap2FileId, RawData, RawEventRecord, RecordType,
    SampleFormat, SampleRecord,
};
use pconv_model::{
    Cost, Header, Identity, LocationId, NO_STACK, Profile, Sample, SampleSink, StackId, Thread,
    ThreadId, When, with_separators,
};

use super::attributes::Attribute;
use super::layout::Bytes;
use super::machine::{Machine, Mmap};
use super::objects::Objects;
use crate::perf::events;
use crate::perf::samples::{Recorded, SAMPLES};
use crate::{Context, Error, Result, frames};

/// In the `misc` of a fork, the mark of a thread that was running before the recording began.
const WAS_RUNNING: u16 = 1 << 13;
const PROT_EXEC: u32 = 4;

/// The fields of a sample before its call chain. Each takes eight bytes.
const BEFORE_CHAIN: SampleFormat = SampleFormat::IDENTIFIER
    .union(SampleFormat::IP)
    .union(SampleFormat::TID)
    .union(SampleFormat::TIME)
    .union(SampleFormat::ADDR)
    .union(SampleFormat::ID)
    .union(SampleFormat::STREAM_ID)
    .union(SampleFormat::CPU)
    .union(SampleFormat::PERIOD);

/// A thread under one of its names.
#[derive(PartialEq, Eq, Hash)]
struct Task {
    pid: i32,
    tid: i32,
    command: Rc<str>,
}

pub(super) struct Samples {
    attributes: Vec<Attribute>,
    machine: Machine,
    objects: Objects,
    sink: SampleSink,
    /// The events that have samples, in the order of their first.
    events: Vec<Recorded>,
    /// By attribute, its place in `events`.
    event_of: Vec<Option<usize>>,
    /// Each with the root of its stacks.
    threads: HashMap<Task, (ThreadId, Option<StackId>)>,
    /// The sample's call chain, as recorded.
    addresses: Vec<u64>,
    /// The sample's frames, innermost first.
    chain: Vec<LocationId>,
    lost: u64,
}

impl Samples {
    pub(super) fn new(attributes: Vec<Attribute>, objects: Objects, context: &Context) -> Self {
        Self {
            event_of: vec![None; attributes.len()],
            attributes,
            machine: Machine::default(),
            objects,
            sink: context.sample_sink(),
            events: Vec::new(),
            threads: HashMap::default(),
            addresses: Vec::new(),
            chain: Vec::new(),
            lost: 0,
        }
    }

    pub(super) fn add_record(
        &mut self,
        attribute: usize,
        mut record: RawEventRecord<'_>,
        context: &mut Context,
    ) -> Result<()> {
        // What follows the call chain, such as registers, is not used.
        record.parse_info.sample_format &= BEFORE_CHAIN | SampleFormat::CALLCHAIN;
        let data = record.data.as_slice();
        let is_big_endian = record.parse_info.endian == Endianness::BigEndian;
        let bytes = Bytes { all: &data, is_big_endian };
        let parsed = if has_overlong_chain(&record, bytes) { None } else { record.parse().ok() };
        let Some(parsed) = parsed else {
            let kind = record.record_type;
            return context.damaged(Error::new(format!("a record of type {kind:?} is damaged")));
        };
        let text = |data: RawData<'_>| String::from_utf8_lossy(&data.as_slice()).into_owned();
        match parsed {
            EventRecord::Sample(sample) => self.add_sample(attribute, &sample, context)?,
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

    fn add_sample(
        &mut self,
        attribute: usize,
        record: &SampleRecord<'_>,
        context: &mut Context,
    ) -> Result<()> {
        let pid = record.pid.unwrap_or(-1);
        let (thread, root) = self.thread(pid, record.tid.unwrap_or(-1), context);
        self.resolve_chain(pid, record, self.attributes[attribute].is_tracepoint, context);
        let stacks = &mut self.sink.stacks;
        let mut stack = root;
        for &frame in self.chain.iter().rev() {
            stack = Some(stacks.child(stack, frame));
        }
        let stack = stack.filter(|_| !self.chain.is_empty()).unwrap_or_else(|| {
            let frame = stacks.symbols.add_frame(Identity::named(NO_STACK), None);
            stacks.child(root, frame)
        });

        let event = self.event(attribute);
        self.events[event].samples += 1;
        let Attribute { is_tracepoint, period, .. } = self.attributes[attribute];
        let weight = if is_tracepoint { 1 } else { record.period.unwrap_or(period) };
        let weight = Cost::try_from(weight).map_err(|_| pconv_model::Error::Overflow)?;
        let time = record.timestamp.and_then(|time| i64::try_from(time).ok());
        let when = time.map_or(When::Unknown, When::At);
        let sample = Sample { stack, when, thread: Some(thread), labels: None };
        Ok(self.sink.add(sample, &[(SAMPLES, 1), (1 + event, weight)])?)
    }

    fn resolve_chain(
        &mut self,
        pid: i32,
        record: &SampleRecord<'_>,
        is_tracepoint: bool,
        context: &mut Context,
    ) {
        self.chain.clear();
        let memory = self.machine.memory(pid);
        let mut push = |mode: CpuMode, address: u64| {
            let symbols = &mut self.sink.stacks.symbols;
            // There is nearly always one frame, which `extend` would call `memcpy` for.
            for &frame in self.objects.frames(memory.find(mode, address), symbols, context) {
                self.chain.push(frame);
            }
        };
        match (record.callchain, record.ip) {
            (Some(addresses), _) => {
                self.addresses.clear();
                self.addresses
                    .extend((0..addresses.len()).filter_map(|index| addresses.get(index)));
                let addresses = self.addresses.iter().copied();
                // perf takes a chain with an unknown mark for corrupt, and shows none of it.
                if addresses.clone().any(|it| it >= PERF_CONTEXT_MAX && mode_after(it).is_none()) {
                    return;
                }
                let mut mode = CpuMode::User;
                for address in addresses {
                    match mode_after(address) {
                        Some(marked) => mode = marked,
                        None => push(mode, address),
                    }
                }
            }
            // The address of a tracepoint is the same in all its samples, and perf shows none.
            (None, Some(address)) if !is_tracepoint => push(record.cpu_mode, address),
            _ => {}
        }
    }

    fn thread(&mut self, pid: i32, tid: i32, context: &Context) -> (ThreadId, Option<StackId>) {
        let task = Task { pid, tid, command: self.machine.command(tid) };
        *self.threads.entry(task).or_insert_with_key(|Task { command, .. }| {
            let thread = Thread::new(Some(command), Some(&tid.to_string())).in_process(pid);
            let thread = self.sink.thread(thread.with_frames(vec![format!("{command}-{tid}")]));
            let stacks = &mut self.sink.stacks;
            let root = (!context.options.keep_threads && !command.is_empty()).then(|| {
                let frame = stacks.symbols.add_frame(Identity::named(command), None);
                stacks.child(None, frame)
            });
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
        let kept: u64 = self.events.iter().map(|event| event.samples).sum();
        if self.lost > kept / 100 {
            context.warn(format!(
                "perf lost {} records and kept {} samples; record with a lower -F or a larger -m",
                with_separators(self.lost),
                with_separators(kept)
            ));
        }
        let events::Events { header, samples } = events::settle(&mut self.sink, &self.events)?;
        context.samples_by_event = samples;
        frames::finish(self.sink, Header { format: "perf-data".to_owned(), command, ..header })
    }
}

/// Whose the next addresses of a call chain are, if this is no address but a mark that says so.
fn mode_after(mark: u64) -> Option<CpuMode> {
    match mark {
        PERF_CONTEXT_KERNEL => Some(CpuMode::Kernel),
        PERF_CONTEXT_USER => Some(CpuMode::User),
        PERF_CONTEXT_HV => Some(CpuMode::Hypervisor),
        _ => None,
    }
}

/// Whether a sample claims more frames than it has bytes. The crate would multiply them unchecked.
fn has_overlong_chain(record: &RawEventRecord<'_>, bytes: Bytes<'_>) -> bool {
    let format = record.parse_info.sample_format;
    let at = 8 * (format & BEFORE_CHAIN).bits().count_ones() as usize;
    record.record_type == RecordType::SAMPLE
        && format.contains(SampleFormat::CALLCHAIN)
        && bytes.number(at, 8).is_none_or(|frames| frames > bytes.all.len() as u64)
}
