//! Packages, origins and the flags that go by them.

use std::collections::BTreeSet;

use roxmltree::Document;

use crate::support::{Graph, Scratch, assert_close, pconv};

const STACKS: &str = "\
main (shop/cli.py:1) 1
main (shop/cli.py:1);render (django/template.py:1) 2
main (shop/cli.py:1);render (django/template.py:1);label (shop/models.py:1) 4
main (shop/cli.py:1);render (django/template.py:1);label (shop/models.py:1);get (django/db.py:1) 8
main (shop/cli.py:1);dumps (json/__init__.py:1) 16
";

fn of_stacks(flags: &str) -> Graph {
    pconv().words(flags).stdin(STACKS).graph()
}

/// Each function as `name origin self total`.
fn rows(graph: &Graph) -> Vec<String> {
    let rows = graph.functions.iter();
    rows.map(|it| format!("{} {} {} {}", it.name, it.origin, it.own, it.total)).collect()
}

#[test]
fn mine_gives_own_functions_their_charged_cost() {
    assert_eq!(rows(&of_stacks("--mine")), ["label own 12 12", "main own 19 31"]);
    assert_eq!(rows(&of_stacks("--mine --ignore dumps")), ["label own 12 12", "main own 3 15"]);
}

#[test]
fn packages_count_once_a_stack() {
    let expected = ["django library 10 14", "json runtime 16 16", "shop own 5 31"];
    assert_eq!(rows(&of_stacks("--group-by package")), expected);
}

#[test]
fn a_package_is_called_as_often_as_it_is_entered() {
    let trace = r#"[
        {"ph": "X", "ts": 0, "dur": 90, "name": "main (shop/cli.py:1)"},
        {"ph": "X", "ts": 10, "dur": 20, "name": "render (django/template.py:1)"},
        {"ph": "X", "ts": 15, "dur": 10, "name": "get (django/db.py:1)"},
        {"ph": "X", "ts": 40, "dur": 20, "name": "render (django/template.py:1)"},
        {"ph": "X", "ts": 70, "dur": 10, "name": "get (django/db.py:1)"}
    ]"#;
    let graph = pconv().words("--group-by package").stdin(trace).graph();
    assert_eq!(graph.function("django").calls, Some(3));
    assert_eq!(graph.call("shop", "django").calls, Some(3));
    assert_eq!(of_stacks("--group-by package").function("django").calls, None);
}

#[test]
fn frames_are_placed_by_what_their_text_holds() {
    let stacks =
        "JS:*show /app/a.js:1:2;JS:~parse /app/node_modules/marked/b.js:3:4;vfs_read_[k] 1\n";
    let run = pconv().words("--group-by package -t collapsed").stdin(stacks).succeeds();
    assert_eq!(run.text(), "app;marked;kernel 1\n");
    let run = pconv().words("--group-by package").stdin(stacks).succeeds();
    assert!(run.text().contains("kernel"));
}

#[test]
fn patterns_overrule_origins() {
    let expected = ["get own 8 8", "main own 17 31", "render own 6 14"];
    assert_eq!(rows(&of_stacks("--mine --own django --library */models.py")), expected);
    pconv().words("--own djanog").stdin(STACKS).exits(1).says("djanog");
    pconv().arg("--mine").stdin("main;work 1\n").exits(1).says("--own");
}

#[test]
fn every_command_that_filters_takes_the_flags() {
    let scratch = Scratch::new();
    let input = scratch.write("shop.folded", STACKS);
    for (command, inputs) in [("top", 1), ("trend", 2), ("diff", 2)] {
        let run = |flags| {
            let command = pconv().arg(command).args(vec![&input; inputs]);
            command.words(flags).words("-t json").succeeds().text().to_owned()
        };
        let mine = run("--mine --own render");
        assert!(mine.contains("render") && !mine.contains("dumps"), "{command}: {mine}");
        assert!(run("--group-by package").contains(r#""json""#), "{command}");
    }
}

/// Each run was recorded both by cProfile and as whole stacks.
#[test]
fn estimates_from_pstats_are_near_the_true_stacks() {
    for run in ["orders", "manual", "lazy"] {
        let both = |flags| {
            let graph =
                |kind| pconv().arg(format!("fixtures/truth/{run}.{kind}.gz")).words(flags).graph();
            (graph("pstats"), graph("truth.json"))
        };
        let (estimate, truth) = both("--group-by package");
        let point = truth.total / 100.0;
        for package in truth.functions.iter().filter(|it| it.total > point) {
            let total = estimate.function(&package.name).total;
            assert_close(total, package.total, 5.0 * point, &format!("{run}: {}", package.name));
        }
        let (estimate, truth) = both("--mine");
        for function in truth.functions.iter().filter(|it| it.own > point) {
            let name = format!("{}:{}", function.file.as_ref().unwrap(), function.name);
            assert_eq!(function.file.as_ref().unwrap().get(..9), Some("/srv/app/"));
            assert_close(estimate.function(&name).own, function.own, 3.0 * point, &name);
        }
    }
}

#[test]
fn markdown_tells_namesakes_apart_and_names_built_ins_plainly() {
    let scratch = Scratch::new();
    let run = |name, cost: u32| {
        let frames = [
            "get (db/base.py@7)",
            "get (template/base.py@7)",
            "<built-in method builtins.sum> (~@0)",
        ];
        scratch.write(name, frames.map(|frame| format!("{frame} {cost}\n")).concat())
    };
    let runs = [run("base.folded", 1000), run("new.folded", 3000)];
    for command in ["diff", "trend", "top"] {
        let run = pconv().arg(command).args(&runs).words("-t markdown").succeeds();
        let text = run.text();
        assert!(text.contains("db/base") && text.contains("template/base"), "{text}");
        assert!(text.contains("builtins.sum") && !text.contains("built-in method"), "{text}");
    }
}

#[test]
fn the_largest_packages_have_colours_of_their_own() {
    let packages = ["shop", "sympy", "ctypes", "django", "numpy", "re", "yaml", "jinja2"];
    let stacks: String = packages.iter().map(|name| format!("f ({name}/a.py:1) 1\n")).collect();
    let run = pconv().words("-t flamegraph").stdin(stacks).succeeds();
    let document = Document::parse(run.text()).unwrap();
    let legend = document.descendants().find(|it| it.attribute("id") == Some("legend")).unwrap();
    let swatches = legend.children().filter(|it| it.has_tag_name("rect"));
    let fills: BTreeSet<_> = swatches.map(|it| it.attribute("fill")).collect();
    assert_eq!(fills.len(), packages.len());
}

#[test]
fn the_package_of_an_installed_tool_is_suggested_as_own_code_and_not_its_launcher() {
    let stacks = "<module> (/env/bin/pygmentize:8) 1\n\
                  <module> (/env/bin/pygmentize:8);\
                  main (/env/lib/python3.12/site-packages/pygments/cmdline.py:9) 999\n";
    let summary = pconv().stdin(stacks).arg("summary").succeeds();
    assert!(summary.text().contains("--own pygments counts"), "{}", summary.text());
}
