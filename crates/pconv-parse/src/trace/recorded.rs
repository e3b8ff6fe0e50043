//! What is kept of a trace while it streams by: the spans and V8's samples, by thread.

use std::collections::BTreeMap;

use foldhash::HashMap;
use pconv_model::Thread;
use serde::Deserialize;

use super::decoder::{Decoder, Fields, Phase, nanoseconds};
use super::names::Names;
use super::spans::{Spans, UNFINISHED};
use crate::cpuprofile::Recording;
use crate::json_scan::{Scanner, field, unescaped};
use crate::{Context, Error, Place, Result, json};

#[derive(Default)]
pub(super) struct Recorded {
    pub(super) threads: Vec<Track>,
    pub(super) names: Names,
    /// The latest time of any span.
    pub(super) end: Option<i64>,
    /// Some time of a span is no whole number of microseconds.
    pub(super) has_fractions: bool,
    pub(super) has_async_spans: bool,
    thread_numbers: HashMap<Vec<u8>, u32>,
    /// By process and id.
    profiles: BTreeMap<(Vec<u8>, Vec<u8>), Sampled>,
    whole_profiles: Vec<(usize, Recording)>,
}

/// A thread, or whatever else the writer gave a `tid`, such as a stream of a GPU.
pub(super) struct Track {
    process: String,
    id: String,
    name: Option<String>,
    pub(super) spans: Spans,
    include: Option<(i64, u32)>,
}

impl Track {
    pub(super) fn description(&self) -> Thread {
        let thread = Thread::new(self.name.as_deref(), Some(&self.id));
        if self.process.is_empty() { thread } else { thread.in_process(&self.process) }
    }
}

/// A `Profile` event and its `ProfileChunk` events.
#[derive(Default)]
struct Sampled {
    /// The chunks come from the sampler's thread, so only `Profile` names the one that was sampled.
    thread: usize,
    start_time: Option<f64>,
    /// Each with its time.
    chunks: Vec<(Option<i64>, Data)>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    start_time: Option<f64>,
    end_time: f64,
    cpu_profile: Recording,
    time_deltas: Vec<f64>,
}

impl Recorded {
    /// Takes the events that `decoder` found in `text`, which starts at `offset` in the input.
    pub(super) fn take(
        &mut self,
        decoder: &mut Decoder,
        text: &[u8],
        offset: u64,
        context: &mut Context,
    ) -> Result<()> {
        self.has_async_spans |= decoder.has_async_spans;
        for record in &decoder.records {
            let thread = decoder.threads.translate(record.thread, |key| self.thread_number(key));
            let name = decoder.names.translate(record.name, |key| self.names.number(key));
            let track = &mut self.threads[thread as usize];
            let mut latest = record.time;
            match record.phase {
                Phase::Complete { end } => {
                    track.spans.add(record.time, end, name);
                    if end != UNFINISHED {
                        latest = end;
                    }
                }
                Phase::Begin => track.spans.add_mark(record.time, name, false),
                Phase::End => track.spans.add_mark(record.time, name, true),
                Phase::IncludeBegin => track.include = Some((record.time, name)),
                Phase::IncludeEnd => {
                    if let Some((start, name)) = track.include.take() {
                        track.spans.add(start, record.time.max(start), name);
                    }
                }
            }
            self.has_fractions |= record.time % 1000 != 0 || latest % 1000 != 0;
            self.end = self.end.max(Some(latest));
        }
        for place in &decoder.others {
            let Ok(fields) = Fields::read(&mut Scanner::new(text, place.start)) else { continue };
            if let Err(error) = self.take_other(&fields) {
                let error = Error::new(format!("the samples of an event are damaged ({error})"));
                context.damaged(error.at(Place::Byte(offset + place.start as u64)))?;
            }
        }
        Ok(())
    }

    fn take_other(&mut self, fields: &Fields<'_>) -> Result<()> {
        let data = || {
            let text = field(fields.args, "data").unwrap_or(b"{}");
            json::decode::<Data>(&String::from_utf8_lossy(text))
        };
        match fields.name {
            b"thread_name" => {
                let thread = self.thread_of(fields);
                let name = field(fields.args, "name").filter(|name| !name.is_empty());
                self.threads[thread].name = name.map(|name| unescaped(name).into_owned());
            }
            b"Profile" | b"ProfileChunk" => {
                let data = data()?;
                let thread = self.thread_of(fields);
                let key = (fields.process.to_vec(), fields.id.to_vec());
                let profile =
                    self.profiles.entry(key).or_insert(Sampled { thread, ..Sampled::default() });
                let time = nanoseconds(fields.time);
                if fields.name == b"Profile" {
                    profile.thread = thread;
                    profile.start_time = data.start_time.or(time.map(|time| time as f64 / 1000.0));
                }
                profile.chunks.push((time, data));
            }
            // The developer tools write a whole profile into one event when they record Node.
            b"CpuProfile" => {
                let thread = self.thread_of(fields);
                self.whole_profiles.push((thread, data()?.cpu_profile));
            }
            _ => {}
        }
        Ok(())
    }

    fn thread_of(&mut self, fields: &Fields<'_>) -> usize {
        let mut key = Vec::new();
        fields.thread_key(&mut key);
        self.thread_number(&key) as usize
    }

    fn thread_number(&mut self, key: &[u8]) -> u32 {
        *self.thread_numbers.entry(key.to_vec()).or_insert_with(|| {
            let mut ids = key.splitn(2, |&byte| byte == 0).map(|id| unescaped(id).into_owned());
            self.threads.push(Track {
                process: ids.next().unwrap_or_default(),
                id: ids.next().unwrap_or_default(),
                name: None,
                spans: Spans::default(),
                include: None,
            });
            self.threads.len() as u32 - 1
        })
    }

    /// V8's profiles that have samples, each with the index of its thread.
    pub(super) fn take_recordings(&mut self) -> Vec<(usize, Recording)> {
        let mut recordings = std::mem::take(&mut self.whole_profiles);
        for mut profile in std::mem::take(&mut self.profiles).into_values() {
            profile.chunks.sort_by_key(|&(time, _)| time);
            let first_time = profile.chunks.first().and_then(|&(time, _)| time).unwrap_or(0);
            let start_time = profile.start_time.unwrap_or(first_time as f64 / 1000.0);
            let mut whole = Recording::starting_at(start_time);
            for (_, chunk) in profile.chunks {
                whole.append(chunk.cpu_profile, &chunk.time_deltas, chunk.end_time);
            }
            recordings.push((profile.thread, whole));
        }
        recordings.retain(|(_, recording)| recording.has_samples());
        recordings
    }
}
