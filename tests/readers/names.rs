//! One function under several names, and text that is no profile.

use serde_json::json;

use super::{costs, parse_stacks, stacks, written};
use crate::support::{pconv, read_fixture};

#[test]
fn marks_are_folded_and_survive_a_copy() {
    let text =
        "main (a.py:1);vfs_read+0x1c_[k] 2\nmain (a.py:1);vfs_read_[k] 3\nrun_[0];run_[j] 5\n";
    let graph = pconv().stdin(text).graph();
    assert_eq!((costs(&graph, "vfs_read"), costs(&graph, "run")), ((5.0, 5.0), (5.0, 5.0)));
    let archive = pconv().stdin(text).words("-t json").succeeds().stdout;
    for input in [text.as_bytes(), &archive] {
        assert_eq!(pconv().stdin(input).words("-t collapsed").succeeds().text(), text);
    }
}

#[test]
fn every_format_names_a_frame_alike() {
    let names = ["JS:~price /app/a.js:3:15", "JS:*price /app/a.js:3:15"];
    let collapsed = names.map(|name| format!("{name} 1\n")).concat();
    let perf =
        names.map(|name| format!("node 1 1.5: 1 cycles: 401000 {name}+0x1 (/tmp/perf-1.map)\n"));
    let speedscope = json!({
        "shared": { "frames": names.map(|name| json!({ "name": name })) },
        "profiles": [{ "type": "sampled", "samples": [[0], [1]], "weights": [1, 1] }],
    });
    let bpftrace = names.map(|name| format!("@[\n    {name}+12\n]: 1\n")).concat();
    for text in [collapsed, perf.concat(), speedscope.to_string(), bpftrace] {
        let graph = pconv().stdin(text).graph();
        let price = graph.function("/app/a.js:price");
        assert_eq!((price.own, price.line), (2.0, Some(3)));
    }
}

#[test]
fn compiled_namesakes_on_one_line_stay_apart() {
    let graph = pconv().stdin("JS:~e a.js:1:10 1\nJS:*e a.js:1:10 2\nJS:*e a.js:1:50 4\n").graph();
    assert_eq!([10, 50].map(|at| costs(&graph, &format!("e (column {at})")).0), [3.0, 4.0]);
}

#[test]
fn names_that_look_like_marks_come_back_from_collapsed_output() {
    let names = ["f_[j]", "CPU_TIME", "g - a.rb:3", "h+0x1c"];
    let file = json!({
        "functions": names.map(|name| json!({ "name": name })),
        "events": [{ "callchain": [0, 1, 2, 3], "cost": [1] }],
    });
    let copy = pconv().stdin(file.to_string()).words("-t collapsed").succeeds().stdout;
    let graph = pconv().stdin(copy).graph();
    assert!(names.iter().all(|name| graph.has(name)), "{graph:?}");
}

#[test]
fn pasted_frames_need_no_indent() {
    let padded = read_fixture("writers/frames-without-tab.perf");
    let expected = parse_stacks("shop;main;price 2\nshop;main;tax 1");
    assert_eq!(stacks(pconv().stdin(padded.replace("      ", ""))), expected);
}

#[test]
fn urls_are_paths() {
    assert_eq!(
        written("win.cpuprofile").graph().function("f").file.as_deref(),
        Some("C:/code/app/a.js")
    );
}

#[test]
fn functions_that_perf_gives_no_object_are_pointed_out() {
    written("dwarf-malloc.perf.txt")
        .words("--group-by object")
        .succeeds()
        .says("32 of 59")
        .says("--no-inline");
    assert!(pconv().arg("fixtures/perf/spin-inlined.perf.txt").succeeds().stderr.is_empty());
}

#[test]
fn text_that_is_no_profile_is_refused_unless_named() {
    written("jfr-print.txt").exits(1).says("pass the .jfr");
    pconv().stdin("exit status 1\n").exits(1).says("unknown format");
    pconv().stdin("exit status 1\n").words("-f collapsed").succeeds();
    pconv().words("diff fixtures/collapsed/shop-py-spy.txt -").stdin("exit status 1\n").exits(1);
}

#[test]
fn namesakes_come_back_from_pprof_as_they_were() {
    let functions = |graph: crate::support::Graph| {
        let mut all: Vec<_> =
            graph.functions.into_iter().map(|f| (f.name, f.file, f.line.unwrap_or(0))).collect();
        all.sort();
        all
    };
    let copy = written("namesakes.pstats").words("-t pprof").succeeds().stdout;
    let original = functions(written("namesakes.pstats").graph());
    let copied = functions(pconv().stdin(copy).graph());
    assert!(copied.iter().filter(|it| it.0 == "<module>").count() > 1);
    assert!(copied.iter().all(|function| original.contains(function)));
}

#[test]
fn a_recording_of_node_has_one_function_for_all_tiers() {
    let text = read_fixture("writers/node-20.perf.txt");
    let graph = written("node-20.perf.txt").words("--event samples").graph();
    for (name, line) in [("price", 1), ("get size", 2)] {
        let samples = text.split("\n\n").filter(|sample| sample.contains(name)).count();
        let function = graph.function(&format!("/srv/shop/a.js:{name}"));
        assert_eq!((function.total, function.line), (samples as f64, Some(line)));
    }
}
