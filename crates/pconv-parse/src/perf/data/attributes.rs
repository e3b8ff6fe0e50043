//! What a recording says of its events.

use linux_perf_data::AttributeDescription;
use linux_perf_data::linux_perf_event_reader::{
    BranchSampleFormat, Endianness, HardwareEventId, PerfEventAttr, PerfEventType, RecordParseInfo,
    SampleFormat, SamplingPolicy, SoftwareCounterType,
};
use pconv_model::Unwinding;

/// The most frames that the kernel records of a call chain, unless it is told otherwise.
const USUAL_FRAME_LIMIT: u32 = 127;

pub(super) struct Attribute {
    pub(super) name: String,
    /// `perf script` gives a tracepoint no period, so that each hit counts once.
    pub(super) is_tracepoint: bool,
    /// The period of the samples that state none.
    pub(super) period: u64,
    /// Which fields its records have.
    pub(super) layout: RecordParseInfo,
    pub(super) unwinding: Unwinding,
    /// The most frames in a call chain that the kernel made.
    pub(super) frame_limit: u32,
}

impl Attribute {
    pub(super) fn new(
        description: &AttributeDescription,
        number: usize,
        endian: Endianness,
    ) -> Self {
        let attribute = &description.attr;
        let unwinding = if attribute.sample_format.contains(SampleFormat::STACK_USER) {
            Unwinding::Dwarf { stack_bytes: Some(attribute.sample_stack_user) }
        } else if attribute.sample_format.contains(SampleFormat::CALLCHAIN) {
            Unwinding::FramePointers
        } else {
            Unwinding::NoStacks
        };
        Self {
            name: description.name.clone().unwrap_or_else(|| default_name(attribute, number)),
            is_tracepoint: matches!(attribute.type_, PerfEventType::Tracepoint(_)),
            period: match attribute.sampling_policy {
                SamplingPolicy::Period(period) => period.get(),
                _ => 1,
            },
            layout: RecordParseInfo::new(attribute, endian),
            unwinding,
            frame_limit: match attribute.sample_max_stack {
                0 => USUAL_FRAME_LIMIT,
                limit => limit.into(),
            },
        }
    }
}

/// The names are at the end of a file, so one that is cut off has none.
fn default_name(attribute: &PerfEventAttr, number: usize) -> String {
    match attribute.type_ {
        PerfEventType::Hardware(HardwareEventId::CpuCycles, _) => "cycles".to_owned(),
        PerfEventType::Hardware(HardwareEventId::Instructions, _) => "instructions".to_owned(),
        PerfEventType::Software(SoftwareCounterType::CpuClock) => "cpu-clock".to_owned(),
        PerfEventType::Software(SoftwareCounterType::TaskClock) => "task-clock".to_owned(),
        _ => format!("event_{}", number + 1),
    }
}

/// Why only perf can make stacks and costs of an event's samples, if that is so.
pub(super) fn why_only_perf_reads(
    attribute: &PerfEventAttr,
    can_unwind: bool,
) -> Option<&'static str> {
    let has = |field| attribute.sample_format.contains(field);
    let has_branch_calls = attribute.branch_sample_format.contains(BranchSampleFormat::CALL_STACK);
    if has(SampleFormat::STACK_USER) && !can_unwind {
        Some("its DWARF stacks are neither of x86-64 nor of arm64")
    } else if has(SampleFormat::BRANCH_STACK) && has_branch_calls {
        Some("its stacks are in the processor's branch records")
    } else if has(SampleFormat::READ) {
        Some("its samples hold the readings of counters")
    } else {
        None
    }
}
