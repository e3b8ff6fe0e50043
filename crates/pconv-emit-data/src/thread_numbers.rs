//! Ids for the formats in which each thread must have a number of its own.

use std::collections::HashSet;

use pconv_model::Timeline;

#[derive(Clone, Copy)]
pub(crate) struct Numbers {
    pub(crate) pid: u32,
    pub(crate) tid: u32,
}

/// By lane, its numbers. They are the recorded ones, unless those are taken or are no numbers.
pub(crate) fn of(timeline: &Timeline<'_>) -> Vec<Numbers> {
    let number = |id: &Option<String>| id.as_ref()?.parse::<i32>().ok()?.try_into().ok();
    let recorded_tid = |lane: usize| number(&timeline.lanes[lane].thread?.id);
    let recorded: HashSet<u32> = (0..timeline.lanes.len()).filter_map(recorded_tid).collect();
    let mut unused = (1..).filter(|tid| !recorded.contains(tid));
    let mut taken = HashSet::new();
    let mut all = Vec::new();
    for (index, lane) in timeline.lanes.iter().enumerate() {
        let pid = lane.thread.and_then(|thread| number(&thread.process)).unwrap_or(1);
        let tid = recorded_tid(index).filter(|&tid| taken.insert(tid)).or_else(|| unused.next());
        all.push(Numbers { pid, tid: tid.unwrap_or(0) });
    }
    all
}
