//! Finds the call chains of samples: where in which object each of their frames is.

use std::ops::Range;

use linux_perf_data::linux_perf_event_reader::constants::{
    PERF_CONTEXT_HV, PERF_CONTEXT_KERNEL, PERF_CONTEXT_MAX, PERF_CONTEXT_USER,
};
use linux_perf_data::linux_perf_event_reader::{
    CpuMode, EventRecord, RawDataU64, SampleFormat, SampleRecord,
};

use super::attributes::Attribute;
use super::layout::Bytes;
use super::machine::Machine;
use super::objects::{Objects, Position};
use super::records::Record;
use super::unwinder::{Process, Processor, Rules};
use crate::resolver::Resolver;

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

/// The fields from the end of the call chain to the copy of the stack. Later ones are never used.
const UP_TO_STACK: SampleFormat = SampleFormat::RAW
    .union(SampleFormat::BRANCH_STACK)
    .union(SampleFormat::REGS_USER)
    .union(SampleFormat::STACK_USER);

/// What the samples of one run have in common.
pub(super) struct Surroundings<'a> {
    pub(super) attributes: &'a [Attribute],
    pub(super) processor: Option<&'static Processor>,
    pub(super) machine: &'a Machine,
    pub(super) objects: &'a Objects,
    pub(super) resolver: Option<&'a dyn Resolver>,
}

/// What a sample says beside its addresses.
pub(super) struct Sample {
    pub(super) attribute: usize,
    pub(super) pid: i32,
    pub(super) tid: i32,
    pub(super) time: Option<u64>,
    pub(super) period: Option<u64>,
    /// Whether its outermost frame is known to have callers that were not found.
    pub(super) is_cut: bool,
}

pub(super) struct Chain<'a> {
    pub(super) sample: &'a Sample,
    /// Innermost first. `None` is an address that is in no object.
    pub(super) positions: &'a [Option<Position>],
}

/// One thread's results.
#[derive(Default)]
pub(super) struct Chains {
    /// Each with its range in `positions`. `None` if the record is damaged.
    samples: Vec<Option<(Sample, Range<usize>)>>,
    positions: Vec<Option<Position>>,
    rules: Rules,
}

impl Chains {
    /// Finds the chains of these samples, and forgets those before.
    pub(super) fn find(&mut self, records: &[Record<'_>], surroundings: &Surroundings<'_>) {
        self.samples.clear();
        self.positions.clear();
        for record in records {
            let start = self.positions.len();
            let sample = self.add(record, surroundings);
            self.samples.push(sample.map(|sample| (sample, start..self.positions.len())));
        }
    }

    /// The chain of each sample, or `None` for one that is damaged.
    pub(super) fn found(&self) -> impl Iterator<Item = Option<Chain<'_>>> {
        self.samples.iter().map(|found| {
            let (sample, range) = found.as_ref()?;
            Some(Chain { sample, positions: &self.positions[range.clone()] })
        })
    }

