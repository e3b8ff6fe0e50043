//! Sums one worker's samples by stack.

use std::ops::Range;

use foldhash::HashMap;
use pconv_model::{
    Cost, Function, Identity, Location, LocationId, MAX_STACK_DEPTH, NO_STACK, Sample, SampleSink,
    StackId, StringId, Thread, ThreadId, When, is_library_header, is_unnamed, starts_stacks,
};

use super::frame::{Frame, SourceLine};
use super::heading::Heading;
use crate::error::{MAX_EVENTS, too_many_events};
use crate::{Options, Result};

/// The column that counts samples. Those of the recorded events follow it.
pub(super) const SAMPLES: usize = 0;
/// Addresses differ from process to process, so the lines that are remembered need a bound.
const MAX_KNOWN_BYTES: usize = 4 << 20;
/// About what remembering a line costs beside its text.
const KNOWN_LINE_BYTES: usize = 80;

/// The frames that the kernel keeps of a stack, and that `perf script` prints, unless told.
pub(super) const MOST_FRAMES: usize = 127;

/// Why a stack lacks its outer frames.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cut {
    /// It has [`MOST_FRAMES`].
    AtLimit,
    /// The copy of the stack for DWARF ran out, which perf shows as a last frame at address -1.
    InUnwinding,
}

/// An event as the headings name it.
#[derive(Clone)]
pub(super) struct Recorded {
    pub(super) name: Box<[u8]>,
    pub(super) has_period: bool,
    pub(super) samples: u64,
}

/// A frame. Its function is interned only when a sample that holds it is counted.
#[derive(Clone, Copy)]
struct Known {
    function: Function,
    address: u64,
    is_inlined: bool,
    location: Option<LocationId>,
}

/// A frame of the open sample.
#[derive(Clone, Copy)]
struct Call {
    /// In `Samples::frames`.
    frame: u32,
    /// The bytes from the start of its line to the end of the chain.
    tail: u32,
    source: Option<(StringId, u32)>,
    /// The library's header that defines the function, where nothing else shows whose it is.
    header: Option<StringId>,
}

#[derive(Default)]
pub(super) struct Samples {
    pub(super) sink: SampleSink,
    /// In the order in which this worker met them.
    pub(super) events: Vec<Recorded>,
    pub(super) count: u64,
    /// The samples whose innermost frame is marked as inlined, but in no frame that has an object.
    pub(super) homeless: u64,
    /// How a stack was cut, if any was.
    pub(super) cut: Option<Cut>,
    options: Options,
    /// By command and ids, each thread and the frame that its stacks start with.
    threads: HashMap<Vec<u8>, (Option<ThreadId>, Option<LocationId>)>,
    /// The last key that was looked up there, kept for its memory.
    task: Vec<u8>,
    /// Frame lines repeat, so each is parsed once. The range is in `frames`.
    known: HashMap<Box<[u8]>, Range<u32>>,
    frames: Vec<Known>,
    known_bytes: usize,
    /// By source file, whether it is a header of a library.
    library_headers: HashMap<StringId, bool>,
    /// The open sample, innermost first.
    calls: Vec<Call>,
    /// The sample before. Most of its stack is usually that of the next.
    calls_before: Vec<Call>,
    /// The stack of the sample before, outermost first.
    path: Vec<(LocationId, StackId)>,
}

impl Samples {
    pub(super) fn new(options: Options, sink: SampleSink) -> Self {
        Self { options, sink, ..Self::default() }
    }

    pub(super) fn has_frames(&self) -> bool {
        !self.calls.is_empty()
    }

    /// The name of the open sample's last frame.
    pub(super) fn outermost(&self) -> Option<StringId> {
        self.calls.last().map(|call| self.frames[call.frame as usize].function.name)
    }

    /// Forgets the open sample's frames.
    pub(super) fn discard(&mut self) {
        self.calls.clear();
        if self.known_bytes > MAX_KNOWN_BYTES {
            self.known.clear();
            self.frames.clear();
            self.calls_before.clear();
            self.known_bytes = 0;
        }
    }

    /// Adds a caller to the open sample. False if the line is no frame.
    #[inline]
    pub(super) fn push_frame(&mut self, line: &[u8], tail: usize) -> bool {
        let Some(known) = self.known.get(line).cloned().or_else(|| self.learn(line)) else {
            return false;
        };
        for frame in known {
            self.calls.push(Call { frame, tail: tail as u32, source: None, header: None });
        }
        true
    }

    /// Adds the callers that the last `tail` bytes of the chain before gave. False if no frame
    /// started there.
    pub(super) fn repeat_tail(&mut self, tail: usize) -> bool {
        let start = self.calls_before.partition_point(|call| call.tail as usize > tail);
        let calls = &self.calls_before[start..];
        let is_known = calls.first().is_some_and(|call| call.tail as usize == tail);
        if is_known {
            self.calls.extend_from_slice(calls);
        }
        is_known
    }

