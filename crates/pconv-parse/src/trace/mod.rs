//! Chrome's trace events: a JSON array, bare or under the key `traceEvents`, that need not be closed.
//!
//! ```text
//! [{"ph": "X", "name": "parse", "pid": 1, "tid": 1, "ts": 10.5, "dur": 4},
//!  {"ph": "B", "name": "draw", "pid": 1, "tid": 1, "ts": 15},
//!  {"ph": "E", "pid": 1, "tid": 1, "ts": 19},
//! ```
//!
//! Events come in any order, so the text is streamed and only each span's times and name are kept.
//! At the end, each thread's spans are sorted and nested.

mod decoder;
mod envelope;
mod names;
mod nesting;
mod recorded;
mod spans;
mod stream;

use pconv_model::{Event, Header, Profile, Unit, with_separators};

use self::nesting::{Measure, Nester};
use self::recorded::Recorded;
use crate::{Context, Error, Result, Source, cpuprofile, frames, json_keys};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let has_phase = |start: usize| {
        let mut tokens = json_keys::tokens(&source.text_head()[start..]);
        tokens.any(|token| token == (2, Some(b"ph")))
    };
    source.has_json_key(&["traceEvents", "ph"])
        || json_keys::array_start(source.text_head()).is_some_and(has_phase)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let mut recorded = stream::read(source, context)?;
    let mut sink = context.sample_sink();
    let recordings = recorded.take_recordings();
    let Recorded { threads, names, end, has_fractions, has_async_spans, .. } = recorded;
    let has_spans = threads.iter().any(|thread| !thread.spans.is_empty());

    // Samples and spans cover the same time, so they must not be added up.
    let mut events = Vec::new();
    if !recordings.is_empty() {
        events.extend(cpuprofile::events());
    }
    let span_event = events.len();
    if has_spans || recordings.is_empty() {
        let name = if recordings.is_empty() { "time" } else { "spans" };
        let decimals = if has_fractions { 3 } else { 0 };
        events.push(Event { decimals, ..Event::new(name, Unit::MICROSECONDS) });
    }

    let earliest = threads.iter().filter_map(|thread| thread.spans.earliest()).min();
    if let Some(start) = earliest.filter(|_| recordings.is_empty()) {
        sink.start_at(start);
    }
    let mut ids = Vec::with_capacity(threads.len());
    for thread in &threads {
        ids.push(sink.thread(thread.description()));
    }
    let measure = Measure {
        event: span_event,
        nanos: if has_fractions { 1 } else { 1000 },
        counts_calls: recordings.is_empty() && !names.are_sampled(),
    };
    let mut nester = Nester::new(&mut sink, &names, measure, context.options);
    let mut unpaired = spans::Unpaired::default();
    for (thread, &id) in threads.into_iter().zip(&ids) {
        nester.add(thread.spans.into_sorted(end, &mut unpaired), id)?;
    }
    if let Some(warning) = nester.warning() {
        context.warn(warning);
    }
    if unpaired.begins > 0 {
        let count = with_separators(unpaired.begins);
        context.warn(format!("{count} span(s) never end; they last until the end of the trace"));
    }
    if unpaired.ends > 0 {
        let count = with_separators(unpaired.ends);
        context.warn(format!("{count} span(s) end and never begin; they are left out"));
    }
    if has_spans && !recordings.is_empty() {
        context.warn("it has both samples and spans; `--event spans` shows the spans");
    } else if has_async_spans && !has_spans && recordings.is_empty() {
        let cause =
            "its spans are all asynchronous, and those have no stacks; record `X` events too";
        return Err(Error::new(cause));
    }

    for (thread, recording) in recordings {
        recording.add_to(&mut sink, Some(ids[thread]), context)?;
    }
    frames::finish(sink, Header::new("trace", events))
}
