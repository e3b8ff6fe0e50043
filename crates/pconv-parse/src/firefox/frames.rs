//! Finds what a row of a frame table says, in each version of the formats.

use pconv_schemas::frame::Frame;

use super::file::{File, Library, Thread};
use super::table::Table;
use crate::{Error, Result};

// From version 71 on for frames, and 75 for functions, a column of flags says which cells are in use.
const FRAME_HAS_ADDRESS: usize = 1 << 1;
const FUNCTION_HAS_RESOURCE: usize = 1 << 2;
const FUNCTION_HAS_SOURCE: usize = 1 << 3;

/// A frame as the profile has it.
pub(super) enum Code<'a> {
    Named(Frame<'a>),
    /// Native code with no name yet, by its distance from the start of its library.
    Address(&'a Library, u64),
    /// Native code outside every library.
    Unknown,
}

/// The tables that one thread's frames are in, be they its own or shared.
pub(super) struct Frames<'a> {
    file: &'a File,
    libraries: &'a [Library],
    strings: &'a [String],
    frames: &'a Table,
    functions: &'a Table,
    resources: &'a Table,
}

impl<'a> Frames<'a> {
    /// In the raw format, the file's libraries must be sorted by their start.
    pub(super) fn of(file: &'a File, thread: &'a Thread) -> Self {
        let shared = &file.shared;
        let is_own = thread.stacks.is_some();
        Self {
            file,
            libraries: thread.libs.as_deref().unwrap_or(&file.libs),
            strings: thread.strings.as_deref().unwrap_or(&shared.strings),
            frames: if is_own { &thread.frames } else { &shared.frames },
            functions: if is_own { &thread.functions } else { &shared.functions },
            resources: if is_own { &thread.resources } else { &shared.resources },
        }
    }

    pub(super) fn code(&self, frame: usize, is_caller: bool) -> Result<Code<'a>> {
        let missing = || Error::new(format!("frame {frame} is missing or has no name"));
        if !self.frames.column("location").is_empty() {
            let location = self.string(self.frames, "location", frame).ok_or_else(missing)?;
            return Ok(self.raw(frame, location, is_caller));
        }
        let function = self.frames.column("func").index(frame).ok_or_else(missing)?;
        let name = self.string(self.functions, "name", function).ok_or_else(missing)?;
        Ok(self.processed(frame, function, name))
    }

    /// The addresses of all frames that have no name yet, both as callers and as innermost frames.
    pub(super) fn addresses(self) -> impl Iterator<Item = (&'a Library, u64)> {
        let count = self.frames.column("location").len().max(self.frames.column("func").len());
        let frames = (0..count).flat_map(|frame| [(frame, false), (frame, true)]);
        frames.filter_map(move |(frame, is_caller)| match self.code(frame, is_caller) {
            Ok(Code::Address(library, address)) => Some((library, address)),
            _ => None,
        })
    }

    fn string(&self, table: &Table, column: &str, row: usize) -> Option<&'a str> {
        self.strings.get(table.column(column).index(row)?).map(String::as_str)
    }

    fn raw(&self, frame: usize, location: &'a str, is_caller: bool) -> Code<'a> {
        let Some(address) = address(location) else {
            let line = self.frames.column("line").position(frame);
            return Code::Named(Frame { line, ..Frame::of_gecko(location) });
        };
        // A caller's address is the one to return to, which may be past the end of its function.
        let address = address.saturating_sub(u64::from(is_caller));
        let started = self.libraries.partition_point(|library| library.start <= address);
        match self.libraries[..started].last() {
            Some(library) if (library.start..library.end).contains(&address) => {
                Code::Address(library, (address - library.start).saturating_add(library.offset))
            }
            _ => Code::Unknown,
        }
    }

    fn processed(&self, frame: usize, function: usize, name: &'a str) -> Code<'a> {
        let resource = flagged(self.functions, "resource", function, FUNCTION_HAS_RESOURCE);
        // Version 70 moved the library from the resource to the frame.
        let library = flagged(self.frames, "lib", frame, FRAME_HAS_ADDRESS)
            .or_else(|| self.resources.column("lib").index(resource?))
            .and_then(|library| self.libraries.get(library));
        if address(name).is_some() {
            return match library.zip(flagged(self.frames, "address", frame, FRAME_HAS_ADDRESS)) {
                Some((library, address)) => Code::Address(library, address as u64),
                None => Code::Unknown,
            };
        }

        let source = flagged(self.functions, "source", function, FUNCTION_HAS_SOURCE);
        let mut file = match source {
            Some(source) => self.string(&self.file.shared.sources, "filename", source),
            None => self.string(self.functions, "fileName", function),
        };
        let mut defined_on = self.functions.column("lineNumber").position(function);
        let writer = self.file.meta.imported_from.as_deref().unwrap_or_default();
        if writer.starts_with("Tachyon") {
            // Python's sampler gives a function the line that it was first seen at, and names a file
            // such as `<frozen runpy>` only in the resource.
            defined_on = None;
            file = file.or_else(|| self.string(self.resources, "name", resource?));
        }
        let symbol = Frame::of_symbol(name);
        Code::Named(Frame {
            file: file.filter(|file| !file.is_empty()).or(symbol.file),
            defined_on: defined_on.or(symbol.defined_on),
            column: self.functions.column("columnNumber").position(function).or(symbol.column),
            line: self.frames.column("line").position(frame),
            object: library.map(Library::object),
            ..symbol
        })
    }
}

/// A cell, unless the row has flags and lacks this one.
fn flagged(table: &Table, column: &str, row: usize, flag: usize) -> Option<usize> {
    let is_used = table.column("flags").index(row).is_none_or(|flags| flags & flag != 0);
    table.column(column).index(row).filter(|_| is_used)
}

fn address(name: &str) -> Option<u64> {
    u64::from_str_radix(name.strip_prefix("0x")?, 16).ok()
}
