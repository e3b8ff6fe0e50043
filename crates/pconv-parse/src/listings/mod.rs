//! Stacks as tracers list them: one frame a line, innermost first, and then a value.

pub(crate) mod bcc;
pub(crate) mod bpftrace;
pub(crate) mod dtrace;

use pconv_model::{
    Cost, Event, Header, LocationId, MAX_STACK_DEPTH, Profile, Sample, SampleSink, TRUNCATED,
    Thread,
};
use pconv_schemas::frame::Frame;

use crate::chunks::{self, Chunk};
use crate::native::{UNKNOWN, is_hex, unnamed_in};
use crate::skipped::Skipped;
use crate::{Context, Error, Options, Place, Result, Source, frames};

/// The stacks so far, and the one that is being read.
struct Listing {
    options: Options,
    sink: SampleSink,
    /// Innermost first. They are interned only if the stack gets its value.
    frames: Vec<String>,
    /// What the stack was counted by besides its frames, such as the command's name.
    keys: Vec<String>,
    /// Finds the parts of a frame's line.
    parse_frame: fn(&str) -> Frame<'_>,
    has_stacks: bool,
    skipped: Skipped,
}

impl Listing {
    fn new(context: &Context, parse_frame: fn(&str) -> Frame<'_>) -> Self {
        Self {
            options: context.options,
            sink: context.sample_sink(),
            frames: Vec::new(),
            keys: Vec::new(),
            parse_frame,
            has_stacks: false,
            skipped: Skipped::default(),
        }
    }

    fn push_frame(&mut self, text: &str) -> Result<()> {
        self.frames.push(text.to_owned());
        self.check_depth()
    }

