//! What a recording says of its own limits.

use std::collections::{BTreeMap, BTreeSet};

/// Facts about how a profile was recorded, from which its health is judged. Readers state what they
/// see, and leave thresholds and wording to that one judge. The default states nothing.
///
/// The facts describe the whole recording, so filters leave them alone. What concerns single stacks
/// is stated in the stacks: a cut one stands under [`TRUNCATED`](crate::TRUNCATED), and a function
/// without a symbol is named `[unknown]` or by its address.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    /// `pconv run` made the recording, so there is no point in advising it.
    pub is_from_run: bool,
    /// The recorder follows each task into its waits, so idle time hides nobody's wait.
    pub follows_tasks: bool,
    /// Whether the whole input has the threads or processes that its program waits for. It is noted
    /// only where samples are selected, which may leave those workers out.
    pub has_workers: Option<bool>,
    /// How the stacks of native code were found.
    pub unwinding: Option<Unwinding>,
    /// The most frames that the recorder keeps of a stack.
    pub frame_limit: Option<u32>,
    /// How many samples or calls the recorder kept, where it also tells of lost ones.
    pub kept_records: u64,
    /// How many it lost.
    pub lost_records: u64,
    /// The recorder's buffer overflowed, and it does not say how much was lost.
    pub has_overflowed: bool,
    /// Compiled or bundled JavaScript without a source map, by the paths that its functions have.
    pub generated_files: BTreeSet<String>,
    /// By the name of a sampled event, the number of its samples.
    pub samples: BTreeMap<String, u64>,
    /// By the name of an event, the nanoseconds that threads spent in it. It lists only events that
    /// leave each other out, such as running and waiting for a lock.
    pub thread_time: BTreeMap<String, u64>,
    /// By the name of an event, what its stacks showed before a filter, with the percentage of the
    /// cost that it concerned. [`Profile::note_symptoms`](crate::Profile::note_symptoms) fills it.
    pub symptoms: BTreeMap<(String, Symptom), u8>,
}

/// A fault of a recording that shows in its stacks or calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symptom {
    /// An event loop waits for most of the run.
    Waiting,
    /// The program waits for threads or processes that are not in the profile.
    UnrecordedWorkers,
    /// Functions cost more than the calls to them, as when cProfile mixes threads.
    MixedThreads,
    /// Stacks do not reach a root.
    CutStacks,
    /// Code has no names.
    NoSymbols,
    /// Functions are in generated files.
    GeneratedCode,
}

/// How a sampler of native code finds the callers of the running function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwinding {
    /// It does not, as with `perf record` without `-g`.
    NoStacks,
    /// It follows frame pointers, which optimised code often lacks.
    FramePointers,
    /// It copies the top of the stack, which is unwound with the binaries' tables.
    Dwarf {
        /// The size of the copy, if the file says.
        stack_bytes: Option<u32>,
    },
}

impl Evidence {
    /// Adds the evidence of another recording. A limit of either is a limit of their sum.
    pub fn merge(&mut self, other: &Self) {
        self.is_from_run |= other.is_from_run;
        self.follows_tasks |= other.follows_tasks;
        self.has_workers = self.has_workers.max(other.has_workers);
        self.unwinding = self.unwinding.or(other.unwinding);
        self.frame_limit = self.frame_limit.into_iter().chain(other.frame_limit).min();
        self.kept_records = self.kept_records.saturating_add(other.kept_records);
        self.lost_records = self.lost_records.saturating_add(other.lost_records);
        self.has_overflowed |= other.has_overflowed;
        self.generated_files.extend(other.generated_files.iter().cloned());
        add_by_event(&mut self.samples, &other.samples);
        add_by_event(&mut self.thread_time, &other.thread_time);
        for ((event, symptom), &percent) in &other.symptoms {
            self.note(event, *symptom, percent);
        }
    }

    /// Notes a symptom, unless it is known to concern more.
    pub fn note(&mut self, event: &str, symptom: Symptom, percent: u8) {
        let known = self.symptoms.entry((event.to_owned(), symptom)).or_default();
        *known = percent.max(*known);
    }
}

fn add_by_event(sums: &mut BTreeMap<String, u64>, amounts: &BTreeMap<String, u64>) {
    for (event, &amount) in amounts {
        let sum = sums.entry(event.clone()).or_default();
        *sum = sum.saturating_add(amount);
    }
}
