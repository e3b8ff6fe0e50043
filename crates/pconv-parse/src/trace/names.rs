//! The names of spans, and what each writer packs into them.

use std::borrow::Cow;

use foldhash::HashMap;
use pconv_model::{Label, LocationId, SampleSink};
use pconv_schemas::frame::{ANONYMOUS, Frame};
use pconv_schemas::trace;

use super::arguments::{Arguments, SetId};
use crate::json_scan::{field, number, unescaped};
use crate::{Options, frames};

// The first byte of a key says how to read the rest: the name, a zero, and the arguments if needed.
const PLAIN: u8 = b'-';
const VIZTRACER: u8 = b'v';
const PYTORCH_PYTHON: u8 = b't';
const PYTORCH_CPU: u8 = b'o';
/// In a trace of PyTorch's, work on a GPU. Other writers may use the same categories.
const PYTORCH_GPU: u8 = b'g';
const PY_SPY: u8 = b's';
const PCONV: u8 = b'p';
/// React Native's conversion of a profile from Hermes.
const HERMES: u8 = b'h';
const CLANG: u8 = b'c';

/// Writes the text that tells a span's name from all others. Gives whether it holds the arguments,
/// which it does where they describe the function.
#[inline]
pub(super) fn write_key(name: &[u8], category: &[u8], args: &[u8], key: &mut Vec<u8>) -> bool {
    let has = |argument| field(args, argument).is_some();
    let writer = match category {
        b"fee" | b"FEE" => VIZTRACER,
        b"python_function" => PYTORCH_PYTHON,
        // Until version 1.12, PyTorch wrote its categories with capitals.
        b"cpu_op" | b"user_annotation" | b"cuda_runtime" | b"Operator" => PYTORCH_CPU,
        b"kernel" | b"gpu_memcpy" | b"gpu_memset" | b"Kernel" | b"Memcpy" | b"Memset" => {
            PYTORCH_GPU
        }
        b"py-spy" => PY_SPY,
        _ if category == trace::CATEGORY.as_bytes() => PCONV,
        b"JavaScript" | b"Native" | b"root" | b"react-native-internals" | b"other_node_modules"
            if has("category") && has("url") =>
        {
            HERMES
        }
        b"" | b"Source" if has("detail") => CLANG,
        _ => PLAIN,
    };
    key.clear();
    key.push(writer);
    key.extend_from_slice(name);
    if matches!(writer, PY_SPY | PCONV | HERMES | CLANG) {
        key.push(0);
        key.extend_from_slice(args);
    }
    matches!(writer, PY_SPY | PCONV | HERMES)
}

/// The distinct names of a trace, by number. With other arguments, a name has another number.
#[derive(Default)]
pub(super) struct Names {
    pub(super) arguments: Arguments,
    names: Vec<Name>,
    keys: Vec<Vec<u8>>,
    by_key: HashMap<Vec<u8>, u32>,
    by_arguments: HashMap<Name, u32>,
    text_numbers: HashMap<Vec<u8>, u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Name {
    writer: u8,
    /// An index into `keys`.
    key: u32,
    /// The same for all names that are spelt alike, whatever their category and arguments.
    text: u32,
    arguments: SetId,
}

impl Names {
    pub(super) fn number(&mut self, key: &[u8]) -> u32 {
        *self.by_key.entry(key.to_vec()).or_insert_with(|| {
            let next = self.text_numbers.len() as u32;
            let text = *self.text_numbers.entry(split_key(key).0.to_vec()).or_insert(next);
            let index = self.keys.len() as u32;
            self.keys.push(key.to_vec());
            self.names.push(Name { writer: key[0], key: index, text, arguments: SetId::EMPTY });
            self.names.len() as u32 - 1
        })
    }

    /// The number of a name together with the text of a span's `args`.
    pub(super) fn with_arguments(&mut self, name: u32, args: &[u8]) -> u32 {
        let except = (self.names[name as usize].writer == CLANG).then_some(&b"detail"[..]);
        let arguments = self.arguments.read(args, except);
        self.with_set(name, arguments)
    }

    /// The name of a span that begins and ends with these two. Both may bring arguments.
    #[inline]
    pub(super) fn of_pair(&mut self, begin: u32, end: u32) -> u32 {
        let [first, last] = [begin, end].map(|name| self.arguments_of(name));
        if last == SetId::EMPTY || last == first {
            return begin;
        }
        let arguments = self.arguments.joined(first, last);
        self.with_set(begin, arguments)
    }

