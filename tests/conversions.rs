//! Every fixture through detection and through every writer.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Runner, Scratch, assert_close, fixture, fixtures_in, pconv, public_files};

/// Each folder of profiles with their format. With none, a file's ending tells the test.
const FOLDERS: [(&str, Option<&str>); 8] = [
    ("callgrind", Some("callgrind")),
    ("cases", None),
    ("collapsed", Some("collapsed")),
    ("cpuprofile", Some("cpuprofile")),
    ("perf", Some("perf")),
    ("pprof", Some("pprof")),
    ("pstats", Some("pstats")),
    ("yappi", None),
];

/// The outputs that pconv reads back, by `-f` name and file name.
const PROFILES: [(&str, &str); 6] = [
    ("callgrind", "out.callgrind"),
    ("collapsed", "out.folded"),
    ("json", "out.json"),
    ("pprof", "out.pb.gz"),
    ("pstats", "out.pstats"),
    ("speedscope", "out.speedscope.json"),
];

/// The other outputs, each with something that it must hold. PNG is the SVG, drawn.
const VIEWS: [(&str, &str); 7] = [
    ("out.csv", "self_percent"),
    ("out.dot", "digraph"),
    ("out.flame.svg", "</svg>"),
    ("out.html", "</html>"),
    ("out.md", "| Self |"),
    ("out.svg", "</svg>"),
    ("out.txt", "Self %"),
];

/// Every fixture that is a profile, with its format.
pub(crate) fn profiles() -> Vec<(PathBuf, &'static str)> {
    let cases: Vec<Value> =
        serde_json::from_slice(&fs::read(fixture("cases/cases.json")).unwrap()).unwrap();
    let refused = cases.iter().filter(|case| case["expect"]["error"].is_string());
    let mut others: Vec<&str> = refused.map(|case| case["file"].as_str().unwrap()).collect();
    others.push("cases.json");
    let by_ending = |path: &Path| match path.extension().unwrap().to_str().unwrap() {
        "pstat" | "pstats" => "pstats",
        "callgrind" | "gz" => "callgrind",
        "folded" => "collapsed",
        "ystat" => "ystat",
        other => panic!("no format is known for .{other}"),
    };
    let files = FOLDERS.iter().flat_map(|&(folder, format)| {
        fixtures_in(folder).into_iter().map(move |path| (path, format))
    });
    files
        .filter(|(path, _)| !others.iter().any(|name| path.ends_with(name)))
        .map(|(path, format)| (path.clone(), format.unwrap_or_else(|| by_ending(&path))))
        .collect()
}

fn json(run: Runner) -> Value {
    run.words("-t json").succeeds().json()
}

/// The total and, by name, the self costs. Times are in seconds, whatever unit the file has.
pub(crate) struct Costs {
    pub(crate) total: f64,
    pub(crate) by_name: BTreeMap<String, f64>,
}

impl Costs {
    /// From what `-t json` prints.
    pub(crate) fn of(graph: &Value) -> Self {
        let scale = seconds_in(graph["event"]["unit"].as_str().unwrap());
        let functions = graph["functions"].as_array().unwrap().iter();
        let costs = functions.map(|f| (f["name"].as_str().unwrap(), f["self"].as_f64().unwrap()));
        Self::new(
            graph["total"].as_f64().unwrap() * scale,
            costs.map(|(n, cost)| (n, cost * scale)),
        )
    }

    pub(crate) fn new<'a>(total: f64, costs: impl IntoIterator<Item = (&'a str, f64)>) -> Self {
        let mut by_name = BTreeMap::new();
        for (name, cost) in costs.into_iter().filter(|&(_, cost)| cost != 0.0) {
            // Collapsed stacks have a stand-in for `;`, and pstats may add the object to a name.
            let name = name.replace('\u{37e}', ";");
            let name = name
                .strip_suffix(']')
                .and_then(|rest| rest.rsplit_once(" ["))
                .map_or(&*name, |(name, _)| name);
            *by_name.entry(name.to_owned()).or_default() += cost;
        }
        // As stacks, the time that yappi did not trace is a function's.
        by_name.remove("(untraced)");
        Self { total, by_name }
    }

    #[track_caller]
    pub(crate) fn assert_equal(&self, expected: &Self, what: &str) {
        let tolerance = expected.total.abs() * 1e-9;
        assert_close(self.total, expected.total, tolerance, &format!("{what}: the total"));
        for name in self.by_name.keys().chain(expected.by_name.keys()) {
            let [ours, theirs] = [self, expected].map(|c| c.by_name.get(name).map_or(0.0, |&c| c));
            assert_close(ours, theirs, tolerance, &format!("{what}: {name}"));
        }
    }
}

