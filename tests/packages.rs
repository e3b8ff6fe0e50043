//! Packages, origins and the flags that go by them.

use std::collections::BTreeSet;

use roxmltree::Document;

use crate::support::{Graph, Scratch, pconv};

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
