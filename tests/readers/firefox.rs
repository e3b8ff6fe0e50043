//! The Firefox Profiler's formats.

use std::fs;

use serde_json::{Value, json};

use super::{costs, json_fixture, written};

use crate::support::{Runner, Scratch, fixture, pconv, program, require_tool};

/// The figures are those of the Firefox Profiler's `profiler-cli thread functions`.
#[test]
fn firefoxs_raw_profile_equals_the_profilers_figures() {
    let path = fixture("firefox/raw.json.gz");
    let graph = pconv().arg(&path).words("--event samples").graph();
    // Five samples are the parent process's.
    assert_eq!(graph.total, 103.0 + 5.0);
    assert_eq!(costs(&graph, "/shop/app.js:fib"), (29.0, 34.0));
    assert_eq!(costs(&graph, "encode"), (1.0, 52.0));
    assert_eq!(costs(&graph, "handle/rows<"), (1.0, 14.0));
    assert_eq!(graph.function("encode").line, Some(2));
    assert!(graph.has("[libxul.so]") && !graph.has("(root)"));
    // The interval is 10 ms.
    assert_eq!(costs(&pconv().arg(&path).graph(), "fib"), (290.0, 340.0));
}

#[test]
fn a_python_function_is_one_on_all_threads() {
    let graph = pconv().arg(fixture("firefox/python3.15.json")).words("--event samples").graph();
    assert_eq!(costs(&graph, "threads.py:fib"), (50.0 + 71.0, 50.0 + 71.0));
    assert_eq!(costs(&graph, "worker"), (6.0, 56.0));
    assert_eq!(graph.function("<frozen runpy>:_run_code").line, None);
}

/// The figures are those of `perf report` for the recording that samply converted.
#[test]
fn samplys_addresses_are_named_by_its_symbol_file() {
    let path = fixture("firefox/samply/spin.json.gz");
    let graph = pconv().arg(&path).words("--event samples").graph();
    let own = ["leaf", "even", "down"].map(|name| graph.function(name).own);
    assert_eq!((own, graph.function("/shop/spin.c:main").total), ([48.0, 18.0, 18.0], 84.0));
    // Each sample has 1,001 µs.
    assert_eq!(pconv().arg(&path).words("--event cpu").graph().total, 84.084);

    let alone = || pconv().stdin(fs::read(&path).unwrap());
    assert_eq!(alone().words("--event samples").graph().function("[spin]").own, 84.0);
    alone().succeeds().says("/shop/spin");
}

#[test]
fn addresses_are_named_by_the_program_itself() {
    if !(cfg!(target_os = "linux") && require_tool("gcc") && require_tool("nm")) {
        return;
    }
    let scratch = Scratch::new();
    let binary = scratch.path("spin");
    program("gcc").words("-pie -fPIE fixtures/programs/spin.c -o").arg(&binary).succeeds();
    let listing = program("nm").arg(&binary).succeeds();
    let address = |name: &str| {
        let line = listing.text().lines().find(|line| line.ends_with(&format!(" T {name}")));
        u64::from_str_radix(line.unwrap().split(' ').next().unwrap(), 16).unwrap()
    };
    let base = 0x5500_0000_0000_u64;
    let strings = [address("main") + 8, address("leaf")].map(|it| format!("{:#x}", base + it));
    let raw = json!({
        "meta": { "interval": 1 },
        "libs": [{ "name": "spin", "path": binary, "start": base, "end": base + 0x10_0000 }],
        "threads": [{
            "samples": { "schema": { "stack": 0, "time": 1 }, "data": [[1, 0.5]] },
            "stackTable": { "schema": { "prefix": 0, "frame": 1 }, "data": [[null, 0], [0, 1]] },
            "frameTable": { "schema": { "location": 0 }, "data": [[0], [1]] },
            "stringTable": strings,
        }],
    });
    assert_eq!(pconv().stdin(raw.to_string()).graph().call("main", "leaf").total, 1.0);
}

