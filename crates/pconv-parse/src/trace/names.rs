//! The names of spans, and what each writer packs into them.

use std::borrow::Cow;

use foldhash::HashMap;
use pconv_model::{LabelsId, LocationId, SampleSink};
use pconv_schemas::frame::{ANONYMOUS, Frame};
use pconv_schemas::trace;

use crate::json_scan::{field, number, unescaped};
use crate::{Options, frames};

// The first byte of a key says how to read the rest: the name, a zero, and the arguments if needed.
const PLAIN: u8 = b'-';
const VIZTRACER: u8 = b'v';
const PYTORCH: u8 = b't';
const PY_SPY: u8 = b's';
const PCONV: u8 = b'p';
const CLANG: u8 = b'c';

/// Writes the text that tells a span's name from all others.
#[inline]
pub(super) fn write_key(name: &[u8], category: &[u8], args: &[u8], key: &mut Vec<u8>) {
    let writer = match category {
        b"fee" | b"FEE" => VIZTRACER,
        b"python_function" => PYTORCH,
        b"py-spy" => PY_SPY,
        _ if category == trace::CATEGORY.as_bytes() => PCONV,
        b"" | b"Source" if field(args, "detail").is_some() => CLANG,
        _ => PLAIN,
    };
    key.clear();
    key.push(writer);
    key.extend_from_slice(name);
    if matches!(writer, PY_SPY | PCONV | CLANG) {
        key.push(0);
        key.extend_from_slice(args);
    }
}

/// The distinct names of a trace, by number.
#[derive(Default)]
pub(super) struct Names {
    numbers: HashMap<Vec<u8>, u32>,
    keys: Vec<Vec<u8>>,
}

impl Names {
    pub(super) fn number(&mut self, key: &[u8]) -> u32 {
        *self.numbers.entry(key.to_vec()).or_insert_with(|| {
            self.keys.push(key.to_vec());
            self.keys.len() as u32 - 1
        })
    }

    pub(super) fn count(&self) -> usize {
        self.keys.len()
    }

    /// py-spy and pconv make a span of each run of samples, so their spans are no calls.
    pub(super) fn are_sampled(&self) -> bool {
        self.keys.iter().any(|key| matches!(key[0], PY_SPY | PCONV))
    }

    /// The name as the event has it.
    pub(super) fn text(&self, name: u32) -> Cow<'_, str> {
        unescaped(self.parts(name).1)
    }

    fn parts(&self, name: u32) -> (u8, &[u8], &[u8]) {
        let key = &self.keys[name as usize];
        match memchr::memchr(0, key) {
            Some(zero) => (key[0], &key[1..zero], &key[zero + 1..]),
            None => (key[0], &key[1..], &[]),
        }
    }

    /// The frame of a span, and the labels of its own time.
    pub(super) fn intern(
        &self,
        name: u32,
        sink: &mut SampleSink,
        options: Options,
    ) -> (LocationId, Option<LabelsId>) {
        let (writer, text, args) = self.parts(name);
        let text = unescaped(text);
        let file = field(args, trace::FILE).map(unescaped);
        let object = field(args, trace::OBJECT).map(unescaped);
        let line = field(args, trace::LINE).and_then(number).map(|line| line as u32);
        let without_address = without_address(&text);
        let frame = match writer {
            _ if text.is_empty() => Frame::named(ANONYMOUS),
            VIZTRACER => {
                let frame = Frame::of_text(&text);
                Frame { defined_on: frame.line, line: None, ..frame }
            }
            PYTORCH => Frame::of_pytorch(&without_address),
            PY_SPY => {
                let line = line.filter(|&line| line > 0);
                Frame { file: file.as_deref(), line, ..Frame::named(&text) }
            }
            PCONV => Frame {
                file: file.as_deref(),
                defined_on: line,
                object: object.as_deref(),
                ..Frame::named(&text)
            },
            // Any text may name a span, so only one with a file is taken apart.
            _ => match Frame::of_text(&text) {
                frame if frame.file.is_some() || frame.object.is_some() => frame,
                _ => Frame::named(&text),
            },
        };
        let detail = field(args, "detail").map(unescaped);
        let labels = sink.labels(detail.as_deref().map(|detail| ("detail", detail)));
        (frames::intern(frame, &mut sink.stacks.symbols, options), labels)
    }
}

/// `<built-in method append of list object at 0x7f3a>` would be another function for every list.
fn without_address(name: &str) -> Cow<'_, str> {
    match name.rsplit_once(" at 0x") {
        Some((start, _)) if name.starts_with('<') && name.ends_with('>') => {
            format!("{start}>").into()
        }
        _ => name.into(),
    }
}
