//! perf.data against what `perf script` prints for it.
//!
//! The fixtures are recordings of till.c. Its stripped binary, its debug file and its JIT map lie beside
//! them, and `till.other` is another build of it. Those of arm64 are of abacus.c.

use std::collections::BTreeMap;
use std::fs;

use super::costs;
use crate::support::{Graph, Runner, Scratch, fixture, pconv, program, require_perf, require_tool};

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

/// The stack in which abacus.c takes its sample, with the line of each call.
const ABACUS: &str = "_start;checkout (/srv/abacus.c@32);price (/srv/abacus.c@25);\
                      total (/srv/abacus.c@20);add (/srv/abacus.c@12)";

fn stacks_by_line(command: Runner) -> BTreeMap<String, f64> {
    let run = command.words("-t collapsed --event samples --group-by line").succeeds();
    super::parse_stacks(run.text())
}

#[test]
fn arm64_is_unwound_past_signed_return_addresses() {
    let cut = ABACUS.replace("_start", "(truncated)");
    assert_eq!(
        stacks_by_line(pconv().arg("fixtures/perf-data/arm64-dwarf.data")),
        super::parse_stacks(&format!("abacus;{ABACUS} 1\nabacus;{cut} 1"))
    );
}

#[test]
fn the_caller_of_a_leaf_comes_from_the_link_register() {
    assert_eq!(
        stacks_by_line(pconv().arg("fixtures/perf-data/arm64-chain.data")),
        super::parse_stacks(&format!("abacus;{ABACUS} 1"))
    );
}

#[test]
fn the_addresses_of_samply_get_inlined_functions_and_lines() {
    // They count from the start of the binary, and a caller's is the last byte of its call.
    let profile = serde_json::json!({
        "meta": {"interval": 1, "preprocessedProfileVersion": 49},
        "libs": [{"path": fixture("perf-data/abacus")}],
        "threads": [{
            "samples": {"stack": [3]},
            "stackTable": {"frame": [0, 1, 2, 3], "prefix": [null, 0, 1, 2]},
            "frameTable": {"func": [0, 0, 0, 0], "address": [0x1e7, 0x29f, 0x25b, 0x208]},
            "funcTable": {"name": [0], "resource": [0]},
            "resourceTable": {"lib": [0]},
            "stringArray": ["0x0"],
        }],
    });
    let read = pconv().stdin(profile.to_string()).words("-t collapsed --group-by line").succeeds();
    let object = format!(" (in {})", fixture("perf-data/abacus").display());
    assert!(read.text().replace(&object, "").contains(&format!("\n{ABACUS} ")), "{}", read.text());
}

/// `perf inject --jit` of some versions writes such files.
#[test]
fn code_may_lie_past_the_end_of_its_segment() {
    const SIZES_OF_FIRST_SEGMENT: [usize; 2] = [96, 104];
    let folder = Scratch::new();
    let mut binary = bytes_of("abacus");
    for at in SIZES_OF_FIRST_SEGMENT {
        binary[at..at + 8].copy_from_slice(&64u64.to_le_bytes());
    }
    folder.write("abacus", binary);
    let recording = folder.write("perf.data", bytes_of("arm64-chain.data"));
    let stacks = stacks_by_line(pconv().arg(recording));
    assert_eq!(stacks, super::parse_stacks(&format!("abacus;{ABACUS} 1")));
}

#[test]
fn what_only_perf_can_unwind_is_an_error_without_it() {
    let mut recording = bytes_of("arm64-dwarf.data");
    let processor = recording.len() - 8;
    recording[processor..].copy_from_slice(b"riscv64\0");
    let run = pconv().env("PATH", Scratch::new().root()).stdin(recording).exits(1);
    run.says("DWARF").says("perf is not installed");
}

/// The self and total cost of each function, by its name and object.
///
/// glibc is left out, since its debug information may be installed and then adds inlined functions.
/// So are the stubs that call into libraries, to some of which an older perf gives a wrong name.
fn comparable_costs(graph: &Graph) -> BTreeMap<(String, String), (f64, f64)> {
    let mut costs = BTreeMap::new();
    for function in &graph.functions {
        let (name, object) = (function.name.clone(), function.object.clone().unwrap_or_default());
        let is_in_glibc =
            ["/libc.so", "/libm.so", "/ld-linux"].iter().any(|it| object.contains(it));
        let is_stub = name.contains("@plt") || name == "_init";
        if !is_in_glibc && !is_stub && name != "(truncated)" {
            costs.insert((name, object), (function.own, function.total));
        }
    }
    costs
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

    for (options, is_piped) in
        [("-g", false), ("-N", false), ("-g -N --buildid-mmap", true), ("-g -N -z", true)]
    {
        tool("perf")
            .words(&format!("record -q -o perf.data -e cpu-clock {options} ./stock 100"))
            .succeeds();
        let script = tool("perf").words("script -i perf.data").succeeds().stdout;
        let read = |command: Runner| comparable_costs(&command.arg("--keep-threads").graph());
        let direct = pconv().within(home.root()).env("HOME", home.root());
        let direct = if is_piped {
            direct.stdin(fs::read(home.path("perf.data")).unwrap())
        } else {
            direct.arg("perf.data")
        };
        let ours = read(direct);
        assert!(ours.keys().any(|(name, _)| name.contains("stock::")), "{options}");
        assert_eq!(ours, read(pconv().stdin(script)), "{options}");
    }
}
