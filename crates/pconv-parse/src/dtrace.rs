//! What DTrace prints for `@[ustack()] = count()` and the like: frames, innermost first, and under
//! them the value.

use pconv_model::{
    Cost, Event, Header, Identity, LocationId, MAX_STACK_DEPTH, Profile, StacksBuilder, Unit,
};

use crate::chunks::{self, Chunk};
use crate::native::{is_decimal, is_hex, without_offset};
use crate::skipped::Skipped;
use crate::{Context, Error, Options, Place, Result, Source};

/// DTrace indents frames by 14 columns, and an aggregation's other keys by 2.
const FRAME_INDENT: usize = 8;

enum Line<'a> {
    Frame(&'a [u8]),
    /// Another key of the aggregation, such as `execname`.
    Key(&'a [u8]),
    Value(&'a [u8]),
    /// An empty line, or one of DTrace's own.
    Nothing,
    Foreign,
}

impl<'a> Line<'a> {
    fn of(line: &'a [u8]) -> Self {
        let (text, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
        let mut words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        // `CPU ID FUNCTION:NAME`, for each probe that fires.
        let is_probe = words.by_ref().take(2).all(is_decimal)
            && words.next().is_some_and(|name| name.contains(&b':'));
        if is_decimal(text) {
            Self::Value(text)
        } else if text.is_empty()
            || is_probe
            || text.ends_with(b"FUNCTION:NAME")
            || text.starts_with(b"dtrace: description")
            || text.starts_with(b"dtrace: script")
        {
            Self::Nothing
        } else if is_native(text) || indent >= FRAME_INDENT {
            Self::Frame(text)
        } else if indent > 0 {
            Self::Key(text)
        } else {
            Self::Foreign
        }
    }
}

/// ``module`function`` or a bare address.
fn is_native(frame: &[u8]) -> bool {
    let module = memchr::memchr(b'`', frame).map(|end| &frame[..end]);
    module.is_some_and(|module| !module.ends_with(b" "))
        || frame.strip_prefix(b"0x").is_some_and(is_hex)
}

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let lines = || source.head_lines().take(2000);
    let ends_stack = |(frame, value): (&[u8], &[u8])| {
        is_native(frame) && !frame.contains(&b';') && is_decimal(value)
    };
    lines().take(20).any(|line| line.starts_with(b"CPU") && line.ends_with(b"FUNCTION:NAME"))
        || lines().zip(lines().skip(1)).any(ends_stack)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let mut reader = Reader { options: context.options, ..Reader::default() };
    // DTrace has summed the stacks already, so files are small and one thread will do.
    let read = |(): &mut (), chunk: &Chunk<'_>| {
        chunk.lines().try_for_each(|(offset, line)| {
            let place = || chunk.place(offset);
            reader.read(line, place).map_err(|error| error.at(place()))
        })
    };
    let text = source.into_text();
    let finished = chunks::process(text, chunks::after_last_line, || (), |_, _| (), read)?;
    let is_open = !reader.frames.is_empty();
    let cut_off = || is_open.then(|| Error::truncated("its last stack has no count"));
    if let Some(error) = finished.broken_off.or_else(cut_off) {
        context.damaged(error.at(finished.last_line))?;
    }
    if let Some(first) = reader.skipped.first().filter(|_| !reader.has_stacks) {
        return Err(Error::new(format!("no samples: it has no stack with a count; see {first}")));
    }
    reader.skipped.warn("outside any stack", context);
    let header = Header::new("dtrace", vec![Event::new("samples", Unit::Samples)]);
    Ok(reader.builder.finish(header)?.sorted())
}

#[derive(Default)]
struct Reader {
    options: Options,
    builder: StacksBuilder,
    /// The open stack, innermost first. Kernel and user frames may have an empty line between them.
    frames: Vec<String>,
    keys: Vec<String>,
    has_stacks: bool,
    skipped: Skipped,
}

impl Reader {
    fn read(&mut self, line: &[u8], place: impl FnOnce() -> Place) -> Result<()> {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        match Line::of(line) {
            Line::Frame(frame) => self.frames.push(text(frame)),
            Line::Key(key) if self.options.keep_threads => {
                self.keys.push(text(key).split_whitespace().collect::<Vec<_>>().join(" "));
            }
            Line::Key(_) | Line::Nothing => {}
            Line::Value(value) => {
                self.close(text(value).parse().map_err(|_| pconv_model::Error::Overflow)?)?;
            }
            Line::Foreign => self.skipped.add(line, place),
        }
        if self.frames.len() + self.keys.len() > MAX_STACK_DEPTH as usize {
            return Err(pconv_model::Error::TooDeep.into());
        }
        Ok(())
    }

    fn close(&mut self, value: Cost) -> Result<()> {
        let outermost_first = self.keys.drain(..).chain(self.frames.drain(..).rev());
        let frames = outermost_first.map(|frame| {
            let (object, name) = frame.rsplit_once('`').unwrap_or(("", &frame));
            let object = Some(object).filter(|object| !object.is_empty());
            let identity = Identity { object, ..Identity::named(without_offset(name)) };
            self.builder.symbols.add_frame(identity, None)
        });
        let frames: Vec<LocationId> = frames.collect();
        let stack = self.builder.stack(frames);
        self.has_stacks = true;
        Ok(self.builder.add(stack, 0, value)?)
    }
}
