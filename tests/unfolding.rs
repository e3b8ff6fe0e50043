//! Stacks estimated from call graphs, and the collapsed writer.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::iter::successors;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{
    Function, Graph, Scratch, assert_close, fixture, fixtures_in, pconv, public_files, read_fixture,
};

type Key = (String, Option<String>, Option<u32>, Option<String>);

fn key(function: &Function) -> Key {
    (function.name.clone(), function.file.clone(), function.line, function.object.clone())
}

fn collapse(input: impl Into<Vec<u8>>) -> String {
    pconv().words("-t collapsed").stdin(input).succeeds().text().to_owned()
}

/// The weight of each stack.
fn weights(collapsed: &str) -> BTreeMap<&str, i64> {
    let lines = collapsed.lines().filter(|line| !line.starts_with('#'));
    let split = lines.map(|line| line.rsplit_once(' ').unwrap());
    split.map(|(stack, weight)| (stack, weight.parse().unwrap())).collect()
}

/// A profile, and what pconv reads back from its collapsed stacks.
fn there_and_back(path: &Path) -> (Graph, Graph) {
    let collapsed = pconv().arg(path).words("-t collapsed").succeeds().stdout;
    (pconv().arg(path).graph(), pconv().stdin(collapsed).graph())
}

/// A callgrind file of functions `f0`, `f1`, … in the given order.
fn callgrind(own: &[i64], calls: &[(usize, usize, i64)], order: &[usize]) -> String {
    let mut blocks: Vec<String> =
        own.iter().enumerate().map(|(index, own)| format!("fn=f{index}\n0 {own}\n")).collect();
    for (caller, callee, cost) in calls {
        write!(blocks[*caller], "cfn=f{callee}\ncalls=2 0\n0 {cost}\n").unwrap();
    }
    order.iter().fold("events: Ir\n".to_owned(), |text, &function| text + &blocks[function])
}

fn in_order(own: &[i64], calls: &[(usize, usize, i64)]) -> String {
    callgrind(own, calls, &Vec::from_iter(0..own.len()))
}

/// The self costs and calls of stacks.
fn sum_up(functions: usize, stacks: &[(Vec<usize>, i64)]) -> (Vec<i64>, Vec<(usize, usize, i64)>) {
    let (mut own, mut calls) = (vec![0; functions], BTreeMap::new());
    for (stack, cost) in stacks {
        own[stack[stack.len() - 1]] += cost;
        stack.windows(2).for_each(|pair| *calls.entry((pair[0], pair[1])).or_default() += cost);
    }
    (own, calls.into_iter().map(|((caller, callee), cost)| (caller, callee, cost)).collect())
}

/// The same from collapsed text, without the calls that cost nothing.
fn sum_up_text(functions: usize, collapsed: &str) -> (Vec<i64>, Vec<(usize, usize, i64)>) {
    let frames = |stack: &str| stack.split(';').map(|frame| frame[1..].parse().unwrap()).collect();
    let stacks: Vec<_> =
        weights(collapsed).iter().map(|(stack, &it)| (frames(stack), it)).collect();
    let (own, mut calls) = sum_up(functions, &stacks);
    calls.retain(|call| call.2 != 0);
    (own, calls)
}

#[test]
fn every_call_graph_keeps_its_functions_self_costs_and_total() {
    let yappi = fixtures_in("yappi").into_iter();
    let ours = yappi.chain(fixtures_in("pstats")).chain(fixtures_in("callgrind"));
    let public = [public_files("pstats"), public_files("callgrind")].concat();
    for path in ours.chain(public).filter(|path| pconv().arg(path).run().code == Some(0)) {
        let (recorded, unfolded) = there_and_back(&path);
        // Seconds come back as nanoseconds.
        let scale = if unfolded.total > recorded.total * 1e8 { 1e9 } else { 1.0 };
        let self_costs = |graph: &Graph, scale: f64| -> BTreeMap<Key, i64> {
            let costly = graph.functions.iter().filter(|f| f.own != 0.0 && f.name != "(untraced)");
            costly.map(|function| (key(function), (function.own * scale).round() as i64)).collect()
        };
        assert_eq!(self_costs(&unfolded, 1.0), self_costs(&recorded, scale), "{}", path.display());
        assert_close(unfolded.total, recorded.total * scale, 0.5, &path.display().to_string());
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let may_have_true_stacks = text.contains("creator: xdebug");
        assert!(may_have_true_stacks || unfolded.functions.iter().all(|function| !function.exact));
    }
}

