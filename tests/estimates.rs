//! Estimates from call graphs, held against true stacks, and what they must leave as stated.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::{Function, Graph, Tree, pconv};

const NOT_OWN: &str = "--hide */python3.11/* --hide ~:* --hide <*>:*";

/// `main` calls `a` and `b`, both call `f`, and `f` calls `x` and `y`. Every call is made twice.
const DIAMOND: &str = "events: Ir\nfn=main\n1 0\ncfn=a\ncalls=2 1\n1 100\ncfn=b\ncalls=2 1\n1 100\n\
    fn=a\n1 0\ncfn=f\ncalls=2 1\n1 100\nfn=b\n1 0\ncfn=f\ncalls=2 1\n1 100\n\
    fn=f\n1 0\ncfn=x\ncalls=3 1\n1 100\ncfn=y\ncalls=3 1\n1 100\nfn=x\n1 100\nfn=y\n1 100\n";

type Figures = BTreeMap<String, f64>;

fn key(function: &Function) -> String {
    let file = function.file.as_deref().unwrap_or("~");
    format!("{file}:{}:{}", function.line.unwrap_or(0), function.name)
}

/// A run as its call graph and as its true stacks, each with `flags`.
fn both(run: &str, flags: &str) -> [Graph; 2] {
    let view = |ending| pconv().arg(format!("fixtures/truth/{run}.{ending}")).words(flags).graph();
    [view("pstats.gz"), view("truth.json.gz")]
}

fn by_function(graph: &Graph, figure: impl Fn(&Function) -> f64) -> Figures {
    graph.functions.iter().map(|function| (key(function), figure(function))).collect()
}

fn by_call(graph: &Graph, scale: f64) -> Figures {
    let name = |id: usize| key(&graph.functions[id]);
    let calls = graph.calls.iter().filter(|call| call.caller != call.callee);
    calls
        .map(|it| (format!("{} > {}", name(it.caller), name(it.callee)), it.total * scale))
        .collect()
}

#[track_caller]
fn assert_within(points: f64, whole: f64, [estimated, truth]: [Figures; 2]) {
    for key in estimated.keys().chain(truth.keys()).collect::<BTreeSet<_>>() {
        let share = |figures: &Figures| 100.0 * figures.get(key).unwrap_or(&0.0) / whole;
        let [got, wanted] = [&estimated, &truth].map(share);
        assert!((got - wanted).abs() <= points, "{key} is {got:.1}% for {wanted:.1}%");
    }
}

fn assert_estimates_hold(run: &str, focus: &str) {
    let truth = pconv().arg(format!("fixtures/truth/{run}.truth.json.gz")).graph();
    let whole = truth.total;
    let totals = |graph: Graph| by_function(&graph, |function| function.total);

    let unfold = pconv().arg(format!("fixtures/truth/{run}.pstats.gz")).words("-t collapsed");
    let unfolded = pconv().stdin(unfold.succeeds().stdout).graph();
    let in_seconds = by_function(&unfolded, |function| function.total * 1e-9);
    assert_within(3.0, whole, [by_call(&unfolded, 1e-9), by_call(&truth, 1.0)]);
    assert_within(2.0, whole, [in_seconds, totals(truth)]);

    let own = both(run, NOT_OWN);
    assert_within(3.0, whole, own.each_ref().map(|graph| by_function(graph, |it| it.own)));
    let [mut made, real] = own.each_ref().map(|graph| by_call(graph, 1.0));
    made.retain(|call, cost| *cost > whole / 100.0 && !real.contains_key(call));
    assert_eq!(made, Figures::new(), "calls that never happened");

    assert_within(5.0, whole, both(run, "--ignore _find_and_load").map(totals));
    assert_within(5.0, whole, both(run, "--group-by file").map(totals));
    assert_within(6.0, whole, both(run, &format!("--focus {focus}")).map(totals));
}

#[test]
fn estimates_of_a_script_with_imports_are_near_the_truth() {
    assert_estimates_hold("lazy", "lazy");
}

#[test]
fn estimates_of_a_django_site_are_near_the_truth() {
    assert_estimates_hold("orders", "label");
}

