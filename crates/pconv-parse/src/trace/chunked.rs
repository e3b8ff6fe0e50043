//! V8's profiles in a trace: a `Profile` event, and then `ProfileChunk` events with the same id.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::fields::{Fields, nanoseconds};
use crate::cpuprofile::Recording;
use crate::json_scan::field;
use crate::{Context, Result, json};

#[derive(Default)]
pub(super) struct ChunkedProfiles {
    /// By process and id.
    chunks: BTreeMap<(Vec<u8>, Vec<u8>), Vec<Chunk>>,
    /// Each with the index of its track.
    whole: Vec<(usize, Recording)>,
}

struct Chunk {
    time: Option<i64>,
    track: usize,
    /// It is the `Profile` event. The others come from the sampler's thread, so only this one names
    /// the thread that was sampled.
    is_start: bool,
    /// It has the root of the call tree, which V8 sends only once.
    has_root: bool,
    data: Data,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    start_time: Option<f64>,
    end_time: f64,
    cpu_profile: Recording,
    time_deltas: Vec<f64>,
    lines: Vec<i64>,
    columns: Vec<i64>,
}

impl ChunkedProfiles {
    pub(super) fn add(&mut self, fields: &Fields<'_>, track: usize) -> Result<()> {
        let text = String::from_utf8_lossy(field(fields.args, "data").unwrap_or(b"{}"));
        let data: Data = json::decode(&text)?;
        // The developer tools write a whole profile into one event when they record Node.
        if fields.name == b"CpuProfile" {
            self.whole.push((track, data.cpu_profile));
            return Ok(());
        }
        let key = (fields.process.to_vec(), fields.id.to_vec());
        self.chunks.entry(key).or_default().push(Chunk {
            time: nanoseconds(fields.time),
            track,
            is_start: fields.name == b"Profile",
            has_root: text.contains("\"(root)\""),
            data,
        });
        Ok(())
    }

    /// The profiles that have samples, each with the index of its track.
    pub(super) fn into_recordings(self, context: &mut Context) -> Vec<(usize, Recording)> {
        let mut recordings = self.whole;
        let mut has_stray_samples = false;
        for chunks in self.chunks.into_values().flat_map(split_into_profiles) {
            if chunks.iter().any(|chunk| chunk.is_start || chunk.has_root) {
                recordings.push(join(chunks));
            } else {
                has_stray_samples |= chunks.iter().any(|it| it.data.cpu_profile.has_samples());
            }
        }
        if has_stray_samples {
            context.warn(
                "some samples are left out, since their profile began before the trace did and \
                 their stacks are not in it",
            );
        }
        recordings.retain(|(_, recording)| recording.has_samples());
        recordings
    }
}

/// A trace may start with the last chunks of an earlier profile, and an id may be used again.
fn split_into_profiles(mut chunks: Vec<Chunk>) -> Vec<Vec<Chunk>> {
    chunks.sort_by_key(|chunk| (chunk.time, !chunk.is_start));
    let awaits_start = |profile: &[Chunk]| {
        profile.iter().any(|chunk| chunk.has_root) && !profile.iter().any(|chunk| chunk.is_start)
    };
    let mut profiles: Vec<Vec<Chunk>> = Vec::new();
    for chunk in chunks {
        match profiles.last_mut() {
            Some(profile) if !chunk.is_start || awaits_start(profile) => profile.push(chunk),
            _ => profiles.push(vec![chunk]),
        }
    }
    profiles
}

/// There must be at least one chunk.
fn join(chunks: Vec<Chunk>) -> (usize, Recording) {
    let first = chunks.iter().find(|chunk| chunk.is_start).unwrap_or(&chunks[0]);
    let track = first.track;
    let start_time = first.data.start_time.unwrap_or(first.time.unwrap_or(0) as f64 / 1000.0);
    let mut whole = Recording::starting_at(start_time);
    for Chunk { data, .. } in chunks {
        whole.note_positions(&data.cpu_profile, &data.lines, &data.columns);
        whole.append(data.cpu_profile, &data.time_deltas, data.end_time);
    }
    (track, whole)
}
