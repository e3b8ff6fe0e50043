//! perf.data against what `perf script` prints for it.
//!
//! The fixtures are recordings of till.c. Its stripped binary, its debug file and its JIT map lie beside
//! them, and `till.other` is another build of it.

use std::collections::BTreeMap;
use std::fs;

use super::costs;
use crate::support::{Runner, Scratch, fixture, pconv, program, require_perf, require_tool};

const BUILD_ID: &str = "93/51f92d618e2502179462943d87771ba6b1cdca";

fn bytes_of(name: &str) -> Vec<u8> {
    fs::read(fixture(&format!("perf-data/{name}"))).unwrap()
}

/// pconv with a build-id cache that has these fixtures under these names.
fn with_cache(cache: &Scratch, files: &[(&str, &str)]) -> Runner {
    for (name, source) in files {
        cache.write(&format!(".build-id/{BUILD_ID}/{name}"), bytes_of(source));
    }
    pconv().env("PERF_BUILDID_DIR", cache.root())
}

fn with_all_cached(cache: &Scratch) -> Runner {
    with_cache(cache, &[("elf", "till"), ("debug", "till.debug")])
}

#[test]
fn functions_and_figures_equal_those_of_the_script() {
    let cache = Scratch::new();
    for (name, flags) in [
        ("chains", ""),
        ("chains", "--event samples --keep-threads"),
        ("two-events", ""),
        ("two-events", "--event cpu-clock/period=2000000/u"),
    ] {
        let read = |ending| {
            let file = format!("fixtures/perf-data/{name}.{ending}");
            with_all_cached(&cache).arg(file).words(flags).graph()
        };
        assert_eq!(read("data"), read("perf.txt"), "{name} {flags}");
    }
}

#[test]
fn figures_equal_those_of_perf_report() {
    let cache = Scratch::new();
    let chains = || with_all_cached(&cache).arg("fixtures/perf-data/chains.data");
    assert_eq!(chains().graph().total, 20_020_020.0);
    let graph = chains().words("--event samples").graph();
    let own = ["py::total:/srv/demo/till.py", "add", "scan"].map(|name| costs(&graph, name).0);
    assert_eq!(own, [9.0, 6.0, 5.0]);
}

#[test]
fn a_debug_file_alone_has_the_symbols() {
    let cache = Scratch::new();
    let piped = with_cache(&cache, &[("debug", "till.debug")]).stdin(bytes_of("chains.data"));
    assert_eq!(costs(&piped.words("--event samples").graph(), "add").0, 6.0);
}

#[test]
fn a_binary_that_is_missing_or_of_another_build_is_not_used() {
    let folder = Scratch::new();
    let recording = folder.write("perf.data", bytes_of("chains.data"));
    let read = || with_cache(&folder, &[]).arg(&recording).words("--event samples");
    read().succeeds().says("/srv/demo/till: no such binary").says("/tmp/perf-");
    folder.write("till", bytes_of("till.other"));
    read().succeeds().says("/srv/demo/till: the build id differs");
    let graph = read().graph();
    assert_eq!(costs(&graph, "[till]").0, 11.0);
    assert!(!graph.has("add") && !graph.has("checkout"));
}

#[test]
fn a_stream_is_read_from_a_pipe() {
    let graph = pconv().stdin(bytes_of("stream.data")).words("--event cpu-clock").graph();
    assert_eq!((graph.total, costs(&graph, "the child").1), (18e6, 4e6));
}