#[test]
fn own_middleware_keeps_its_order() {
    assert_estimates_hold("layers", "_get_response");
}

#[test]
fn a_view_has_one_frame_however_many_layers_lie_above_it() {
    for run in ["orders", "layers"] {
        let stacks = pconv().arg(format!("fixtures/truth/{run}.pstats.gz")).words("-t collapsed");
        let mut by_path = Figures::new();
        for line in stacks.succeeds().text().lines() {
            if let Some((above, below)) = line.split_once(";_get_response ") {
                let cost: f64 = below.rsplit_once(' ').unwrap().1.parse().unwrap();
                *by_path.entry(above.to_owned()).or_default() += cost;
            }
        }
        let widest = by_path.values().copied().fold(0.0, f64::max);
        assert!(widest > 0.9 * by_path.values().sum::<f64>(), "{run} has {} paths", by_path.len());
    }
}

#[test]
fn no_function_is_charged_more_than_its_total() {
    for run in ["lazy", "manual", "orders", "layers"] {
        let input = format!("fixtures/truth/{run}.pstats.gz");
        let summary = pconv().words("summary -t json").arg(input).succeeds().json();
        for own in summary["own"].as_array().unwrap() {
            assert!(own["charged"].as_f64().unwrap() <= own["total"].as_f64().unwrap(), "{own}");
        }
    }
}

#[test]
fn what_never_ran_under_an_import_stays_as_stated() {
    let [ignored, truth] = both("lazy", "--ignore _find_and_load");
    let work = ignored.function("work");
    assert_eq!((work.total, work.exact, work.calls), (truth.function("work").total, true, Some(1)));
    let call = ignored.call("main", "work");
    assert_eq!((call.total, call.exact, call.calls), (work.total, true, Some(1)));
    assert!(!ignored.function("main").exact);
}

#[test]
fn hiding_leaves_visible_totals_and_counts_as_stated() {
    let stated = pconv().arg("fixtures/truth/lazy.pstats.gz").graph();
    let hidden = pconv().arg("fixtures/truth/lazy.pstats.gz").words(NOT_OWN).graph();
    for name in ["main", "lazy", "work"] {
        let [was, is] = [&stated, &hidden].map(|graph| graph.function(name));
        assert_eq!((is.total, is.exact, is.calls), (was.total, true, was.calls), "{name}");
    }
    assert!(hidden.calls.iter().all(|call| call.calls != Some(0) && call.caller != call.callee));
}

#[test]
fn whatever_a_filter_calls_exact_is_true() {
    for seed in 0..40 {
        let tree = Tree::random(seed, seed % 4 != 0);
        let names = Vec::from_iter(tree.names());
        let name = names[1 + seed as usize % (names.len() - 1)].to_owned();
        let keeping = |under: bool| {
            let calls = tree.calls.iter().filter(|(stack, _)| stack.contains(&name) == under);
            Tree { calls: calls.cloned().collect() }
        };
        let mut hidden = Tree { calls: tree.calls.clone() };
        hidden.calls.iter_mut().for_each(|(stack, _)| stack.retain(|frame| *frame != name));
        for (flag, truth) in
            [("--focus", keeping(true)), ("--ignore", keeping(false)), ("--hide", hidden)]
        {
            let what = format!("{flag} {name}, seed {seed}");
            let graph = pconv().args([flag, &name]).stdin(tree.callgrind(2)).graph();
            for function in graph.functions.iter().filter(|function| function.exact) {
                assert_eq!(function.total, truth.total(&function.name), "{what}: {function:?}");
            }
            for call in graph.calls.iter().filter(|call| call.exact) {
                let [caller, callee] =
                    [call.caller, call.callee].map(|it| &graph.functions[it].name);
                assert_eq!(call.total, truth.call_total(caller, callee), "{what}: {call:?}");
            }
        }
    }
}

