//! Turns the file's frame numbers into stacks.

use pconv_model::{Identity, LocationId, StackId, StacksBuilder};
use pconv_schemas::frame::{ANONYMOUS, Frame, is_marker};

use super::file::StoredFrame;
use crate::threads::is_thread_frame;
use crate::{Options, columns, frames};

/// The format does not say which line a frame's is. These write the line of definition; py-spy,
/// rbspy, Austin and the rest write the executing one.
const WRITE_DEFINITIONS: [&str; 3] = ["pconv", "speedscope", "pyinstrument"];

/// The frames of a sample, as far as they are read.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub(super) stack: Option<StackId>,
    /// A frame that names a process or thread was left out.
    is_in_thread: bool,
}

impl Path {
    pub(super) fn under(root: Option<StackId>) -> Self {
        Self { stack: root, is_in_thread: false }
    }
}

pub(super) struct Tree<'a> {
    pub(super) builder: StacksBuilder,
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
    pub(super) fn new(stored: &'a [StoredFrame], exporter: &str, options: Options) -> Self {
        let has_definitions = WRITE_DEFINITIONS.iter().any(|name| exporter.starts_with(name))
            && !exporter.contains("+executing-lines");
        let with_column = |frame: &'a StoredFrame| {
            (identity(frame), position(frame.col).filter(|_| has_definitions))
        };
        Self {
            builder: StacksBuilder::default(),
            stored,
            names: columns::distinct_names(stored.iter().map(with_column)),
            locations: vec![None; stored.len()],
            has_definitions,
            is_ours: exporter.starts_with("pconv"),
            options,
        }
    }

    pub(super) fn has(&self, frame: u32) -> bool {
        (frame as usize) < self.stored.len()
    }

    /// The path with one more frame.
    pub(super) fn descend(&mut self, path: Path, frame: u32) -> Path {
        let index = frame as usize;
        let name = identity(&self.stored[index]).name;
        let may_be_thread = path.stack.is_none() && !self.is_ours && !self.options.keep_threads;
        if may_be_thread && is_thread_frame(name.as_bytes(), path.is_in_thread) {
            return Path { is_in_thread: true, ..path };
        }
        let location = match self.locations[index] {
            Some(location) => location,
            None if is_marker(name) && !self.is_ours && !self.is_ruby_operator(index) => {
                return path;
            }
            None => self.intern(index),
        };
        Path { stack: Some(self.builder.child(path.stack, location)), ..path }
    }

    /// The stack that gets the cost of a path.
    pub(super) fn stack(&mut self, path: Path) -> StackId {
        path.stack.unwrap_or_else(|| self.builder.stack([]))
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
        } else if self.has_definitions {
            Frame { file, defined_on: line, ..Frame::named(name) }
        } else {
            Frame { file, line: line.filter(|&line| line > 0), ..Frame::named(name) }
        };
        let location = frames::intern(frame, &mut self.builder.symbols, self.options);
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
