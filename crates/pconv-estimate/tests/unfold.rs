//! Call graphs are summed up from known stacks, and unfolding has to find those stacks again.

use std::collections::BTreeMap;

use pconv_estimate::{Call, CallGraph, Cost, Node, Untraced, unfold};

type Stacks = BTreeMap<String, Cost>;

/// What cProfile would state of stacks such as `("main;work", 10)`. The functions in `once` were
/// called once, and the counts of the others are left out.
fn stated<'a>(stacks: &[(&'a str, Cost)], once: &[&str]) -> CallGraph<'a> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut calls: BTreeMap<(usize, usize), Call> = BTreeMap::new();
    for &(stack, cost) in stacks {
        let mut path: Vec<usize> = Vec::new();
        for name in stack.split(';') {
            let callee = nodes.iter().position(|node| node.name == name).unwrap_or(nodes.len());
            if callee == nodes.len() {
                nodes.push(Node { function: callee as u32, name, ..Node::default() });
            }
            let node = &mut nodes[callee];
            node.is_root |= path.is_empty();
            node.may_recur |= path.contains(&callee);
            node.total += if path.contains(&callee) { 0 } else { cost };
            if let Some(&caller) = path.last() {
                let count = once.contains(&name).then_some(1);
                let new = Call { caller, callee, count, is_total: true, ..Call::default() };
                let call = calls.entry((caller, callee)).or_insert(new);
                let repeats = path.windows(2).any(|pair| pair == [caller, callee]);
                call.may_recur |= repeats;
                call.cost += if repeats { 0 } else { cost };
            }
            path.push(callee);
        }
        nodes[path[path.len() - 1]].self_cost += cost;
        if let [.., caller, callee] = path[..] {
            calls.get_mut(&(caller, callee)).unwrap().self_cost += cost;
        }
    }
    for node in &mut nodes {
        node.function_may_recur = node.may_recur;
        node.function_total = Some(node.total);
        node.exact_total = Some(node.total);
    }
    CallGraph { nodes, calls: calls.into_values().collect(), untraced: None }
}

fn unfolded(graph: CallGraph<'_>) -> Stacks {
    let names: Vec<&str> = graph.nodes.iter().map(|node| node.name).chain(["untraced"]).collect();
    let mut paths: Vec<String> = Vec::new();
    let mut stacks = Stacks::new();
    for stack in unfold(graph).unwrap() {
        let above = stack.parent.map_or(String::new(), |it| format!("{};", paths[it as usize]));
        paths.push(above + names[stack.function as usize]);
        *stacks.entry(paths[paths.len() - 1].clone()).or_default() += stack.self_cost;
    }
    stacks.retain(|_, cost| *cost != 0);
    stacks
}

fn exactly(stacks: &[(&str, Cost)]) -> Stacks {
    stacks.iter().map(|&(stack, cost)| (stack.to_owned(), cost)).collect()
}

/// Each of the true stacks has to come back within two points of the total.
#[track_caller]
fn assert_found_again(truth: &[(&str, Cost)], once: &[&str]) {
    let found = unfolded(stated(truth, once));
    let total: Cost = truth.iter().map(|(_, cost)| cost).sum();
    assert_eq!(found.values().sum::<Cost>(), total);
    for &(stack, cost) in truth {
        let got = found.get(stack).copied().unwrap_or(0);
        assert!((got - cost).abs() <= total / 50, "{stack} should have {cost}: {found:#?}");
    }
}

#[test]
fn outside_cycles_callees_are_shared_in_proportion() {
    let graph = stated(&[("main;a;f;x", 300), ("main;b;f;y", 100)], &[]);
    // `a` has three quarters of `f`, and so of `x` and of `y`.
    let shared = [("main;a;f;x", 225), ("main;a;f;y", 75), ("main;b;f;x", 75), ("main;b;f;y", 25)];
    assert_eq!(unfolded(graph), exactly(&shared));
}

#[test]
fn a_dispatcher_that_is_called_again_has_its_hooks_in_their_places() {
    // The example in `src/cycle/mod.rs`.
    let truth = [
        ("main;hook;setup", 30_000),
        ("main;hook;test", 50_000),
        ("main;hook;test;hook;report", 20_000),
    ];
    assert_found_again(&truth, &["setup", "test"]);
}

