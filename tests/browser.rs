//! Runs the tests in `browser/`, which drive headless Chromium and Firefox from Node.

use crate::support::{program, require_browser, require_node_package, require_tool};

fn run(file: &str) {
    if require_browser() {
        let node = program("node").arg(format!("tests/browser/{file}.test.js"));
        let run = node.env("PCONV", env!("CARGO_BIN_EXE_pconv")).run();
        assert_eq!(run.code, Some(0), "{}\n{}", run.text(), run.stderr);
    }
}

#[test]
fn call_graph() {
    run("call-graph");
}

#[test]
fn call_tree() {
    run("call-tree");
}

#[test]
fn details() {
    run("details");
}

#[test]
fn explorer() {
    run("explorer");
}

#[test]
fn figures() {
    run("figures");
}

#[test]
fn filters() {
    run("filters");
}

#[test]
fn fit() {
    run("fit");
}

#[test]
fn flame_graph() {
    run("flame");
}

#[test]
fn keys() {
    run("keys");
}

#[test]
fn looks() {
    run("looks");
}

#[test]
fn records() {
    run("records");
}

#[test]
fn place() {
    run("place");
}

#[test]
fn serve() {
    run("serve");
}

#[test]
fn sight() {
    run("sight");
}

#[test]
fn timeline() {
    run("timeline");
}

#[test]
fn speedscope_reads_traces() {
    if require_node_package("speedscope") {
        run("speedscope");
    }
}

#[test]
fn firefox() {
    // The harness that all these tests share imports Playwright.
    let has_harness = require_tool("node") && require_node_package("playwright-core");
    if has_harness && require_tool("firefox") && require_tool("geckodriver") {
        run("firefox");
    }
}
