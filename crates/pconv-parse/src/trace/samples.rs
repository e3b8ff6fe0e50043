//! The format's own samples: `P` events and the list `samples`. Each has a stack, which is a list of
//! names or an id in the table `stackFrames`. Hermes, the engine of React Native, writes them.

use foldhash::HashMap;
use pconv_model::{Event, Sample, SampleSink, StackId, ThreadId, Unit, When};

use super::fields::nanoseconds;
use super::names::intern_stack_frame;
use crate::error::{MAX_EVENTS, excerpt, too_many_events};
use crate::json_scan::{Scanner, Stop, field, number, unescaped};
use crate::{Context, Error, Options, Result};

/// The samples of a trace, which are kept until its table of frames has been read.
#[derive(Default)]
pub(super) struct StackSamples {
    samples: Vec<StackSample>,
    /// The texts of the samples' `sf` or `stack`.
    stacks: Texts,
    /// What the samples measure, such as `cycles`.
    kinds: Texts,
}

struct StackSample {
    track: usize,
    time: Option<i64>,
    stack: usize,
    kind: usize,
    weight: f64,
}

#[derive(Default)]
struct Texts {
    texts: Vec<Vec<u8>>,
    numbers: HashMap<Vec<u8>, usize>,
}

impl Texts {
    fn number(&mut self, text: &[u8]) -> usize {
        *self.numbers.entry(text.to_vec()).or_insert_with(|| {
            self.texts.push(text.to_vec());
            self.texts.len() - 1
        })
    }
}

/// The stack of an event, if the event is a sample.
pub(super) fn stack_of(event: &[u8]) -> Option<&[u8]> {
    field(event, "sf").or_else(|| field(event, "stack"))
}

impl StackSamples {
    pub(super) fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// Keeps the sample that has this text.
    pub(super) fn add(&mut self, sample: &[u8], kind: &[u8], track: usize) {
        self.samples.push(StackSample {
            track,
            time: field(sample, "ts").and_then(nanoseconds),
            stack: self.stacks.number(stack_of(sample).unwrap_or(b"[]")),
            kind: self.kinds.number(kind),
            weight: field(sample, "weight").and_then(number).unwrap_or(1.0),
        });
    }

    /// Hands over the samples, and adds their events. `table` is the text of `stackFrames`.
    pub(super) fn add_to(
        self,
        sink: &mut SampleSink,
        events: &mut Vec<Event>,
        table: &[u8],
        threads: &[ThreadId],
        context: &mut Context,
    ) -> Result<()> {
        let bad_table = |_| Error::new("its `stackFrames` is no table of frames");
        let mut table = FrameTable::read(table, context.options).map_err(bad_table)?;
        let mut stacks = Vec::with_capacity(self.stacks.texts.len());
        for text in &self.stacks.texts {
            match table.stack(text, sink) {
                Ok(stack) => stacks.push(Some(stack)),
                Err(error) => {
                    context.damaged(error)?;
                    stacks.push(None);
                }
            }
        }

        // Weights of different kinds cannot be added up. Then each kind is an event, and `samples`
        // counts the samples of all.
        let all = event_named(events, "samples")?;
        let mut of_kinds = Vec::new();
        if self.kinds.texts.len() > 1 {
            for kind in &self.kinds.texts {
                let name = if kind.is_empty() { "samples".into() } else { unescaped(kind) };
                of_kinds.push(event_named(events, &name)?);
            }
        }
        for StackSample { track, time, stack, kind, weight } in self.samples {
            let Some(stack) = stacks[stack] else { continue };
            let when = time.map_or(When::Unknown, When::At);
            let sample = Sample { when, thread: Some(threads[track]), ..Sample::of(stack) };
            let event = of_kinds.get(kind).copied().unwrap_or(all);
            sink.add_weight(sample, event, weight)?;
            if event != all {
                sink.add(sample, &[(all, 1)])?;
            }
        }
        Ok(())
    }
}

/// The index of an event of samples, which is added if it is new.
fn event_named(events: &mut Vec<Event>, name: &str) -> Result<usize> {
    let event = Event::new(name, Unit::Samples);
    if let Some(index) = events.iter().position(|known| *known == event) {
        return Ok(index);
    }
    if events.len() == MAX_EVENTS {
        return Err(too_many_events());
    }
    events.push(event);
    Ok(events.len() - 1)
}

/// `stackFrames`, in which each frame has a `name` and the id of its `parent`.
struct FrameTable<'a> {
    /// By id, the text of the frame's object.
    frames: HashMap<&'a [u8], &'a [u8]>,
    stacks: HashMap<&'a [u8], StackId>,
    options: Options,
}

impl<'a> FrameTable<'a> {
    fn read(text: &'a [u8], options: Options) -> Result<Self, Stop> {
        let mut frames = HashMap::default();
        let mut scanner = Scanner::new(text, 0);
        scanner.open(b'{')?;
        while let Some(id) = scanner.key()? {
            frames.insert(id, scanner.value()?);
        }
        Ok(Self { frames, stacks: HashMap::default(), options })
    }

    /// The stack that a sample's `sf` or `stack` stands for.
    fn stack(&mut self, text: &'a [u8], sink: &mut SampleSink) -> Result<StackId> {
        let stack = if text.starts_with(b"[") {
            self.of_names(text, sink).map_err(|_| Error::new("a sample's `stack` is no list"))?
        } else {
            self.of_id(text, sink)?
        };
        Ok(stack.unwrap_or_else(|| sink.stacks.stack([])))
    }

    /// The names are outermost first.
    fn of_names(&self, list: &[u8], sink: &mut SampleSink) -> Result<Option<StackId>, Stop> {
        let mut stack = None;
        let mut scanner = Scanner::new(list, 0);
        scanner.open(b'[')?;
        while scanner.has_more(b']')? {
            let location = intern_stack_frame(scanner.value()?, b"{}", sink, self.options);
            stack = Some(sink.stacks.child(stack, location));
        }
        Ok(stack)
    }

    fn of_id(&mut self, innermost: &'a [u8], sink: &mut SampleSink) -> Result<Option<StackId>> {
        let mut unknown = Vec::new();
        let mut stack = None;
        let mut next = Some(innermost);
        while let Some(id) = next {
            if let Some(&known) = self.stacks.get(id) {
                stack = Some(known);
                break;
            }
            // Taking the frame out ends a walk in a circle, and keeps later walks from repeating one.
            let Some(frame) = self.frames.remove(id) else {
                let id = excerpt(id);
                return Err(Error::new(format!(
                    "a sample's frame {id} is not in `stackFrames`, or is its own caller"
                )));
            };
            unknown.push((id, frame));
            next = field(frame, "parent").filter(|&parent| parent != b"null");
        }
        for (id, frame) in unknown.into_iter().rev() {
            let name = field(frame, "name").unwrap_or_default();
            let location = intern_stack_frame(name, frame, sink, self.options);
            let child = sink.stacks.child(stack, location);
            self.stacks.insert(id, child);
            stack = Some(child);
        }
        Ok(stack)
    }
}
