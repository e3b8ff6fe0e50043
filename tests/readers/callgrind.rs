//! Callgrind files as their many writers write them, and as KCachegrind reads pconv's.

use std::collections::{BTreeMap, BTreeSet};

use super::{costs, written};
use crate::support::{Graph, Runner, assert_close, pconv, read_fixture};

#[test]
fn stackprofs_figures_are_those_of_its_own_report() {
    let graph = written("stackprof.callgrind").graph();
    assert_eq!(graph.total, 229.0);
    for (name, own, total) in [
        ("String#*", 43.0, 43.0),
        ("Enumerable#map", 42.0, 180.0),
        ("(marking)", 20.0, 20.0),
        ("(garbage collection)", 0.0, 49.0),
    ] {
        assert_eq!(costs(&graph, name), (own, total), "{name}");
    }
    assert_eq!(graph.function("Range#each").own, 14.0);
    assert!(graph.functions.iter().all(|function| function.calls.is_none()));
}

#[test]
fn a_callee_in_another_object_may_be_defined_later() {
    let text = "events: cpu(ms)\nob=shop\nfl=a.c\nfn=main\n1 30\ncfl=b.c\ncfn=copy\ncalls=0 1\n1 70\n\
                ob=libc\nfl=b.c\nfn=copy\n1 70\n";
    assert_eq!(pconv().stdin(text).graph().call("main", "copy").total, 70.0);
}

#[test]
fn valgrinds_ways_of_writing_callers_agree() {
    let self_costs = |file| {
        let graph = written(file).graph();
        assert_eq!(graph.total, 495_256.0);
        let mut by_name: BTreeMap<String, f64> = BTreeMap::new();
        for function in graph.functions {
            *by_name.entry(function.name).or_default() += function.own;
        }
        by_name
    };
    written("mangle-names-no.callgrind.gz").succeeds().says("--mangle-names=no");
    let compressed = self_costs("compress-mangled.callgrind.gz");
    assert!(compressed.keys().all(|name| !name.contains("'(") && !name.starts_with("(1")));
    let unmangled = self_costs("mangle-names-no.callgrind.gz");
    for name in ["main", "_dl_relocate_object", "__lll_elision_init"] {
        assert_eq!(unmangled[name], compressed[name], "{name}");
    }
}

#[test]
fn files_without_their_writers_ending_are_truncated() {
    for file in ["cachegrind-bare-cut.out", "xdebug-append-cut.out"] {
        written(file).exits(1).says("truncated");
        written(file).arg("--lenient").succeeds();
    }
    let whole = read_fixture("callgrind/xdebug.cachegrind");
    let killed = &whole[..whole.rfind("summary:").unwrap()];
    pconv().stdin(format!("{killed}{whole}")).exits(1).says("the run above");

    let yappi = read_fixture("yappi/wall.callgrind");
    let first_cost = yappi.find("\nfl=(0)\n").or(yappi.find("\nfl=(1)\n")).unwrap();
    for (end, _) in yappi.match_indices('=').filter(|&(at, _)| at > first_cost).step_by(5) {
        pconv().stdin(&yappi[..end + 2]).exits(1).says("truncated");
    }
}

/// Self costs in the first column, by what KCachegrind knows a function by.
fn as_kcachegrind_reads(text: &str) -> BTreeMap<[String; 3], f64> {
    let mut names: BTreeMap<(usize, &str), &str> = BTreeMap::new();
    let mut place = [""; 3];
    let mut is_call = false;
    let mut costs = BTreeMap::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        let (key, value) = line.split_once('=').unwrap_or(("", line));
        let kind = match key {
            "ob" | "cob" => 0,
            "fl" | "fi" | "fe" | "cfi" => 1,
            "fn" | "cfn" => 2,
            "" if line.starts_with(|c: char| c.is_ascii_digit())
                && !std::mem::take(&mut is_call) =>
            {
                let [object, file] = [place[0], place[1]].map(|it| it.rsplit('/').next().unwrap());
                let cost: u64 = line.split(' ').nth(1).unwrap().parse().unwrap();
                *costs.entry([object, file, place[2]].map(String::from)).or_default() +=
                    cost as f64;
                continue;
            }
            _ => {
                is_call |= key == "calls";
                continue;
            }
        };
        let (id, name) = value.split_once(' ').unwrap_or((value, value));
        let name = *names.entry((kind, id)).or_insert(name);
        if matches!(key, "ob" | "fl" | "fn") {
            place[kind] = name;
        }
    }
    costs
}

/// The input's graph, its callgrind output, and the graph of that.
fn copied(input: impl Fn() -> Runner) -> (Graph, String, Graph) {
    let text = input().words("-t callgrind").succeeds().text().to_owned();
    let back = pconv().stdin(&*text).words("-t json").succeeds();
    assert_eq!(back.stderr, "");
    (input().graph(), text, serde_json::from_slice(&back.stdout).unwrap())
}

fn identities(graph: &Graph) -> BTreeSet<(&str, Option<&str>, Option<u32>)> {
    graph.functions.iter().map(|f| (&*f.name, f.file.as_deref(), f.line)).collect()
}

#[test]
fn namesakes_are_distinct_in_kcachegrind_and_come_back_the_same() {
    let (original, text, back) = copied(|| written("namesakes.pstats"));
    let spending = original.functions.iter().filter(|function| function.own > 0.0);
    assert_eq!(
        as_kcachegrind_reads(&text).values().filter(|&&it| it > 0.0).count(),
        spending.count()
    );
    assert_eq!(identities(&back), identities(&original));
}

#[test]
fn untraced_time_is_in_kcachegrinds_total() {
    let (original, text, back) = copied(|| pconv().arg("fixtures/yappi/wall.ystat"));
    assert_close(as_kcachegrind_reads(&text).values().sum(), 752.75e6, 0.01e6, "nanoseconds");
    assert_close(back.total, 752.75e6, 0.01e6, "read back");
    assert_eq!(identities(&back), identities(&original));
}

#[test]
fn negative_costs_get_a_column_of_their_own() {
    let (_, text, back) = copied(|| written("diff-base.pb.gz"));
    assert!(
        text.contains("events: samples samples_negative\nsummary: 50 20\n") && !text.contains(" -")
    );
    assert_eq!((costs(&back, "b"), costs(&back, "main")), ((-20.0, -20.0), (0.0, 30.0)));
}
