//! Chrome's trace events: a JSON array, bare or under the key `traceEvents`, that need not be closed.
//!
//! ```text
//! [{"ph": "X", "name": "parse", "pid": 1, "tid": 1, "ts": 10.5, "dur": 4},
//!  {"ph": "B", "name": "draw", "pid": 1, "tid": 1, "ts": 15},
//!  {"ph": "E", "pid": 1, "tid": 1, "ts": 19},
//! ```
//!
//! Events come in any order, so the text is streamed and only each span's times and name are kept.
//! At the end, each thread's spans are sorted and nested. A trace may also hold samples, which are
//! V8's ([`chunked`]) or the format's own ([`samples`]).

mod arguments;
mod chunked;
mod copies;
mod decoder;
mod envelope;
mod fields;
mod names;
mod nesting;
mod recorded;
mod samples;
mod spans;
mod stream;
mod unread;

use pconv_model::{Event, Header, Profile, SampleSink, ThreadId, Unit, with_separators};

use self::nesting::{Measure, Nester};
use self::recorded::Recorded;
use crate::{Context, Error, Result, Source, cpuprofile, frames, json_keys};

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    let has_phase = |start: usize| {
        let mut tokens = json_keys::tokens(&source.text_head()[start..]);
        tokens.any(|token| token == (2, Some(b"ph")))
    };
    source.has_json_key(&["traceEvents", "stackFrames", "ph"])
        || json_keys::array_start(source.text_head()).is_some_and(has_phase)
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let has_pytorchs_heading = source.has_json_key(&["schemaVersion", "deviceProperties"]);
    let (mut recorded, envelope) = stream::read(source, context)?;
    if recorded.take_samples(envelope.kept("samples").unwrap_or(b"[]")).is_err() {
        context.damaged(Error::new("its `samples` is no list of samples"))?;
    }
    recorded.drop_copied_tracks();
    let recordings = std::mem::take(&mut recorded.profiles).into_recordings(context);
    let samples = std::mem::take(&mut recorded.samples);
    if !samples.is_empty() {
        // Hermes announces each thread with a span of no length.
        for track in recorded.tracks.iter_mut().filter(|track| !track.spans.have_length()) {
            track.spans = spans::Spans::default();
        }
    }
    let has_spans = recorded.tracks.iter().any(|track| !track.spans.is_empty());
    let has_samples = !recordings.is_empty() || !samples.is_empty();
    if !has_spans && !has_samples {
        recorded.unread.refuse()?;
    }

    let mut sink = context.sample_sink();
    let earliest = recorded.tracks.iter().filter_map(|track| track.spans.earliest()).min();
    if let Some(start) = earliest.filter(|_| !has_samples) {
        sink.start_at(start);
    }
    let threads: Vec<ThreadId> =
        recorded.tracks.iter().map(|track| sink.thread(recorded.thread(track))).collect();

    // Samples and spans cover the same time, so they must not be added up.
    let mut events = if recordings.is_empty() { Vec::new() } else { cpuprofile::events() };
    if has_spans || !has_samples {
        let is_pytorchs = has_pytorchs_heading || recorded.names.are_pytorchs();
        let measure = add_span_events(&recorded, is_pytorchs, &mut events, context);
        add_spans(recorded, measure, &threads, &mut sink, context)?;
    }
    if has_spans && !recordings.is_empty() {
        context.warn("it has both samples and spans; `--event spans` shows the spans");
    } else if has_spans && has_samples {
        context.warn("it has both spans and samples; `--event samples` shows the samples");
    }
    for (track, recording) in recordings {
        recording.add_to(&mut sink, Some(threads[track]), context)?;
    }
    if !samples.is_empty() {
        let table = envelope.kept("stackFrames").unwrap_or(b"{}");
        samples.add_to(&mut sink, &mut events, table, &threads, context)?;
    }
    frames::finish(sink, Header::new("trace", events))
}

/// Adds the events that spans have their cost in, after those of V8's samples if there are any.
fn add_span_events(
    recorded: &Recorded,
    is_pytorchs: bool,
    events: &mut Vec<Event>,
    context: &mut Context,
) -> Measure {
    let names = &recorded.names;
    let is_on_gpu = |name| is_pytorchs && names.is_on_gpu(name as u32);
    let on_gpu = (0..names.count()).filter(|&name| is_on_gpu(name)).count();
    let has_only_gpu = on_gpu > 0 && on_gpu == names.count();
    let has_v8_samples = !events.is_empty();

    let decimals = if recorded.has_fractions { 3 } else { 0 };
    let time = |name| Event { decimals, ..Event::new(name, Unit::MICROSECONDS) };
    let event = events.len();
    if !has_only_gpu {
        events.push(time(if has_v8_samples { "spans" } else { "time" }));
    }
    // The GPU works while the CPU does or waits, so the sum of the two would mean nothing.
    if on_gpu > 0 {
        events.push(time("gpu_time"));
    }
    if on_gpu > 0 && !has_only_gpu {
        context.warn("it has time on both the CPU and the GPU; `--event gpu_time` shows the GPU's");
    }
    Measure {
        event,
        gpu_event: events.len() - 1,
        nanos: if recorded.has_fractions { 1 } else { 1000 },
        counts_calls: !has_v8_samples && !names.are_sampled(),
    }
}

fn add_spans(
    recorded: Recorded,
    measure: Measure,
    threads: &[ThreadId],
    sink: &mut SampleSink,
    context: &mut Context,
) -> Result<()> {
    let Recorded { tracks, names, end, .. } = recorded;
    let mut nester = Nester::new(sink, names, measure, context.options);
    let mut unpaired = spans::Unpaired::default();
    for (track, &thread) in tracks.into_iter().zip(threads) {
        let sorted = track.spans.into_sorted(end, &mut nester.names, &mut unpaired);
        nester.add(sorted, thread)?;
    }
    context.warnings.extend(nester.warning());
    context.warnings.extend(nester.names.arguments.warning());
    if unpaired.begins > 0 {
        let count = with_separators(unpaired.begins);
        context.warn(format!("{count} span(s) never end; they last until the end of the trace"));
    }
    if unpaired.ends > 0 {
        let count = with_separators(unpaired.ends);
        context.warn(format!("{count} span(s) end and never begin; they are left out"));
    }
    Ok(())
}