/// Version 75, in which all tables are shared and flags say which cells are in use.
fn shared_tables() -> Value {
    json!({
        "meta": { "interval": 2, "preprocessedProfileVersion": 75 },
        "libs": [{ "name": "libz.so", "path": "/none/libz.so" }],
        "shared": {
            "stringArray": ["a.js", "main", "0x10"],
            "sources": { "filename": [0], "id": [null], "length": 1 },
            "resourceTable": { "name": [0], "length": 1 },
            "funcTable": { "name": [1, 2], "flags": [25, 4], "source": [0, 0], "resource": [0, 0], "lineNumber": [7, 0] },
            "frameTable": { "func": [0, 1], "flags": [0, 2], "lib": [0, 0], "address": [0, 16] },
            "stackTable": { "frame": [0, 1], "prefixOffset": [0, 1] },
        },
        "threads": [
            { "name": "a", "samples": { "stack": [1, 0, null], "timeDeltas": [0, 2, 2], "weight": [3, 1, 1] } },
            { "name": "b", "samples": { "stack": [1], "time": [1], "weight": null } },
        ],
    })
}

#[test]
fn shared_tables_and_weights_are_read() {
    let mut profile = shared_tables();
    let graph = pconv().stdin(profile.to_string()).graph();
    assert_eq!(costs(&graph, "a.js:main"), (2.0, 10.0));
    assert_eq!((graph.function("main").line, &graph.function("main").object), (Some(7), &None));
    assert_eq!((costs(&graph, "[libz.so]"), graph.total), ((8.0, 8.0), 12.0));

    profile["threads"][0]["samples"]["weightType"] = json!("tracing-ms");
    assert_eq!(pconv().stdin(profile.to_string()).graph().total, 5.0 + 2.0);
    profile["threads"][0]["samples"]["weightType"] = json!("bytes");
    assert_eq!(pconv().stdin(profile.to_string()).words("--event bytes").graph().total, 5.0);
    profile["meta"]["preprocessedProfileVersion"] = json!(99);
    pconv().stdin(profile.to_string()).succeeds().says("version 99");
}

#[test]
fn damage_names_its_thread_and_sample() {
    for (place, value, cause) in [
        ("/threads/1/samples/stack/0", 9, "thread b: sample 0: there is no stack 9"),
        ("/shared/stackTable/prefixOffset/0", 1, "does not come before it"),
        ("/shared/frameTable/func/1", 5, "frame 1 is missing"),
    ] {
        let mut profile = shared_tables();
        *profile.pointer_mut(place).unwrap() = json!(value);
        pconv().stdin(profile.to_string()).exits(1).says(cause);
    }
    let whole = json_fixture("firefox/python3.15.json").to_string();
    pconv().stdin(&whole[..whole.len() / 2]).exits(1).says("truncated");
}

/// Samples of one function, at a stated interval of 1 ms.
fn sampled_at(times: &[f64], product: &str) -> Runner {
    let mut profile = shared_tables();
    profile["meta"] =
        json!({ "interval": 1, "product": product, "preprocessedProfileVersion": 75 });
    profile["threads"] = json!([{ "samples": { "stack": vec![0; times.len()], "time": times } }]);
    pconv().stdin(profile.to_string())
}

#[test]
fn an_interval_that_steady_samples_contradict_gives_way() {
    let every = |step: f64| Vec::from_iter((0..20).map(|index| f64::from(index) * step));
    for (step, total) in [(0.25, 5.0), (4.0, 80.0), (1.125, 20.0)] {
        assert_eq!(sampled_at(&every(step), "Firefox").graph().total, total, "{step}");
    }
    // A program that runs in bursts has its pauses between samples of the stated length.
    let bursts = Vec::from_iter((0..20).map(|index| f64::from(index / 2 * 50 + index % 2)));
    assert_eq!(sampled_at(&bursts, "samply").graph().total, 20.0);
    assert_eq!(sampled_at(&[0.0, 50.0, 100.0], "samply").graph().total, 3.0);
}

#[test]
fn verniers_runs_of_samples_have_a_length_and_its_objects_have_none() {
    // `Report#rows` runs for the first 20 ms, and `Report#build` itself for the next 10.
    let part = written("vernier-interval.json").words("--time 10ms..25ms").graph();
    assert_eq!((costs(&part, "Report#rows").0, costs(&part, "Report#build").0), (10.0, 5.0));
    let retained = sampled_at(&[0.0; 3], "Ruby/Vernier").words("-t json").succeeds().json();
    assert_eq!(retained["event"]["unit"], "samples");
}

#[test]
fn a_profile_of_markers_says_so() {
    let mut profile = shared_tables();
    profile["threads"] = json!([{ "samples": { "stack": [] }, "markers": { "name": [] } }]);
    pconv().stdin(profile.to_string()).exits(1).says("longer run");
    profile["threads"][0]["markers"]["name"] = json!([1]);
    pconv().stdin(profile.to_string()).exits(1).says("holds markers");
}
