//! What the numbers mean, on random call trees whose true figures are known.

use crate::support::{Graph, Scratch, Tree, assert_close, pconv};

const SEEDS: u64 = 40;

/// Self costs are right, exact figures are true, and all figures lie within their bounds.
fn check(tree: &Tree, graph: &Graph, what: &str) {
    assert_eq!(graph.total, tree.cost(|_| true), "{what}");
    assert_eq!(graph.functions.len(), tree.names().len(), "{what}");
    for function in &graph.functions {
        let name = &function.name;
        assert_eq!(function.own, tree.own(name), "{what}: self of {name}");
        assert!(function.own <= function.total && function.total <= graph.total, "{what}: {name}");
        assert!(!function.exact || function.total == tree.total(name), "{what}: total of {name}");
    }
    for call in &graph.calls {
        let (caller, callee) = (&graph.functions[call.caller], &graph.functions[call.callee]);
        assert!(call.total <= caller.total.min(callee.total), "{what}: {call:?}");
        let truth = tree.call_total(&caller.name, &callee.name);
        assert!(!call.exact || call.total == truth, "{what}: {call:?} is truly {truth}");
    }
}

fn all_exact(graph: &Graph) -> bool {
    graph.functions.iter().all(|function| function.exact)
}

#[test]
fn stacks_give_true_totals() {
    for seed in 0..SEEDS {
        let tree = Tree::random(seed, true);
        let graph = pconv().stdin(tree.collapsed()).graph();
        check(&tree, &graph, &format!("seed {seed}"));
        assert!(all_exact(&graph) && graph.calls.iter().all(|call| call.exact));
        assert!(graph.functions.iter().all(|function| function.calls.is_none()));
    }
}

#[test]
fn recursion_levels_give_true_totals() {
    for seed in 0..SEEDS {
        let tree = Tree::random(seed, true);
        let text = tree.callgrind(2 + seed as usize % 2);
        let graph = pconv().stdin(text.clone()).graph();
        check(&tree, &graph, &format!("seed {seed}"));
        assert!(all_exact(&graph) || !text.contains('\''), "seed {seed}");
        for function in graph.functions.iter().filter(|function| function.name != "f0") {
            let calls = tree.calls.iter().filter(|(stack, _)| stack.last() == Some(&function.name));
            assert_eq!(function.calls, Some(calls.count() as u64));
        }
    }
}

#[test]
fn without_levels_only_true_totals_are_called_exact() {
    for seed in 0..SEEDS {
        let tree = Tree::random(seed, seed % 4 > 0);
        let graph = pconv().stdin(tree.callgrind(1)).graph();
        check(&tree, &graph, &format!("seed {seed}"));
        assert!(all_exact(&graph) || seed % 4 > 0, "seed {seed} has no cycle");
    }
}

#[test]
fn stacks_keep_their_totals_through_callgrind() {
    for seed in 0..SEEDS {
        let tree = Tree::random(seed, true);
        let callgrind = pconv().words("-t callgrind").stdin(tree.collapsed()).succeeds();
        let graph = pconv().stdin(callgrind.stdout).graph();
        check(&tree, &graph, &format!("seed {seed}"));
        assert!(all_exact(&graph) && graph.calls.iter().all(|call| call.calls.is_none()));
    }
}

#[test]
fn each_input_is_settled_before_merging() {
    let scratch = Scratch::new();
    let (first, second) = (Tree::random(1, true), Tree::random(2, false));
    let files = [scratch.write("a", first.callgrind(2)), scratch.write("b", second.callgrind(1))];
    let graph = pconv().args(files).graph();
    check(&Tree { calls: [first.calls, second.calls].concat() }, &graph, "merged");
    assert!(all_exact(&graph));
}

#[test]
fn one_inputs_levels_do_not_vouch_for_another() {
    let scratch = Scratch::new();
    for seed in 0..10 {
        let tree = Tree::random(seed, true);
        let files = [scratch.write("a", tree.callgrind(2)), scratch.write("b", tree.callgrind(1))];
        let merged = pconv().args(files).words("-t callgrind").succeeds();
        let twice = Tree { calls: [tree.calls.clone(), tree.calls].concat() };
        check(&twice, &pconv().stdin(merged.stdout).graph(), &format!("seed {seed}"));
    }
}

