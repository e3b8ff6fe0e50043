//! A run in the order of time, with a lane for each thread.

use crate::{Body, Cost, FunctionId, LabelsId, Profile, Row, StackId, Stacks, Thread, ThreadId};

/// How long a sample lasts where nothing says so: a millisecond.
const USUAL_INTERVAL: i64 = 1_000_000;

/// How long a sample is taken to last. A span always lasts as long as it was recorded to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lasting {
    /// Until the thread's next sample, unless the thread paused in between.
    UntilNext,
    /// As long as its cost says, so that durations add up to the totals. A cost that is no time lasts
    /// as long as that much usually took, which keeps the shares. Samples move to make room.
    AsItsCost,
}

/// A time in which one stack ran, in nanoseconds since the first sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    /// Its first moment.
    pub start: i64,
    /// The moment after its last.
    pub end: i64,
    /// What ran.
    pub stack: StackId,
    /// Its cost in the timeline's event.
    pub cost: Cost,
    /// Its labels.
    pub labels: Option<LabelsId>,
    /// How many of its outer frames may go on from the slice before. The others are new calls.
    continued: u32,
}

/// One thread's slices, in order and without overlap.
#[derive(Clone, Debug)]
pub struct Lane<'p> {
    /// `None` where the input names no thread.
    pub thread: Option<&'p Thread>,
    /// The slices. Never empty.
    pub slices: Vec<Slice>,
}

/// A time in which a frame stayed on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stay {
    /// The frame's function.
    pub function: FunctionId,
    /// The number of frames above it.
    pub depth: usize,
    /// Its first moment.
    pub start: i64,
    /// The moment after its last. On entering, this is not known yet.
    pub end: i64,
}

/// What a [walk](Timeline::walk) meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// A frame is put on the stack.
    Enter(Stay),
    /// It is taken off.
    Leave(Stay),
}

/// The samples that have a cost above zero in one event, laid out in time.
pub struct Timeline<'p> {
    /// In the order of the threads' ids.
    pub lanes: Vec<Lane<'p>>,
    /// Whether the times are the input's. If it has none, each lane's stacks follow each other.
    pub is_recorded: bool,
    /// Whether any slice was recorded with its end, and not sampled.
    pub has_spans: bool,
    profile: &'p Profile,
    stacks: &'p Stacks,
    /// By node, the number of frames above it.
    depths: Vec<u32>,
}

impl<'p> Timeline<'p> {
    /// The timeline of a sorted profile. `None` for a call graph.
    pub fn new(profile: &'p Profile, event: usize, lasting: Lasting) -> Option<Self> {
        let Body::Stacks(stacks) = profile.body() else { return None };
        let depths = stacks.depths();
        let is_recorded = stacks.rows(event).any(|(row, cost)| cost > 0 && row.when.is_known());

        let mut lanes: Vec<(Option<ThreadId>, Vec<Slice>)> = Vec::new();
        let mut continued = u32::MAX;
        let rows = profile.samples().and_then(|samples| samples.rows());
        for (index, (row, cost)) in stacks.rows(event).enumerate() {
            let Row { stack, when, thread, labels } = row;
            if rows.is_some_and(|rows| rows.calls(index) > 0) && when.is_known() {
                continued = continued.min(depths[stack.index()]);
            }
            if cost <= 0 || (is_recorded && !when.is_known()) {
                continue;
            }
            let (start, end) = when.bounds().unwrap_or((0, 0));
            let slice = Slice { start, end, stack, cost, labels, continued };
            continued = u32::MAX;
            match lanes.last_mut() {
                Some((last, slices)) if *last == thread => slices.push(slice),
                _ => lanes.push((thread, vec![slice])),
            }
        }

        let has_spans = lanes.iter().flat_map(|(_, slices)| slices).any(|it| it.end > it.start);
        let event = &profile.events()[event];
        let nanos = |cost: Cost| Some((event.in_seconds(cost)? * 1e9).round() as i64);
        let interval = usual_interval(lanes.iter().map(|(_, slices)| &slices[..]));
        let is_count = lasting == Lasting::AsItsCost && is_recorded && nanos(0).is_none();
        let pace = is_count.then(|| usual_pace(lanes.iter().map(|(_, slices)| &slices[..])));
        for (_, slices) in &mut lanes {
            if !is_recorded {
                // Costs that are no time count as microseconds.
                let micros = |cost: Cost| (event.value(cost) * 1e3).round() as i64;
                lay_out_by_cost(slices, |cost| nanos(cost).unwrap_or_else(|| micros(cost)));
            } else if let Some(pace) = pace {
                lay_out_by_cost(slices, |cost| (cost as f64 * pace).round() as i64);
            } else if lasting == Lasting::AsItsCost {
                lay_out_by_cost(slices, |cost| nanos(cost).unwrap_or(0));
            } else {
                lay_out_until_next(slices, |cost| nanos(cost).unwrap_or(interval));
            }
        }
        let thread_of = |id| Some(profile.samples()?.tags().thread(id?));
        let lanes = lanes.into_iter().map(|(id, slices)| Lane { thread: thread_of(id), slices });
        Some(Self { lanes: lanes.collect(), is_recorded, has_spans, profile, stacks, depths })
    }

