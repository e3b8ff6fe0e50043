//! Files that people pass by mistake, and what to do about each.

use memchr::memmem;
use pconv_model::recorders;
use prost::Message;

use crate::error::excerpt;
use crate::pickle::PICKLE_START;
use crate::{Error, Source};

const LEGACY_PPROF: &str =
    "this is one of pprof's old formats; run `pprof -proto PROGRAM FILE | pconv`";

const MEMRAY: &str = "this is a memray capture; run \
    `memray transform gprof2dot --leaks -o memory.json FILE && pconv memory.json` for what was never \
    freed, or without --leaks for the peak. To find a leak, record with `{MEMRAY}`";

const TRACEMALLOC: &str = "this is a tracemalloc snapshot; run `python -c \"import sys, tracemalloc; \
    print('# pconv event=bytes unit=bytes'); [print(';'.join(map(str, s.traceback)), s.size) for s in \
    tracemalloc.Snapshot.load(sys.argv[1]).statistics('traceback')]\" FILE | pconv`";

const FLAME_GRAPH: &str = "this is a flame graph SVG, a picture that leaves out the small frames; pass \
    the profile that it was drawn from, or record one, as with \
    `{PY_SPY}` or `{PERF}`";

const PERFETTO: &str = "this is a trace in Perfetto's protobuf format; run \
    `traceconv json FILE trace.json && pconv trace.json`";

const STACKPROF: &str = "this is stackprof's own format; run `stackprof --stackcollapse FILE | pconv` \
    or, if it was recorded without `raw: true`, `stackprof --callgrind FILE | pconv`";

/// What to do with a folder that Apple's Instruments has saved.
pub const INSTRUMENTS_ADVICE: &str = "this is an Instruments recording; run `xctrace export --input \
    FILE.trace --xpath '/trace-toc/*/data/table[@schema=\"time-profile\"]' | inferno-collapse-xctrace \
    | pconv`";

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
    (b"v8-version,", "this is the log of `node --prof`; record with `{NODE}` instead"),
    (
        b"JAVA PROFILE 1.",
        "this is a Java heap dump, which has no calls; record with \
         `{JFR}`",
    ),
    (b"memray\0", MEMRAY),
    (b"\x04\x08{", STACKPROF),
    (
        b"\xdc\xdfJSLB",
        "this is the Firefox Profiler's binary format; have samply write JSON, with \
         `{SAMPLY}`",
    ),
    (
        b"Weight\tSelf Weight\t",
        "this is a call tree copied from Instruments; run `stackcollapse-instruments.pl FILE | pconv`",
    ),
    (b"\x7fELF", "this is a program, not a profile; run `{PERF}`, and pass perf.data"),
    (b"\xfd7zXZ\0", "this is xz data; run `xz -dc FILE | pconv`"),
    (b"BZh91AY&SY", "this is bzip2 data; run `bzip2 -dc FILE | pconv`"),
    (b"\x89PNG", "this is a picture, not a profile; pass the file that the profiler wrote"),
    (b"digraph {", "this is a DOT graph, not a profile; pass the file that the profiler wrote"),
];

/// The error for one of these texts, with the command of each recorder that it names in braces.
pub(crate) fn error(advice: &str) -> Error {
    let mut text = advice.to_owned();
    for (name, recorder) in [
        ("{CPROFILE}", recorders::CPROFILE),
        ("{PY_SPY}", recorders::PY_SPY),
        ("{MEMRAY}", recorders::MEMRAY),
        ("{NODE}", recorders::NODE),
        ("{NODE_HEAP}", recorders::NODE_HEAP),
        ("{JFR}", recorders::JFR),
        ("{PERF}", recorders::PERF),
        ("{SAMPLY}", recorders::SAMPLY),
    ] {
        text = text.replace(name, &recorder.to_string());
    }
    Error::new(text)
}

