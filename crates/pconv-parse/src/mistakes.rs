//! Files that people pass by mistake, and what to do about each.

use memchr::memmem;

use crate::error::excerpt;
use crate::{Error, Source};

const LEGACY_PPROF: &str =
    "this is one of pprof's old formats; run `pprof -proto PROGRAM FILE | pconv`";

const AUSTIN_BINARY: &str = "this is Austin's binary format; run `mojo2austin FILE out.txt` first";

/// Magic numbers of files that are no profile, or not yet one.
const MAGIC: &[(&[u8], &str)] = &[
    (b"gmon\x01", "this is a raw gmon.out; run `gprof PROGRAM gmon.out | pconv`"),
    (b"gmon\0\0\0\x01", "this is a raw gmon.out; run `gprof PROGRAM gmon.out | pconv`"),
    (b"\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0", LEGACY_PPROF),
    (b"heap profile: ", LEGACY_PPROF),
    (b"heap_v2/", "this is a jemalloc profile; run `jeprof --collapsed PROGRAM FILE | pconv`"),
    (b"goroutine profile: total", LEGACY_PPROF),
    (b"threadcreate profile: total", LEGACY_PPROF),
    (b"--- mutex:", LEGACY_PPROF),
    (b"--- threadz ", LEGACY_PPROF),
    (b"--- heapz ", LEGACY_PPROF),
    (b"--- Thread ", LEGACY_PPROF),
    (b"--- contention", LEGACY_PPROF),
    (b"v8-version,", "this is the log of `node --prof`; record with `node --cpu-prof` instead"),
    (b"MOJ\x01", AUSTIN_BINARY),
    (b"MOJ\x02", AUSTIN_BINARY),
    (b"MOJ\x03", AUSTIN_BINARY),
    (b"\x7fELF", "this is a program, not a profile; run it under a profiler first"),
    (b"\xfd7zXZ\0", "this is xz data; run `xz -dc FILE | pconv`"),
    (b"BZh91AY&SY", "this is bzip2 data; run `bzip2 -dc FILE | pconv`"),
    (b"\x89PNG", "this is a picture, not a profile; pass the file that the profiler wrote"),
    (b"digraph {", "this is a DOT graph, not a profile; pass the file that the profiler wrote"),
];

/// Says what the input is, if it is certainly not a profile that pconv reads.
pub(crate) fn recognise(source: &Source<'_>) -> Option<&'static str> {
    let text = source.text_head();
    let starts_with = |magic| source.head().starts_with(magic) || text.starts_with(magic);
    if let Some((_, advice)) = MAGIC.iter().find(|(magic, _)| starts_with(magic)) {
        return Some(advice);
    }
    // JSON may break its lines as it likes, and binary formats have zeros.
    let is_one_line = memchr::memchr2(b'\n', 0, text).is_none() && !text.starts_with(b"{\r");
    if is_one_line && text.trim_ascii().contains(&b'\r') {
        return Some("its lines end in a lone carriage return; save it with LF or CRLF line ends");
    }
    let is_perf_report = |line: &[u8]| {
        line.starts_with(b"# Event count (approx.)") || line.starts_with(b"# Total Lost Samples")
    };
    if source.head_lines().take(100).any(is_perf_report) {
        return Some("this is the output of `perf report`; pass perf.data itself");
    }
    let is_flight_event = |line: &[u8]| line.starts_with(b"jdk.") && line.ends_with(b" {");
    if source.head_lines().take(3).any(is_flight_event) {
        return Some("this is the output of `jfr print`; pass the .jfr file itself");
    }
    let is_report_heading = |at: usize| {
        let line_start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
        text[line_start..at].trim_ascii().is_empty()
    };
    memmem::find(text, b"ncalls  tottime  percall  cumtime")
        .is_some_and(is_report_heading)
        .then_some(
            "this is the text report of pstats, which has no call graph; save a dump with \
         `python -m cProfile -o out.pstats …` or `Stats.dump_stats`",
        )
}

/// Says what JSON is, if its keys show a format that pconv does not read.
pub(crate) fn foreign_json(source: &Source<'_>) -> Option<&'static str> {
    if source.has_json_key(&["schema"]) {
        None
    } else if source.has_json_key(&["traceEvents"]) {
        Some(
            "this is a Chrome trace; open it in speedscope and export it, or record with \
             `node --cpu-prof`",
        )
    } else if source.has_json_key(&["snapshot"]) {
        Some("this is a V8 heap snapshot, which has no calls; use `node --cpu-prof`")
    } else if source.has_json_key(&["libs", "threads"]) {
        Some(
            "this is a profile for the Firefox Profiler, as samply writes; record with \
             `perf record -g` and pass what `perf script` prints",
        )
    } else {
        None
    }
}

/// The error for an input that none of the formats with these names claims.
pub(crate) fn unknown_format(source: &Source<'_>, names: &[&str]) -> Error {
    let text = source.text_head();
    let count = |byte| memchr::memchr_iter(byte, text).count();
    let is_half_zeros = (text.len() * 2 / 5..text.len() * 3 / 5).contains(&count(0));
    let start = excerpt(source.head_lines().next().unwrap_or(text));
    Error::new(if is_half_zeros {
        "this looks like UTF-16 with no byte order mark; save it as UTF-8".to_owned()
    } else {
        format!(
            "unknown format, starting {start}; pconv reads {}, and -f FORMAT shows where reading \
             as one of them fails",
            names.join(", ")
        )
    })
}
