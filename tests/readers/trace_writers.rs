//! What traces hold beside plain spans: copies, arguments, processes and samples.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{costs, json_fixture, parse_stacks, stacks, written};
use crate::support::{Runner, assert_close, fixture, pconv};

fn span(name: &str, [pid, tid]: [i32; 2], start: u32, duration: u32) -> Value {
    json!({ "ph": "X", "name": name, "pid": pid, "tid": tid, "ts": start, "dur": duration })
}

fn with(mut event: Value, key: &str, value: impl Into<Value>) -> Value {
    event[key] = value.into();
    event
}

fn named(what: &str, [pid, tid]: [i32; 2], name: &str) -> Value {
    json!({ "ph": "M", "name": what, "pid": pid, "tid": tid, "args": { "name": name } })
}

fn on(trace: &Value, flags: &str) -> Runner {
    pconv().stdin(trace.to_string()).words(flags)
}

#[track_caller]
fn assert_rows(run: Runner, expected: &[(&str, f64)]) {
    let rows = run.graph().functions.into_iter().filter(|row| row.own != 0.0);
    let rows: BTreeMap<String, f64> = rows.map(|row| (row.name, row.own)).collect();
    assert_eq!(rows, expected.iter().map(|&(name, cost)| (name.to_owned(), cost)).collect());
}

#[test]
fn pytorchs_waits_and_overhead_count_once() {
    let trace = json!([
        with(span("cudaStreamSynchronize", [9, 9], 0, 50), "cat", "cuda_runtime"),
        with(span("Stream Sync", [0, 7], 1, 48), "cat", "cuda_sync"),
        with(span("Buffer Request", [-1, 0], 2, 5), "cat", "overhead"),
        with(span("Memcpy HtoD", [0, 8], 3, 20), "cat", "gpu_memcpy"),
    ]);
    assert_rows(on(&trace, ""), &[("cudaStreamSynchronize", 50.0)]);
    assert_rows(on(&trace, "--event gpu_time"), &[("Memcpy HtoD", 20.0)]);
    on(&trace, "").succeeds().says("--event gpu_time");
}

#[test]
fn other_writers_may_use_the_same_words() {
    let trace = json!([
        with(span("read", [1, 1], 0, 5), "cat", "kernel"),
        with(span("log", [1, 1], 5, 3), "cat", "overhead"),
        with(span("walk", [1, 2], 0, 2), "cat", "Trace"),
        named("thread_name", [1, 2], "Steps"),
    ]);
    assert_rows(on(&trace, ""), &[("read", 5.0), ("log", 3.0), ("walk", 2.0)]);
}

#[test]
fn a_track_is_a_copy_only_beside_its_original() {
    let joined = json!([
        span("MatMul", [1, 0], 0, 8),
        named("process_name", [1, 0], "/device:GPU:0/stream:all Compute"),
    ]);
    assert_rows(on(&joined, ""), &[("MatMul", 8.0)]);

    let mut events = vec![named("process_name", [1, 0], "/device:GPU:0")];
    for (tid, track, name) in [(1, "XLA Modules", "jit_step"), (2, "XLA Ops", "fusion")] {
        events.extend([named("thread_name", [1, tid], track), span(name, [1, tid], 0, 9)]);
    }
    assert_rows(on(&json!(events), ""), &[("fusion", 9.0)]);
    events.extend([named("thread_name", [1, 3], "Stream #7(Compute)"), span("gemm", [1, 3], 0, 6)]);
    assert_rows(on(&json!(events), ""), &[("gemm", 6.0)]);
}

#[test]
fn tscs_slow_file_is_found_by_its_path() {
    let path = fixture("trace/tsc.json");
    // From the begins and ends of parsing, binding and checking the file.
    let mut expected = 0.0;
    for event in json_fixture("trace/tsc.json").as_array().unwrap() {
        if event["args"]["path"] == "/shop/routes.ts" && event["ph"] != "X" {
            expected += event["ts"].as_f64().unwrap() * if event["ph"] == "E" { 1.0 } else { -1.0 };
        }
    }
    let by_path = pconv().arg(&path).words("--group-by label:path").graph();
    assert_close(by_path.function("/shop/routes.ts").own, expected, 0.01, "routes.ts");
    // tsc's own report said "Check time: 0.66s".
    assert_close(
        pconv().arg(&path).graph().function("checkSourceFile").total,
        0.66e6,
        1e4,
        "check",
    );
    let summary = pconv().arg("summary").arg(&path).succeeds();
    assert!(summary.text().contains("path: /shop/routes.ts"), "{}", summary.text());
    let archive = pconv().arg(&path).words("--normalize -t json").succeeds();
    assert!(!archive.text().contains("/shop"));
}

#[test]
fn arguments_pass_to_inner_spans_and_may_come_with_the_end() {
    let trace = json!([
        with(span("outer", [1, 1], 0, 10), "args", json!({ "user": "ann", "list": [1], "no": null })),
        with(span("inner", [1, 1], 1, 2), "args", json!({ "retry": true })),
        with(span("other", [1, 1], 4, 3), "args", json!({ "user": "bo" })),
        { "ph": "B", "name": "get", "pid": 1, "tid": 1, "ts": 20, "args": { "user": "bo" } },
        { "ph": "E", "pid": 1, "tid": 1, "ts": 24, "args": { "status": 404 } },
    ]);
    assert_rows(on(&trace, "--group-by label:user"), &[("ann", 7.0), ("bo", 7.0)]);
    assert_rows(on(&trace, "--label status=404 --label user=bo"), &[("get", 4.0)]);
    on(&trace, "--label list=1").exits(1).says("there are: retry, status, user");
}

