//! What is kept of a trace while it streams by: the spans and the samples, by thread.

use foldhash::HashMap;
use pconv_model::Thread;

use super::chunked::ChunkedProfiles;
use super::copies::{TrackName, copied_tracks};
use super::decoder::{Decoder, Phase};
use super::fields::Fields;
use super::names::Names;
use super::samples::{StackSamples, stack_of};
use super::spans::{Spans, UNFINISHED};
use super::unread::Unread;
use crate::json_scan::{Scanner, Stop, field, unescaped};
use crate::{Context, Error, Place, Result};

#[derive(Default)]
pub(super) struct Recorded {
    pub(super) tracks: Vec<Track>,
    pub(super) names: Names,
    pub(super) profiles: ChunkedProfiles,
    pub(super) samples: StackSamples,
    /// The latest time of any span.
    pub(super) end: Option<i64>,
    /// Some time of a span is no whole number of microseconds.
    pub(super) has_fractions: bool,
    pub(super) unread: Unread,
    track_numbers: HashMap<Vec<u8>, u32>,
    /// By a thread's id, the first track that has it.
    tracks_by_id: HashMap<String, usize>,
    /// By id.
    processes: HashMap<String, Process>,
}

/// A thread, or whatever else the writer gave a `tid`, such as a stream of a GPU.
pub(super) struct Track {
    process: String,
    id: String,
    name: Option<String>,
    pub(super) spans: Spans,
    /// The start and the name of clang's `#include`, between its two events.
    include: Option<(i64, u32)>,
}

#[derive(Default)]
struct Process {
    name: Option<String>,
    /// PyTorch gives each device the name of the program, and tells them apart by this.
    labels: Option<String>,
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
        self.unread.add_all(decoder.unread);
        let mut arguments = decoder.arguments.iter().peekable();
        for (index, record) in decoder.records.iter().enumerate() {
            let track = decoder.threads.translate(record.thread, |key| self.track_number(key));
            let mut name = decoder.names.translate(record.name, |key| self.names.number(key));
            if let Some((_, place)) = arguments.next_if(|(record, _)| *record == index) {
                name = self.names.with_arguments(name, &decoder.argument_text[place.clone()]);
            }
            let track = &mut self.tracks[track as usize];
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
            if let Err(error) = self.take_other(&text[place.clone()]) {
                let error = Error::new(format!("the samples of an event are damaged ({error})"));
                context.damaged(error.at(Place::Byte(offset + place.start as u64)))?;
            }
        }
        Ok(())
    }

    fn take_other(&mut self, event: &[u8]) -> Result<()> {
        let Ok(fields) = Fields::read(&mut Scanner::new(event, 0)) else { return Ok(()) };
        let argument = |key| {
            let text = field(fields.args, key).filter(|text| !text.is_empty());
            text.map(|text| unescaped(text).into_owned())
        };
        match fields.name {
            b"thread_name" => {
                let track = self.track_of(&fields);
                self.tracks[track].name = argument("name");
            }
            b"process_name" => self.process_of(&fields).name = argument("name"),
            b"process_labels" => self.process_of(&fields).labels = argument("labels"),
            b"Profile" | b"ProfileChunk" | b"CpuProfile" => {
                let track = self.track_of(&fields);
                self.profiles.add(&fields, track)?;
            }
            _ if fields.phase != b"P" => {}
            _ if stack_of(event).is_some() => {
                let track = self.track_of(&fields);
                self.samples.add(event, b"", track);
            }
            _ => self.unread.add(fields.phase),
        }
        Ok(())
    }

    /// Takes the text of the list `samples`, which stands beside the events.
    pub(super) fn take_samples(&mut self, list: &[u8]) -> Result<(), Stop> {
        let mut scanner = Scanner::new(list, 0);
        scanner.open(b'[')?;
        while scanner.has_more(b']')? {
            let sample = scanner.value()?;
            let fields = Fields::read(&mut Scanner::new(sample, 0))?;
            // These samples need not name their process.
            let by_id = self.tracks_by_id.get(&*unescaped(fields.thread));
            let track = match by_id.filter(|_| fields.process.is_empty()) {
                Some(&track) => track,
                None => self.track_of(&fields),
            };
            self.samples.add(sample, fields.name, track);
        }
        Ok(())
    }

    fn process_of(&mut self, fields: &Fields<'_>) -> &mut Process {
        self.processes.entry(unescaped(fields.process).into_owned()).or_default()
    }

    fn track_of(&mut self, fields: &Fields<'_>) -> usize {
        let mut key = Vec::new();
        fields.thread_key(&mut key);
        self.track_number(&key) as usize
    }

    fn track_number(&mut self, key: &[u8]) -> u32 {
        *self.track_numbers.entry(key.to_vec()).or_insert_with(|| {
            let mut ids = key.splitn(2, |&byte| byte == 0).map(|id| unescaped(id).into_owned());
            let process = ids.next().unwrap_or_default();
            let id = ids.next().unwrap_or_default();
            self.tracks_by_id.entry(id.clone()).or_insert(self.tracks.len());
            self.tracks.push(Track {
                process,
                id,
                name: None,
                spans: Spans::default(),
                include: None,
            });
            self.tracks.len() as u32 - 1
        })
    }

    /// Empties the tracks that repeat others. Names may come last, so this waits for the end.
    pub(super) fn drop_copied_tracks(&mut self) {
        let mut indexes = Vec::new();
        let mut names = Vec::new();
        for (index, track) in self.tracks.iter().enumerate().filter(|it| !it.1.spans.is_empty()) {
            let process = self.processes.get(&track.process).and_then(|it| it.name.as_deref());
            let thread = track.name.as_deref().unwrap_or_default();
            indexes.push(index);
            names.push(TrackName { process: process.unwrap_or_default(), thread });
        }
        for (index, is_copy) in indexes.into_iter().zip(copied_tracks(&names)) {
            if is_copy {
                self.tracks[index].spans = Spans::default();
            }
        }
    }

    /// The thread that a track stands for.
    pub(super) fn thread(&self, track: &Track) -> Thread {
        let mut thread = Thread::new(track.name.as_deref(), Some(&track.id));
        if let Some(Process { name, labels }) = self.processes.get(&track.process) {
            thread.process_name = match (name, labels) {
                (Some(name), Some(labels)) => Some(format!("{name} {labels}")),
                _ => name.clone().or_else(|| labels.clone()),
            };
        }
        if track.process.is_empty() { thread } else { thread.in_process(&track.process) }
    }
}
