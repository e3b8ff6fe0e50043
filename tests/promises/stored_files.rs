//! Files that the release wrote. `fixtures/released/README.md` has the source of each, and the
//! figures here are those of the sources, from `fixtures/cases/` and the reference tools' answers.

use serde_json::Value;

use crate::support::{Graph, Runner, assert_close, fixture, pconv, read_fixture};

fn stored(words: &str) -> Runner {
    pconv().within(&fixture("released")).words(words)
}

/// The figures of a file that must open without a warning.
#[track_caller]
fn opened(words: &str) -> (Graph, Value) {
    let run = stored(words).words("-t json").succeeds();
    assert!(!run.stderr.contains("warning"), "{words}: {}", run.stderr);
    (serde_json::from_slice(&run.stdout).unwrap(), run.json())
}

#[test]
fn a_call_graph_keeps_its_totals_counts_and_lines_of_definition() {
    for file in ["recursion.json", "recursion.callgrind"] {
        let (graph, json) = opened(file);
        let second = if json["event"]["unit"] == "nanoseconds" { 1e9 } else { 1.0 };
        assert_eq!((graph.total, graph.functions.len()), (38.0 * second, 6), "{file}");
        for (name, own, total, calls) in
            [("down", 5.0, 15.0, 5), ("ping", 9.0, 19.0, 3), ("pong", 10.0, 16.0, 2)]
        {
            let function = graph.function(name);
            assert_eq!(
                (function.own, function.total),
                (own * second, total * second),
                "{file} {name}"
            );
            assert_eq!((function.calls, function.exact), (Some(calls), true), "{file} {name}");
        }
        assert_eq!(graph.function("app.py:down").line, Some(2), "{file}");
    }
    assert_eq!(opened("recursion.json").0.function("down").primitive_calls, Some(1));
}

#[test]
fn a_root_that_was_added_for_other_readers_is_left_out() {
    let (graph, _) = opened("root-in-cycle.callgrind");
    assert!(!graph.has("(root)"));
    assert_eq!(graph.function("<built-in method builtins.exec>").total, 100e9);
}

#[test]
fn every_event_and_line_of_an_archive_opens() {
    let (graph, _) = opened("two-events.json --event Dr");
    assert_eq!((graph.total, graph.call("main", "work").total), (10.0, 9.0));
    assert_eq!(graph.call("main", "work").calls, Some(2));
    for (file, line, cost) in [("two-events.json", 28, 8.0), ("lines.json", 3, 64.0)] {
        let (lines, _) = opened(&format!("{file} --group-by line"));
        let of_line = lines.functions.iter().find(|function| function.line == Some(line));
        assert_eq!(of_line.unwrap().own, cost, "{file}");
    }
}

#[test]
fn an_archive_keeps_whole_stacks() {
    let sorted = |text: &str| {
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        lines.sort();
        lines
    };
    let source = read_fixture("cases/f01-recursion.folded");
    assert_eq!(sorted(stored("stacks.json -t collapsed").succeeds().text()), sorted(&source));
}

#[test]
fn an_archive_keeps_recursion_levels() {
    // The summary of the source, and the cost of the one call from `main` to `fib` in it.
    let (graph, _) = opened("levels.json.gz");
    assert_eq!(graph.total, 1_208_707.0);
    assert_eq!((graph.function("fib").total, graph.function("fib").exact), (350_251.0, true));
    assert!(opened("levels.json.gz --separate-recursion").0.has("fib'2"));
}

#[test]
fn a_pruned_archive_opens() {
    let (graph, _) = opened("pruned.json");
    assert_eq!((graph.total, graph.function("down").own, graph.has("leaf")), (38.0, 15.0, false));
}

#[test]
fn estimated_paths_stay_marked() {
    for file in
        ["estimated.json", "estimated.folded", "estimated.pb.gz", "estimated.speedscope.json"]
    {
        let (graph, json) = opened(file);
        let second = match json["event"]["unit"].as_str().unwrap() {
            "nanoseconds" => 1e9,
            "seconds" => 1.0,
            unit => panic!("{file} is in {unit}"),
        };
        assert_eq!(
            (graph.total, graph.function("pong").own),
            (38.0 * second, 10.0 * second),
            "{file}"
        );
        assert!(!graph.function("pong").exact, "{file}");
    }
}

