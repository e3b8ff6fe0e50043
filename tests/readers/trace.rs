//! Chrome's trace events.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{costs, json_fixture, stacks};
use crate::support::{assert_close, fixture, pconv, read_fixture};

fn span(name: &str, start: impl Into<f64>, duration: impl Into<f64>) -> Value {
    json!({ "ph": "X", "name": name, "pid": 1, "tid": 1, "ts": start.into(), "dur": duration.into() })
}

fn mark(phase: &str, name: &str, time: u32) -> Value {
    json!({ "ph": phase, "name": name, "pid": 1, "tid": 1, "ts": time })
}

#[track_caller]
fn assert_stacks(trace: impl ToString, expected: &[(&str, f64)]) {
    let expected = expected.iter().map(|&(stack, cost)| (stack.to_owned(), cost)).collect();
    assert_eq!(stacks(pconv().stdin(trace.to_string())), expected);
}

fn events_of(name: &str) -> Vec<Value> {
    json_fixture(name)["traceEvents"].as_array().unwrap().clone()
}

#[test]
fn viztracer_gives_exact_calls_and_totals() {
    let graph = pconv().arg(fixture("trace/viztracer.json")).graph();
    let fib = graph.function("/shop/threads.py:fib");
    // fib(8) on one thread and fib(7) on the other.
    assert_eq!((fib.calls, fib.primitive_calls, fib.line), (Some(67 + 41), Some(2), Some(5)));
    assert_eq!(graph.call("Cart.total", "fib").calls, Some(1));
    let events = events_of("trace/viztracer.json");
    let main = events.iter().find(|it| it["name"] == "main (/shop/threads.py:19)").unwrap();
    assert_eq!(graph.function("main").total, main["dur"].as_f64().unwrap());
    let apart = pconv().arg(fixture("trace/viztracer.json")).arg("--keep-threads").graph();
    assert!(apart.functions.iter().any(|function| function.name.starts_with("worker (")));
}

#[test]
fn clangs_own_sums_are_met_and_not_counted_again() {
    let graph = pconv().arg(fixture("trace/clang.json")).graph();
    let events = events_of("trace/clang.json");
    for name in ["ExecuteCompiler", "Frontend", "Backend", "Source", "InstantiateClass"] {
        let sum = events.iter().find(|it| it["name"] == format!("Total {name}")).unwrap();
        let function = graph.function(name);
        // Each span is rounded to a microsecond.
        let rounding = function.calls.unwrap() as f64;
        assert_close(function.total, sum["dur"].as_f64().unwrap(), rounding, &function.name);
        assert_eq!(function.primitive_calls, sum["args"]["count"].as_u64(), "{name}");
    }
    assert_eq!(graph.total, graph.function("ExecuteCompiler").total);
}

#[test]
fn newer_clangs_includes_are_spans() {
    let include = |phase: &str, time: u32| json!({ "ph": phase, "cat": "Source", "name": "Source", "id": 0, "pid": 1, "tid": 1, "ts": time });
    let (inner, outer) = ([include("b", 3), include("e", 5)], [include("b", 2), include("e", 8)]);
    let events = [&inner[..], &outer, &[span("Frontend", 0, 10)]].concat();
    let expected = [("Frontend", 4.0), ("Frontend;Source", 4.0), ("Frontend;Source;Source", 2.0)];
    assert_stacks(json!(events), &expected);
}

#[test]
fn pytorchs_figures_equal_its_own_table() {
    let graph = pconv().arg(fixture("trace/pytorch.json.gz")).graph();
    let table = read_fixture("trace/pytorch.expected.txt");
    let mut checked = 0;
    for row in table.lines() {
        let [name, calls, _, total] = row.split('\t').collect::<Vec<_>>()[..] else { panic!() };
        let function = graph.function(name);
        // The table leaves out an operator's direct calls of itself.
        assert_eq!(function.primitive_calls, calls.parse().ok(), "{name}");
        assert_close(function.total, total.parse().unwrap(), 0.01, &function.name);
        checked += 1;
    }
    assert!(checked > 20);
    assert_eq!(graph.function("model.py:<module>").line, Some(5));
    assert!(graph.total < 1.01 * graph.function("model.py:<module>").total);
    assert!(graph.has("<built-in method append of list object>"));
}

