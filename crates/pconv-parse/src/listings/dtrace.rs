//! What DTrace prints for `@[ustack()] = count()` and the like: frames, innermost first, and under
//! them the value. A script that prints each `ustack()` as it comes has no values.

use pconv_model::{Event, Profile, Unit};
use pconv_schemas::frame::Frame;

use super::{Listing, for_each_line, no_single_value, value};
use crate::native::{is_decimal, is_hex};
use crate::{Context, Place, Result, Source};

/// DTrace indents frames by 14 columns, and an aggregation's other keys by 2.
const FRAME_INDENT: usize = 8;
/// The columns of a key such as `pid`. A value has 17.
const INTEGER_KEY_WIDTH: usize = 9;

#[derive(Clone, Copy, PartialEq)]
enum Line<'a> {
    Frame(&'a str),
    /// Other keys of the aggregation, such as `execname`. After a stack, the value ends their line.
    Keys(&'a str),
    /// A value, or a key such as `pid`.
    Number(&'a str),
    /// `CPU ID FUNCTION:NAME`, for each probe that fires.
    Probe,
    /// An empty line, or one of DTrace's own.
    Nothing,
    Foreign,
}

impl<'a> Line<'a> {
    fn of(line: &'a str) -> Self {
        let text = line.trim_ascii();
        let indent = line.len() - line.trim_ascii_start().len();
        let mut words = text.split_ascii_whitespace().map(str::as_bytes);
        let is_probe = words.by_ref().take(2).all(is_decimal)
            && words.next().is_some_and(|name| name.contains(&b':'));
        if is_decimal(text.as_bytes()) {
            Self::Number(text)
        } else if is_probe {
            Self::Probe
        } else if text.is_empty()
            || text.ends_with("FUNCTION:NAME")
            || text.starts_with("dtrace: description")
            || text.starts_with("dtrace: script")
        {
            Self::Nothing
        } else if is_native(text) || (indent >= FRAME_INDENT && split_value(text).is_none()) {
            Self::Frame(text)
        } else if indent > 0 {
            Self::Keys(text)
        } else {
            Self::Foreign
        }
    }
}

/// ``module`function`` or a bare address.
fn is_native(frame: &str) -> bool {
    frame.split_once('`').is_some_and(|(module, _)| !module.ends_with(' '))
        || frame.strip_prefix("0x").is_some_and(|address| is_hex(address.as_bytes()))
}

/// Keys, and the number that DTrace has padded to stand after them.
fn split_value(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once(' ').filter(|(keys, last)| keys.ends_with(' ') && is_decimal(last.as_bytes()))
}

fn frame(text: &str) -> Frame<'_> {
    let (object, symbol) = text.rsplit_once('`').unwrap_or(("", text));
    Frame { object: Some(object).filter(|object| !object.is_empty()), ..Frame::of_symbol(symbol) }
}

/// What ends a stack.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Value,
    /// The line that the script or DTrace prints above each sample.
    Heading,
    EmptyLine,
}