    fn with_set(&mut self, number: u32, arguments: SetId) -> u32 {
        if arguments == self.arguments_of(number) {
            return number;
        }
        let name = Name { arguments, ..self.names[number as usize] };
        *self.by_arguments.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.names.len() as u32 - 1
        })
    }

    pub(super) fn count(&self) -> usize {
        self.names.len()
    }

    /// These writers make a span of each run of samples, so their spans are no calls.
    pub(super) fn are_sampled(&self) -> bool {
        self.keys.iter().any(|key| matches!(key[0], PY_SPY | PCONV | HERMES))
    }

    /// Whether any span has a category that only PyTorch writes.
    pub(super) fn are_pytorchs(&self) -> bool {
        self.keys.iter().any(|key| matches!(key[0], PYTORCH_PYTHON | PYTORCH_CPU))
    }

    /// Whether a span ran on a GPU, supposing that the trace is PyTorch's.
    #[inline]
    pub(super) fn is_on_gpu(&self, name: u32) -> bool {
        self.names[name as usize].writer == PYTORCH_GPU
    }

    #[inline]
    pub(super) fn arguments_of(&self, name: u32) -> SetId {
        self.names[name as usize].arguments
    }

    #[inline]
    pub(super) fn has_labels(&self, name: u32) -> bool {
        let name = &self.names[name as usize];
        name.arguments != SetId::EMPTY || name.writer == CLANG
    }

    /// What clang worked on in a span's own time. The spans inside it work on something else, so
    /// unlike other arguments it does not pass on to them.
    pub(super) fn detail(&self, name: u32) -> Option<Label> {
        let detail = field(self.parts(name).1, "detail")?;
        Some(Label::from(("detail", &*unescaped(detail))))
    }

    /// A number that two names share if they are spelt alike.
    #[inline]
    pub(super) fn spelling(&self, name: u32) -> u32 {
        self.names[name as usize].text
    }

    /// The name as the event has it.
    pub(super) fn text(&self, name: u32) -> Cow<'_, str> {
        unescaped(self.parts(name).0)
    }

    fn parts(&self, name: u32) -> (&[u8], &[u8]) {
        split_key(&self.keys[self.names[name as usize].key as usize])
    }

    /// The frame of a span.
    pub(super) fn intern(&self, name: u32, sink: &mut SampleSink, options: Options) -> LocationId {
        let (text, args) = self.parts(name);
        match self.names[name as usize].writer {
            // The span's own name has lost its place, which the arguments still have.
            HERMES => intern_stack_frame(field(args, "name").unwrap_or(text), args, sink, options),
            writer => intern_span(writer, &unescaped(text), args, sink, options),
        }
    }
}

/// The name and the arguments.
fn split_key(key: &[u8]) -> (&[u8], &[u8]) {
    match memchr::memchr(0, key) {
        Some(zero) => (&key[1..zero], &key[zero + 1..]),
        None => (&key[1..], &[]),
    }
}

fn intern_span(
    writer: u8,
    text: &str,
    args: &[u8],
    sink: &mut SampleSink,
    options: Options,
) -> LocationId {
    let file = field(args, trace::FILE).map(unescaped);
    let object = field(args, trace::OBJECT).map(unescaped);
    let line = line_in(args, trace::LINE);
    let without_address = without_address(text);
    let frame = match writer {
        _ if text.is_empty() => Frame::named(ANONYMOUS),
        VIZTRACER => {
            let frame = Frame::of_text(text);
            Frame { defined_on: frame.line, line: None, ..frame }
        }
        PYTORCH_PYTHON => Frame::of_pytorch(&without_address),
        PY_SPY => {
            Frame { file: file.as_deref(), line: line.filter(|&it| it > 0), ..Frame::named(text) }
        }
        PCONV => Frame {
            file: file.as_deref(),
            defined_on: line,
            object: object.as_deref(),
            ..Frame::named(text)
        },
        _ => plain_frame(text),
    };
    frames::intern(frame, &mut sink.stacks.symbols, options)
}

/// Interns a row of `stackFrames`, or a span that was made of one. `fields` is its object's text.
pub(super) fn intern_stack_frame(
    name: &[u8],
    fields: &[u8],
    sink: &mut SampleSink,
    options: Options,
) -> LocationId {
    let text = unescaped(name);
    let mut frame = match Frame::of_hermes(&text) {
        Some(frame) => Frame {
            defined_on: line_in(fields, "funcLine"),
            column: line_in(fields, "funcColumn"),
            ..frame
        },
        None => plain_frame(&text),
    };
    // With a source map, `url` and `line` are the original ones, while `funcLine` is still the
    // bundle's. Without one, `url` repeats the name.
    let source = field(fields, "url").filter(|&url| url != name && url != b"null").map(unescaped);
    if let Some(source) = source.as_deref().filter(|source| !source.is_empty()) {
        let line = line_in(fields, "line");
        frame = Frame { file: Some(source), line, ..Frame::named(frame.name) };
    }
    frames::intern(frame, &mut sink.stacks.symbols, options)
}

/// Any text may name a span, so only one with a file is taken apart.
fn plain_frame(text: &str) -> Frame<'_> {
    match Frame::of_text(text) {
        _ if text.is_empty() => Frame::named(ANONYMOUS),
        frame if frame.file.is_some() || frame.object.is_some() => frame,
        _ => Frame::named(text),
    }
}

fn line_in(object: &[u8], key: &str) -> Option<u32> {
    field(object, key).and_then(number).map(|line| line as u32)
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
