//! gprof, VTune, DTrace and Very Sleepy.

use std::fs;

use super::costs;
use crate::support::{fixture, pconv, read_fixture};

#[test]
fn gprof_gives_calls_and_marks_what_it_shares_out() {
    let graph = pconv().arg("fixtures/gprof/spin.prof").graph();
    let (down, leaf) = (graph.function("down"), graph.function("leaf"));
    assert_eq!((down.calls, down.primitive_calls), (Some(180), Some(60)));
    assert_eq!((down.own, down.total, down.exact), (0.09, 0.13, false));
    assert_eq!((leaf.own, leaf.total, leaf.exact), (0.12, 0.12, true));
    assert_eq!((graph.total, graph.function("main").exact), (0.25, true));
    // The only way into the cycle has the cycle's total.
    assert_eq!(costs(&graph, "even"), (0.04, 0.12));
    let inner = graph.call("even", "odd");
    assert!(inner.calls == Some(120) && inner.total >= 0.08 && !inner.exact);
}

#[test]
fn a_gprof_run_with_no_time_keeps_its_calls() {
    let graph = pconv().arg("fixtures/gprof/spin-short.prof").graph();
    assert_eq!((graph.total, graph.call("main", "down").calls), (0.0, Some(1)));
}

#[test]
fn static_functions_of_one_name_stay_apart() {
    let text = read_fixture("gprof/spin.prof").replace("leaf", "down");
    assert_eq!(costs(&pconv().stdin(&*text).graph(), "down [3]"), (0.12, 0.12));
    let with_file = text.replace("[3] down", "[3] down (util.c)");
    assert_eq!(costs(&pconv().stdin(with_file).graph(), "util.c:down"), (0.12, 0.12));
}

#[test]
fn vtune_measures_its_calls() {
    let graph = pconv().arg("fixtures/vtune/render.axe").graph();
    assert_eq!((graph.total, costs(&graph, "trace")), (4.0, (0.75, 2.5)));
    let call = graph.call("trace", "hit");
    assert_eq!((call.total, call.exact, call.calls), (1.5, true, None));
}

#[test]
fn a_report_cut_inside_its_call_graph_is_truncated() {
    for (file, last) in [("gprof/spin.prof", "[6]  "), ("vtune/render.axe", "[5]  ")] {
        let text = read_fixture(file);
        let graph = text.find("[1]  ").unwrap()..text.find(&format!("\n{last}")).unwrap();
        for end in graph.step_by(97) {
            pconv().stdin(&text[..end]).exits(1).says("truncated");
        }
    }
}

#[test]
fn dtrace_joins_kernel_and_user_frames() {
    let graph = pconv().arg("fixtures/dtrace/server.dtrace").graph();
    assert_eq!((costs(&graph, "main"), costs(&graph, "parse")), ((0.0, 20.0), (12.0, 12.0)));
    assert_eq!(graph.call("__read", "read").total, 5.0);
    assert_eq!(graph.function("copyout").object.as_deref(), Some("unix"));
    assert_eq!(costs(&graph, "0x7fff2040"), (3.0, 3.0));
    let text = read_fixture("dtrace/server.dtrace");
    let cut = text.trim_end().trim_end_matches("10");
    pconv().stdin(cut).exits(1).says("line 27: the file is truncated");
}

#[test]
fn both_layouts_of_very_sleepy_agree() {
    for file in ["game-0.7.sleepy", "game-threads.sleepy"] {
        let bytes = fs::read(fixture(&format!("sleepy/{file}"))).unwrap();
        let graph = pconv().stdin(&*bytes).graph();
        assert_eq!(costs(&graph, r"c:\game\world.cpp:World::draw"), (0.5, 1.75));
        assert_eq!((graph.total, graph.functions.len()), (2.0, 3));
        pconv().stdin(&bytes[..300]).exits(1).says("byte 300: the file is truncated");
    }
}

#[test]
fn vtunes_negative_time_of_callees_is_none() {
    let text = read_fixture("vtune/render.axe");
    let own_row =
        text.lines().find(|line| line.starts_with('[') && line.contains(" hit ")).unwrap();
    let callees = own_row.split_whitespace().nth(3).unwrap();
    let negative = own_row.replacen(&format!(" {callees} "), " -0.008 ", 1);
    assert_ne!(negative, own_row);
    let graph = pconv().stdin(text.replace(own_row, &negative)).graph();
    assert_eq!((graph.total, costs(&graph, "hit")), (4.0, (2.5, 2.5)));
}
