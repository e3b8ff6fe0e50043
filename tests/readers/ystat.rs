use std::fs;

use crate::support::{Function, assert_close, fixture, fixtures_in, pconv};

/// yappi's `full_name`.
fn full_name(function: &Function) -> String {
    let (name, module) = (&function.name, function.file.as_ref().unwrap());
    match function.line.unwrap() {
        0 => format!("{module}.{name}"),
        line => format!("{module}:{line} {name}"),
    }
}

#[test]
fn figures_equal_yappis_own_and_its_pstats() {
    for file in fixtures_in("yappi").iter().filter(|file| file.extension().unwrap() == "ystat") {
        let graph = pconv().arg(file).graph();
        let find = |name: &str| graph.functions.iter().find(|f| full_name(f) == name).unwrap();
        let expected = fs::read_to_string(file.with_extension("stats.expected.txt")).unwrap();
        let (mut caller, mut rows) = (0, 0);
        for line in expected.lines().filter(|line| !line.starts_with('#')) {
            let fields: Vec<&str> = line.split('\t').collect();
            let function = find(fields[1]);
            rows += 1;
            if fields[0] == "func" {
                caller = function.id;
                let calls = (fields[2].parse().ok(), fields[3].parse().ok());
                assert_eq!((function.calls, function.primitive_calls), calls, "{line}");
                assert_close(function.own, fields[4].parse().unwrap(), 1e-9, line);
                let total: f64 = fields[5].parse().unwrap();
                assert_close(function.total, total.clamp(function.own, graph.total), 1e-9, line);
            } else {
                let call =
                    graph.calls.iter().find(|c| (c.caller, c.callee) == (caller, function.id));
                assert_eq!(call.unwrap().calls, fields[2].parse().ok(), "{line}");
            }
        }
        assert_eq!(graph.functions.len() + graph.calls.len(), rows);
        let pstat = pconv().arg(file.with_extension("pstat")).graph();
        assert_close(graph.total, pstat.total, 1e-9, "the total");
    }
}

#[test]
fn the_event_is_the_clock() {
    for clock in ["wall", "cpu"] {
        let run = pconv().arg(format!("fixtures/yappi/{clock}.ystat")).words("-t json").succeeds();
        assert_eq!(run.json()["event"]["name"], clock);
    }
}

#[test]
fn pickles_that_are_no_trees_are_refused() {
    let deep = [&b"\x80\x02N"[..], &[0x85; 200_000], b"."].concat();
    pconv().stdin(deep).exits(1).says("levels deep");
    let doubling = [&b"\x80\x02ccsp.profiler\nProfilerInfo\n"[..], &b"2\x86".repeat(50), b"."];
    pconv().stdin(doubling.concat()).exits(1).says("unfolds");
}

#[test]
fn two_files_in_one_are_refused() {
    let file = fs::read(fixture("yappi/wall.ystat")).unwrap();
    pconv().stdin(file.repeat(2)).exits(1).says("pass each file by itself");
}

#[test]
fn built_ins_keep_their_package_in_formats_that_have_no_line_zero() {
    let wall = || pconv().arg(fixture("yappi/wall-builtins.ystat"));
    let original = wall().graph();
    let built_ins = original.functions.iter().filter(|it| it.line == Some(0) && it.own > 0.0);
    let built_ins: Vec<&Function> = built_ins.collect();
    assert!(built_ins.iter().any(|it| it.name == "sleep" && it.origin == "runtime"));
    for format in ["pprof", "firefox", "trace", "speedscope"] {
        let graph = pconv().stdin(wall().args(["-t", format]).succeeds().stdout).graph();
        for before in &built_ins {
            let after =
                graph.function(&format!("{}:{}", before.file.as_ref().unwrap(), before.name));
            assert_eq!(
                (&after.package, &after.origin),
                (&before.package, &before.origin),
                "{format}"
            );
        }
    }
}