    fn push_key(&mut self, text: &str) -> Result<()> {
        if !text.trim().is_empty() {
            self.keys.push(text.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        self.check_depth()
    }

    fn check_depth(&self) -> Result<()> {
        if self.frames.len() + self.keys.len() > MAX_STACK_DEPTH as usize {
            return Err(pconv_model::Error::TooDeep.into());
        }
        Ok(())
    }

    fn is_open(&self) -> bool {
        !self.frames.is_empty()
    }

    fn discard(&mut self) {
        self.frames.clear();
        self.keys.clear();
    }

    /// Gives the open stack its value.
    fn close(&mut self, event: usize, value: Cost) -> Result<()> {
        let keys = std::mem::take(&mut self.keys);
        let thread = (!keys.is_empty())
            .then(|| self.sink.thread(Thread::new(Some(&keys.join(" ")), None).with_frames(keys)));
        let symbols = &mut self.sink.stacks.symbols;
        let mut stack: Vec<LocationId> = Vec::new();
        for text in self.frames.drain(..).rev() {
            let frame = Frame { mark: "", ..(self.parse_frame)(&text) };
            let unnamed = (frame.name == UNKNOWN).then(|| unnamed_in(frame.object));
            let frame = Frame { name: unnamed.as_deref().unwrap_or(frame.name), ..frame };
            stack.push(frames::intern(frame, symbols, self.options));
        }
        let stack = self.sink.stacks.stack(stack);
        self.has_stacks = true;
        Ok(self.sink.add(Sample { thread, ..Sample::of(stack) }, &[(event, value)])?)
    }

    fn finish(
        mut self,
        end: End,
        format: &str,
        events: Vec<Event>,
        context: &mut Context,
    ) -> Result<Profile> {
        let cut_off = || self.is_open().then(|| Error::truncated("its last stack has no count"));
        if let Some(error) = end.broken_off.or_else(cut_off) {
            context.damaged(error.at(end.last_line))?;
            self.discard();
        }
        if let Some(first) = self.skipped.first().filter(|_| !self.has_stacks) {
            return Err(Error::new(format!(
                "no samples: it has no stack with a count; see {first}"
            )));
        }
        self.skipped.warn("outside any stack", context);
        frames::finish(self.sink, Header::new(format, events))
    }
}

/// How the input ended.
struct End {
    last_line: Place,
    broken_off: Option<Error>,
}

/// Hands `read` each line without the spaces at its end, and a way to find its place.
fn for_each_line(
    source: Source<'_>,
    mut read: impl FnMut(&str, &dyn Fn() -> Place) -> Result<()> + Send,
) -> Result<End> {
    // Tracers have mostly summed the stacks already, so files are small and one thread will do.
    let read_chunk = |(): &mut (), chunk: &Chunk<'_>| {
        for (offset, line) in chunk.lines() {
            let place = || chunk.place(offset);
            let line = String::from_utf8_lossy(line.trim_ascii_end());
            read(&line, &place).map_err(|error| error.at(place()))?;
        }
        Ok(())
    };
    let text = source.into_text();
    let finished = chunks::process(text, chunks::after_last_line, || (), |_, _| (), read_chunk)?;
    Ok(End { last_line: finished.last_line, broken_off: finished.broken_off })
}

/// A text of digits as a cost.
fn value(digits: &str) -> Result<Cost> {
    Ok(digits.parse().map_err(|_| pconv_model::Error::Overflow)?)
}

fn no_single_value() -> Error {
    Error::new(
        "a stack has a histogram or several figures, not one; aggregate with count() or sum()",
    )
}

/// A frame of bcc or bpftrace: `symbol+offset`, perhaps after an address, and before `@file:line`
/// or `(object)`.
fn bpf_frame(text: &str) -> Frame<'_> {
    if text == "<unwind failure>" {
        return Frame::named(TRUNCATED);
    }
    let text = text.strip_suffix(" (inlined)").unwrap_or(text);
    let mut text = text.strip_prefix("[inlined] ").unwrap_or(text);
    if let Some((address, rest)) = text.split_once(' ')
        && address.len() >= 4
        && is_hex(address.trim_start_matches("0x").as_bytes())
    {
        text = rest.trim_start();
    }
    // Under Python 3, old versions of bcc print the representation of bytes.
    text = text.strip_prefix("b'").and_then(|inner| inner.strip_suffix('\'')).unwrap_or(text);
    let (symbol, object) = match text.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")) {
        Some((symbol, UNKNOWN)) => (symbol, None),
        Some((symbol, object)) if object.starts_with(['/', '[']) => (symbol, Some(object)),
        _ => (text, None),
    };
    // The map of a JIT is named after the process, so it would differ from run to run.
    let object = object.filter(|path| !path.ends_with(".map"));
    // Code with no symbol is printed as its address, which differs from sample to sample.
    if symbol.strip_prefix("0x").is_some_and(|address| is_hex(address.as_bytes())) {
        return Frame { object, ..Frame::named(UNKNOWN) };
    }
    match split_source(symbol) {
        Some((symbol, file, line)) => {
            let line = Some(line).filter(|&line| line > 0);
            Frame { object, file: Some(file), line, ..Frame::of_symbol(symbol) }
        }
        None => Frame { object, ..Frame::of_symbol(symbol) },
    }
}

/// Splits `symbol@file:line`, which bpftrace prints from version 0.24 on.
fn split_source(text: &str) -> Option<(&str, &str, u32)> {
    let (rest, line) = text.rsplit_once(':')?;
    let line = line.parse().ok()?;
    // Both parts may hold an `@` too, as `memcpy@plt` and Go's `yaml@v3.0.1/scan.go` do. The symbol
    // ends with its offset, unless it was inlined.
    let signs = || rest.match_indices('@').map(|(at, _)| at);
    let follows_offset = |&at: &usize| {
        let before_digits = rest[..at].trim_end_matches(|c: char| c.is_ascii_digit());
        before_digits.len() < at && before_digits.ends_with('+')
    };
    let at = signs().find(follows_offset).or_else(|| signs().next())?;
    // In the name that a JIT gives to its code, the place follows a space.
    let is_from_jit = rest[..at].rsplit(' ').next().is_some_and(|word| word.ends_with('/'));
    (!is_from_jit).then(|| (&rest[..at], &rest[at + 1..], line))
}
