//! What bcc's `profile`, `offcputime` and `stackcount` print without `-f`.
//!
//! ```text
//!     price
//!     main
//!     -                shop (4100)
//!         7
//! ```
//!
//! Its `mallocstacks` has the value above the frames, as `4096 bytes allocated at:`.

use pconv_model::{Cost, Event, Profile, Unit};

use super::{Listing, bpf_frame, for_each_line, value};
use crate::native::is_decimal;
use crate::{Context, Error, Result, Source};

/// The tools' own lines.
const NOTICES: [&str; 4] = ["Sampling ", "Tracing ", "Attaching ", "Detaching..."];

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let lines = || source.head_lines().take(2000).map(String::from_utf8_lossy);
    let mut pairs = lines().zip(lines().skip(1));
    let is_stackcount =
        |line: &str| line.starts_with("Tracing ") && line.contains(" functions for \"");
    pairs.any(|(line, next)| {
        line.starts_with("- ") && task(&line).is_some() && is_decimal(next.as_bytes())
    }) || (lines().take(5).any(|line| is_stackcount(&line))
        && lines().any(|line| is_decimal(line.as_bytes())))
        || has_allocations(source)
}

fn has_allocations(source: &Source<'_>) -> bool {
    let mut lines = source.head_lines().take(20).map(String::from_utf8_lossy);
    lines.any(|line| bytes_allocated(&line).is_some())
}

/// The digits of `4096 bytes allocated at:`. The first such line follows the terminal's `^C`.
fn bytes_allocated(line: &str) -> Option<&str> {
    let digits = line.strip_suffix(" bytes allocated at:")?.trim_start_matches("^C");
    is_decimal(digits.as_bytes()).then_some(digits)
}

fn parse_allocations(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let mut listing = Listing::new(context, bpf_frame);
    let mut open: Option<Cost> = None;
    let end = for_each_line(source, |line, place| {
        let text = line.trim_start();
        if let Some(digits) = bytes_allocated(text) {
            if let Some(bytes) = open.replace(value(digits)?) {
                listing.close(0, bytes)?;
            }
        } else if text.is_empty() || is_decimal(text.as_bytes()) {
            // Some copies of the tool print the value again under the frames.
        } else if open.is_some() && text.len() < line.len() {
            listing.push_frame(text)?;
        } else if text != "^C" && !NOTICES.iter().any(|notice| text.starts_with(notice)) {
            listing.skipped.add(line.as_bytes(), place);
        }
        Ok(())
    })?;
    if let Some(bytes) = open {
        listing.close(0, bytes)?;
    }
    listing.finish(end, "bcc", vec![Event::new("bytes", Unit::Bytes)], context)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    if has_allocations(&source) {
        return parse_allocations(source, context);
    }
    let is_off_cpu =
        source.head_lines().take(20).any(|line| memchr::memmem::find(line, b"off-CPU").is_some());
    let mut listing = Listing::new(context, bpf_frame);
    let end = for_each_line(source, |line, place| {
        let text = line.trim_start();
        if text.is_empty() || text == "^C" || text == "--" {
            Ok(())
        } else if is_decimal(text.as_bytes()) {
            listing.close(0, value(text)?)
        } else if let Some(task) = task(text) {
            listing.push_key(task)
        } else if text.starts_with("waker: ") {
            Err(Error::new("it pairs each stack with its waker's; run the tool with -f"))
        } else if text.len() < line.len() {
            listing.push_frame(text)
        } else {
            if !NOTICES.iter().any(|notice| text.starts_with(notice)) {
                listing.skipped.add(line.as_bytes(), place);
            }
            Ok(())
        }
    })?;
    let event = match is_off_cpu {
        true => Event::new("off-cpu", Unit::MICROSECONDS),
        false => Event::new("samples", Unit::Samples),
    };
    listing.finish(end, "bcc", vec![event], context)
}

/// The command and its id, from `-   shop (4100)` or, in `stackcount`, `shop [4100]`.
fn task(text: &str) -> Option<&str> {
    let (task, brackets) = match text.strip_prefix("- ") {
        Some(task) => (task.trim_start(), ['(', ')']),
        None => (text, ['[', ']']),
    };
    let (command, id) = task.strip_suffix(brackets[1])?.rsplit_once(brackets[0])?;
    (command.ends_with(' ') && is_decimal(id.as_bytes())).then_some(task)
}