#[test]
fn totals_stay_within_two_points() {
    for name in [
        "pstats/shop-py3.11.pstats",
        "pstats/shop-py2.7.pstats",
        "callgrind/plain.callgrind",
        "yappi/cpu.pstat",
        "yappi/wall.pstat",
    ] {
        let (recorded, unfolded) = there_and_back(&fixture(name));
        let share = |f: &Function| (key(f), 100.0 * f.total / unfolded.total);
        let shares: BTreeMap<Key, f64> = unfolded.functions.iter().map(share).collect();
        for function in recorded.functions.iter().filter(|f| f.total > recorded.total / 100.0) {
            let (expected, what) = (100.0 * function.total / recorded.total, &function.name);
            assert_close(shares[&key(function)], expected, 2.0, &format!("{name}: {what}"));
        }
    }
}

#[test]
fn a_shared_decorator_leads_to_the_function_that_was_called() {
    let collapsed = collapse(std::fs::read(fixture("pstats/shop-py3.11.pstats")).unwrap());
    let under = |frames: &[&str]| -> i64 {
        let names = |stack: &str| {
            let names: Vec<&str> = stack.split(';').flat_map(|it| it.split(' ').next()).collect();
            names.windows(frames.len()).any(|window| window == frames)
        };
        weights(&collapsed).iter().filter(|(stack, _)| names(stack)).map(|(_, it)| it).sum()
    };
    // In fixtures/programs/shop.py, this is the only way to `price`.
    let true_path = under(&["main", "wrapper", "checkout", "<listcomp>", "wrapper", "price"]);
    assert!(true_path as f64 > 0.99 * under(&["price"]) as f64);
}

#[test]
fn untraced_time_stands_under_the_functions_that_waited() {
    let (recorded, unfolded) = there_and_back(&fixture("yappi/wall.pstat"));
    let traced: f64 = recorded.functions.iter().map(|function| function.own).sum();
    let untraced = unfolded.function("(untraced)");
    assert_close(untraced.own / 1e9, recorded.total - traced, 1e-8, "untraced time");
    assert!(untraced.own > 0.9 * unfolded.total);
    assert!(unfolded.calls.iter().any(|call| call.callee == untraced.id));
}

#[test]
fn without_cycles_every_call_keeps_its_cost() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..24 {
        let (functions, lowest) = (rng.usize(2..40), if round % 2 == 0 { 1 } else { -500_000 });
        let stacks: Vec<(Vec<usize>, i64)> = (0..rng.usize(1..200))
            .map(|_| {
                let below = (1..functions).filter(|_| rng.u8(..4) == 0);
                let stack = [0].into_iter().chain(below).collect();
                (stack, rng.i64(lowest..1_000_000) >> rng.u8(..20) | 1)
            })
            .collect();
        let (own, mut calls) = sum_up(functions, &stacks);
        let collapsed = collapse(in_order(&own, &calls));
        calls.retain(|call| call.2 != 0);
        assert_eq!(sum_up_text(functions, &collapsed), (own, calls), "round {round}");
    }
}

#[test]
fn any_cycles_end_on_recorded_calls_whatever_the_order_of_the_input() {
    let mut rng = fastrand::Rng::with_seed(2);
    for round in 0..16 {
        // The costs follow no rule, and some cycles have no way in.
        let (functions, lowest) = (rng.usize(2..12), if round % 4 == 0 { -100 } else { 0 });
        let own: Vec<i64> = (0..functions).map(|_| rng.i64(lowest..100) | 1).collect();
        let calls: Vec<_> = (0..2 * functions)
            .map(|_| (rng.usize(..functions), rng.usize(..functions), rng.i64(0..4) * 150))
            .collect();
        let collapsed = collapse(in_order(&own, &calls));
        let (unfolded_own, unfolded_calls) = sum_up_text(functions, &collapsed);
        assert_eq!(unfolded_own, own, "round {round}");
        for (caller, callee, _) in unfolded_calls {
            assert!(calls.iter().any(|call| (call.0, call.1) == (caller, callee)), "round {round}");
        }
        let mut order = Vec::from_iter(0..functions);
        rng.shuffle(&mut order);
        assert_eq!(collapse(callgrind(&own, &calls, &order)), collapsed, "round {round}");
    }
}

