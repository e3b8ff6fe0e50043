//! The weight of each thread's first sample of allocation.
//!
//! In many JDKs it holds all that the thread allocated since it started, which may be hours before the
//! recording (JDK-8307488, and again JDK-8362573). So it counts only for a thread that is known to have
//! started during the recording.

use std::collections::BTreeMap;

use foldhash::HashSet;
use pconv_model::{Cost, Sample, ThreadId};

#[derive(Default)]
pub(super) struct FirstWeights {
    /// By thread, its earliest sample so far. Events are not written in the order of their times.
    earliest: BTreeMap<ThreadId, (Sample, Cost)>,
    started: HashSet<ThreadId>,
}

impl FirstWeights {
    /// Notes that a thread started during the recording.
    pub(super) fn note_start(&mut self, thread: ThreadId) {
        self.started.insert(thread);
    }

    /// Holds back the earliest sample of each thread. Gives the sample that can be counted now: this
    /// one, or the one that was held back before, if this one is earlier.
    pub(super) fn exchange(&mut self, sample: Sample, weight: Cost) -> Option<(Sample, Cost)> {
        let Some(thread) = sample.thread else { return Some((sample, weight)) };
        match self.earliest.get(&thread) {
            Some((held, _)) if held.when.bounds() <= sample.when.bounds() => Some((sample, weight)),
            _ => self.earliest.insert(thread, (sample, weight)),
        }
    }

    /// The first samples whose weights count.
    pub(super) fn into_counted(self) -> impl Iterator<Item = (Sample, Cost)> {
        let has_started = move |(thread, _): &(ThreadId, _)| self.started.contains(thread);
        self.earliest.into_iter().filter(has_started).map(|(_, first)| first)
    }
}