    /// The stacks that the slices refer to.
    pub fn stacks(&self) -> &'p Stacks {
        self.stacks
    }

    /// The start of the first slice and the end of the last.
    pub fn extent(&self) -> (i64, i64) {
        let starts = self.lanes.iter().filter_map(|lane| Some(lane.slices.first()?.start));
        let ends = self.lanes.iter().filter_map(|lane| Some(lane.slices.last()?.end));
        (starts.min().unwrap_or(0), ends.max().unwrap_or(0))
    }

    /// The usual time from one sample to the next.
    pub fn interval(&self) -> i64 {
        usual_interval(self.lanes.iter().map(|lane| &lane.slices[..]))
    }

    /// Gives the time of the frames below a depth to their caller there. Says whether there were any.
    pub fn cut_stacks(&mut self, most_frames: u32) -> bool {
        let mut kept: Vec<StackId> = Vec::with_capacity(self.depths.len());
        for (index, node) in self.stacks.nodes().iter().enumerate() {
            kept.push(match node.parent {
                Some(parent) if self.depths[index] >= most_frames => kept[parent.index()],
                _ => StackId::from_index(index),
            });
        }
        let mut has_cut = false;
        for slice in self.lanes.iter_mut().flat_map(|lane| &mut lane.slices) {
            has_cut |= kept[slice.stack.index()] != slice.stack;
            slice.stack = kept[slice.stack.index()];
        }
        has_cut
    }

    /// Goes through slices in order. A frame stays for as long as slices that touch have it.
    pub fn walk<E>(
        &self,
        slices: &[Slice],
        mut visit: impl FnMut(Move) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut open: Vec<(StackId, Stay)> = Vec::new();
        let mut fresh: Vec<StackId> = Vec::new();
        let mut now = i64::MIN;
        for slice in slices.iter().filter(|slice| slice.end > slice.start) {
            let may_stay = if slice.start == now { slice.continued as usize } else { 0 };
            // The part of the stack that is not the very same as before, innermost first.
            let mut kept = 0;
            let mut next = Some(slice.stack);
            while let Some(node) = next {
                let depth = self.depths[node.index()] as usize;
                if depth < may_stay && open.get(depth).is_some_and(|&(same, _)| same == node) {
                    kept = depth + 1;
                    break;
                }
                fresh.push(node);
                next = self.stacks.node(node).parent;
            }
            // A function that has only moved on to another line stays too.
            while let (Some(&node), Some((old, stay))) = (fresh.last(), open.get_mut(kept))
                && kept < may_stay
                && stay.function == self.function_of(node)
            {
                *old = node;
                fresh.pop();
                kept += 1;
            }
            for (_, stay) in open.drain(kept..).rev() {
                visit(Move::Leave(Stay { end: now, ..stay }))?;
            }
            for node in fresh.drain(..).rev() {
                let function = self.function_of(node);
                let stay = Stay { function, depth: open.len(), start: slice.start, end: slice.end };
                visit(Move::Enter(stay))?;
                open.push((node, stay));
            }
            now = slice.end;
        }
        for (_, stay) in open.into_iter().rev() {
            visit(Move::Leave(Stay { end: now, ..stay }))?;
        }
        Ok(())
    }

    fn function_of(&self, node: StackId) -> FunctionId {
        self.profile.symbols().function_at(self.stacks.node(node).location)
    }
}

impl Lane<'_> {
    /// The cost of all its slices.
    pub fn cost(&self) -> Cost {
        self.slices.iter().map(|slice| slice.cost).sum()
    }

    /// The slices, with each run of those shorter than `step` made into slices of about that length.
    ///
    /// Such a slice has the median stack in the order of the tree. So it has every frame that was
    /// on the stack for more than half of its time.
    /// Pauses shorter than `least_pause` count for the slice before.
    pub fn coarsened(&self, step: i64, least_pause: i64) -> Vec<Slice> {
        let mut coarse: Vec<Slice> = Vec::new();
        let mut rest = &self.slices[..];
        while let Some(first) = rest.first() {
            let limit = first.start.saturating_add(step);
            let is_short = |slice: &&Slice| slice.start < limit && slice.end - slice.start < step;
            let count = rest.iter().take_while(is_short).count().max(1);
            let (group, later) = rest.split_at(count);
            rest = later;

            let mut by_stack = group.to_vec();
            by_stack.sort_by_key(|slice| slice.stack);
            let mut to_middle = group.iter().map(|slice| slice.end - slice.start).sum::<i64>() / 2;
            let median = by_stack.iter().find(|slice| {
                to_middle -= slice.end - slice.start;
                to_middle < 0
            });
            let cost = group.iter().map(|slice| slice.cost).sum();
            let mut slice = Slice { cost, ..*median.unwrap_or(first) };
            slice.start = first.start;
            slice.end = group[count - 1].end;
            if count > 1 {
                slice.continued = u32::MAX;
            }
            if let Some(last) =
                coarse.last_mut().filter(|last| slice.start - last.end < least_pause)
            {
                last.end = slice.start;
            }
            coarse.push(slice);
        }
        coarse
    }
}