#[test]
fn exponentially_many_paths_give_few_stacks() {
    // Each of 40 pairs calls both of the next pair: 2^40 paths.
    let each = 1_i64 << 50;
    let mut own = vec![0; 81];
    (own[79], own[80]) = (2 * each, 2 * each);
    let mut calls = vec![(0, 1, 2 * each), (0, 2, 2 * each)];
    for caller in 1..79_usize {
        let next = caller.next_multiple_of(2) + 1;
        calls.extend([(caller, next, each), (caller, next + 1, each)]);
    }
    let collapsed = collapse(in_order(&own, &calls));
    assert!(collapsed.lines().count() < 10_000);
    assert_eq!(sum_up_text(81, &collapsed), (own, calls));
}

#[test]
fn a_ring_of_many_functions_unfolds_in_linear_size() {
    let count = 20_000;
    let cost_below = |caller: usize| (count - caller) as i64;
    let calls: Vec<_> = (0..count).map(|it| (it, (it + 1) % count, cost_below(it + 1))).collect();
    let run = pconv().words("-t flamegraph").stdin(in_order(&vec![1; count], &calls)).succeeds();
    assert!(run.says("cut off at 2000 rows").text().contains("total 20,000 Ir (100.00%)"));
}

#[test]
fn recorded_stacks_are_summed_and_sorted() {
    let stacks = "a;b 1\na.c 2\n #x;b 1\na 3\na;b 4\nz 0\nb;c 0.25\nb -1.5\n";
    assert_eq!(collapse(stacks), " #x;b 1\na 3\na.c 2\na;b 5\nb -1.5\nb;c 0.25\n");
}

#[test]
fn perf_stacks_equal_those_of_inferno() {
    let expected = read_fixture("perf/parser.collapsed.expected.txt");
    assert_eq!(collapse(std::fs::read(fixture("perf/parser.perf.txt")).unwrap()), expected);
}

#[test]
fn the_unit_is_stated_and_read_back() {
    let scratch = Scratch::new();
    let written = scratch.path("shop.folded");
    let run = pconv().arg("fixtures/pstats/shop-py3.11.pstats").arg("-o").arg(&written);
    run.succeeds().says("estimated paths");
    let text = scratch.read("shop.folded");
    assert!(text.starts_with("# pconv event=time unit=nanoseconds paths=estimated 0\n"));
    let event = &pconv().arg(&written).words("-t json").succeeds().json()["event"];
    assert_eq!(*event, json!({ "name": "time", "unit": "nanoseconds" }));
    assert_eq!(collapse(text.clone()), text);

    let joined = text + "# pconv event=Ir unit=count paths=estimated 0\nf 1\n";
    pconv().stdin(joined).exits(1).says("the unit changes from nanoseconds to count");
}