#[test]
fn samples_do_not_become_calls_or_seconds() {
    for file in ["samples.callgrind", "samples.pstats"] {
        let (graph, json) = opened(file);
        assert_eq!(json["event"]["unit"], "samples", "{file}");
        assert_eq!(graph.total, 100.0, "{file}");
        for (name, own, total) in
            [("walk", 10.0, 40.0), ("dispatch", 0.0, 60.0), ("on_save", 0.0, 55.0)]
        {
            let function = graph.function(name);
            assert_eq!((function.own, function.total), (own, total), "{file} {name}");
            assert_eq!((function.calls, function.line), (None, None), "{file} {name}");
        }
    }
}

#[test]
fn an_estimate_in_pstats_stays_one() {
    let (graph, _) = opened("cycle.pstats");
    assert_eq!((graph.function("expr").total, graph.function("expr").exact), (90.0, true));
    assert_eq!((graph.function("term").own, graph.function("term").exact), (60.0, false));
}

#[test]
fn the_lines_of_pythons_sampler_open() {
    let (lines, _) = opened("sampler.pstats --group-by line");
    let of_spin = lines
        .functions
        .iter()
        .filter(|function| function.name.contains("spin") && function.own > 0.0);
    let of_spin: Vec<_> = of_spin.map(|function| (function.line, function.own)).collect();
    assert_eq!(of_spin, [(Some(3), 0.5), (Some(4), 0.375)]);
}

#[test]
fn untraced_time_stays_in_the_total() {
    for file in ["untraced.json.gz", "untraced.pstats", "untraced.callgrind"] {
        let (graph, json) = opened(file);
        let second = if json["event"]["unit"] == "nanoseconds" { 1e9 } else { 1.0 };
        assert_close(graph.total / second, 0.553392 + 0.199294, 1e-3, file);
        let own: f64 = graph.functions.iter().map(|function| function.own).sum();
        assert_close(own / second, 0.00646, 1e-3, file);
    }
}

#[test]
fn fractions_in_pprof_are_scaled_back() {
    let (graph, json) = opened("fractions.pb.gz");
    assert_eq!((graph.total, graph.function("work").own), (1.75, 1.25));
    assert_eq!(json["event"]["unit"], "samples");
}

#[test]
fn a_budget_is_checked_whole() {
    let run = stored("check recursion.json --budget budget.toml -t json").exits(3);
    let json = run.json();
    let checks = json["checks"].as_array().unwrap();
    let passed: Vec<bool> = checks.iter().map(|check| check["passed"].as_bool().unwrap()).collect();
    assert_eq!(passed, [true, false, false, true, false, true]);
}

#[test]
fn a_record_of_the_monitor_opens() {
    // A shell ran `sleep 0.5`, twice in a row.
    let json = stored("usage monitor --keep-brief -t json").succeeds().json();
    let processes = json["processes"].as_array().unwrap();
    let names: Vec<&str> = processes.iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["sh", "sleep", "sleep"]);
    assert_eq!(processes[2]["parent"], processes[0]["pid"]);
    assert_close(json["wall_s"].as_f64().unwrap(), 1.006, 1e-3, "the last time less the first");
}

#[test]
fn a_trace_and_a_firefox_profile_open() {
    for (file, second) in [("recursion.trace.json", 1e6), ("recursion.firefox.json", 1e3)] {
        let (graph, _) = opened(file);
        assert_close(graph.total / second, 38.0, 1e-6, file);
        assert_close(graph.function("app.py:pong").own / second, 10.0, 1e-6, file);
        assert_eq!(graph.function("down").line, Some(2), "{file}");
    }
    // Ten samples, a millisecond apart, of three million cycles each.
    let (cycles, json) = opened("cycles.firefox.json");
    assert_eq!((cycles.total, cycles.function("tax").own), (30e6, 21e6));
    assert_eq!(json["event"]["unit"], "samples");
    assert_eq!(opened("samples.firefox.json").0.total, 10.0);
    assert_eq!(opened("samples.firefox.json --event samples").0.function("tax").own, 7.0);
}
