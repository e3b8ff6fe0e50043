//! speedscope's own JSON: shared frames, and a sampled or evented profile for each thread.

mod column;
mod evented;
mod file;
mod tree;

use pconv_model::{Event, Header, Profile, ThreadFrame, Unit};
use pconv_schemas::speedscope::Notes;
use serde_json::Number;

use self::column::Column;
use self::file::{File, Style, Thread};
use self::tree::{Path, Tree};
use crate::{Context, Error, Result, Source, frames, json};

/// How Austin's converter starts the names of its profiles, and the event that each measures.
const AUSTIN_EVENTS: [(&str, &str); 4] = [
    ("Wall time profile", "wall"),
    ("CPU time profile", "cpu"),
    ("Memory allocation profile", "allocated"),
    ("Memory deallocation profile", "freed"),
];

pub(crate) fn sniff(source: &Source<'_>) -> bool {
    source.has_json_key(&["profiles", "shared", "activeProfileIndex"])
}

pub(crate) fn parse(source: Source<'_>, context: &mut Context) -> Result<Profile> {
    let mut file: File = json::decode(&json::read_text(source, context)?)?;
    let exporter = file.exporter.as_deref().unwrap_or_default().to_ascii_lowercase();
    let notes = file.exporter.as_deref().and_then(Notes::read);
    if exporter.starts_with("rbspy") {
        share_out_weights(&mut file.profiles, context);
    }
    let mut austin_events = file.profiles.iter().filter_map(austin_event);
    let first = austin_events.next();
    let has_austin_events = austin_events.any(|event| Some(event) != first);

    let mut tree = Tree::new(&file.shared.frames, &exporter, notes.as_ref(), context);
    let mut header = Header::new("speedscope", Vec::new());
    header.estimated_paths = notes.as_ref().is_some_and(|notes| notes.estimated_paths);
    let mut samples_by_event = Vec::new();
    for (number, thread) in file.profiles.iter().enumerate() {
        let title = thread.name.as_deref();
        let (event_name, thread_name) = match &notes {
            Some(notes) => notes.split_title(title),
            None => (austin_event(thread).filter(|_| has_austin_events), title),
        };
        let mut column = Column::of(thread, event_name, &mut header.events)?;
        column.is_in_order = notes.as_ref().is_none_or(|notes| notes.in_order);
        let is_active = match file.active_profile_index {
            Some(active) => active == number,
            None => event_name == Some("wall"),
        };
        if is_active {
            header.default_event = column.event;
        }
        samples_by_event.resize(header.events.len(), 0);
        samples_by_event[column.event] += (thread.samples.len() + thread.events.len() / 2) as u64;

        let root =
            tree.root(thread_name.map(|title| ThreadFrame::of_title(title.as_bytes()).to_thread()));
        let mut damaged =
            |what: String| context.damaged(Error::new(format!("profiles[{number}].{what}")));
        match thread.r#type {
            Style::Sampled => read_sampled(&mut tree, thread, root, column, &mut damaged)?,
            Style::Evented => evented::read(&mut tree, thread, root, column, &mut damaged)?,
        }
    }
    if header.events.is_empty() {
        header.events.push(Event::new("samples", Unit::Samples));
    }
    context.samples_by_event = samples_by_event;
    frames::finish(tree.sink, header)
}

fn austin_event(thread: &Thread) -> Option<&'static str> {
    let name = thread.name.as_deref()?;
    AUSTIN_EVENTS.iter().find(|(start, _)| name.starts_with(start)).map(|&(_, event)| event)
}

/// With subprocesses, rbspy gives each profile the weights of all, and does not say whose is which.
fn share_out_weights(threads: &mut [Thread], context: &mut Context) {
    let samples: usize = threads.iter().map(|thread| thread.samples.len()).sum();
    if threads.len() < 2 || threads.iter().any(|thread| thread.weights.len() != samples) {
        return;
    }
    let weights = &threads[0].weights;
    let sum: f64 = weights.iter().filter_map(Number::as_f64).sum();
    let Some(mean) = Number::from_f64(sum / samples as f64) else { return };
    if weights.iter().any(|weight| *weight != weights[0]) {
        context.warn(
            "rbspy does not say which process has which weights, so each sample has their mean",
        );
    }
    for thread in threads {
        thread.weights = vec![mean.clone(); thread.samples.len()];
    }
}

fn read_sampled(
    tree: &mut Tree<'_>,
    thread: &Thread,
    root: Path,
    column: Column,
    damaged: &mut impl FnMut(String) -> Result<()>,
) -> Result<()> {
    let (samples, weights) = (thread.samples.len(), thread.weights.len());
    if samples != weights {
        damaged(format!("weights: there are {weights}, for {samples} samples"))?;
    }
    // A sample was taken when the weights before it had passed.
    let mut now = thread.start().unwrap_or(0.0);
    for (number, (frames, weight)) in thread.samples.iter().zip(&thread.weights).enumerate() {
        if let Some(frame) = frames.iter().find(|&&frame| !tree.has(frame)) {
            damaged(format!("samples[{number}]: there is no frame {frame}"))?;
            continue;
        }
        let path = frames.iter().fold(root, |path, &frame| tree.descend(path, frame));
        let sample = tree.sample(path, column.when(now, now));
        let value = weight.as_f64().unwrap_or(f64::NAN);
        now += value.max(0.0);
        // Whole numbers stay exact beyond 2^53.
        match weight.as_i64().filter(|_| column.scale == 1.0) {
            Some(whole) => tree.sink.add(sample, &[(column.event, whole)])?,
            None => tree.sink.add_weight(sample, column.event, value * column.scale)?,
        }
    }
    if let Some((end, _)) = column.when(now, now).bounds() {
        tree.sink.end_at(end);
    }
    Ok(())
}
