//! The types of JFR's events that are read, and the profile's events that they count in.

use pconv_model::{Event, Unit};

use super::chunk::Value;

/// What a sample may count in. The first that a recording has is its default.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Measure {
    /// It comes first because it also sees native calls, which `Execution` leaves out.
    CpuTime,
    Execution,
    WallClock,
    InNativeCode,
    Allocated,
    Allocations,
    TlabAllocated,
    TlabAllocations,
    NativeAllocated,
    LockWait,
    Live,
}

/// Each type of event that is read, with the measure of its cost.
pub(super) const SAMPLE_TYPES: [(&str, Measure); 12] = [
    ("jdk.ExecutionSample", Measure::Execution),
    ("jdk.CPUTimeSample", Measure::CpuTime),
    ("profiler.WallClockSample", Measure::WallClock),
    ("jdk.NativeMethodSample", Measure::InNativeCode),
    ("jdk.ObjectAllocationSample", Measure::Allocated),
    ("jdk.ObjectAllocationInNewTLAB", Measure::TlabAllocated),
    ("jdk.ObjectAllocationOutsideTLAB", Measure::TlabAllocated),
    ("profiler.Malloc", Measure::NativeAllocated),
    ("jdk.JavaMonitorEnter", Measure::LockWait),
    ("jdk.ThreadPark", Measure::LockWait),
    ("profiler.LiveObject", Measure::Live),
    ("jdk.OldObjectSample", Measure::Live),
];

/// How the names of the classes start on which a thread parks to get a lock. It parks on others to
/// wait for work or for a result, as the idle workers of a pool do.
const LOCKS: [&str; 4] = [
    "java/util/concurrent/locks/ReentrantLock$",
    "java/util/concurrent/locks/ReentrantReadWriteLock$",
    "java/util/concurrent/locks/StampedLock",
    "java/util/concurrent/Semaphore$",
];

impl Measure {
    /// The measure that counts the samples of this one, if it has one.
    pub(super) fn counter(self) -> Option<Self> {
        match self {
            Self::Allocated => Some(Self::Allocations),
            Self::TlabAllocated => Some(Self::TlabAllocations),
            _ => None,
        }
    }

    /// Whether an event of this measure's types has a cost in it.
    pub(super) fn counts(self, event: Value<'_>) -> bool {
        match self {
            Self::LockWait if event.has("parkedClass") => {
                let class = event.get("parkedClass").and_then(|class| class.text("name"));
                class.is_some_and(|class| LOCKS.iter().any(|lock| class.starts_with(lock)))
            }
            // JDK 17 does not record the sizes of old objects.
            Self::Live => bytes_of(event) > 0,
            _ => true,
        }
    }

    /// There are two ways to sample allocations. Where both were on, they saw the same objects, and
    /// so are kept apart.
    pub(super) fn event(self, all: &[Self]) -> Event {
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
            Self::NativeAllocated => Event::new("native_allocated", Unit::Bytes),
            Self::LockWait => Event::new("lock_wait", Unit::NANOSECONDS),
            Self::Live => Event::new("live", Unit::Bytes),
        }
    }
}

/// The bytes that an event stands for. A sample of allocation stands for all that its thread
/// allocated since the one before: its weight, or the buffer that it began. Any other object stands
/// for itself.
pub(super) fn bytes_of(event: Value<'_>) -> u64 {
    let fields = ["weight", "tlabSize", "allocationSize", "objectSize", "size"];
    fields.into_iter().filter_map(|name| event.number(name)).find(|&bytes| bytes > 0).unwrap_or(0)
}
