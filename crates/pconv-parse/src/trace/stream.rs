//! Cuts the text into chunks for the workers, and takes their events in order.
//!
//! JSON cannot be cut safely without reading all that comes before, so a chunk starts where an event
//! probably does. Merging knows whether that guess was right. If it was not, merging drops the
//! worker's result and decodes the chunk again, from the start of the event that the cut went through.

use std::io::{self, Read};

use pconv_model::Keep;

use super::decoder::{Decoder, Halt};
use super::envelope::Envelope;
use super::recorded::Recorded;
use crate::chunks::{self, Chunk, MAX_RECORD_BYTES};
use crate::{Context, Error, Place, Result, Source, json, json_keys};

pub(super) fn read(source: Source<'_>, context: &mut Context) -> Result<(Recorded, Envelope)> {
    let head = source.text_head();
    let array = json_keys::array_start(head);
    let start = array.or_else(|| json_keys::start(head)).unwrap_or(0);
    json::warn_of_title(&head[..start], context);
    // Some writers put one event on each line, with no array around them.
    let has_no_array = array.is_none() && source.has_json_key(&["ph"]);

    let wants_labels = context.keep > Keep::Sums || !context.selection.labels.is_empty();
    let mut text = source.into_text();
    io::copy(&mut text.by_ref().take(start as u64), &mut io::sink())?;
    let mut stream = Stream {
        context,
        recorded: Recorded::default(),
        envelope: Envelope::default(),
        is_in_events: has_no_array,
        has_events: has_no_array,
        pending: Vec::new(),
        tried_length: 0,
        offset: start as u64,
    };
    let finished = chunks::process(
        text,
        |bytes| last_event_start(bytes).or(Some(bytes.len())),
        || Decoder::new(wants_labels),
        |decoder, chunk| decoder.decode(chunk.bytes, 0),
        |decoder, chunk| stream.merge(decoder, chunk),
    )?;
    stream.finish(&mut Decoder::new(wants_labels), finished.broken_off)
}

/// The offset of the last `{` that stands as it would between two events.
fn last_event_start(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr_iter(b'{', bytes).find(|&brace| follows_event(&bytes[..brace]))
}

fn follows_event(before: &[u8]) -> bool {
    let before = before.trim_ascii_end();
    before.strip_suffix(b",").unwrap_or(before).trim_ascii_end().ends_with(b"}")
}

struct Stream<'a> {
    context: &'a mut Context,
    recorded: Recorded,
    envelope: Envelope,
    is_in_events: bool,
    has_events: bool,
    /// Text that starts with an event which was not whole yet.
    pending: Vec<u8>,
    /// How long that text was then. Waiting for twice as much keeps the work on a huge event linear.
    tried_length: usize,
    /// Where in the input the text that has not been taken starts.
    offset: u64,
}

impl Stream<'_> {
    fn merge(&mut self, decoder: &mut Decoder, chunk: &Chunk<'_>) -> Result<()> {
        if self.pending.is_empty() {
            return self.take(decoder, chunk.bytes, self.is_in_events);
        }
        self.pending.extend_from_slice(chunk.bytes);
        if self.pending.len() < (2 * self.tried_length).min(MAX_RECORD_BYTES) {
            return Ok(());
        }
        let text = std::mem::take(&mut self.pending);
        self.take(decoder, &text, false)
    }

    /// Takes all whole events of `text`. `is_decoded` says that the decoder holds the first of them.
    fn take(&mut self, decoder: &mut Decoder, text: &[u8], mut is_decoded: bool) -> Result<()> {
        let mut taken = 0;
        while taken < text.len() {
            if !self.is_in_events {
                let Some(length) = self.envelope.find_events(&text[taken..]) else {
                    taken = text.len();
                    break;
                };
                taken += length;
                self.is_in_events = true;
                self.has_events = true;
            }
            if !std::mem::take(&mut is_decoded) {
                decoder.decode(text, taken);
            }
            self.recorded.take(decoder, text, self.offset, self.context)?;
            taken = decoder.end;
            match decoder.halt {
                Halt::EndOfText => break,
                Halt::EndOfEvents => self.is_in_events = false,
                Halt::BadEvent { start, cause } => self.damaged(cause, start)?,
                Halt::BadJson => {
                    self.damaged("bad JSON among the trace's events", taken)?;
                    let mut braces = memchr::memchr_iter(b'{', &text[taken..]);
                    let next = braces.find(|&brace| follows_event(&text[taken..taken + brace]));
                    taken = next.map_or(text.len(), |brace| taken + brace);
                }
            }
        }
        self.offset += taken as u64;
        self.pending.extend_from_slice(&text[taken..]);
        self.tried_length = self.pending.len();
        if self.tried_length >= MAX_RECORD_BYTES {
            let limit = MAX_RECORD_BYTES >> 20;
            let cause =
                format!("an event is over the limit of {limit} MiB; record fewer categories");
            return Err(Error::new(cause).at(Place::Byte(self.offset)));
        }
        Ok(())
    }

    fn damaged(&mut self, cause: &str, offset: usize) -> Result<()> {
        self.context.damaged(Error::new(cause).at(Place::Byte(self.offset + offset as u64)))
    }

    fn finish(
        mut self,
        decoder: &mut Decoder,
        broken_off: Option<Error>,
    ) -> Result<(Recorded, Envelope)> {
        let text = std::mem::take(&mut self.pending);
        self.take(decoder, &text, false)?;
        self.context.evidence.has_overflowed = self.envelope.has_overflowed;
        let place = Place::Byte(self.offset);
        if let Some(error) = broken_off {
            self.context.damaged(error)?;
        } else if !self.pending.is_empty() {
            self.context.damaged(Error::truncated("its last event is not whole").at(place))?;
        } else if self.envelope.is_in_member() {
            self.context.damaged(Error::truncated("its JSON is not closed").at(place))?;
        } else if !self.has_events && self.envelope.kept("samples").is_none() {
            return Err(Error::new("it has no array of events, so it is no Chrome trace"));
        } else if self.envelope.is_open() {
            // The format lets a bare array stay open, so that gets no warning.
            self.context.warn("its JSON is not closed, so the trace may be truncated");
        }
        Ok((self.recorded, self.envelope))
    }
}