#[test]
fn an_argument_with_too_many_values_is_dropped_and_the_others_stay() {
    let event = |index: u32| {
        let args = json!({ "id": index, "token": format!("t{index}"), "shard": index % 2 });
        with(span("get", [1, 1], 2 * index, 1), "args", args)
    };
    let trace = Value::from_iter((0..50_002).map(event));
    assert_rows(on(&trace, "--group-by label:shard"), &[("0", 25_001.0), ("1", 25_001.0)]);
    let run = on(&trace, "--group-by label:token").exits(1);
    assert!(run.stderr.trim_end().ends_with("there are: shard"), "{}", run.stderr);
}

#[test]
fn threads_of_two_processes_are_two_rows() {
    let mut events = vec![span("gemm", [1, 7], 10, 5), span("gemm", [2, 7], 10, 7)];
    let rows = [("process 1 (7)", 5.0), ("process 2 (7)", 7.0)];
    assert_rows(on(&json!(events), "--group-by thread"), &rows);
    assert_rows(on(&json!(events), "--thread").arg("process 2 (7)"), &[("gemm", 7.0)]);

    events.extend([named("process_name", [1, 0], "GPU 0"), named("process_name", [2, 0], "GPU 1")]);
    let rows = [("GPU 0 (7)", 5.0), ("GPU 1 (7)", 7.0)];
    assert_rows(on(&json!(events), "--group-by thread"), &rows);
    assert_rows(on(&json!(events), "--thread").arg("GPU 1"), &[("gemm", 7.0)]);
    for flags in ["-t json", "-t pprof", "-t speedscope"] {
        let converted = on(&json!(events), flags).succeeds().stdout;
        assert_rows(pconv().stdin(converted).words("--group-by thread"), &rows);
    }

    events.extend([named("thread_name", [1, 7], "copy"), named("thread_name", [2, 7], "copy")]);
    let rows = [("GPU 0: copy (7)", 5.0), ("GPU 1: copy (7)", 7.0)];
    assert_rows(on(&json!(events), "--group-by thread --thread copy"), &rows);
}

#[test]
fn a_hermes_function_is_one_whatever_line_it_runs() {
    let file = json_fixture("trace/hermes.json");
    let samples = file["samples"].as_array().unwrap();
    let is_in = |sample: &&Value| {
        let frame = &file["stackFrames"][sample["sf"].to_string()];
        frame["name"].as_str().unwrap().starts_with("renderList(")
    };
    let run = || pconv().arg(fixture("trace/hermes.json"));
    let graph = run().graph();
    assert_eq!(graph.total, samples.len() as f64);
    assert_eq!(graph.function("h.js:renderList").own, samples.iter().filter(is_in).count() as f64);
    assert_eq!(graph.function("renderList").line, Some(2));
    assert!(!run().succeeds().stderr.contains("warning"));

    let spans = pconv().arg(fixture("trace/hermes-spans.json")).graph();
    assert_eq!(spans.function("h.js:sortRows").calls, None);
}

#[test]
fn samples_may_be_events_and_of_several_kinds() {
    let frames = json!({ "1": { "name": "main" }, "2": { "name": "parse", "parent": "1" } });
    let sample =
        |key, stack: Value| with(json!({ "ph": "P", "pid": 1, "tid": 1, "ts": 0 }), key, stack);
    let events = [sample("sf", json!("2")), sample("stack", json!(["main", "draw"]))];
    let mut trace = json!({ "traceEvents": events, "stackFrames": frames });
    assert_eq!(stacks(on(&trace, "")), parse_stacks("main;parse 1\nmain;draw 1"));
    trace["stackFrames"]["1"]["parent"] = json!(2);
    on(&trace, "").exits(1).says("its own caller");

    let samples = json!([
        { "tid": 1, "name": "cycles", "sf": 2, "weight": 900 },
        { "tid": 1, "name": "misses", "sf": 1, "weight": 4 },
    ]);
    let trace = json!({ "samples": samples, "stackFrames": frames });
    assert_rows(on(&trace, ""), &[("parse", 1.0), ("main", 1.0)]);
    assert_rows(on(&trace, "--event cycles"), &[("parse", 900.0)]);

    let beside_spans = || written("samples-stackframes.trace.json");
    assert_eq!(beside_spans().graph().total, 4000.0);
    beside_spans().succeeds().says("--event samples");
}

#[test]
fn a_stray_chunk_may_have_the_id_of_the_next_profile() {
    let text = crate::support::read_fixture("writers/devtools-stray-chunk.json");
    let run = || pconv().stdin(text.replace("0x1", "0x2")).words("--event samples");
    assert_eq!(costs(&run().graph(), "onClick"), (3.0, 11.0));
    run().succeeds().says("began before the trace");
}

#[test]
fn a_writer_may_give_all_its_ends_another_name() {
    let mark = |phase, name, time| json!({ "ph": phase, "name": name, "tid": 1, "ts": time });
    let marks = [mark("B", "a", 0), mark("B", "b", 1), mark("E", "end", 3), mark("E", "end", 9)];
    assert_eq!(stacks(on(&json!(marks), "")), parse_stacks("a 7\na;b 2"));
}

#[test]
fn a_trace_without_stacks_says_what_it_holds() {
    let trace =
        json!([{ "ph": "C", "name": "heap", "ts": 1 }, { "ph": "i", "name": "go", "ts": 2 }]);
    let run = on(&trace, "").exits(1).says("only counters and instant events");
    assert!(!run.stderr.contains("longer run"));
    on(&json!([named("thread_name", [1, 1], "main")]), "").exits(1).says("longer run");
}
