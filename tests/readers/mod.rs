//! The readers, on real files and on damaged ones.

mod advice;
mod callgrind;
mod damage;
mod detection;
mod events;
mod firefox;
mod jfr;
mod json;
mod listings;
mod names;
mod peers;
mod perf;
mod perf_data;
mod perf_dwarf;
mod pprof;
mod python;
mod reports;
mod source_maps;
mod threads;
mod trace;
mod trace_writers;
mod valgrind;
mod ystat;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use crate::support::{Graph, Runner, fixture, fixtures_in, pconv, public_files};

/// Each format, with its folder in `fixtures/` and among other projects' files.
const FORMATS: &[(&str, &str, Option<&str>)] = &[
    ("ystat", "yappi", None),
    ("pprof", "pprof", None),
    ("perf", "perf", Some("perf")),
    ("speedscope", "speedscope", Some("speedscope")),
    ("cpuprofile", "cpuprofile", Some("cpuprofile")),
    ("trace", "trace", None),
    ("firefox", "firefox", None),
    ("heapprofile", "heapprofile", None),
    ("importtime", "importtime", None),
    ("pyinstrument", "pyinstrument", None),
    ("gprof2dot-json", "gprof2dot-json", Some("gprof2dot-json")),
    ("prof", "gprof", Some("gprof")),
    ("axe", "vtune", Some("axe")),
    ("bpftrace", "bpftrace", None),
    ("bcc", "bcc", None),
    ("dtrace", "dtrace", Some("dtrace")),
    ("sleepy", "sleepy", Some("sleepy")),
    ("massif", "massif", None),
    ("dhat", "dhat", None),
];

/// Every sample, with the name of its format.
fn samples() -> impl Iterator<Item = (&'static str, PathBuf)> {
    FORMATS.iter().flat_map(|&(format, ours, theirs)| {
        let files = fixtures_in(ours).into_iter().chain(theirs.into_iter().flat_map(public_files));
        let is_of_format =
            move |file: &PathBuf| format != "ystat" || file.extension().unwrap() == "ystat";
        files.filter(is_of_format).map(move |file| (format, file))
    })
}

/// pconv on a file that shows the habits of one writer.
fn written(name: &str) -> Runner {
    pconv().arg(format!("fixtures/writers/{name}"))
}

/// A fixture that holds JSON, which may be compressed.
fn json_fixture(name: &str) -> serde_json::Value {
    let source = pconv_parse::Source::open(File::open(fixture(name)).unwrap(), 0).unwrap();
    serde_json::from_reader(std::io::BufReader::new(source.into_text())).unwrap()
}

/// Collapsed text as weights by stack.
fn parse_stacks(text: &str) -> BTreeMap<String, f64> {
    let mut stacks = BTreeMap::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        let (stack, weight) = line.rsplit_once(' ').unwrap();
        *stacks.entry(stack.to_owned()).or_default() += weight.parse::<f64>().unwrap();
    }
    stacks
}

#[track_caller]
fn stacks(command: Runner) -> BTreeMap<String, f64> {
    parse_stacks(command.words("-t collapsed --no-demangle").succeeds().text())
}

/// The self cost and total of a function.
#[track_caller]
fn costs(graph: &Graph, name: &str) -> (f64, f64) {
    let function = graph.function(name);
    (function.own, function.total)
}