#[test]
fn py_spys_spans_are_samples_and_no_calls() {
    let graph = pconv().arg(fixture("trace/py-spy.json")).graph();
    let events = json_fixture("trace/py-spy.json");
    let mut expected = 0.0;
    for event in events.as_array().unwrap().iter().filter(|it| it["name"] == "Cart.total") {
        expected += event["ts"].as_f64().unwrap() * if event["ph"] == "E" { 1.0 } else { -1.0 };
    }
    assert_eq!(graph.function("/shop/threads.py:Cart.total").total, expected);
    assert_eq!(graph.function("fib").calls, None);
}

#[test]
fn nodes_begins_and_ends_nest_among_its_whole_spans() {
    let graph = pconv().arg(fixture("trace/node.json")).graph();
    assert_eq!(graph.call("MinorGC", "V8.GCScavenger").calls, Some(17));
}

#[test]
fn chromes_samples_and_spans_are_separate_events() {
    let path = fixture("trace/chrome.json.gz");
    let mut names = BTreeMap::new();
    let mut samples = Vec::new();
    let mut tasks = 0.0;
    for event in events_of("trace/chrome.json.gz") {
        let profile = &event["args"]["data"]["cpuProfile"];
        for node in profile["nodes"].as_array().into_iter().flatten() {
            names.insert(node["id"].as_u64(), node["callFrame"]["functionName"].clone());
        }
        samples.extend(profile["samples"].as_array().into_iter().flatten().map(Value::as_u64));
        if event["name"] == "EvaluateScript" {
            tasks += event["dur"].as_f64().unwrap();
        }
    }
    let graph = pconv().arg(&path).words("--event samples").graph();
    let in_fib = samples.iter().filter(|id| names[id] == "fib").count();
    assert_eq!(graph.total, samples.len() as f64);
    assert_eq!(graph.function("/shop/app.js:fib").own, in_fib as f64);
    assert_eq!(
        pconv().arg(&path).words("--event spans").graph().function("EvaluateScript").total,
        tasks
    );
    pconv().arg(&path).succeeds().says("--event spans");
}