    #[cold]
    fn learn(&mut self, line: &[u8]) -> Option<Range<u32>> {
        let text = String::from_utf8_lossy(line);
        let frame = Frame::parse(&text)?;
        let start = self.frames.len() as u32;
        for function in frame.functions(&mut self.sink.stacks.symbols) {
            self.frames.push(Known {
                function,
                address: frame.address,
                is_inlined: frame.is_inlined(),
                location: None,
            });
        }
        let known = start..self.frames.len() as u32;
        self.known_bytes += line.len() + KNOWN_LINE_BYTES;
        self.known.insert(line.into(), known.clone());
        Some(known)
    }

    /// Gives the last frame its line. The file may be a header, so it is no part of the function.
    ///
    /// But perf often names an inlined function without its namespace, as in `operator()`. If its
    /// line is in a library's header, it gets that file, so that it does not pass for own code.
    pub(super) fn set_source(&mut self, source: &SourceLine<'_>) {
        let Some(call) = self.calls.last_mut() else { return };
        let frame = &mut self.frames[call.frame as usize];
        let symbols = &mut self.sink.stacks.symbols;
        frame.is_inlined |= source.is_inlined;
        let place = source.place.filter(|_| !self.options.functions_only);
        call.source = place.map(|(file, line)| (symbols.string(file), line));

        if let Some((file, _)) = source.place.filter(|_| source.is_inlined)
            && is_unqualified(symbols.text(frame.function.name))
        {
            let id = symbols.string(file);
            let is_header =
                self.library_headers.entry(id).or_insert_with(|| is_library_header(file));
            call.header = is_header.then_some(id);
        }
    }

    /// Counts the open sample.
    pub(super) fn close(&mut self, heading: &Heading<'_>) -> Result<()> {
        if self.calls.len() >= MAX_STACK_DEPTH as usize {
            return Err(pconv_model::Error::TooDeep.into());
        }
        let (thread, root) = self.thread(heading);
        let stack = self.intern_stack(root);
        std::mem::swap(&mut self.calls, &mut self.calls_before);
        self.discard();
        self.count += 1;
        let when = heading.nanos().map_or(When::Unknown, When::At);
        let sample = Sample { stack, when, thread, labels: None };
        if heading.event.is_none() && heading.period.is_none() {
            return Ok(self.sink.add(sample, &[(SAMPLES, 1)])?);
        }
        let column = self.column(heading)?;
        self.events[column - 1].samples += 1;
        let weight = Cost::try_from(heading.period.unwrap_or(1));
        let weight = weight.map_err(|_| pconv_model::Error::Overflow)?;
        Ok(self.sink.add(sample, &[(SAMPLES, 1), (column, weight)])?)
    }

    /// A sample's thread, and its root: the command, unless the thread's own frame names that.
    fn thread(&mut self, heading: &Heading<'_>) -> (Option<ThreadId>, Option<LocationId>) {
        self.task.clear();
        for part in [heading.command, b"\n", heading.thread.unwrap_or_default()] {
            self.task.extend_from_slice(part);
        }
        if let Some(&known) = self.threads.get(&self.task) {
            return known;
        }
        let command = String::from_utf8_lossy(heading.command);
        let ids = heading.thread.map(String::from_utf8_lossy);
        let frame =
            ids.as_ref().map_or_else(|| command.to_string(), |ids| format!("{command}-{ids}"));
        let thread = (!frame.is_empty()).then(|| {
            self.sink.thread(thread_of_task(&command, ids.as_deref()).with_frames(vec![frame]))
        });
        let root = (!command.is_empty() && !self.options.keep_threads)
            .then(|| self.sink.stacks.symbols.add_frame(Identity::named(&command), None));
        self.threads.insert(self.task.clone(), (thread, root));
        (thread, root)
    }

    fn intern_stack(&mut self, root: Option<LocationId>) -> StackId {
        let mut depth = 0;
        if let Some(root) = root {
            self.descend(&mut depth, root);
        }
        if self.calls.is_empty() {
            let location = self.sink.stacks.symbols.add_frame(Identity::named(NO_STACK), None);
            self.descend(&mut depth, location);
        }
        let mut outermost = self.calls.len();
        if let Some(cut) = self.cut() {
            self.cut = self.cut.max(Some(cut));
            outermost -= usize::from(cut == Cut::InUnwinding);
            let location = self.sink.stacks.truncated_frame();
            self.descend(&mut depth, location);
        }
        let mut holder = None;
        let mut holder_index = 0;
        for index in (0..outermost).rev() {
            if !self.frame(index).is_inlined {
                if self.repeats_holder(index, holder_index) {
                    continue;
                }
                holder_index = index;
            }
            let location = self.locate(self.calls[index], &mut holder);
            if !self.is_repeated_by_callee(index) {
                self.descend(&mut depth, location);
            }
        }
        if let Some(innermost) = self.calls.first().map(|call| &self.frames[call.frame as usize]) {
            let is_held = holder.is_some_and(|(address, _)| address == innermost.address);
            self.homeless += u64::from(innermost.is_inlined && holder.is_some() && !is_held);
        }
        self.path[depth - 1].1
    }

