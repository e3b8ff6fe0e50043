//! Runs the tests in `browser/`, which drive headless Chromium from Node.

use crate::support::{program, require_browser};

fn run(file: &str) {
    if require_browser() {
        let node = program("node").arg(format!("tests/browser/{file}"));
        let run = node.env("PCONV", env!("CARGO_BIN_EXE_pconv")).run();
        assert_eq!(run.code, Some(0), "{}\n{}", run.text(), run.stderr);
    }
}

#[test]
fn call_graph() {
    run("call-graph.test.js");
}

#[test]
fn explorer() {
    run("explorer.test.js");
}

#[test]
fn serve() {
    run("serve.test.js");
}

#[test]
fn flame_graph() {
    run("flame.test.js");
}