#[test]
fn cut_and_damaged_recordings_are_refused() {
    let whole = bytes_of("chains.data");
    for cut in [50, 120, 2_000, whole.len() - 1] {
        pconv().stdin(&whole[..cut]).exits(1).says("truncated");
    }
    let stream = bytes_of("stream.data");
    pconv().stdin(&stream[..stream.len() - 3]).exits(1).says("truncated").says("byte ");

    let field =
        |bytes: &[u8], at: usize| usize::from(u16::from_le_bytes([bytes[at], bytes[at + 1]]));
    let mut damaged = whole.clone();
    let data = field(&whole, 40);
    damaged[data + 6..data + 8].fill(0);
    pconv().stdin(damaged).exits(1).says(&format!("byte {data}: a record is damaged"));

    // Attributes of a size that no version has, and sections that lie in the header.
    let features = data + field(&whole, 48);
    let descriptions = field(&whole, features + 16);
    for (at, value, message) in [
        (field(&whole, 24) + 4, 108u16, "its header is damaged"),
        (descriptions + 12, 108, "at its end are damaged"),
        (40, 8, "its header is damaged"),
        (features, 8, "at its end are damaged"),
    ] {
        let mut damaged = whole.clone();
        damaged[at..at + 2].copy_from_slice(&value.to_le_bytes());
        pconv().stdin(damaged).exits(1).says(message);
    }

    // A killed perf leaves the size of the data at zero, and writes nothing after it.
    let mut killed = bytes_of("two-events.data");
    killed.truncate(field(&killed, 40) + field(&killed, 48));
    killed[48..56].fill(0);
    pconv().stdin(killed.clone()).exits(1).says("killed");
    assert_eq!(pconv().stdin(killed).words("--lenient --event cpu-clock").graph().total, 18e6);
}

#[test]
fn dwarf_stacks_with_no_perf_are_an_error_that_says_so() {
    let without_perf = pconv().env("PATH", Scratch::new().root());
    let run = without_perf.arg("fixtures/perf-data/dwarf.data").exits(1);
    run.says("DWARF").says("perf is not installed");
}

/// An older perf gives some of the stubs that call into libraries a wrong name or none.
fn with_stubs_alike(stacks: BTreeMap<String, f64>) -> BTreeMap<String, f64> {
    let mut merged = BTreeMap::new();
    for (stack, weight) in stacks {
        let is_stub = |name: &str| name.contains("@plt") || name.split(' ').next() == Some("_init");
        let names: Vec<_> =
            stack.split(';').map(|it| if is_stub(it) { "stub" } else { it }).collect();
        *merged.entry(names.join(";")).or_default() += weight;
    }
    merged
}

#[test]
fn fresh_recordings_equal_their_scripts() {
    if !(require_tool("g++") && require_tool("objcopy") && require_perf()) {
        return;
    }
    let home = Scratch::new();
    let tool = |name: &str| program(name).within(home.root()).env("HOME", home.root());
    let flags = "-O1 -fno-omit-frame-pointer -fno-optimize-sibling-calls -pthread -o stock";
    tool("g++").words(flags).arg(fixture("programs/stock.cpp")).succeeds();
    tool("objcopy").words("--only-keep-debug stock symbols").succeeds();
    tool("objcopy").words("--strip-all --add-gnu-debuglink=symbols stock").succeeds();

    for (options, is_piped) in [
        ("-g", false),
        ("-N", false),
        ("-g -N --buildid-mmap", true),
        ("-N -F 999 --call-graph dwarf,2048", false),
        ("-g -N -z", true),
    ] {
        tool("perf")
            .words(&format!("record -q -o perf.data -e cpu-clock {options} ./stock 100"))
            .succeeds();
        let script = tool("perf").words("script -i perf.data").succeeds().stdout;
        let read = |command: Runner| {
            let collapsed = command.words("-t collapsed --keep-threads").succeeds();
            with_stubs_alike(super::parse_stacks(collapsed.text()))
        };
        let direct = pconv().within(home.root()).env("HOME", home.root());
        let direct = if is_piped {
            direct.stdin(fs::read(home.path("perf.data")).unwrap())
        } else {
            direct.arg("perf.data")
        };
        let ours = read(direct);
        assert!(ours.keys().any(|stack| stack.contains("stock::")), "{options}");
        assert_eq!(ours, read(pconv().stdin(script)), "{options}");
    }
}
