use std::fs;

use serde_json::{Value, json};

use super::costs;
use crate::support::{fixture, pconv, read_fixture};

const THREADS: &str = "fixtures/speedscope/threads.speedscope.json";

#[test]
fn speedscope_threads_add_up_across_units_and_lines() {
    let graph = pconv().arg(THREADS).graph();
    assert_eq!(graph.total, 1.75 + 0.75);
    assert_eq!(costs(&graph, "work"), (1.75, 1.75));
    assert_eq!(costs(&graph, "wait"), (0.5, 0.75));
    let apart = pconv().arg(THREADS).arg("--keep-threads").graph();
    assert_eq!(costs(&apart, "Poller"), (0.0, 0.75));
}

#[test]
fn speedscope_damage_has_its_place() {
    let text = read_fixture("speedscope/threads.speedscope.json");
    let unknown = text.replace("[0, 2]", "[0, 9]");
    pconv().stdin(&*unknown).exits(1).says("profiles[0].samples[1]: there is no frame 9");
    assert_eq!(pconv().stdin(unknown).arg("--lenient").graph().total, 2.0);
    let crossed = text.replace(r#""C", "frame": 1"#, r#""C", "frame": 3"#);
    pconv().stdin(crossed).exits(1).says("profiles[1].events[2]");
}

fn node(id: u32, name: &str, children: &[u32]) -> Value {
    let frame = json!({ "functionName": name, "url": "file:///a.js", "lineNumber": id });
    json!({ "id": id, "callFrame": frame, "children": children, "hitCount": id })
}

#[test]
fn a_v8_sample_lasts_until_the_next() {
    let nodes = [node(1, "(root)", &[2]), node(2, "", &[3]), node(3, "schema", &[])];
    // At 110, 150 and, out of turn, 140.
    let profile = json!({
        "nodes": nodes, "startTime": 100, "endTime": 200,
        "samples": [2, 3, 2], "timeDeltas": [10, 40, -10],
    });
    let graph = pconv().stdin(profile.to_string()).graph();
    assert_eq!((costs(&graph, "(anonymous)"), graph.functions.len()), ((40.0, 90.0), 2));
    let function = graph.function("/a.js:schema");
    assert_eq!((function.own, function.line), (50.0, Some(4)));

    let hits = json!({ "nodes": nodes[1..], "startTime": 100, "endTime": 200 });
    assert_eq!(costs(&pconv().stdin(hits.to_string()).graph(), "schema"), (60.0, 60.0));
    let circle = json!({ "nodes": [node(1, "a", &[2]), node(2, "b", &[1])] });
    pconv().stdin(circle.to_string()).exits(1).says("its own ancestor");
}

#[test]
fn namesakes_on_one_line_are_told_apart_by_column() {
    let node = |id: u32, name: &str, column: u32, children: &[u32]| {
        let frame =
            json!({ "functionName": name, "url": "a.js", "lineNumber": 0, "columnNumber": column });
        json!({ "id": id, "callFrame": frame, "children": children, "hitCount": id })
    };
    let nodes = [node(1, "e", 9, &[2]), node(2, "e", 49, &[3]), node(3, "t", 99, &[])];
    let v8 = json!({ "nodes": nodes, "startTime": 0, "endTime": 6 });
    let frames = [("e", 10), ("e", 50), ("t", 100)]
        .map(|(name, col)| json!({ "name": name, "file": "a.js", "line": 1, "col": col }));
    let samples = [&[0][..], &[0, 1], &[0, 1, 2]];
    let speedscope = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": "speedscope@1.20.0", "shared": { "frames": frames },
        "profiles": [{ "type": "sampled", "samples": samples, "weights": [1, 2, 3] }],
    });
    for profile in [v8, speedscope] {
        let graph = pconv().stdin(profile.to_string()).graph();
        let found = ["e (column 10)", "e (column 50)", "t"].map(|name| costs(&graph, name));
        assert_eq!(found, [(1.0, 6.0), (2.0, 5.0), (3.0, 3.0)]);
    }
}

#[test]
fn v8_samples_are_all_counted() {
    let path = fixture("cpuprofile/app.cpuprofile");
    let file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let count = file["samples"].as_array().unwrap().len();
    assert_eq!(pconv().arg(&path).words("--event samples").graph().total, count as f64);
    let number = |value: &Value| value.as_f64().unwrap();
    let first = number(&file["startTime"]) + number(&file["timeDeltas"][0]);
    assert_eq!(pconv().arg(&path).graph().total, number(&file["endTime"]) - first);
}

#[test]
fn old_v8_trees_are_read_as_deep_as_v8_records() {
    let nested = |depth: usize| {
        let open = r#"{"functionName":"f","hitCount":1,"children":["#.repeat(depth);
        format!(r#"{{"head":{open}{}}}"#, "]}".repeat(depth))
    };
    assert_eq!(pconv().stdin(nested(256)).graph().total, 256.0);
    pconv().stdin(nested(100_000)).exits(1).says("levels deep");
}

#[test]
fn gprof2dots_json_has_an_event_for_each_cost() {
    let read = |flags| pconv().arg("fixtures/gprof2dot-json/allocations.json").words(flags).graph();
    assert_eq!(costs(&read("-f json"), "load"), (4096.0, 4396.0));
    assert_eq!(costs(&read("--event Blocks"), "strdup"), (16.0, 16.0));
}

#[test]
fn a_v8_heap_profile_has_each_nodes_bytes() {
    let graph = pconv().arg(fixture("heapprofile/app.heapprofile")).graph();
    let profile = super::json_fixture("heapprofile/app.heapprofile");
    let mut waiting = vec![(&profile["head"], false)];
    let mut all = 0.0;
    let mut under = 0.0;
    while let Some((node, is_under)) = waiting.pop() {
        let is_under = is_under || node["callFrame"]["functionName"] == "prepareExecution";
        let bytes = node["selfSize"].as_f64().unwrap();
        all += bytes;
        under += if is_under { bytes } else { 0.0 };
        waiting.extend(node["children"].as_array().unwrap().iter().map(|child| (child, is_under)));
    }
    assert_eq!((graph.total, costs(&graph, "prepareExecution")), (all, (16960.0, under)));
    assert_eq!(graph.function("prepareExecution").line, Some(96));
    assert!(!graph.has("(root)"));
    let wrapped = json!({ "profile": profile }).to_string();
    assert_eq!(pconv().stdin(&*wrapped).graph(), graph);
    pconv().stdin(&wrapped[..900]).exits(1).says("truncated");
}
