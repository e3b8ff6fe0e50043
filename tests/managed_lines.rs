//! From the guide's recording command, the summary shows the line at fault with no flags. Each program
//! marks that line with a comment.

use serde_json::Value;

use crate::support::{
    Scratch, column, named, pconv, program, read_fixture, require_node_package, require_tool, root,
};

/// Asserts that the first own function is this one, with the marked line of `source` as its hottest.
#[track_caller]
fn assert_finds_culprit(scratch: &Scratch, profile: &str, function: &str, source: &str) -> Value {
    let text = read_fixture(&format!("programs/{source}"));
    let mut lines = text.lines().zip(1..);
    let (code, line) = lines.find(|(code, _)| code.contains("CULPRIT")).unwrap();
    let summary = || pconv().within(scratch.root()).args(["summary", profile]);
    let figures = summary().words("-t json").succeeds().json();
    let first = &figures["own"][0];
    assert_eq!(first["name"], function, "{figures}");
    assert_eq!(first["hot_line"]["line"], line, "{first}");
    assert!(first["hot_line"]["file"].as_str().unwrap().ends_with(source), "{first}");
    let shown = summary().succeeds();
    assert!(shown.text().contains(code.split("//").next().unwrap().trim()), "{}", shown.text());
    figures
}

/// Builds the TypeScript program into dist/ledger.js, records it, and gives the summary.
fn record_typescript(tool: &str, flags: &str) -> Value {
    let scratch = Scratch::new();
    for name in ["ledger.ts", "orders.ts"] {
        scratch.write(&format!("src/{name}"), read_fixture(&format!("programs/{name}")));
    }
    let packages = root().join("node_modules");
    let in_scratch = |name: &str| program(name).within(scratch.root()).env("NODE_PATH", &packages);
    let tool = packages.join(".bin").join(tool);
    in_scratch(tool.to_str().unwrap()).arg("src/ledger.ts").words(flags).succeeds();
    in_scratch("node").words("--cpu-prof --cpu-prof-name=app.cpuprofile dist/ledger.js").succeeds();
    assert_finds_culprit(&scratch, "app.cpuprofile", "uniqueCustomers", "orders.ts")
}

fn has_typescript_tools(package: &str) -> bool {
    // On Windows, npm's launchers are not programs.
    cfg!(unix)
        && require_tool("node")
        && require_node_package("lodash")
        && require_node_package(package)
}

#[test]
fn typescript_compiled_by_tsc() {
    if has_typescript_tools("typescript") {
        let flags = "--noCheck --target es2022 --lib es2022 --module commonjs --esModuleInterop";
        record_typescript("tsc", &format!("{flags} --sourceMap --outDir dist"));
    }
}

#[test]
fn typescript_minified_by_esbuild() {
    if has_typescript_tools("esbuild") {
        let flags = "--bundle --platform=node --minify --sourcemap --line-limit=1 --outdir=dist";
        let summary = record_typescript("esbuild", flags);
        assert_eq!(named(&summary["packages"], "lodash")["origin"], "library");
        // The bundle's top level is the program's, but the helper that loads lodash is not.
        let files = column(&summary["own"], "file");
        let in_bundle = files.iter().filter(|file| file.as_str().unwrap().ends_with("ledger.js"));
        assert!(in_bundle.count() <= 1, "{files:?}");
    }
}

#[test]
fn java() {
    if !require_tool("javac") {
        return;
    }
    let scratch = Scratch::new();
    let source = "src/main/java/com/acme/shop/App.java";
    scratch.write(source, read_fixture("programs/App.java"));
    program("javac").within(scratch.root()).args(["-d", ".", source]).succeeds();
    let record = "-XX:StartFlightRecording=filename=app.jfr,settings=profile com.acme.shop.App";
    program("java").within(scratch.root()).words(record).succeeds();
    assert_finds_culprit(&scratch, "app.jfr", "com.acme.shop.App.clean", "App.java");
}
