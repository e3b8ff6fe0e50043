//! The true stacks in Xdebug's files.

use std::fmt::Write;

use crate::support::{Scratch, Tree, pconv};

/// As Xdebug writes it: a block for each call, when it returns.
fn xdebug(tree: &Tree) -> String {
    let mut children = vec![Vec::new(); tree.calls.len()];
    for (call, (stack, _)) in tree.calls.iter().enumerate().skip(1) {
        let is_caller = |(above, _): &(Vec<String>, u64)| above[..] == stack[..stack.len() - 1];
        children[tree.calls[..call].iter().rposition(is_caller).unwrap()].push(call);
    }
    let mut text = "creator: xdebug 3.2.0 (PHP 8.2.0)\nevents: Time_(10ns)\n\n".to_owned();
    let total = write_call(tree, &children, 0, &mut text);
    text + &format!("summary: {total}\n")
}

fn write_call(tree: &Tree, children: &[Vec<usize>], call: usize, text: &mut String) -> u64 {
    let name = |call: usize| tree.calls[call].0.last().unwrap();
    let mut total = tree.calls[call].1;
    let mut block = format!("fn={}\n1 {total}\n", name(call));
    for &child in &children[call] {
        let cost = write_call(tree, children, child, text);
        writeln!(block, "cfn={}\ncalls=1 0 0\n{} {cost}", name(child), 2 + child % 3).unwrap();
        total += cost;
    }
    writeln!(text, "{block}").unwrap();
    total
}

fn stacks_in(collapsed: &str) -> Vec<&str> {
    collapsed.lines().filter(|line| !line.starts_with('#')).collect()
}

#[test]
fn stacks_are_the_true_ones_also_from_an_archive() {
    for seed in 0..10 {
        let tree = Tree::random(seed, true);
        let truth = pconv().words("-t collapsed").stdin(tree.collapsed()).succeeds();
        let archive = pconv().words("-t json").stdin(xdebug(&tree)).succeeds().stdout;
        for input in [xdebug(&tree).into_bytes(), archive] {
            let run = pconv().words("-t collapsed").stdin(input).succeeds();
            assert!(run.text().contains("paths=recorded"));
            assert_eq!(stacks_in(run.text()), stacks_in(truth.text()), "seed {seed}");
        }
    }
}

#[test]
fn filters_are_exact_and_keep_call_counts() {
    for seed in 0..10 {
        let tree = Tree::random(seed, true);
        let name = tree.names().last().unwrap().to_string();
        let left = tree.calls.iter().filter(|(stack, _)| !stack.contains(&name));
        let truth = Tree { calls: left.cloned().collect() };
        let ignored = pconv().args(["--ignore", &name]).stdin(xdebug(&tree)).graph();
        assert_eq!(ignored.functions.len(), truth.names().len());
        for function in &ignored.functions {
            let calls = truth
                .calls
                .iter()
                .filter(|(stack, _)| stack.ends_with(std::slice::from_ref(&function.name)));
            assert_eq!(
                (function.total, function.exact, function.calls),
                (truth.total(&function.name), true, Some(calls.count() as u64)),
                "seed {seed}"
            );
        }
        let focused = pconv().args(["--focus", &name]).stdin(xdebug(&tree)).graph();
        assert!(
            focused.functions.iter().all(|function| function.exact && function.calls > Some(0))
        );
    }
}

#[test]
fn merged_runs_keep_their_stacks() {
    let scratch = Scratch::new();
    let trees = [Tree::random(1, true), Tree::random(2, true)];
    let runs = [0, 1].map(|run| scratch.write(&run.to_string(), xdebug(&trees[run])));
    let graph = pconv().args(&runs).words("--hide f0").graph();
    let sum = trees.iter().map(|tree| tree.total("f1")).sum();
    assert_eq!((graph.function("f1").total, graph.function("f1").exact), (sum, true));
}

#[test]
fn blocks_that_do_not_nest_give_estimates() {
    let top_down = "creator: xdebug 3.2.0\nevents: Time\nfn=main\n1 1\ncfn=f\ncalls=1 0 0\n2 5\n\
                    fn=f\n1 5\nsummary: 6\n";
    let run = pconv().words("-t collapsed").stdin(top_down).succeeds().says("estimated paths");
    assert_eq!(stacks_in(run.text()), ["main 1", "main;f 5"]);
}

#[test]
fn the_library_has_the_true_stacks() {
    let profile = pconv::Profile::open(crate::support::fixture("callgrind/xdebug.cachegrind"));
    let mut written = Vec::new();
    profile.unwrap().write(pconv::Format::Collapsed, &mut written).unwrap();
    assert!(String::from_utf8(written).unwrap().contains("paths=recorded"));
}

#[test]
fn memory_that_was_freed_leaves_consistent_estimates() {
    let memory = |flags| {
        pconv().words("fixtures/writers/xdebug-memory.callgrind --event Memory").words(flags)
    };
    let written = memory("-t callgrind").succeeds().stdout;
    for graph in [memory("").graph(), pconv().words("--event Memory").stdin(written).graph()] {
        // `make` allocates 100 KiB a hundred times, and `work` frees it each time.
        for name in ["make", "work", "main2", "{main}"] {
            let function = graph.function(name);
            assert_eq!((function.total, function.exact), (100.0 * 102_400.0, false), "{name}");
        }
        let call = graph.call("main2", "work");
        assert_eq!((call.total, call.exact), (100.0 * 102_400.0, false));
    }
    assert!(pconv().arg("fixtures/writers/xdebug-memory.callgrind").graph().function("work").exact);
}
