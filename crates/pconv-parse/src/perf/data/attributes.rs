//! What a recording says of its events.

use linux_perf_data::AttributeDescription;
use linux_perf_data::linux_perf_event_reader::{
    BranchSampleFormat, HardwareEventId, PerfEventAttr, PerfEventType, SampleFormat,
    SamplingPolicy, SoftwareCounterType,
};

pub(super) struct Attribute {
    pub(super) name: String,
    /// `perf script` gives a tracepoint no period, so that each hit counts once.
    pub(super) is_tracepoint: bool,
    /// The period of the samples that state none.
    pub(super) period: u64,
}

impl Attribute {
    pub(super) fn new(description: &AttributeDescription, number: usize) -> Self {
        let attribute = &description.attr;
        Self {
            name: description.name.clone().unwrap_or_else(|| default_name(attribute, number)),
            is_tracepoint: matches!(attribute.type_, PerfEventType::Tracepoint(_)),
            period: match attribute.sampling_policy {
                SamplingPolicy::Period(period) => period.get(),
                _ => 1,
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
pub(super) fn why_only_perf_reads(attribute: &PerfEventAttr) -> Option<&'static str> {
    let has = |field| attribute.sample_format.contains(field);
    let has_branch_calls = attribute.branch_sample_format.contains(BranchSampleFormat::CALL_STACK);
    if has(SampleFormat::STACK_USER) {
        Some("its stacks need DWARF unwinding")
    } else if has(SampleFormat::BRANCH_STACK) && has_branch_calls {
        Some("its stacks are in the processor's branch records")
    } else if has(SampleFormat::READ) {
        Some("its samples hold the readings of counters")
    } else {
        None
    }
}