/// The length of a unit of time, and 1 for other units.
pub(crate) fn seconds_in(unit: &str) -> f64 {
    match unit {
        "milliseconds" => 1e-3,
        "microseconds" => 1e-6,
        "10ns" => 1e-8,
        "nanoseconds" => 1e-9,
        _ => 1.0,
    }
}

/// Converts an input that has no name, and checks what each output has kept.
fn check(input: &Path, format: &str) {
    let scratch = Scratch::new();
    let names = PROFILES.iter().map(|(_, name)| name).chain(VIEWS.iter().map(|(name, _)| name));
    let run = pconv().within(scratch.root()).args(names.flat_map(|name| ["-o", name]));
    run.stdin(fs::read(input).unwrap()).succeeds();

    let named = || pconv().arg(input).args(["-f", format]);
    let original = json(named());
    for (target, name) in PROFILES {
        let what = format!("{} as {target}", input.display());
        let written = || pconv().stdin(fs::read(scratch.path(name)).unwrap());
        let mut converted = json(written());
        if (format, target) == ("perf", "collapsed") {
            // These are written as other collapsers write them, with no word on the unit.
            converted["event"] = original["event"].clone();
        }
        Costs::of(&converted).assert_equal(&Costs::of(&original), &what);
        if target == format || target == "json" {
            assert_same_profile(&written, &named, &what);
        }
    }
    for (name, mark) in VIEWS {
        assert!(scratch.read(name).contains(mark), "{} as {name}", input.display());
    }
    let rows: Vec<BTreeMap<String, String>> = csv::Reader::from_path(scratch.path("out.csv"))
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect();
    let functions = original["functions"].as_array().unwrap();
    let in_csv = rows.iter().map(|row| row["self"].parse::<f64>().unwrap()).sum();
    let sum: f64 = functions.iter().map(|function| function["self"].as_f64().unwrap()).sum();
    assert_eq!(rows.len(), functions.len(), "{} as csv", input.display());
    assert_close(in_csv, sum, sum.abs() * 1e-9, &format!("{} as csv", input.display()));
}

/// Compares the figures by function and by call, and those of the first and the last event by line
/// and by stack.
fn assert_same_profile(copy: &dyn Fn() -> Runner, input: &dyn Fn() -> Runner, what: &str) {
    let [a, b] = [copy, input].map(|run| json(run()));
    for field in ["/event", "/total", "/functions", "/calls", "/profile/events"] {
        assert!(a.pointer(field).unwrap() == b.pointer(field).unwrap(), "{what}: {field} differs");
    }
    let events = a["profile"]["events"].as_array().unwrap();
    for event in events.iter().step_by((events.len() - 1).max(1)) {
        let event = ["--event", event["name"].as_str().unwrap()];
        let [a, b] = [copy, input].map(|run| {
            let lines = run().args(event).words("--group-by line -t csv").succeeds().stdout;
            let stacks =
                a["profile"].get("stacks").map(|_| run().args(event).words("-t collapsed"));
            (lines, stacks.map(|stacks| stacks.succeeds().stdout))
        });
        assert!(a == b, "{what}: the lines or stacks of {event:?} differ");
    }
}

fn check_all(is_wanted: impl Fn(&str) -> bool) {
    let inputs: Vec<_> = profiles().into_iter().filter(|(_, format)| is_wanted(format)).collect();
    assert!(!inputs.is_empty());
    inputs.iter().for_each(|(input, format)| check(input, format));
}

#[test]
fn every_callgrind_fixture_converts_to_everything() {
    check_all(|format| format == "callgrind");
}

#[test]
fn every_pstats_fixture_converts_to_everything() {
    check_all(|format| format == "pstats");
}

#[test]
fn every_other_fixture_converts_to_everything() {
    check_all(|format| !matches!(format, "callgrind" | "pstats"));
}

#[test]
fn other_projects_files_convert_to_everything() {
    let folders = [
        ("axe", "axe"),
        ("callgrind", "callgrind"),
        ("collapsed", "collapsed"),
        ("cpuprofile", "cpuprofile"),
        ("dtrace", "dtrace"),
        ("gprof", "prof"),
        ("gprof2dot-json", "json"),
        ("perf", "perf"),
        ("pstats", "pstats"),
        ("sleepy", "sleepy"),
        ("speedscope", "speedscope"),
    ];
    let without_samples = ["empty.callgrind", "issue88.prof"];
    for (folder, format) in folders {
        let files = public_files(folder).into_iter();
        files
            .filter(|file| !without_samples.iter().any(|name| file.ends_with(name)))
            .for_each(|file| check(&file, format));
    }
}