#[test]
fn awkward_names_add_no_frame_and_are_read_back() {
    const PIECES: [&str; 24] = [
        "f", " ", ";", "; ", "\n", "\r", "\t", "(", ")", " (", ":", "@", "7", ".", ".py", "#", "[",
        "]", "<", ">", "~", "in ", "é", "/",
    ];
    let mut rng = fastrand::Rng::with_seed(3);
    let mut text = || (0..rng.usize(1..7)).map(|_| PIECES[rng.usize(..24)]).collect::<String>();
    let chosen = ["worker 1", "12", "f (a.py:3)", "f (in b)", "a.py:f:3", "(:0)", "(in a)", "# c"];
    let functions: Vec<_> = (0..3000)
        .map(|id| {
            let name = chosen.get(id).map_or_else(&mut text, |&name| name.to_owned());
            let has = |bit: usize| id >= chosen.len() && id & bit != 0;
            let (file, object) = (has(1).then(&mut text), has(2).then(&mut text));
            json!({ "id": id, "name": name, "file": file, "object": object,
                    "line": has(4).then_some(id % 3), "self": 1, "total": 1, "exact": true })
        })
        .collect();
    let scratch = Scratch::new();
    let event = json!({ "name": "wall time", "unit": "count" });
    let profile =
        json!({ "schema": 1, "event": event, "total": 3000, "functions": functions, "calls": [] });
    let path = scratch.write("names.json", profile.to_string());

    let collapsed = collapse(profile.to_string());
    assert!(!collapsed.contains([';', '\r']));
    // FlameGraph takes a second number at the end of a line for a second weight.
    let last_word = |stack: &&str| stack.rsplit(' ').next().unwrap().parse::<f64>().is_ok();
    assert_eq!(weights(&collapsed).into_keys().find(last_word), None);
    let (before, after) = there_and_back(&path);
    let by_key = |graph: &Graph| -> BTreeMap<Key, f64> {
        graph.functions.iter().map(|function| (key(function), function.own)).collect()
    };
    let (before, after) = (by_key(&before), by_key(&after));
    assert!(before.len() > 2000);
    assert_eq!(before.iter().find(|&(key, own)| after.get(key) != Some(own)), None);
}

/// One file lost its root, and loaded modules twice. The other has a large cycle.
#[test]
fn no_estimate_contradicts_an_exact_total() {
    for name in ["looks/fastapi-3.11.pstats.gz", "looks/pandas.pstats.gz"] {
        let (recorded, unfolded) = there_and_back(&fixture(name));
        let exact = recorded.functions.iter().filter(|function| function.exact);
        let totals: BTreeMap<Key, f64> = exact.map(|it| (key(it), it.total)).collect();
        let mut compared = 0;
        for function in &unfolded.functions {
            let Some(total) = totals.get(&key(function)) else { continue };
            let excess = 100.0 * (function.total / unfolded.total - total / recorded.total);
            assert!(excess <= 2.0, "{name}: {} is {excess} points too wide", function.name);
            compared += 1;
        }
        assert!(compared > 1000, "{name}: {compared}");

        for (command, rows) in [("summary", "hot_path"), ("tree -n 0.1", "nodes")] {
            let report = pconv().words(command).arg(fixture(name)).words("-t json --keep-idle");
            for row in report.succeeds().json()[rows].as_array().unwrap() {
                let identity = json!([row["name"], row["file"], row["line"], row["object"]]);
                let total = totals.get(&serde_json::from_value::<Key>(identity).unwrap());
                assert!(total.is_none_or(|&it| row["total"].as_f64().unwrap() <= it), "{row}");
            }
        }
    }
}

/// One dispatcher runs all of these functions, and each one calls the next.
#[test]
fn a_few_long_calls_stand_above_many_short_ones() {
    let order = [
        "test_omega",
        "omega",
        "random_reference",
        "local_edge_connectivity",
        "maximum_flow_value",
        "edmonds_karp",
        "build_residual_network",
    ];
    let tree = pconv().arg("tree").arg(fixture("looks/networkx-tests.pstats.gz"));
    let tree = tree.words("-n 2 -t json").succeeds().json();
    let nodes = tree["nodes"].as_array().unwrap();
    let rank = |node: &Value| order.iter().position(|name| node["name"] == *name);
    let parent = |node: &&Value| node["parent"].as_u64().map(|it| &nodes[it as usize]);
    for node in nodes {
        let ranks: Vec<usize> = successors(Some(node), parent).filter_map(rank).collect();
        assert!(ranks.iter().rev().is_sorted(), "{ranks:?} above {node}");
    }
    assert_eq!(nodes.iter().filter(|node| rank(node) == Some(0)).count(), 1);
    assert!(nodes.iter().any(|node| rank(node) == Some(order.len() - 1)));
}
