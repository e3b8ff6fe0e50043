//! Turns the file's frame numbers into stacks.

use foldhash::HashMap;
use pconv_model::{
    Identity, LocationId, Sample, SampleSink, StackId, Thread, ThreadFrame, ThreadId, When,
};
use pconv_schemas::frame::{ANONYMOUS, Frame, is_marker};
use pconv_schemas::speedscope::{Notes, split_object};

use super::file::StoredFrame;
use crate::{Context, Options, columns, frames};

/// The format does not say which line a frame's is. These write the line of definition; py-spy,
/// rbspy, Austin and the rest write the executing one.
const WRITE_DEFINITIONS: [&str; 2] = ["speedscope", "pyinstrument"];

/// The frames of a sample, as far as they are read.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub(super) stack: Option<StackId>,
    thread: Option<ThreadId>,
    /// A frame has named a process or thread.
    is_in_thread: bool,
}

pub(super) struct Tree<'a> {
    pub(super) sink: SampleSink,
    /// By [`ThreadId::index`].
    threads: Vec<Thread>,
    /// By a thread and a frame that says more of it, the thread that the two make.
    refined: HashMap<(Option<ThreadId>, u32), ThreadId>,
    stored: &'a [StoredFrame],
    /// By frame, the name that replaces its own.
    names: Vec<Option<String>>,
    /// By frame. Only those in use are interned, and markers never.
    locations: Vec<Option<LocationId>>,
    has_definitions: bool,
    /// pconv's own names are final.
    is_ours: bool,
    options: Options,
}

impl<'a> Tree<'a> {
    /// `exporter` is in lower case.
    pub(super) fn new(
        stored: &'a [StoredFrame],
        exporter: &str,
        notes: Option<&Notes>,
        context: &Context,
    ) -> Self {
        let has_definitions = match notes {
            Some(notes) => !notes.executing_lines,
            None => WRITE_DEFINITIONS.iter().any(|name| exporter.starts_with(name)),
        };
        let with_column = |frame: &'a StoredFrame| {
            (identity(frame), position(frame.col).filter(|_| has_definitions))
        };
        Self {
            sink: context.sample_sink(),
            threads: Vec::new(),
            refined: HashMap::default(),
            stored,
            names: columns::distinct_names(stored.iter().map(with_column)),
            locations: vec![None; stored.len()],
            has_definitions,
            is_ours: notes.is_some(),
            options: context.options,
        }
    }

    pub(super) fn has(&self, frame: u32) -> bool {
        (frame as usize) < self.stored.len()
    }

    /// Where the stacks of a profile start.
    pub(super) fn root(&mut self, thread: Option<Thread>) -> Path {
        Path { stack: None, thread: thread.map(|it| self.thread(it)), is_in_thread: false }
    }

    fn thread(&mut self, thread: Thread) -> ThreadId {
        let id = self.sink.thread(thread.clone());
        if id.index() == self.threads.len() {
            self.threads.push(thread);
        }
        id
    }

    /// The path with one more frame.
    pub(super) fn descend(&mut self, path: Path, frame: u32) -> Path {
        let index = frame as usize;
        let stored = self.stored;
        let name = identity(&stored[index]).name;
        let may_be_thread = path.stack.is_none() && !self.is_ours;
        if may_be_thread && let Some(found) = ThreadFrame::parse(name.as_bytes(), path.is_in_thread)
        {
            let thread = self.refined.get(&(path.thread, frame)).copied().unwrap_or_else(|| {
                let known = path.thread.map(|id| self.threads[id.index()].clone());
                let mut thread = known.unwrap_or_default();
                found.add_to(&mut thread);
                self.thread(thread)
            });
            self.refined.insert((path.thread, frame), thread);
            return Path { thread: Some(thread), is_in_thread: true, ..path };
        }
        let location = match self.locations[index] {
            Some(location) => location,
            None if is_marker(name) && !self.is_ours && !self.is_ruby_operator(index) => {
                return path;
            }
            None => self.intern(index),
        };
        Path { stack: Some(self.sink.stacks.child(path.stack, location)), ..path }
    }

    /// The sample that gets the cost of a path.
    pub(super) fn sample(&mut self, path: Path, when: When) -> Sample {
        let stack = path.stack.unwrap_or_else(|| self.sink.stacks.stack([]));
        Sample { stack, when, thread: path.thread, labels: None }
    }

    /// A method may be named `-`, as one marker is. It has a file, and the marker has none.
    fn is_ruby_operator(&self, index: usize) -> bool {
        matches!(identity(&self.stored[index]), Identity { name: "-", file: Some(_), .. })
    }

    fn intern(&mut self, index: usize) -> LocationId {
        let Identity { name, file, line, .. } = identity(&self.stored[index]);
        let name = self.names[index].as_deref().unwrap_or(name);
        let frame = if file.is_none() && line.is_none() && !self.is_ours {
            Frame::of_text(name)
        } else {
            let (name, object) = if self.is_ours { split_object(name) } else { (name, None) };
            let frame = Frame { file, object, ..Frame::named(name) };
            if self.has_definitions {
                Frame { defined_on: line, ..frame }
            } else {
                Frame { line: line.filter(|&line| line > 0), ..frame }
            }
        };
        let location = frames::intern(frame, &mut self.sink.stacks.symbols, self.options);
        *self.locations[index].insert(location)
    }
}

/// A frame's identity, if its line is that of the definition.
fn identity(frame: &StoredFrame) -> Identity<'_> {
    let name = frame.name.as_deref().filter(|name| !name.is_empty()).unwrap_or(ANONYMOUS);
    let file = frame.file.as_deref().filter(|file| !file.is_empty());
    Identity { name, file, line: position(frame.line), object: None }
}

fn position(number: Option<f64>) -> Option<u32> {
    number.filter(|&number| number >= 0.0).map(|number| number as u32)
}
