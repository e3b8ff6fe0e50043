//! Reading and writing callgrind, beside Valgrind's own tools.

use std::collections::BTreeMap;
use std::path::Path;

use crate::support::{
    Graph, Scratch, assert_close, fixture, fixtures_in, pconv, program, public_files, require_tool,
};

/// The first column of callgrind_annotate's table, by `file:function`.
fn annotate(file: &Path, flags: &str) -> Vec<(String, f64)> {
    let run = program("callgrind_annotate")
        .words("--auto=no --threshold=100 --show-percs=no")
        .words(flags);
    let run = run.arg(file).succeeds();
    let rows = run.text().lines().skip_while(|line| !line.ends_with("file:function")).skip(2);
    let row = |line: &str| {
        let is_figure = |c: char| c.is_ascii_digit() || " ,".contains(c);
        let cost = line.split_whitespace().next()?.replace(',', "").parse().unwrap_or(0.0);
        let name = line.replace(" . ", "   ");
        let name = name.trim_start_matches(is_figure);
        Some((name.split(" [").next()?.to_owned(), cost))
    };
    rows.map_while(row).collect()
}

#[test]
fn self_costs_equal_callgrind_annotates() {
    if !require_tool("callgrind_annotate") {
        return;
    }
    for file in ["plain", "twice-the-work", "uncompressed-merged-recursion", "instr-jumps-cache"] {
        let file = fixture(&format!("callgrind/{file}.callgrind"));
        let (mut ours, mut theirs) = (BTreeMap::new(), BTreeMap::new());
        for function in pconv().arg(&file).graph().functions.into_iter().filter(|f| f.own > 0.0) {
            *ours.entry(function.name).or_insert(0.0) += function.own;
        }
        for (row, cost) in annotate(&file, "").into_iter().filter(|(_, cost)| *cost > 0.0) {
            let name = row.split_once(':').unwrap().1.split('\'').next().unwrap();
            *theirs.entry(name.to_owned()).or_insert(0.0) += cost;
        }
        assert!(ours.len() > 100);
        assert_eq!(ours, theirs, "{}", file.display());
    }
}

#[test]
fn folded_totals_equal_what_valgrind_counts() {
    if !(require_tool("valgrind") && require_tool("cc")) {
        return;
    }
    let scratch = Scratch::new();
    let sources = ["programs/main.c", "programs/util.c"].map(fixture);
    program("cc")
        .words("-g -O1 -fno-inline -pthread -o")
        .arg(scratch.path("parser"))
        .args(sources)
        .succeeds();
    let record = |flags: &str| {
        let valgrind =
            program("valgrind").words("--tool=callgrind --callgrind-out-file=out").words(flags);
        valgrind.arg("./parser").within(scratch.root()).succeeds();
        pconv().arg(scratch.path("out")).graph()
    };
    let (whole, with_callers) = (record(""), record("--separate-callers=2"));
    for name in ["parse_expr", "parse_term", "fib"] {
        let counted = record(&format!("--toggle-collect={name}")).total;
        for function in [whole.function(name), with_callers.function(name)] {
            assert_eq!((function.total, function.exact), (counted, true), "{name}");
        }
    }
}

#[test]
fn callgrind_annotate_agrees_with_pstats() {
    if !require_tool("callgrind_annotate") {
        return;
    }
    let scratch = Scratch::new();
    let special =
        ["cases/p01-recursion.pstats", "cases/p03-root-in-cycle.pstats", "yappi/wall.pstat"];
    for file in fixtures_in("pstats").into_iter().chain(special.map(fixture)) {
        let graph = pconv().arg(&file).graph();
        if graph.calls.iter().all(|call| call.calls.is_none()) {
            continue; // The sampler records no totals by function to agree with.
        }
        pconv().arg(&file).arg("-o").arg(scratch.path("callgrind.out.1")).succeeds();
        let rows: BTreeMap<_, _> =
            annotate(&scratch.path("callgrind.out.1"), "--inclusive=yes").into_iter().collect();
        assert!(rows.values().all(|nanos| nanos / 1e9 <= graph.total + 1e-9), "{}", file.display());
        for function in graph.functions.iter().filter(|f| f.total > graph.total / 100.0) {
            let path = function.file.as_deref().filter(|file| !file.is_empty()).unwrap_or("???");
            let key = format!("{path}:{}", function.name);
            let nanos = rows.get(&key).or_else(|| {
                let line = format!(":{})", function.line.unwrap());
                let is_its =
                    |row: &str| row.starts_with(&format!("{key} (")) && row.ends_with(&line);
                rows.iter().find(|(row, _)| is_its(row)).map(|(_, nanos)| nanos)
            });
            let what = format!("{}: {key}", file.display());
            assert_close(nanos.expect(&what) / 1e9, function.total, graph.total / 100.0, &what);
        }
    }
}