#[test]
fn modules_that_import_each_other_nest_as_their_totals_demand() {
    // Only `b` has room for the 26 of `c`, and only `d` for the 9 of `e`.
    let truth = [
        ("main;import;a", 20_000),
        ("main;import;a;import;b", 30_000),
        ("main;import;a;import;b;import;c", 26_000),
        ("main;import;d", 15_000),
        ("main;import;d;import;e", 9_000),
    ];
    assert_found_again(&truth, &["a", "b", "c", "d", "e"]);
}

#[test]
fn layers_of_middleware_come_once_each_and_the_most_costly_first() {
    let truth = [
        ("main;inner;log", 1_000),
        ("main;inner;log;inner;auth", 1_000),
        ("main;inner;log;inner;auth;inner;cache", 1_000),
        ("main;inner;log;inner;auth;inner;cache;inner;view", 97_000),
    ];
    // The totals let up to 2,000 of the view's cost miss `auth`, and 3,000 miss `cache`.
    let found = unfolded(stated(&truth, &[]));
    assert!(found[truth[3].0] >= 92_000, "{found:#?}");
}

#[test]
fn a_call_smaller_than_a_sample_keeps_its_total() {
    // A sample is 1,000,100 / 2,048 = 488.
    let truth = [("main;eval", 1_000_000), ("main;eval;rare", 40), ("main;eval;rare;eval", 60)];
    assert_eq!(unfolded(stated(&truth, &[])), exactly(&truth));
}

#[test]
fn a_function_is_no_wider_than_its_exact_total() {
    // As for a module that was loaded twice: its stated total is 100, but its calls cost 890.
    let mut graph = stated(&[("main", 100), ("main;module", 10), ("main;module;find", 890)], &[]);
    graph.nodes[1].exact_total = Some(100);
    let narrowed =
        [("main", 100), ("main;module", 10), ("main;module;find", 90), ("main;find", 800)];
    assert_eq!(unfolded(graph), exactly(&narrowed));
}

#[test]
fn gains_and_losses_keep_their_signs() {
    let truth = [("main", 5), ("main;alloc", 70), ("main;free", -40)];
    assert_eq!(unfolded(stated(&truth, &[])), exactly(&truth));
}

#[test]
fn untraced_cost_goes_under_the_function_whose_total_has_it() {
    let mut graph = stated(&[("main", 5), ("main;wait", 95)], &[]);
    graph.nodes[1].self_cost = 15;
    graph.calls[0].self_cost = 15;
    graph.untraced = Some(Untraced { function: 2, cost: 80 });
    assert_eq!(
        unfolded(graph),
        exactly(&[("main", 5), ("main;wait", 15), ("main;wait;untraced", 80)])
    );
}

#[test]
fn any_figures_unfold_and_keep_every_self_cost() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..400 {
        let count = rng.usize(1..12);
        let cost = |rng: &mut fastrand::Rng| {
            rng.i64(if round % 8 == 0 { -Cost::MAX } else { 0 }..) >> rng.u8(..64)
        };
        let mut graph = CallGraph::default();
        for function in 0..count as u32 {
            let [self_cost, total] = [cost(&mut rng) / 16, cost(&mut rng)];
            let (function_total, exact_total) = (Some(total), Some(total));
            let (is_root, may_recur) = (rng.u8(..4) == 0, rng.bool());
            let node = Node { function, self_cost, total, is_root, may_recur, ..Node::default() };
            graph.nodes.push(Node { function_total, exact_total, ..node });
        }
        for (caller, callee) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            if caller != callee && rng.u8(..4) == 0 {
                let (cost, count) = (cost(&mut rng), Some(rng.u64(1..4)));
                let call = Call { caller, callee, cost, count, ..Call::default() };
                graph.calls.push(Call { is_total: rng.bool(), may_recur: rng.bool(), ..call });
            }
        }
        let mut self_costs: Vec<Cost> = graph.nodes.iter().map(|node| node.self_cost).collect();
        for stack in unfold(graph).unwrap() {
            self_costs[stack.function as usize] -= stack.self_cost;
        }
        assert_eq!(self_costs, vec![0; count], "round {round}");
    }
}