#[test]
fn a_speedscope_file_keeps_its_lines_and_events() {
    let scratch = Scratch::new();
    let input = r#"{"$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": "py-spy@0.4.0", "activeProfileIndex": 1,
        "shared": {"frames": [{"name": "f", "file": "a.py", "line": 3},
                              {"name": "f", "file": "a.py", "line": 4}]},
        "profiles": [
          {"type": "sampled", "name": "t", "unit": "seconds", "startValue": 0, "endValue": 1,
           "samples": [[0], [0, 1]], "weights": [0.25, 0.75]},
          {"type": "sampled", "name": "m", "unit": "bytes", "startValue": 0, "endValue": 64,
           "samples": [[1]], "weights": [64]}]}"#;
    check(&scratch.write("in", input), "speedscope");
}

#[test]
fn a_differential_file_keeps_both_weights_unless_one_is_picked() {
    let input = "m;old 4 0\nm 1 2.5\nm;new 0 3\nm;old 1 0\n";
    let written = |flags| pconv().words("-t collapsed").words(flags).stdin(input).succeeds();
    assert_eq!(written("").text(), "m 1 2.5\nm;new 0 3\nm;old 5 0\n");
    assert_eq!(written("--hide new").text(), "m 1 5.5\nm;old 5 0\n");
    assert_eq!(written("--event after").says("picks before").text(), "m 2.5\nm;new 3\n");
}

#[test]
fn fractions_and_large_counts_survive() {
    let scratch = Scratch::new();
    check(&scratch.write("fractions", "a;b 0.125\na 2.5\n"), "collapsed");
    let large = "events: Ir\nfn=a\n1 90000000000000\ncfn=b\ncalls=5000000000 1\n1 7\nfn=b\n1 7\n";
    let large = scratch.write("large", large);
    check(&large, "callgrind");
    let pstats = pconv().arg(large).words("-t pstats").succeeds().stdout;
    assert_eq!(pconv().stdin(pstats).graph().function("b").calls, Some(5_000_000_000));
}

#[test]
fn what_was_unknown_or_estimated_stays_so() {
    let through = |input: &str, format: &str| {
        pconv().stdin(pconv().args([input, "-t", format]).succeeds().stdout).graph()
    };
    for format in ["pstats", "callgrind"] {
        let graph = through("fixtures/cases/f01-recursion.folded", format);
        assert!(graph.functions.iter().all(|function| function.calls.is_none()), "{format}");
    }
    for format in ["pstats", "pprof", "speedscope", "collapsed"] {
        let graph = through("fixtures/cases/c02-mutual-recursion.callgrind", format);
        assert!(!graph.function("term").exact, "{format}");
    }
}

#[test]
fn each_output_says_once_what_it_cannot_hold() {
    let (edges, stacks) = ("fixtures/callgrind/xdebug.cachegrind", "fixtures/pprof/cpu.pb.gz");
    let cases: [(&str, &str, &[&str]); 11] = [
        (edges, "json", &[]),
        (edges, "callgrind", &[]),
        (edges, "pstats", &["costs by line", "--event picks Memory_(bytes)"]),
        (edges, "pprof", &["call counts"]),
        ("fixtures/callgrind/plain.callgrind", "pprof", &["call counts", "estimated paths"]),
        (edges, "collapsed", &["call counts", "events other than"]),
        (edges, "speedscope", &["call counts", "events other than"]),
        (stacks, "pprof", &[]),
        (stacks, "callgrind", &["whole stacks", "1 for every call count"]),
        (stacks, "pstats", &["whole stacks", "objects", "1 for every call count"]),
        (stacks, "csv", &["callers", "events other than cpu"]),
    ];
    let scratch = Scratch::new();
    for (input, format, losses) in cases {
        let run = || pconv().arg(crate::support::root().join(input)).within(scratch.root());
        let twice = run().args(["-t", format]).words("-o first -o second").succeeds().stderr;
        assert_eq!(twice.lines().count(), losses.len().min(1), "{input} as {format}: {twice}");
        assert!(losses.iter().all(|loss| twice.contains(loss)), "{input} as {format}: {twice}");
        assert_eq!(run().args(["-q", "-t", format]).succeeds().stderr, "");
    }
}

#[test]
fn speedscope_gets_no_negative_weights() {
    let run = pconv().words("-t speedscope").stdin("a;b -3\na;c 5\n").succeeds();
    assert_eq!(run.says("negative costs").json()["profiles"][0]["weights"], serde_json::json!([5]));
}

#[test]
fn formats_lists_what_is_read_and_written() {
    let listed = pconv().words("formats -t json").succeeds().json();
    let text = pconv().arg("formats").succeeds();
    let entry = |name: &str| {
        assert!(text.text().contains(&format!("\n{name} ")), "{name}");
        listed["formats"].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap()
    };
    assert!(profiles().iter().all(|(_, format)| entry(format)["read"] == true));
    assert!(PROFILES.iter().all(|(format, _)| entry(format)["written"] == true));
    assert_eq!([&entry("perf")["written"], &entry("svg")["read"]], [false, false]);
    assert_eq!(entry("pstats")["keeps"], serde_json::json!(["calls"]));
}