/// The median time from one slice of a lane to the next.
fn usual_interval<'a>(lanes: impl Iterator<Item = &'a [Slice]>) -> i64 {
    let pairs = lanes.flat_map(|slices| slices.windows(2));
    let gaps = pairs.map(|pair| pair[1].start.saturating_sub(pair[0].start));
    let mut gaps: Vec<i64> = gaps.filter(|&gap| gap > 0).collect();
    let middle = gaps.len() / 2;
    if gaps.is_empty() { USUAL_INTERVAL } else { *gaps.select_nth_unstable(middle).1 }
}

/// The median of the nanoseconds that a cost of 1 took: within a span, or else up to the next sample.
fn usual_pace<'a>(lanes: impl Iterator<Item = &'a [Slice]>) -> f64 {
    let mut paces = Vec::new();
    let mut largest_cost = 1;
    for slices in lanes {
        for (index, slice) in slices.iter().enumerate() {
            let next = slices.get(index + 1).map_or(slice.start, |next| next.start);
            let end = if slice.end > slice.start { slice.end } else { next };
            if end > slice.start {
                paces.push(end.saturating_sub(slice.start) as f64 / slice.cost as f64);
            }
            largest_cost = largest_cost.max(slice.cost);
        }
    }
    if paces.is_empty() {
        return USUAL_INTERVAL as f64 / largest_cost as f64;
    }
    let middle = paces.len() / 2;
    *paces.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn lay_out_by_cost(slices: &mut [Slice], length_of: impl Fn(Cost) -> i64) {
    let mut now = slices.first().map_or(0, |first| first.start);
    for slice in slices {
        let length = length_of(slice.cost);
        // A sampler's clock jitters, and so a shorter gap than a sample is no pause.
        let is_span = slice.end > slice.start;
        let least_pause = if is_span { 0 } else { length };
        if slice.start.saturating_sub(now) <= least_pause {
            slice.start = now;
        }
        slice.end = slice.start.saturating_add(length);
        now = slice.end;
    }
}

fn lay_out_until_next(slices: &mut [Slice], length_of: impl Fn(Cost) -> i64) {
    for index in 0..slices.len() {
        let next = slices.get(index + 1).map_or(i64::MAX, |next| next.start);
        let slice = &mut slices[index];
        if slice.end == slice.start {
            let length = length_of(slice.cost);
            let has_paused = next.saturating_sub(slice.start) / 2 > length;
            slice.end = if has_paused { slice.start.saturating_add(length) } else { next };
        }
        slice.end = slice.end.min(next);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Event, Header, Identity, Keep, SampleOptions, SampleSink, Unit, When};

    /// Samples of 10 ns each. A stack is a text with a letter for each frame.
    fn sampled(samples: &[(i64, &str)]) -> Profile {
        let mut sink = SampleSink::new(SampleOptions { keep: Keep::Times, ..Default::default() });
        for &(time, letters) in samples {
            let symbols = &mut sink.stacks.symbols;
            let frame = |at| symbols.add_frame(Identity::named(&letters[at..=at]), None);
            let frames: Vec<_> = (0..letters.len()).map(frame).collect();
            let stack = sink.stacks.stack(frames);
            sink.add(Row { when: When::At(time), ..Row::of(stack) }, &[(0, 10)]).unwrap();
        }
        let events = vec![Event::new("time", Unit::NANOSECONDS)];
        sink.finish(Header::new("test", events)).unwrap().sorted()
    }

    fn stays(profile: &Profile, lasting: Lasting, step: i64) -> String {
        let timeline = Timeline::new(profile, 0, lasting).unwrap();
        let mut stays = Vec::new();
        let visit = |step| {
            if let Move::Leave(Stay { function, start, end, .. }) = step {
                stays.push(format!("{}{start}-{end}", profile.symbols().identity(function).name));
            }
            Ok::<(), ()>(())
        };
        timeline.walk(&timeline.lanes[0].coarsened(step, step), visit).unwrap();
        stays.join(" ")
    }

    #[test]
    fn jitter_does_not_cut_a_frame_and_a_pause_does() {
        let profile = sampled(&[(0, "ab"), (12, "ab"), (21, "ac"), (100, "ac")]);
        assert_eq!(stays(&profile, Lasting::UntilNext, 1), "b0-21 c21-31 a0-31 c100-110 a100-110");
        assert_eq!(stays(&profile, Lasting::AsItsCost, 1), "b0-20 c20-30 a0-30 c100-110 a100-110");
    }

    #[test]
    fn a_coarse_slice_has_the_frames_that_held_most_of_it() {
        let profile = sampled(&[(0, "az"), (10, "abc"), (20, "aa"), (30, "abc"), (40, "abd")]);
        assert_eq!(stays(&profile, Lasting::UntilNext, 50), "c0-50 b0-50 a0-50");
    }
}