#[test]
fn callgrind_to_callgrind_keeps_every_event_line_and_call() {
    let files = fixtures_in("callgrind").into_iter().chain(public_files("callgrind"));
    for file in files.filter(|file| !file.ends_with("empty.callgrind")) {
        let written = pconv().arg(&file).words("-t callgrind").succeeds();
        let mut before = pconv().arg(&file).words("-t json").succeeds().json();
        // Xdebug's stacks are in the order of its blocks, which are added up here.
        before["profile"]["edges"].as_object_mut().unwrap().remove("stacks");
        let after = pconv().words("-t json").stdin(written.stdout).succeeds().json();
        for part in ["total", "functions", "calls", "profile"] {
            assert!(before[part] == after[part], "{part} of {}", file.display());
        }
    }
}

#[test]
fn pstats_reads_back_from_callgrind() {
    let file = "fixtures/pstats/shop-py3.11.pstats";
    let (before, written) =
        (pconv().arg(file).graph(), pconv().arg(file).words("-t callgrind").succeeds());
    let after = pconv().stdin(written.stdout).graph();
    assert_eq!(before.functions.len(), after.functions.len());
    for (before, after) in before.functions.iter().zip(&after.functions) {
        assert_eq!(
            (&before.name, &before.file, before.line),
            (&after.name, &after.file, after.line)
        );
        assert_close(after.own / 1e9, before.own, 1e-9, &before.name);
        assert_close(after.total / 1e9, before.total, 1e-5, &before.name);
    }
}

fn read(text: &str, flags: &str) -> Graph {
    pconv().words(flags).stdin(text).graph()
}

#[test]
fn parts_may_differ_in_positions_and_events() {
    let text = "events: A B\nevent: Sum = A + 10 * B : The sum\nfn=(1) f\n1 1 2\n\
                part: 2\npositions: instr bb line\nevents: B C\nfn=(1)\n0xffffffffffffff00 +1 * 0x10\t7\n";
    let totals = ["A", "B", "C", "Sum"].map(|event| read(text, &format!("--event {event}")).total);
    assert_eq!(totals, [1.0, 18.0, 7.0, 181.0]);
    pconv().words("--event D").stdin(text).exits(1).says("A, B, Sum, C");
}

#[test]
fn files_and_objects_hold_as_long_as_the_specification_says() {
    let text = "events: Ir\nob=app\nfl=a.c\nfn=main\n1 1\nfi=inline.h\n2 2\n\
                cfn=in_header\ncalls=1 1\n2 3\nfe=a.c\n\
                cfn=far\ncob=lib\ncfi=b.c\ncalls=1 1\n3 4\ncfn=near\ncalls=0 1\n3 5\n\
                jfi=(9) c.c\njfn=(9) target\njcnd=1/2 +1\n*\nfl=(9)\nfn=(9)\n1 6\n";
    let graph = read(text, "");
    let place =
        |name| (graph.function(name).file.as_deref(), graph.function(name).object.as_deref());
    assert_eq!(graph.function("main").own, 3.0);
    assert_eq!(place("in_header"), (Some("inline.h"), Some("app")));
    assert_eq!(place("far"), (Some("b.c"), Some("lib")));
    assert_eq!(place("near"), (Some("a.c"), Some("app")));
    assert_eq!(place("target"), (Some("c.c"), Some("app")));
}

#[test]
fn a_cut_off_file_is_an_error_unless_lenient() {
    for file in ["plain.callgrind", "xdebug.cachegrind", "cachegrind.out", "multi-part.callgrind"] {
        let bytes = std::fs::read(fixture("callgrind").join(file)).unwrap();
        let whole = pconv().stdin(bytes.clone()).graph().total;
        for cut in [bytes.len() / 2, bytes.len() - 301, bytes.len() - 302, bytes.len() - 303] {
            pconv().stdin(&bytes[..cut]).exits(1).says("truncated").says("line ");
            let total = pconv().arg("--lenient").stdin(&bytes[..cut]).graph().total;
            assert!(0.0 < total && total <= whole, "{file}");
        }
    }
}

#[test]
fn a_damaged_line_is_named() {
    let text = "events: Ir\nfn=f\n1 5\n2 five\n3 7\n";
    pconv().stdin(text).exits(1).says("line 4").says("2 five");
    assert_eq!(read(text, "--lenient").total, 12.0);
}

#[test]
fn state_carries_over_from_chunk_to_chunk() {
    let calls = "cfn=(2)\ncalls=2 0\n+1 5\n* 1\n".repeat(40_000);
    let text = format!("events: Ir\nfn=(2) leaf\n1 200000\nfn=(1) main\n0 0\n{calls}");
    let archives = ["1", "4"].map(|threads| {
        pconv().words("-t json").env("RAYON_NUM_THREADS", threads).stdin(text.clone()).succeeds()
    });
    assert!(archives[0].stdout == archives[1].stdout);
    let json = archives[0].json();
    assert_eq!((&json["total"], &json["calls"][0]["calls"]), (&240_000.into(), &80_000.into()));
    assert_eq!(json["profile"]["locations"]["line"][40_001], 40_000);
}