#[test]
fn any_order_gives_the_same_stacks() {
    let mut events = vec![
        mark("B", "main", 0),
        mark("B", "load", 0),
        span("read", 1, 2),
        mark("E", "load", 4),
        mark("B", "draw", 4),
        span("read", 4, 1),
        mark("E", "draw", 9),
        mark("E", "main", 9),
        json!({ "ph": "X", "name": "main", "pid": 2, "tid": 1, "ts": "2", "dur": 3 }),
        json!({ "ph": "i", "name": "tick", "pid": 1, "tid": 1, "ts": 3 }),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..12 {
        let expected = [
            ("main", 3.0),
            ("main;draw", 4.0),
            ("main;draw;read", 1.0),
            ("main;load", 2.0),
            ("main;load;read", 2.0),
        ];
        assert_stacks(json!(events), &expected);
        random.shuffle(&mut events);
    }
}

#[test]
fn equal_times_nest_as_the_writer_orders_them() {
    let mut events = [span("main", 0, 9), span("outer", 2, 4), span("inner", 2, 4)];
    let expected = [("main", 5.0), ("main;outer;inner", 4.0)];
    assert_stacks(json!(events), &expected);
    events.reverse();
    assert_stacks(json!(events), &expected);

    let marks = [("B", "a", 0), ("B", "last", 5), ("E", "", 5), ("E", "", 5)];
    let graph = pconv().stdin(json!(marks.map(|(ph, name, ts)| mark(ph, name, ts))).to_string());
    assert_eq!(graph.graph().call("a", "last").calls, Some(1));
}

#[test]
fn overlapping_spans_keep_their_time() {
    let trace = json!([span("first", 0, 30), span("second", 10, 40)]).to_string();
    let graph = pconv().stdin(&*trace).graph();
    assert_eq!(
        (graph.total, costs(&graph, "first").1, costs(&graph, "second").1),
        (50.0, 30.0, 40.0)
    );
    pconv().stdin(trace).succeeds().says("first 'second'");

    let rounded = json!([span("a", 0, 10), span("child", 4, 7), span("b", 9, 10)]);
    assert_stacks(rounded, &[("a", 4.0), ("a;child", 5.0), ("b", 10.0)]);
}

#[test]
fn spans_that_lack_an_event_are_reported() {
    let trace = json!([mark("E", "early", 1), mark("B", "open", 2), span("work", 3, 4)]);
    assert_stacks(&trace, &[("open", 1.0), ("open;work", 4.0)]);
    pconv().stdin(trace.to_string()).succeeds().says("1 span(s) never end").says("never begin");
    pconv().stdin(json!([mark("b", "request", 1)]).to_string()).exits(1).says("asynchronous");
}

#[test]
fn the_array_need_not_be_closed() {
    let (a, b) = (span("a", 0, 5), span("b", 1, 2));
    for text in [
        format!("[{a},{b}"),
        format!("[\n{a},\n{b},\n"),
        format!("[{a},{b},]"),
        format!("{a}\n{b}\n"),
        format!("{{\"other\": {{\"traceEvents\": [1]}}, \"traceEvents\": [{a},{b}"),
        format!("{{\"traceEvents\": [{a}]}}\n{{\"traceEvents\": [{b}]}}"),
    ] {
        assert_stacks(text, &[("a", 3.0), ("a;b", 2.0)]);
    }
    pconv().stdin(format!("{{\"traceEvents\": [{a},")).succeeds().says("may be truncated");
}

#[test]
fn damage_has_its_place_and_lenient_reads_the_rest() {
    let (a, b) = (span("a", 0, 5).to_string(), span("b", 7, 2));
    let place = format!("byte {}", a.len() + 2);
    for (middle, cause) in [
        ("{\"ph\": \"X\", \"name\": \"c\", \"dur\": 1}", "`ts` is no time"),
        ("{\"ph\": \"X\", \"ts\": 1, \"dur\": -4}", "`dur` is no duration"),
        ("oops}", "bad JSON"),
    ] {
        let text = format!("[{a},{middle},{b}]");
        pconv().stdin(&*text).exits(1).says(cause).says(&place);
        assert_eq!(pconv().stdin(text).arg("--lenient").graph().total, 7.0);
    }
    let cut = format!("[{a},{{\"ph\": \"X\", \"na");
    pconv().stdin(&*cut).exits(1).says("truncated").says(&place);
    assert_eq!(pconv().stdin(cut).arg("--lenient").graph().total, 5.0);
}

#[test]
fn chunks_may_be_cut_inside_events() {
    let decoy = span("decoy", 0, 1);
    let mut events = Vec::new();
    for index in 0..3000 {
        let mut event = span("real", 10 * index, 3);
        // What looks like events, in a list, in a string, and in one event larger than a chunk.
        let copies = if index == 1000 { 12_000 } else { 3 };
        event["args"] = json!({ "list": vec![&decoy; copies], "text": format!("}},{decoy},{{") });
        events.push(event);
    }
    let trace =
        format!("{{\"traceEvents\": {}, \"more\": {}}}", json!(events), json!(vec![&decoy; 6000]));
    assert_stacks(trace, &[("real", 9000.0)]);
}

#[test]
fn pconvs_own_traces_and_firefox_profiles_read_back() {
    let path = fixture("cpuprofile/app.cpuprofile");
    let original = pconv().arg(&path).graph();
    let expected = original.function("fib");
    for (format, microseconds) in [("trace", 1.0), ("firefox", 1000.0)] {
        let written = pconv().arg(&path).args(["-t", format]).succeeds().stdout;
        let graph = pconv().stdin(written).graph();
        let fib = graph.function("fib");
        assert_close(fib.total * microseconds, expected.total, 1.0, "fib");
        assert_eq!((&fib.file, fib.calls), (&expected.file, None), "{format}");
    }
}
