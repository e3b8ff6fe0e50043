//! One event under several names, and several events under one.

use super::{costs, written};
use crate::support::pconv;

fn samples(of: &[(&str, usize)]) -> String {
    let line = |&(event, count): &(&str, usize)| {
        format!("a 1 1.5: 10 {event}: 4011d8 f (/a)\n").repeat(count)
    };
    of.iter().map(line).collect()
}

#[test]
fn the_gate_sees_both_kinds_of_core() {
    let sides =
        ["hybrid.perf.txt", "hybrid-slower.perf.txt"].map(|it| format!("fixtures/writers/{it}"));
    let total = |file: &String| pconv().arg(file).graph().total;
    assert!(total(&sides[1]) > 2.9 * total(&sides[0]));
    pconv().arg("diff").args(&sides).words("--fail-over 10").exits(3);
    assert!(written("hybrid.perf.txt").succeeds().stderr.is_empty());
}

#[test]
fn every_event_is_summed_over_cores_and_levels_that_do_not_overlap() {
    let total = |of: &[_], flags| pconv().stdin(samples(of)).words(flags).graph().total;
    let hybrid = [
        ("cpu_atom/cycles/", 1),
        ("cpu_core/cycles/", 2),
        ("cpu_atom/branches/u", 4),
        ("cpu_core/branches/u", 8),
    ];
    assert_eq!(total(&hybrid, ""), 30.0);
    assert_eq!(total(&hybrid, "--event branches"), 120.0);
    assert_eq!(total(&hybrid, "--event cpu_atom/cycles/"), 10.0);
    assert_eq!(total(&[("cycles:u", 1), ("cycles:k", 2)], "--event cycles"), 30.0);
    assert_eq!(total(&[("cycles", 3), ("cycles:u", 2)], ""), 30.0);
}

#[test]
fn austins_clocks_stay_apart() {
    let full = "austin-full.speedscope.json";
    assert_eq!(written(full).graph().total, 1e6);
    let copy = written(full).words("-t speedscope").succeeds().stdout;
    for run in [written(full), pconv().stdin(copy)] {
        assert_eq!(run.words("--event cpu").graph().total, 3e5);
    }
    let json = written("austin4-full.txt").words("-t json").succeeds().json();
    assert_eq!(json["event"], serde_json::json!({ "name": "wall", "unit": "microseconds" }));
}

#[test]
fn shares_of_a_difference_are_of_its_base() {
    // `go tool pprof -top` gives these shares.
    let archive = written("diff-base.pb.gz").words("-t json").succeeds().says("base, 200").stdout;
    for run in [written("diff-base.pb.gz"), pconv().stdin(archive)] {
        let dot = run.words("-t dot").succeeds();
        assert!(dot.text().contains(r"a\n25.00%") && dot.text().contains(r"main\n15.00%"));
    }
    assert_eq!(costs(&written("diff-base.pb.gz").graph(), "b"), (-20.0, -20.0));
}

#[test]
fn an_event_with_few_samples_or_none_names_the_others() {
    let text = samples(&[("cycles", 2), ("faults", 40)]);
    pconv().stdin(&*text).succeeds().says("cycles, has only 2 of the samples; faults has 40");
    assert_eq!(pconv().stdin(text).words("--event faults").succeeds().stderr, "");
    pconv().stdin("events: A B\nfn=f\n1 0 5\n").succeeds().says("one that has cost: B");
}