/// Says what the input is, if it is certainly not a profile that pconv reads.
pub(crate) fn recognise(source: &Source<'_>) -> Option<&'static str> {
    let text = source.text_head();
    let starts_with = |magic| source.head().starts_with(magic) || text.starts_with(magic);
    if let Some((_, advice)) = MAGIC.iter().find(|(magic, _)| starts_with(magic)) {
        return Some(advice);
    }
    if let Some(advice) = recognise_binary(source.head()).or_else(|| recognise_markup(text)) {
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
    if source.head_lines().take(100).any(|line| line.starts_with(b"Timer unit: ")) {
        return Some(
            "this is the report of line_profiler, which has no call graph; record with \
             `{CPROFILE}`",
        );
    }
    if source.head_lines().take(100).any(|line| line.ends_with(b" allocations from stack")) {
        return Some(
            "this is the output of bcc's memleak, whose reports repeat each other; record with \
             `bpftrace -e 'uprobe:libc:malloc { @bytes[ustack] = sum(arg0); }' -c ./app`",
        );
    }
    let is_report_heading = |at: usize| {
        let line_start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
        text[line_start..at].trim_ascii().is_empty()
    };
    memmem::find(text, b"ncalls  tottime  percall  cumtime")
        .is_some_and(is_report_heading)
        .then_some(
            "this is the text report of pstats, which has no call graph; save a dump with \
         `{CPROFILE}` or `Stats.dump_stats`",
        )
}

/// Binary formats whose start is not always the same.
fn recognise_binary(head: &[u8]) -> Option<&'static str> {
    let starts_with = |name: &[u8]| memmem::find(&head[..head.len().min(32)], name).is_some();
    match head {
        // The version follows.
        [b'M', b'O', b'J', ..b'\t' | 0x0b..b' ', ..] => {
            Some("this is Austin's binary format; run `mojo2austin FILE out.txt && pconv out.txt`")
        }
        // An LZ4 frame, whose first bytes are stored as they are.
        [0x04, 0x22, 0x4d, 0x18, ..] if starts_with(b"memray") => Some(MEMRAY),
        [0x04, 0x22, 0x4d, 0x18, ..] => Some("this is LZ4 data; run `lz4 -dc FILE | pconv`"),
        [PICKLE_START, ..] if starts_with(b"\x0btracemalloc\x94") => Some(TRACEMALLOC),
        [PICKLE_START, ..] if starts_with(b"ctracemalloc\n") => Some(TRACEMALLOC),
        _ => is_perfetto(head).then_some(PERFETTO),
    }
}

/// The fields by which a packet of Perfetto's differs from pprof's first message, and from text.
#[derive(Message)]
struct TracePacket {
    #[prost(uint64, optional, tag = "8")]
    timestamp: Option<u64>,
    #[prost(uint32, optional, tag = "10")]
    sequence: Option<u32>,
}

/// A trace is nothing but packets, each in field 1.
fn is_perfetto(head: &[u8]) -> bool {
    const ENOUGH_PACKETS: usize = 8;
    let is_binary = head.iter().take(1000).any(|&byte| byte < b'\t');
    let mut rest = head;
    let mut has_telling_field = false;
    for _ in 0..ENOUGH_PACKETS {
        let Some(mut packet) = rest.strip_prefix(b"\n") else {
            return is_binary && has_telling_field && rest.is_empty();
        };
        let Ok(length) = prost::decode_length_delimiter(&mut packet) else { return false };
        // The head may end inside a packet.
        let Some((packet, after)) = packet.split_at_checked(length) else { break };
        let Ok(packet) = TracePacket::decode(packet) else { return false };
        has_telling_field |= packet.timestamp.is_some() || packet.sequence.is_some();
        rest = after;
    }
    is_binary && has_telling_field
}

fn recognise_markup(text: &[u8]) -> Option<&'static str> {
    let start = text.trim_ascii_start();
    let starts_with = |tag: &str| {
        start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()))
    };
    let has = |part: &str| memmem::find(text, part.as_bytes()).is_some();
    if starts_with("<!DOCTYPE html") || starts_with("<html>") || starts_with("<html ") {
        Some("this is a web page, not a profile; pass the file that it was made from")
    } else if !(starts_with("<?xml ") || starts_with("<svg ") || starts_with("<trace-")) {
        None
    } else if has("<trace-query-result") {
        Some("this is an export from Instruments; run `inferno-collapse-xctrace FILE | pconv`")
    } else if has("<trace-toc") {
        Some(INSTRUMENTS_ADVICE)
    } else if has("<svg") && (has("lame graph") || has("lame Graph") || has("id=\"frames\"")) {
        Some(FLAME_GRAPH)
    } else if has("<svg") {
        Some("this is an SVG picture, not a profile; pass the file that the profiler wrote")
    } else {
        None
    }
}

/// Says what JSON is, if its keys show a format that pconv does not read.
pub(crate) fn foreign_json(source: &Source<'_>) -> Option<&'static str> {
    if source.has_json_key(&["schema"]) {
        None
    } else if source.has_json_key(&["snapshot"]) {
        Some("this is a V8 heap snapshot, which has no calls; record with `{NODE_HEAP}`")
    } else if source.has_json_key(&["gc_samples", "missed_samples"]) {
        Some(STACKPROF)
    } else if source.has_json_key(&["elapsed_time_sec", "alloc_samples"]) {
        Some(
            "this is a Scalene profile, whose figures are by line; view it with \
             `scalene view --cli FILE`, or record with `{PY_SPY}`",
        )
    } else {
        None
    }
}

/// The error for an input that no format claims.
pub(crate) fn unknown_format(source: &Source<'_>) -> Error {
    let text = source.text_head();
    let count = |byte| memchr::memchr_iter(byte, text).count();
    let is_half_zeros =
        count(0) > 1 && (text.len() * 2 / 5..text.len() * 3 / 5).contains(&count(0));
    let start = excerpt(source.head_lines().next().unwrap_or(text));
    Error::new(if is_half_zeros {
        "this looks like UTF-16 with no byte order mark; save it as UTF-8".to_owned()
    } else {
        let start = if count(0) > 0 { "with binary data".to_owned() } else { start };
        format!(
            "unknown format, starting {start}; pass the file that the profiler wrote. \
             `pconv formats` lists what is read, and -f FORMAT shows where reading as one fails"
        )
    })
}
