//! `--focus`, `--ignore`, `--hide`, `--group-by`, thresholds on data outputs, and demangling.

use crate::support::{Graph, Tree, assert_close, pconv};

fn self_sum(graph: &Graph) -> f64 {
    graph.functions.iter().map(|function| function.own).sum()
}

#[test]
fn filters_on_stacks_equal_filtering_the_text() {
    for seed in 0..15 {
        let tree = Tree::random(seed, true);
        let name = tree.names().last().unwrap().to_string();
        let filtered = |keep: bool| {
            let calls = tree.calls.iter().filter(|(stack, _)| stack.contains(&name) == keep);
            Tree { calls: calls.cloned().collect() }
        };
        let mut hidden = Tree { calls: tree.calls.clone() };
        hidden.calls.iter_mut().for_each(|(stack, _)| stack.retain(|frame| *frame != name));
        for (flag, expected) in
            [("--focus", filtered(true)), ("--ignore", filtered(false)), ("--hide", hidden)]
        {
            let graph = pconv().args([flag, &name]).stdin(tree.collapsed()).graph();
            assert_eq!(graph, pconv().stdin(expected.collapsed()).graph(), "{flag}, seed {seed}");
        }
    }
}

#[test]
fn filters_on_edges_keep_the_known_totals() {
    for seed in 0..30 {
        let tree = Tree::random(seed, seed % 2 == 0);
        let (name, all) = (tree.names().last().unwrap().to_string(), tree.cost(|_| true));
        let text = tree.callgrind(2);
        let before = pconv().stdin(text.clone()).graph();
        let under = before.function(&name).total;
        let filtered = |flag: &str| pconv().args([flag, &name]).stdin(text.clone()).graph();
        let what = format!("seed {seed}");

        let focused = filtered("--focus");
        assert_close(focused.total, under, 1.0, &what);
        assert_close(focused.function(&name).total, under, 1.0, &what);
        assert_eq!(focused.function(&name).exact, before.function(&name).exact, "{what}");

        let ignored = filtered("--ignore");
        assert_close(ignored.total, all - under, 1.0, &what);
        assert!(!ignored.has(&name));

        let hidden = filtered("--hide");
        assert_eq!((hidden.total, self_sum(&hidden)), (all, all));
        for function in &hidden.functions {
            let was = before.function(&function.name);
            assert!(function.own >= was.own && function.total >= was.total, "{what}");
        }
    }
}

#[test]
fn filters_on_a_tree_of_edges_are_right() {
    let pstats = |flags| pconv().arg("fixtures/cases/p01-recursion.pstats").words(flags).graph();
    let focused = pstats("--focus down");
    assert_eq!((focused.total, focused.function("leaf").own), (15.0, 10.0));
    assert_eq!((focused.function("main").own, focused.function("main").total), (0.0, 15.0));
    assert!(!focused.has("ping"));
    let archive =
        pconv().words("fixtures/cases/p01-recursion.pstats --focus down -t json").succeeds();
    assert_eq!(pconv().words("-t json").stdin(archive.stdout).succeeds().json()["exact"], true);
    assert_eq!(pstats("--ignore p?ng").function("main").total, 19.0);

    let hidden = pstats("--hide down");
    assert_eq!(hidden.function("main").own, 4.0 + 5.0);
    assert_eq!(
        (hidden.call("main", "leaf").total, hidden.call("main", "leaf").calls),
        (10.0, Some(5))
    );
    assert_eq!(pstats("--hide main").function("(hidden)").own, 4.0);
}

#[test]
fn data_outputs_are_whole_unless_a_threshold_is_given() {
    let stacks = "main;hot 997\nmain;hot;cold;colder 2\nmain 1\n";
    assert!(pconv().stdin(stacks).graph().has("colder"));
    assert!(!pconv().stdin(stacks).succeeds().text().contains("cold"));
    let pruned = pconv().words("-n 1").stdin(stacks).graph();
    assert!(!pruned.has("cold"));
    assert_eq!((pruned.total, pruned.function("hot").own), (1000.0, 999.0));

    let real = |flags| pconv().arg("fixtures/callgrind/plain.callgrind").words(flags).graph();
    assert_eq!(self_sum(&real("-n 5")), real("").total);
    assert_eq!(real("--max-nodes 7").functions.len(), 7);
}

#[test]
fn costs_group_by_line_file_and_object() {
    let lines = pconv().words("fixtures/cases/f06-pyspy-lines.folded --group-by line").graph();
    let line = |number| lines.functions.iter().find(|f| f.line == Some(number)).unwrap();
    assert_eq!((line(3).own, line(5).total, line(9).total), (64.0, 24.0, 70.0));

    let lines =
        pconv().words("fixtures/cases/c01-direct-recursion.callgrind --group-by line").graph();
    let line = |number| lines.functions.iter().find(|f| f.line == Some(number)).unwrap();
    assert_eq!(
        (line(10).own, line(2).total, line(11).total, lines.total),
        (40.0, 60.0, 20.0, 100.0)
    );

    let files = pconv().words("fixtures/cases/c07-same-name.callgrind --group-by file").graph();
    assert_eq!((files.function("db.c").own, files.function("db.c").total), (20.0, 90.0));
    let stacks = "f (a/util.py:1);g (b/util.py:1);h (a/util.py:9) 3\nf (a/util.py:1) 1\n";
    let files = pconv().words("--group-by file").stdin(stacks).graph();
    assert_eq!((files.function("a/util.py").total, files.function("b/util.py").total), (4.0, 3.0));

    let functions = pconv().arg("fixtures/callgrind/plain.callgrind").graph().functions;
    let in_libc =
        functions.iter().filter(|f| f.object.as_ref().is_some_and(|o| o.ends_with("/libc.so.6")));
    let objects = pconv().words("fixtures/callgrind/plain.callgrind --group-by object").graph();
    assert_eq!(objects.function("libc.so.6").own, in_libc.map(|f| f.own).sum::<f64>());
}

#[test]
fn thread_frames_stay_only_on_request() {
    let sampled =
        |flags| pconv().arg("fixtures/cases/f07-py315-sampled.folded").words(flags).graph();
    assert!(!sampled("").has("tid:101"));
    assert_eq!(sampled("--keep-threads").function("tid:101").total, 875.0);
}

#[test]
fn names_are_demangled_and_stay_apart() {
    let stacks = "_ZN1a1fEi;_ZN1b1g17h0000000000000001E 1\n_ZN1a1fEi;_ZN1b1g17h0123456789abcdefE 2\n\
                  _ZN1b1h17h0123456789abcdefE 4\n";
    let graph = pconv().stdin(stacks).graph();
    assert_eq!((graph.function("a::f(int)").total, graph.function("b::h").own), (3.0, 4.0));
    assert_eq!(graph.function("b::g::h0123456789abcdef").own, 2.0);
    assert!(pconv().arg("--no-demangle").stdin(stacks).graph().has("_ZN1a1fEi"));
}

#[test]
fn a_pattern_that_matches_nothing_suggests_near_names() {
    for flag in ["--focus", "--ignore", "--hide", "-z", "-l", "--list-functions"] {
        let run = pconv().args(["fixtures/cases/p01-recursion.pstats", flag, "dwon"]);
        run.exits(1).says("did you mean 'app:2:down'");
    }
}
