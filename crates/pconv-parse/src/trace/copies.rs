//! The table of the spans that writers add as another view of time which the trace has already.
//! They stand on tracks of their own, so reading them would count that time twice.

use super::fields::Fields;
use crate::json_scan::field;

enum Copies {
    /// The spans of this category that pass the test.
    Spans(&'static str, fn(&Fields<'_>) -> bool),
    /// Whole tracks, told by the names of their process and thread. They are copies only where the
    /// trace has a track with the originals too.
    Tracks { is_copy: fn(TrackName<'_>) -> bool, is_original: fn(TrackName<'_>) -> bool },
}

const COPIES: &[Copies] = &[
    // clang's sums by name.
    Copies::Spans("", |span| span.name.starts_with(b"Total ") && has(span, "avg ms")),
    // PyTorch's profiler, Kineto, has a span for the whole run of each of its parts.
    Copies::Spans("Trace", |span| {
        span.name.starts_with(b"PyTorch Profiler") || has(span, "Op count")
    }),
    // It draws these again on the GPU's streams: the program's named ranges, its waits for the GPU,
    // and the kernels whose counters were read. Early versions wrote a capital A.
    Copies::Spans("gpu_user_annotation", |_| true),
    Copies::Spans("gpu_user_Annotation", |_| true),
    Copies::Spans("cuda_sync", |_| true),
    Copies::Spans("cuda_profiler_range", |_| true),
    // The time that recording took inside the calls to CUDA.
    Copies::Spans("overhead", |span| span.process == b"-1"),
    // Bazel lists the actions that held up the build.
    Copies::Spans("critical path component", |_| true),
    // TensorFlow 1 joins the streams of each GPU.
    Copies::Tracks {
        is_copy: |track| track.process.contains("/stream:all"),
        is_original: |track| track.process.contains("/stream:"),
    },
    // TensorFlow 2 and JAX group a device's kernels in several ways.
    Copies::Tracks {
        is_copy: |track| track.is_on_device() && GROUPS_OF_KERNELS.contains(&track.thread),
        is_original: |track| track.thread.starts_with("Stream #") || track.thread == "XLA Ops",
    },
    // A TPU has no streams, so there this track has the originals.
    Copies::Tracks {
        is_copy: |track| track.is_on_device() && track.thread == "XLA Ops",
        is_original: |track| track.thread.starts_with("Stream #"),
    },
];

const GROUPS_OF_KERNELS: [&str; 8] = [
    "Framework Name Scope",
    "Framework Ops",
    "Launch Stats",
    "Source code",
    "Steps",
    "TensorFlow Name Scope",
    "TensorFlow Ops",
    "XLA Modules",
];

/// The names that a trace gives to a track. One that it lacks is empty.
#[derive(Clone, Copy)]
pub(super) struct TrackName<'a> {
    pub(super) process: &'a str,
    pub(super) thread: &'a str,
}

impl TrackName<'_> {
    fn is_on_device(self) -> bool {
        self.process.contains("/device:")
    }
}

fn has(span: &Fields<'_>, argument: &str) -> bool {
    field(span.args, argument).is_some()
}

/// Whether a span repeats the time of others.
#[inline]
pub(super) fn is_copied_span(span: &Fields<'_>) -> bool {
    COPIES.iter().any(|row| match row {
        Copies::Spans(category, is_copy) => span.category == category.as_bytes() && is_copy(span),
        Copies::Tracks { .. } => false,
    })
}

/// For each of the tracks that have spans, whether it repeats others.
pub(super) fn copied_tracks(tracks: &[TrackName<'_>]) -> Vec<bool> {
    let mut copied = vec![false; tracks.len()];
    for row in COPIES {
        let Copies::Tracks { is_copy, is_original } = row else { continue };
        if tracks.iter().any(|&track| is_original(track) && !is_copy(track)) {
            for (is_copied, &track) in copied.iter_mut().zip(tracks) {
                *is_copied |= is_copy(track);
            }
        }
    }
    copied
}