#[test]
fn a_first_level_that_began_before_the_profile_is_not_trusted() {
    let text = "events: Ir\nfn=f\n1 1\nfn=f'2\n1 50\ncfn=g\ncalls=1 1\n1 60\n\
                fn=g\n1 40\ncfn=f'2\ncalls=1 1\n1 20\n";
    assert_eq!(pconv().stdin(text).graph().function("f").total, 91.0);
}

#[test]
fn levels_and_callers_stay_apart_on_request() {
    let text = "events: Ir\nfn=main\n1 1\ncfn=f'main\ncalls=1 1\n1 9\n\
                fn=f'main\n1 4\ncfn=f'2'f\ncalls=1 1\n1 5\nfn=f'2'f\n1 5\n";
    let totals = |flags| {
        let functions = pconv().words(flags).stdin(text).graph().functions;
        functions.iter().map(|f| format!("{}={}", f.name, f.total)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(totals(""), "f=9 main=10");
    assert_eq!(totals("--separate-recursion"), "f=9 f'2=5 main=10");
    assert_eq!(totals("--separate-callers"), "f'f=5 f'main=9 main=10");
    assert_eq!(totals("--separate-callers --separate-recursion"), "f'2'f=5 f'main=9 main=10");
}

#[test]
fn call_ratios_are_gprofs_estimate() {
    // `f` is truly on the stack for 40. As a cycle, `f` and `g` have 100, entered 30 through `f`.
    let stacks = "a;f;g 30\nb;g;f 10\nb;g 60\n";
    let graph = pconv().words("--total callratios").stdin(stacks).graph();
    assert_eq!((graph.function("f").total, graph.function("f").exact), (30.0, false));
    assert_eq!(graph.function("b").total, 70.0);
}

#[test]
fn yappi_without_builtins_totals_its_roots() {
    let graph = pconv().arg("fixtures/yappi/wall.pstat").graph();
    let traced: f64 = graph.functions.iter().map(|function| function.own).sum();
    assert_close(traced, 0.006, 0.001, "self costs");
    let has_caller = |id| graph.calls.iter().any(|call| call.callee == id && call.caller != id);
    let roots = graph.functions.iter().filter(|f| !has_caller(f.id) && !f.name.contains("genexpr"));
    assert_close(graph.total, roots.map(|root| root.total).sum(), 1e-6, "profile total");
    assert_close(graph.total, 0.755, 0.005, "profile total");

    let with_builtins = pconv().arg("fixtures/yappi/wall-builtins.pstat").graph();
    assert_close(with_builtins.total, 0.697, 0.001, "with builtins");
    let from_callgrind = pconv().arg("fixtures/yappi/wall.callgrind").graph();
    assert!(from_callgrind.functions.iter().all(|function| !function.exact));
}

#[test]
fn negative_costs_are_kept_and_pruned_by_magnitude() {
    let memory = || pconv().words("fixtures/cases/c09-xdebug-10ns.callgrind --event memory");
    let graph = memory().graph();
    assert_eq!((graph.total, graph.function("php::sleep").total), (64.0, -64.0));
    assert!(memory().words("-n 50").succeeds().text().contains(r"php::sleep\n-100.00%"));
}

#[test]
fn integers_stay_exact_and_overflow_is_an_error() {
    let json = pconv().words("-t json").stdin("a 9007199254740992\na 1\n").succeeds().json();
    assert_eq!(json["total"].as_u64(), Some(9_007_199_254_740_993));
    for text in ["a 9223372036854775807\nb 1\n", "events: Ir\nfn=a\n1 18446744073709551615\n"] {
        pconv().stdin(text).exits(1).says("overflow");
    }
    assert_eq!(pconv().stdin("a 0.1\na;b 0.2\n").graph().function("a").total, 0.3);
}

#[test]
fn unlike_units_are_refused() {
    let inputs = "fixtures/cases/p01-recursion.pstats fixtures/cases/f01-recursion.folded";
    pconv().words(inputs).exits(1).says("unlike units");
}

#[test]
fn times_in_different_units_add_up() {
    let inputs = "fixtures/cases/p01-recursion.pstats fixtures/cases/c09-xdebug-10ns.callgrind";
    assert_eq!(pconv().words(inputs).graph().total, 38.0 + 65.0);
}