impl Layout {
    /// `None` if the head shows no whole stack of native frames.
    fn of(source: &Source<'_>) -> Option<Self> {
        let text = String::from_utf8_lossy(source.text_head());
        let mut stacks = 0;
        let mut headings = 0;
        let mut is_native_stack = false;
        let mut before = Line::Nothing;
        let mut is_after_frame = false;
        for text in text.lines().take(4000) {
            let line = Line::of(text);
            match line {
                Line::Frame(frame) => {
                    is_native_stack |= is_native(frame);
                    stacks += usize::from(!matches!(before, Line::Frame(_)));
                    headings += usize::from(matches!(before, Line::Probe | Line::Foreign));
                }
                Line::Number(_) if is_after_frame && is_native_stack => return Some(Self::Value),
                Line::Keys(keys)
                    if is_after_frame && is_native_stack && split_value(keys).is_some() =>
                {
                    return Some(Self::Value);
                }
                _ => {}
            }
            is_after_frame =
                matches!(line, Line::Frame(_)) || (is_after_frame && line == Line::Nothing);
            before = line;
        }
        match (stacks, headings) {
            _ if !is_native_stack => None,
            (_, 2..) => Some(Self::Heading),
            (2.., _) => Some(Self::EmptyLine),
            _ => None,
        }
    }
}

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let has_probes = |line: &[u8]| line.starts_with(b"CPU") && line.ends_with(b"FUNCTION:NAME");
    let is_lone_frame = |line: &[u8]| {
        let is_word = !line.iter().any(|byte| b" ;".contains(byte));
        is_word && str::from_utf8(line).is_ok_and(|it| is_native(it) && !it.starts_with('`'))
    };
    source.head_lines().take(20).any(has_probes)
        || (source.head_lines().take(2000).any(is_lone_frame) && Layout::of(source).is_some())
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let mut reader = Reader {
        listing: Listing::new(context, frame),
        layout: Layout::of(&source).unwrap_or(Layout::Value),
        number: None,
        has_keys_last: false,
        has_heading: false,
    };
    let end = for_each_line(source, |line, place| match reader.layout {
        Layout::Value => reader.read_aggregation(line, place),
        Layout::Heading | Layout::EmptyLine => reader.read_sample(line, place),
    })?;
    reader.settle_number(Line::Nothing)?;
    if reader.layout != Layout::Value && end.broken_off.is_none() {
        reader.close_sample()?;
    }
    reader.listing.finish(end, "dtrace", vec![Event::new("samples", Unit::Samples)], context)
}

struct Reader {
    listing: Listing,
    layout: Layout,
    /// A line with a number under no frames. The next line shows whether it is a key or a value.
    number: Option<String>,
    has_keys_last: bool,
    /// The script has announced a sample, which counts even if it has no frames.
    has_heading: bool,
}

impl Reader {
    /// Kernel and user frames may have an empty line between them.
    fn read_aggregation(&mut self, text: &str, place: &dyn Fn() -> Place) -> Result<()> {
        if text.contains("--- Distribution ---") {
            return Err(no_single_value());
        }
        let line = Line::of(text);
        self.settle_number(line)?;
        match line {
            Line::Frame(frame) => self.listing.push_frame(frame)?,
            Line::Number(digits) if self.listing.is_open() => {
                self.listing.close(0, value(digits)?)?
            }
            Line::Number(_) => self.number = Some(text.to_owned()),
            Line::Keys(keys) => match split_value(keys) {
                Some((keys, digits)) if self.listing.is_open() || self.has_keys_last => {
                    self.has_keys_last = true;
                    self.listing.push_key(keys)?;
                    self.listing.close(0, value(digits)?)?;
                }
                _ => self.listing.push_key(keys)?,
            },
            Line::Probe | Line::Nothing => {}
            Line::Foreign => self.listing.skipped.add(text.as_bytes(), place),
        }
        Ok(())
    }

    /// A key has the rest of its entry right under it, or else shows by its width.
    fn settle_number(&mut self, next: Line<'_>) -> Result<()> {
        let Some(number) = self.number.take() else { return Ok(()) };
        let is_narrow = number.starts_with(' ') && number.len() == INTEGER_KEY_WIDTH;
        if is_narrow || matches!(next, Line::Frame(_)) {
            self.listing.push_key(&number)
        } else {
            self.listing.close(0, value(number.trim_ascii())?)
        }
    }

    fn read_sample(&mut self, text: &str, place: &dyn Fn() -> Place) -> Result<()> {
        // The usual script prints `execname pid timestamp: probe:`.
        let is_heading = text.ends_with(':') && !is_native(text);
        match Line::of(text) {
            _ if is_heading => {
                self.close_sample()?;
                self.has_heading = true;
                self.listing
                    .push_key(text.trim_ascii().rsplitn(3, ' ').nth(2).unwrap_or_default())?;
            }
            Line::Frame(frame) => self.listing.push_frame(frame)?,
            Line::Nothing if self.layout == Layout::Heading => {}
            Line::Foreign if self.layout == Layout::EmptyLine => {
                self.listing.skipped.add(text.as_bytes(), place);
            }
            _ => self.close_sample()?,
        }
        Ok(())
    }

    fn close_sample(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_heading) || self.listing.is_open() {
            self.listing.close(0, 1)?;
        }
        Ok(())
    }
}
