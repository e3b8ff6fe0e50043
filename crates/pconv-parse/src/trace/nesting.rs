//! Walks a thread's spans in time order, and gives each moment to the stack of those that are open.

use foldhash::HashMap;
use pconv_model::{
    LabelsId, LocationId, Sample, SampleSink, StackId, ThreadId, When, with_separators,
};

use super::arguments::SetId;
use super::names::Names;
use super::spans::{Sorted, Span};
use crate::error::excerpt;
use crate::{Options, Result};

/// Writers round a span's start and its duration separately, so spans may overlap by this many nanoseconds.
const ROUNDING: i64 = 1000;

/// A span that starts inside others and ends after them becomes their caller, so they are opened
/// again under it. Doing that for at most this many keeps the work linear. Any others end there.
const MAX_OUTLASTED: usize = 32;

#[derive(Clone, Copy)]
struct Open {
    end: i64,
    name: u32,
    /// Its own arguments, and those of the spans around it.
    arguments: SetId,
    /// Its stack, thread and labels, and its start.
    sample: Sample,
}

/// What spans are counted as.
pub(super) struct Measure {
    pub(super) event: usize,
    /// The event of the spans that ran on a GPU. It may be the same.
    pub(super) gpu_event: usize,
    /// The nanoseconds that a cost of 1 stands for.
    pub(super) nanos: i64,
    pub(super) counts_calls: bool,
}

pub(super) struct Nester<'a> {
    sink: &'a mut SampleSink,
    pub(super) names: Names,
    measure: Measure,
    options: Options,
    /// By name. Only those in use are interned.
    frames: Vec<Option<LocationId>>,
    /// By a span's name and the arguments of the spans around it, its arguments and its labels.
    labels: HashMap<(u32, SetId), (SetId, Option<LabelsId>)>,
    /// Outermost first. None ends after the one before it.
    open: Vec<Open>,
    /// The time up to which cost has been given.
    now: i64,
    overlaps: u64,
    first_overlap: Option<u32>,
}

impl<'a> Nester<'a> {
    pub(super) fn new(
        sink: &'a mut SampleSink,
        names: Names,
        measure: Measure,
        options: Options,
    ) -> Self {
        Self {
            sink,
            names,
            measure,
            options,
            frames: Vec::new(),
            labels: HashMap::default(),
            open: Vec::new(),
            now: 0,
            overlaps: 0,
            first_overlap: None,
        }
    }

    pub(super) fn add(&mut self, sorted: Sorted, thread: ThreadId) -> Result<()> {
        self.frames.resize(self.names.count(), None);
        for mut span in sorted.spans {
            while let Some(innermost) = self.open.last() {
                let is_over = match sorted.has_depths {
                    true => self.open.len() > span.rank as usize,
                    false => innermost.end <= span.start,
                };
                if !is_over {
                    break;
                }
                self.close()?;
            }
            self.advance(span.start)?;
            let outlasted = self.take_outlasted(&mut span);
            let call = self.push(span.name, span.end, thread);
            if self.measure.counts_calls {
                self.sink.add_calls(call, 1)?;
            }
            for open in outlasted.into_iter().rev() {
                self.push(open.name, open.end, thread);
            }
        }
        while !self.open.is_empty() {
            self.close()?;
        }
        Ok(())
    }

    /// Takes off the open spans that end before `span` does, and gives those that go on under it.
    /// In that way both keep their whole time.
    fn take_outlasted(&mut self, span: &mut Span) -> Vec<Open> {
        let mut outlasted = Vec::new();
        while let Some(&innermost) = self.open.last().filter(|open| open.end < span.end) {
            let overlap = innermost.end - span.start;
            if span.end - innermost.end <= ROUNDING.min(overlap) {
                span.end = innermost.end;
                break;
            }
            self.open.pop();
            if overlap > ROUNDING && outlasted.len() < MAX_OUTLASTED {
                outlasted.push(innermost);
            }
        }
        if !outlasted.is_empty() {
            self.overlaps += 1;
            self.first_overlap.get_or_insert(span.name);
        }
        outlasted
    }

    fn push(&mut self, name: u32, end: i64, thread: ThreadId) -> Sample {
        let location = *self.frames[name as usize]
            .get_or_insert_with(|| self.names.intern(name, self.sink, self.options));
        let caller: Option<StackId> = self.open.last().map(|open| open.sample.stack);
        let stack = self.sink.stacks.child(caller, location);
        let (arguments, labels) = self.labels(name);
        let sample = Sample { stack, when: When::At(self.now), thread: Some(thread), labels };
        self.open.push(Open { end, name, arguments, sample });
        sample
    }

    /// The arguments and the labels of a span that starts now. The time of the spans inside
    /// `checkSourceFile` is that file's too, so a span inherits the arguments of those around it.
    #[inline]
    fn labels(&mut self, name: u32) -> (SetId, Option<LabelsId>) {
        let outer = self.open.last().map_or(SetId::EMPTY, |open| open.arguments);
        if outer == SetId::EMPTY && !self.names.has_labels(name) {
            return (outer, None);
        }
        *self.labels.entry((name, outer)).or_insert_with(|| {
            let own = self.names.arguments_of(name);
            let arguments = self.names.arguments.joined(outer, own);
            let mut labels = self.names.arguments.labels(arguments);
            labels.extend(self.names.detail(name));
            (arguments, self.sink.labels(labels))
        })
    }

    fn close(&mut self) -> Result<()> {
        if let Some(innermost) = self.open.last() {
            self.advance(innermost.end)?;
            self.open.pop();
        }
        Ok(())
    }

    fn advance(&mut self, end: i64) -> Result<()> {
        let start = std::mem::replace(&mut self.now, end);
        if let Some(innermost) = self.open.last().filter(|_| start < end) {
            let slice = Sample { when: When::Span { start, end }, ..innermost.sample };
            let Measure { event, gpu_event, nanos, .. } = self.measure;
            let event = if self.names.is_on_gpu(innermost.name) { gpu_event } else { event };
            self.sink.add(slice, &[(event, (end - start) / nanos)])?;
        }
        Ok(())
    }

    pub(super) fn warning(&self) -> Option<String> {
        let first = excerpt(self.names.text(self.first_overlap?).as_bytes());
        Some(format!(
            "{} span(s) start inside another and end after it, first {first}; while both are open, \
             the one that ends later counts as the caller",
            with_separators(self.overlaps)
        ))
    }
}
