//! massif and DHAT. The figures are those of `ms_print` and of DHAT's own summary, for stock.cpp.

use super::costs;
use crate::support::{pconv, read_fixture};

const MASSIF: &str = "fixtures/massif/stock.massif";
const DHAT: &str = "fixtures/dhat/stock.json";

fn massif(snapshots: &[(u64, &str, &str)]) -> String {
    let mut text = String::from("desc: (none)\ncmd: ./app\ntime_unit: i\n");
    for (number, (heap, kind, tree)) in snapshots.iter().enumerate() {
        text += &format!(
            "#-----------\nsnapshot={number}\n#-----------\ntime={number}\nmem_heap_B={heap}\n\
             mem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree={kind}\n{tree}"
        );
    }
    text
}

#[test]
fn massif_shows_the_peak_with_callers_above_callees() {
    let graph = pconv().arg(MASSIF).graph();
    assert_eq!(graph.total, 573_728.0);
    assert_eq!(costs(&graph, "shelf<long int>"), (400_000.0, 400_000.0));
    assert_eq!(graph.call("stock::restock()", "shelf<char>").total, 100_000.0);
    assert_eq!(costs(&graph, "[libstdc++.so.6.0.30]"), (72_704.0, 72_704.0));
    assert_eq!(graph.function("main").file.as_deref(), Some("stock.cpp"));

    let coarse = pconv().arg("fixtures/massif/threshold.massif").graph();
    assert_eq!((coarse.total, costs(&coarse, "(below threshold)").0), (573_728.0, 73_728.0));
}

#[test]
fn each_detailed_snapshot_is_an_event_with_its_own_heap() {
    let text = read_fixture("massif/stock.massif");
    for number in [3, 5, 9, 14] {
        let snapshot = text.split_once(&format!("snapshot={number}\n")).unwrap().1;
        let heap = snapshot.lines().find_map(|line| line.strip_prefix("mem_heap_B=")).unwrap();
        let graph = pconv().arg(MASSIF).words(&format!("--event snapshot_{number}")).graph();
        assert_eq!(graph.total, heap.parse::<f64>().unwrap());
    }
}

#[test]
fn with_no_peak_the_largest_snapshot_is_shown_and_a_larger_one_is_named() {
    let text = massif(&[
        (5, "detailed", "n1: 5 (heap)\n n0: 5 0x1: f (a.c:1)\n"),
        (9, "detailed", "n1: 9 (heap)\n n1: 9 0x1: f (a.c:1)\n  n0: 7 0x2: g (a.c:2)\n"),
        (90, "empty", ""),
    ]);
    let graph = pconv().stdin(text.clone()).graph();
    assert_eq!((costs(&graph, "f"), costs(&graph, "g")), ((9.0, 9.0), (0.0, 7.0)));
    pconv().stdin(text).succeeds().says("snapshot 2 has 90").says("--detailed-freq=1");
}

#[test]
fn damaged_massif_files_are_refused() {
    let text = read_fixture("massif/stock.massif");
    let in_peak = text.find("shelf<long int>").unwrap();
    let after_line = in_peak + text[in_peak..].find('\n').unwrap() + 1;
    for cut in [in_peak, after_line, text.rfind("mem_stacks").unwrap()] {
        pconv().stdin(&text[..cut]).exits(1).says("truncated").says("line ");
        pconv().stdin(&text[..cut]).arg("--lenient").succeeds().says("skipped");
    }
    let excess = massif(&[(5, "peak", "n1: 5 (heap)\n n0: 6 0x1: f (a.c:1)\n")]);
    pconv().stdin(excess).exits(1).says("line 13").says("more bytes");
    let deep = massif(&[(5, "peak", &"n1: 5 0x1: f (a.c:1)\n".repeat(2000))]);
    pconv().stdin(deep).exits(1).says("limit of 1000 frames");
    pconv().stdin(text.replace("desc: ", "desc: xtree.")).exits(1).says("--xtree-memory");
}

#[test]
fn dhat_has_the_totals_of_its_summary() {
    for (flags, expected) in [
        ("", 687_744.0),
        ("--event blocks", 2_110.0),
        ("--event peak", 573_728.0),
        ("--event peak_blocks", 103.0),
        ("--event end", 10_000.0),
        ("--event end_blocks", 10.0),
        ("--event read", 566_376.0),
        ("--event written", 190_552.0),
    ] {
        assert_eq!(pconv().arg(DHAT).words(flags).graph().total, expected, "{flags}");
    }
}

#[test]
fn dhat_charges_the_function_that_asked_for_memory() {
    let graph = pconv().arg(DHAT).graph();
    assert_eq!(costs(&graph, "shelf<long int>"), (400_000.0, 400_000.0));
    // A thousand nodes of 72 bytes, each with a string of 41.
    assert_eq!(costs(&graph, "stock::index(int)"), (0.0, 113_000.0));
    assert!(!graph.has("calloc"));
    assert_eq!(costs(&pconv().arg(DHAT).words("--event end").graph(), "shelf<char>").0, 10_000.0);
}

#[test]
fn dhat_in_other_modes_and_damaged() {
    let text = r#"{"dhatFileVersion": 2, "mode": "rust-ad-hoc", "pps": [{"tb": 7, "tbk": 2, "fs": [1, 2]}],
        "ftbl": ["[root]", "0x1: a::f (src/a.rs:3:5)", "0x2: a::main (src/a.rs:9:5)"]}"#;
    let graph = pconv().stdin(text).words("--event units").graph();
    assert_eq!(graph.call("a::main", "a::f").total, 7.0);
    pconv().stdin(text.replace("[1, 2]", "[1, 3]")).exits(1).says("frame 3");
    pconv().stdin(text.replace("n\": 2", "n\": 1")).exits(1).says("version 1");
    pconv().stdin(&text[..100]).exits(1).says("truncated");
}

#[test]
fn a_massif_file_that_ends_before_its_peak_gets_a_warning() {
    let text = read_fixture("massif/stock.massif");
    let start: String = text.split_inclusive('\n').take(54).collect();
    pconv().stdin(start).succeeds().says("no snapshot is marked as the peak");
    assert!(!pconv().stdin(text).succeeds().stderr.contains("warning"));
}
