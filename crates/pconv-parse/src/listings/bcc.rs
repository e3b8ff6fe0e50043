//! What bcc's `profile`, `offcputime` and `stackcount` print without `-f`.
//!
//! ```text
//!     price
//!     main
//!     -                shop (4100)
//!         7
//! ```

use pconv_model::{Event, Profile, Unit};

use super::{Listing, bpf_frame, for_each_line, value};
use crate::native::is_decimal;
use crate::{Context, Error, Result, Source};

/// The tools' own lines.
const NOTICES: [&str; 3] = ["Sampling ", "Tracing ", "Detaching..."];

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let lines = || source.head_lines().take(2000).map(String::from_utf8_lossy);
    let mut pairs = lines().zip(lines().skip(1));
    let is_stackcount =
        |line: &str| line.starts_with("Tracing ") && line.contains(" functions for \"");
    pairs.any(|(line, next)| {
        line.starts_with("- ") && task(&line).is_some() && is_decimal(next.as_bytes())
    }) || (lines().take(5).any(|line| is_stackcount(&line))
        && lines().any(|line| is_decimal(line.as_bytes())))
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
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