    fn add(&mut self, record: &Record<'_>, surroundings: &Surroundings<'_>) -> Option<Sample> {
        let attribute = &surroundings.attributes[record.attribute];
        let sample = parse(record, attribute)?;
        let pid = sample.pid.unwrap_or(-1);
        let mut process = Process {
            memory: surroundings.machine.memory(pid),
            objects: surroundings.objects,
            resolver: surroundings.resolver,
        };
        let registers = surroundings.processor.zip(sample.user_regs.as_ref());
        let mut is_cut = false;

        if let (Some((processor, registers)), Some((copy, used))) = (registers, sample.user_stack) {
            // The chain has the kernel's frames, and the copy of the stack has the program's.
            if let Some(chain) = sample.callchain {
                let in_kernel = addresses(chain).take_while(|&it| it != PERF_CONTEXT_USER);
                self.add_recorded(in_kernel, &mut process);
            }
            let copy = copy.as_slice();
            let used = usize::try_from(used).map_or(copy.len(), |used| used.min(copy.len()));
            let (rules, positions) = (&mut self.rules, &mut self.positions);
            is_cut = !processor.unwind(registers, &copy[..used], &mut process, rules, positions);
        } else if let Some(chain) = sample.callchain {
            let start = self.positions.len();
            let innermost_of_program = self.add_recorded(addresses(chain), &mut process);
            is_cut = self.positions.len() - start >= attribute.frame_limit as usize;
            if let Some(((processor, registers), innermost)) = registers.zip(innermost_of_program)
                && let Some(position) = self.positions[innermost]
                && let Some(caller) =
                    processor.caller_of_leaf(registers, position, &mut process, &mut self.rules)
                && self.positions.get(innermost + 1) != Some(&Some(caller))
            {
                self.positions.insert(innermost + 1, Some(caller));
            }
        } else if let Some(address) = sample.ip.filter(|_| !attribute.is_tracepoint) {
            // The address of a tracepoint is the same in all its samples, and perf shows none.
            self.positions.push(process.memory.find(sample.cpu_mode, address));
        }
        let (tid, time, period) = (sample.tid.unwrap_or(-1), sample.timestamp, sample.period);
        Some(Sample { attribute: record.attribute, pid, tid, time, period, is_cut })
    }

    /// Adds a chain that the kernel made. Gives the index of the program's innermost frame.
    fn add_recorded(
        &mut self,
        chain: impl Iterator<Item = u64>,
        process: &mut Process<'_>,
    ) -> Option<usize> {
        let start = self.positions.len();
        let mut innermost_of_program = None;
        let mut mode = CpuMode::User;
        for mut address in chain {
            if address >= PERF_CONTEXT_MAX {
                let Some(marked) = mode_after(address) else {
                    // perf takes a chain with an unknown mark for corrupt, and shows none of it.
                    self.positions.truncate(start);
                    return None;
                };
                mode = marked;
                continue;
            }
            if mode == CpuMode::User {
                match innermost_of_program {
                    None => innermost_of_program = Some(self.positions.len()),
                    // A caller's address is the one to return to, which may be on the next line.
                    Some(_) => address = address.saturating_sub(1),
                }
            }
            self.positions.push(process.memory.find(mode, address));
        }
        innermost_of_program
    }
}

/// `None` if the record is damaged.
fn parse<'a>(record: &'a Record<'_>, attribute: &Attribute) -> Option<SampleRecord<'a>> {
    let mut layout = attribute.layout;
    let mut used = BEFORE_CHAIN | SampleFormat::CALLCHAIN;
    if layout.sample_format.contains(SampleFormat::REGS_USER) {
        used |= UP_TO_STACK;
    }
    layout.sample_format &= used;
    if has_overlong_chain(layout.sample_format, record.body(layout)) {
        return None;
    }
    match record.raw(layout).parse() {
        Ok(EventRecord::Sample(sample)) => Some(sample),
        _ => None,
    }
}

fn addresses(chain: RawDataU64<'_>) -> impl Iterator<Item = u64> {
    (0..chain.len()).filter_map(move |index| chain.get(index))
}

/// Whose the next addresses of a call chain are, after a mark that says so.
fn mode_after(mark: u64) -> Option<CpuMode> {
    match mark {
        PERF_CONTEXT_KERNEL => Some(CpuMode::Kernel),
        PERF_CONTEXT_USER => Some(CpuMode::User),
        PERF_CONTEXT_HV => Some(CpuMode::Hypervisor),
        _ => None,
    }
}

/// Whether a sample claims more frames than it has bytes. The crate would multiply them unchecked.
fn has_overlong_chain(format: SampleFormat, bytes: Bytes<'_>) -> bool {
    let at = 8 * (format & BEFORE_CHAIN).bits().count_ones() as usize;
    format.contains(SampleFormat::CALLCHAIN)
        && bytes.number(at, 8).is_none_or(|frames| frames > bytes.all.len() as u64)
}
