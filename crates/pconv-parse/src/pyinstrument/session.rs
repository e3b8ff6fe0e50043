//! A `.pyisession`: each sample's frames, outermost first, with the seconds since the sample before.

use foldhash::HashMap;
use pconv_model::{Event, Header, Profile, Sample, Thread, Unit, When};
use pconv_schemas::frame::Frame;
use serde::Deserialize;

use crate::{Context, Error, Result, frames, json};

const TIME: usize = 0;
const SAMPLES: usize = 1;

/// The file of the frame that stands for a thread. Its line is the thread's id.
const THREAD: &str = "<thread>";

#[derive(Deserialize)]
struct Session {
    frame_records: Vec<(Vec<String>, f64)>,
}

pub(super) fn parse(text: &str, context: &mut Context) -> Result<Profile> {
    let session: Session = json::decode(text)?;
    let time = Event::seconds("time");
    let mut sink = context.sample_sink();
    sink.start_at(0);
    let mut locations = HashMap::default();
    let mut now = 0_i64;
    for (number, (texts, seconds)) in session.frame_records.iter().enumerate() {
        if *seconds < 0.0 {
            context
                .damaged(Error::new(format!("frame_records[{number}]: its time is negative")))?;
            continue;
        }
        let mut texts = &texts[..];
        let mut thread = None;
        if let Some([name, THREAD, id]) = texts.first().map(|text| identifier(text)) {
            thread = Some(sink.thread(Thread::new(Some(name), Some(id))));
            texts = &texts[1..];
        }
        let mut stack = Vec::with_capacity(texts.len());
        for text in without_launcher(texts) {
            stack.push(*locations.entry(text).or_insert_with(|| {
                frames::intern(frame(text), &mut sink.stacks.symbols, context.options)
            }));
        }
        let sample = Sample { when: When::At(now), thread, ..Sample::of(sink.stacks.stack(stack)) };
        let cost = time.cost(*seconds)?;
        sink.add(sample, &[(TIME, cost), (SAMPLES, 1)])?;
        now = now.checked_add(cost).ok_or(pconv_model::Error::Overflow)?;
    }
    let events = vec![time, Event::new("samples", Unit::Samples)];
    frames::finish(sink, Header::new("pyinstrument", events))
}

/// The name, file and line of definition. Zeros part them, and attributes may follow, each after a 1.
fn identifier(text: &str) -> [&str; 3] {
    let mut parts = text.split('\u{1}').next().unwrap_or_default().split('\0');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn frame(text: &str) -> Frame<'_> {
    let [name, file, defined_on] = identifier(text);
    let executing = text.split('\u{1}').skip(1).find_map(|attribute| attribute.strip_prefix('l'));
    let line = |digits: &str| digits.parse().ok().filter(|&line| line > 0);
    Frame {
        file: Some(file).filter(|file| !file.is_empty()),
        defined_on: line(defined_on),
        line: executing.and_then(line),
        ..Frame::named(name)
    }
}

/// Drops the frames by which the `pyinstrument` command starts a script, as its own reports do.
fn without_launcher(texts: &[String]) -> &[String] {
    let file = |text: &String| identifier(text)[1].replace('\\', "/");
    // `python -m pyinstrument` has the most frames above the command's own `main`.
    let is_command = |text| file(text).ends_with("pyinstrument/__main__.py");
    let Some(command) = texts.iter().take(5).rposition(is_command) else { return texts };
    let is_launcher = |text| {
        let file = file(text);
        file == "<string>" || file == "<frozen runpy>" || file.ends_with("/runpy.py")
    };
    let rest = &texts[command + 1..];
    let script = &rest[rest.iter().take_while(|text| is_launcher(text)).count()..];
    // The time of finding and reading the script stays under the launcher.
    match script.first().map(|text| identifier(text)) {
        Some(["<module>", ..]) => script,
        _ => &texts[command..],
    }
}