#[test]
fn calls_made_once_and_pairs_of_calls_stay_together() {
    let under_a = |text: String| {
        let graph = pconv().words("--focus a").stdin(text).graph();
        ["x", "y"].map(|name| if graph.has(name) { graph.function(name).total } else { 0.0 })
    };
    assert_eq!(under_a(DIAMOND.to_owned()), [50.0, 50.0]);
    let [x, y] = under_a(DIAMOND.replace("calls=3", "calls=1"));
    assert_eq!((x + y, x * y), (100.0, 0.0));
    // `a` calls `f` as often as `f` calls `y`.
    let paired = DIAMOND.replacen("cfn=f\ncalls=2", "cfn=f\ncalls=37", 1);
    assert_eq!(under_a(paired.replace("cfn=y\ncalls=3", "cfn=y\ncalls=37")), [0.0, 100.0]);
}

#[test]
fn valgrinds_callers_give_the_true_paths() {
    let text = "creator: callgrind-3.19.0\nevents: Ir\n\
        fn=main\n1 0\ncfn=a'main\ncalls=2 1\n1 70\ncfn=b'main\ncalls=2 1\n1 30\n\
        fn=a'main\n1 0\ncfn=f'a\ncalls=2 1\n1 70\nfn=b'main\n1 0\ncfn=f'b\ncalls=2 1\n1 30\n\
        fn=f'a\n1 10\ncfn=x'f\ncalls=5 1\n1 60\nfn=f'b\n1 30\nfn=x'f\n1 60\ntotals: 100\n";
    let flame = pconv().words("-t flamegraph").stdin(text).succeeds();
    assert!(flame.text().contains("total ~60 Ir"));
    let graph = pconv().words("--focus a").stdin(text).graph();
    assert_eq!((graph.function("f").own, graph.function("x").own), (10.0, 60.0));
}

#[test]
fn filters_given_together_use_the_stacks_of_the_flame_graph() {
    let shop = || pconv().arg("fixtures/pstats/shop-py3.11.pstats").arg("-q");
    let stacks = shop().words("-t collapsed").succeeds().stdout;
    let flags = "--hide wrapper --hide <listcomp> --group-by file -t collapsed";
    let frames = |text: &str| -> BTreeSet<String> {
        text.lines().skip(1).map(|line| line.rsplit_once(' ').unwrap().0.to_owned()).collect()
    };
    let of_stacks = pconv().words(flags).stdin(stacks).succeeds();
    assert!(frames(shop().words(flags).succeeds().text()).is_subset(&frames(of_stacks.text())));
}

#[test]
fn the_number_of_threads_does_not_show() {
    let unfold = |threads: &str| {
        let run = pconv().words("fixtures/callgrind/plain.callgrind --ignore malloc -t collapsed");
        run.env("RAYON_NUM_THREADS", threads).succeeds().stdout
    };
    assert_eq!(unfold("1"), unfold("4"));
}

#[test]
fn estimates_are_still_estimates_when_read_back() {
    for format in ["callgrind", "pstats", "json"] {
        let back = |flags: &str| {
            let written = pconv().words(flags).args(["-t", format]).stdin(DIAMOND).succeeds();
            pconv().stdin(written.stdout)
        };
        let focused = back("--focus a").graph();
        for name in ["main", "f", "x"] {
            assert!(!focused.function(name).exact, "{format}: {name}");
        }
        assert!(!focused.call("f", "x").exact, "{format}");
        assert!(!back("--hide f").graph().call("a", "x").exact, "{format}");
        let either = back("--ignore x --ignore a").words("-t json").succeeds().json();
        assert_eq!(either["exact"], false, "{format}");
    }
}

#[test]
fn a_small_total_that_a_mean_rounds_is_an_estimate() {
    let scratch = crate::support::Scratch::new();
    let run = |cost: u32| format!("events: Ir\nfn=odd\n1 {cost}\nfn=even\n1 6\n");
    let runs = [("a", 1), ("b", 1), ("c", 2)].map(|(name, cost)| scratch.write(name, run(cost)));
    for format in ["callgrind", "pstats", "json"] {
        let written = pconv().args(&runs).args(["--mean", "-t", format]).succeeds();
        assert!(!pconv().stdin(written.stdout).graph().function("odd").exact, "{format}");
    }
    assert!(pconv().args(&runs[..2]).arg("--mean").graph().function("odd").exact);
}
