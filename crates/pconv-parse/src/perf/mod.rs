//! The text that `perf script` prints.
//!
//! A sample is a heading and, with `-g`, its call chain: one frame a line, innermost first, each
//! after a tab, and then an empty line. Workers sum whole chunks into trees of their own.

pub(crate) mod data;
mod events;
mod frame;
mod heading;
mod layout;
mod samples;
mod worker;

use memchr::memmem;
use pconv_model::{Header, Profile, SampleSink, Unwinding};

use self::frame::Frame;
use self::heading::Heading;
use self::layout::{Layout, head_lines};
use self::samples::{Cut, MOST_FRAMES, Recorded, Samples};
use self::worker::{Remark, Worker};
use crate::chunks::{self, Chunk};
use crate::error::{MAX_EVENTS, too_many_events};
use crate::native::is_hex;
use crate::skipped::Skipped;
use crate::{Context, Error, Result, Source, frames};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let (mut lines, mut with_symbol) = (0, 0);
    let mut is_under_heading = false;
    for line in head_lines(source).take(100).map(<[u8]>::trim_ascii_end) {
        lines += usize::from(!line.is_empty());
        if let [b'\t', frame @ ..] = line {
            // An address, padded to 16 columns.
            if let Some((address, [] | [b' ', ..])) = frame.split_at_checked(16)
                && is_hex(address.trim_ascii_start())
            {
                return true;
            }
            continue;
        }
        if is_under_heading && Frame::is_untabbed(line) {
            return true;
        }
        let Heading { command, thread, has_time, event, frame, .. } = Heading::parse(line);
        is_under_heading = event.is_some() && thread.is_some();
        if command.len() <= 32 && !command.contains(&b';') {
            if has_time && (thread.is_some() || event.is_some()) {
                return true;
            }
            with_symbol += usize::from(frame.is_some_and(|frame| frame.contains(&b' ')));
        }
    }
    // Any text may have a line like an address and a symbol, so it takes a good share of them.
    (with_symbol > 0 && 3 * with_symbol >= lines)
        || source.head_lines().take(20).any(|line| line.starts_with(b"# captured on"))
}

/// The end of the last whole sample: after an empty line or, where there is none, before a heading.
fn after_last_sample(bytes: &[u8]) -> Option<usize> {
    let lines_from_end = || {
        let mut ends = memchr::memrchr_iter(b'\n', bytes).map(|newline| newline + 1).peekable();
        std::iter::from_fn(move || ends.next().zip(ends.peek()).map(|(end, &start)| start..end))
    };
    let is_heading = |line: &[u8]| !line.starts_with(b"\t") && Heading::parse(line).is_certain();
    let empty = lines_from_end().find(|line| bytes[line.clone()].trim_ascii().is_empty());
    let heading = || lines_from_end().find(|line| is_heading(&bytes[line.clone()]));
    empty.map(|line| line.end).or_else(|| heading().map(|line| line.start))
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let (layout, options) = (Layout::of(&source), context.options);
    let command = command_line(source.text_head());
    let mut events: Vec<Recorded> = Vec::new();
    let mut skipped = Skipped::default();
    let mut empty = context.sample_sink();
    if let Some(start) = layout.start.filter(|_| context.selection.time.is_some()) {
        empty.start_at(start);
    }
    let merge = |worker: &mut Worker, chunk: &Chunk<'_>| {
        for (offset, remark) in worker.remarks.drain(..) {
            let place = || chunk.place(offset);
            match remark {
                Remark::Skipped(end) => skipped.add(&chunk.bytes[offset..end], place),
                Remark::Damaged(error) => context.damaged_at(error, place)?,
                Remark::Fatal(error) => return Err(error.at(place())),
                Remark::MayBeCutOff => context.warn(format!(
                    "{}: the last stack has no empty line after it, so the file may be truncated",
                    place()
                )),
            }
        }
        for event in &worker.samples.events {
            if !events.iter().any(|known| known.name == event.name) {
                events.push(event.clone());
            }
        }
        if events.len() > MAX_EVENTS { Err(too_many_events()) } else { Ok(()) }
    };
    let new_worker = || Worker::new(layout, options, empty.clone());
    let finished =
        chunks::process(source.into_text(), after_last_sample, new_worker, Worker::parse, merge)?;
    finished.broken_off.map_or(Ok(()), |error| context.damaged(error))?;

    let parts: Vec<Samples> = finished.workers.into_iter().map(|worker| worker.samples).collect();
    for recorded in &mut events {
        let same = parts.iter().flat_map(|part| &part.events).filter(|it| it.name == recorded.name);
        recorded.samples = same.map(|event| event.samples).sum();
    }
    let samples: u64 = parts.iter().map(|part| part.count).sum();
    let homeless: u64 = parts.iter().map(|part| part.homeless).sum();
    match parts.iter().filter_map(|part| part.cut).max() {
        Some(Cut::AtLimit) => context.evidence.frame_limit = Some(MOST_FRAMES as u32),
        Some(Cut::InUnwinding) => {
            context.evidence.unwinding = Some(Unwinding::Dwarf { stack_bytes: None });
        }
        None if !layout.has_chains => context.evidence.unwinding = Some(Unwinding::NoStacks),
        None => {}
    }
    let mut sink = join(parts, &events, empty)?;
    if let Some(first) = skipped.first().filter(|_| samples == 0) {
        return Err(Error::new(format!("no samples: no line is one of perf script; see {first}")));
    }
    skipped.warn("outside any sample", context);
    if homeless > samples / 100 {
        context.warn(format!(
            "{homeless} of {samples} samples are in functions that perf marks (inlined) and gives \
             no object; for figures by object, use `perf script --no-inline`"
        ));
    }
    let events::Events { header, samples } = events::settle(&mut sink, &events)?;
    context.samples_by_event = samples;
    frames::finish(sink, Header { command, ..header })
}

/// Joins the workers' trees, with a column for the samples and then one for each of `events`.
fn join(mut parts: Vec<Samples>, events: &[Recorded], empty: SampleSink) -> Result<SampleSink> {
    let is_in_order =
        |part: &Samples| part.events.iter().zip(events).all(|(a, b)| a.name == b.name);
    let in_order = parts.iter().position(is_in_order);
    let mut sum = in_order.map_or(empty, |index| parts.swap_remove(index).sink);
    for part in parts {
        let column = |own: usize| {
            let name = &part.events.get(own.checked_sub(1)?)?.name;
            Some(1 + events.iter().position(|event| event.name == *name)?)
        };
        let columns: Vec<_> = (0..=part.events.len()).map(|own| column(own).unwrap_or(0)).collect();
        sum.join(&part.sink, |own| columns[own])?;
    }
    Ok(sum)
}

/// The `perf record` command that `--header` shows.
fn command_line(head: &[u8]) -> Option<String> {
    const KEY: &[u8] = b"# cmdline : ";
    let line = head[memmem::find(head, KEY)? + KEY.len()..].split(|&byte| byte == b'\n').next()?;
    Some(String::from_utf8_lossy(line.trim_ascii()).into_owned())
}