    /// Whether the next inner frame is inlined into this one and has its name. perf prints that for
    /// an overload that calls another, and for a function that the compiler split in two. Neither is
    /// a recursion, so only the inner frame is kept.
    #[inline]
    fn is_repeated_by_callee(&self, index: usize) -> bool {
        let Some(inner) = index.checked_sub(1) else { return false };
        let [callee, caller] = [inner, index].map(|it| &self.frames[self.calls[it].frame as usize]);
        callee.is_inlined
            && callee.address == caller.address
            && callee.function.name == caller.function.name
    }

    #[inline]
    fn frame(&self, index: usize) -> &Known {
        &self.frames[self.calls[index].frame as usize]
    }

    /// How the open sample lost its outer frames, if it did.
    #[inline]
    fn cut(&self) -> Option<Cut> {
        let last = self.calls.len().checked_sub(1).filter(|&last| last > 0)?;
        let recorded = || (0..=last).filter(|&index| !self.frame(index).is_inlined).count();
        let (cut, first) = if self.frame(last).address == u64::MAX {
            (Cut::InUnwinding, last - 1)
        } else if self.calls.len() >= MOST_FRAMES && recorded() == MOST_FRAMES {
            (Cut::AtLimit, last)
        } else {
            return None;
        };
        // Code without a name may well be the root.
        let name = self.sink.stacks.symbols.text(self.frame(first).function.name);
        (!starts_stacks(name) && !is_unnamed(name)).then_some(cut)
    }

    /// Whether a frame is an inlined function that perf has named after the one that holds it, at
    /// `holder`. In a true recursion through one address, the same inlined frames would follow both.
    #[inline]
    fn repeats_holder(&self, index: usize, holder: usize) -> bool {
        let (frame, held_by) = (self.frame(index), self.frame(holder));
        holder > index + 1
            && (frame.address, frame.function) == (held_by.address, held_by.function)
            && (index == 0 || self.frame(index - 1).function != self.frame(holder - 1).function)
    }

    /// Makes `location` the frame of `path` at `depth`, and steps past it.
    #[inline]
    fn descend(&mut self, depth: &mut usize, location: LocationId) {
        if self.path.get(*depth).is_none_or(|&(before, _)| before != location) {
            self.path.truncate(*depth);
            let parent = self.path.last().map(|&(_, stack)| stack);
            self.path.push((location, self.sink.stacks.child(parent, location)));
        }
        *depth += 1;
    }

    /// `holder` is the address and object of the last frame that was not inlined. An inlined frame
    /// at that address gets the object, so that a function is the same inlined or called.
    #[inline]
    fn locate(&mut self, call: Call, holder: &mut Option<(u64, StringId)>) -> LocationId {
        let (frame, symbols) =
            (&mut self.frames[call.frame as usize], &mut self.sink.stacks.symbols);
        let mut function = Function { file: call.header.or(frame.function.file), ..frame.function };
        if frame.is_inlined {
            let holder = holder.filter(|&(address, _)| address == frame.address);
            function.object = holder.map(|(_, object)| object);
        } else {
            *holder = function.object.map(|object| (frame.address, object));
        }
        let mut intern = || {
            let (file, line) = call.source.unzip();
            let file = file.filter(|&file| Some(file) != function.file);
            let function = symbols.add_function(function);
            symbols.add_location(Location { file, ..Location::at(function, line) })
        };
        if frame.is_inlined || call.source.is_some() {
            intern()
        } else {
            *frame.location.get_or_insert_with(intern)
        }
    }

    fn column(&mut self, heading: &Heading<'_>) -> Result<usize> {
        let name = heading.event.unwrap_or(b"period");
        let index = self.events.iter().position(|event| *event.name == *name);
        if index.is_none() {
            if self.events.len() == MAX_EVENTS {
                return Err(too_many_events());
            }
            self.events.push(Recorded {
                name: name.into(),
                has_period: heading.period.is_some(),
                samples: 0,
            });
        }
        Ok(1 + index.unwrap_or(self.events.len() - 1))
    }
}

/// Whether a C++ name has no namespace or class before it.
fn is_unqualified(name: &str) -> bool {
    !name.split('<').next().unwrap_or(name).contains("::")
}

/// A thread as perf names it, where `ids` is `tid` or `pid/tid`.
fn thread_of_task(command: &str, ids: Option<&str>) -> Thread {
    match ids.and_then(|ids| ids.split_once('/')) {
        Some(("?", tid)) => Thread::new(Some(command), Some(tid)),
        Some((pid, tid)) => Thread::new(Some(command), Some(tid)).in_process(pid),
        None => Thread::new(Some(command), ids),
    }
}
