//! Any name that pconv prints is a pattern that it accepts, in flags and in the page's search.

use std::collections::BTreeSet;

use pconv::TopOptions;
use roxmltree::Document;
use serde_json::{Value, json};

use crate::support::{Run, column, fixture, pconv, program, require_tool};

const PROFILES: [&str; 12] = [
    "looks/cpp.callgrind.gz",
    "looks/rust.callgrind.gz",
    "looks/go-mutex.pb.gz",
    "looks/java-locks.jfr.gz",
    "truth/lazy.pstats.gz",
    "slow-spots/python.folded.gz",
    "slow-spots/node.cpuprofile.gz",
    "slow-spots/go.pb.gz",
    "slow-spots/rust.perf.txt.gz",
    "slow-spots/c.perf.txt.gz",
    "massif/stock.massif",
    "callgrind/xdebug.cachegrind",
];

fn run(file: &str, words: &str) -> Run {
    pconv().words(words).arg(format!("fixtures/{file}")).succeeds()
}

/// The cells under a heading, in each table of a report that has it.
fn cells_under(report: &str, heading: &str) -> Vec<String> {
    let mut cells = Vec::new();
    let mut start = None;
    for line in report.lines() {
        if line.is_empty() {
            start = None;
        } else if let Some(start) = start {
            let rest: String = line.chars().skip(start).collect();
            let rest = rest.trim_start_matches([' ', '│', '├', '└', '…']);
            cells.push(rest.split("  ").next().unwrap().trim_end_matches(" *").to_owned());
        } else {
            start = line.find(&format!("  {heading}")).map(|at| at + 2);
        }
    }
    cells
}

/// The names in the summary, the tree and the overview.
fn printed_names(file: &str) -> BTreeSet<String> {
    let summary = run(file, "summary");
    let mut names = BTreeSet::from_iter(cells_under(summary.text(), "Function"));
    for callers in cells_under(summary.text(), "Mostly called by") {
        for name in callers.split(", for ") {
            let share = name.rfind(" (").filter(|_| name.ends_with("%)"));
            names.insert(name[..share.unwrap_or(name.len())].to_owned());
        }
    }
    names.extend(cells_under(run(file, "tree").text(), "Function"));
    let overview = run(file, "-t svg");
    let overview = Document::parse(overview.text()).unwrap();
    for node in overview.descendants().filter(|it| it.attribute("class") == Some("node")) {
        let first_line = node.descendants().find(|it| it.has_tag_name("text")).unwrap();
        names.insert(first_line.text().unwrap().to_owned());
    }
    names.retain(|name| !["", "all", "imports"].contains(&name.as_str()));
    assert!(names.len() >= 4, "{file}: {names:?}");
    names
}

/// Prints the queries for which the page's search finds nothing.
const SEARCH: &str = r#"
    import { readFileSync } from "node:fs";
    import { Profile } from "./crates/pconv-emit-html/page/profile.js";
    const { data, names } = JSON.parse(readFileSync(0, "utf8"));
    const profile = new Profile(data, null);
    console.log(JSON.stringify(names.filter((name) => !profile.search(name).includes(1))));
"#;

#[test]
fn flags_and_the_pages_search_accept_every_printed_name() {
    let has_node = require_tool("node");
    for file in PROFILES {
        let names = printed_names(file);
        let flags = names.iter().map(|name| format!("--filter={name}"));
        pconv().arg("top").arg(format!("fixtures/{file}")).args(flags).succeeds();
        if has_node {
            let input = json!({"data": run(file, "-t html").page_data(), "names": names});
            let search = program("node").args(["--input-type=module", "-e", SEARCH]);
            assert_eq!(search.stdin(input.to_string()).succeeds().json(), json!([]), "{file}");
        }
    }
}

/// Prints the functions that the page finds for each pattern, and the pattern that it makes for
/// each of the functions with the most self cost.
const PATTERNS: &str = r#"
    import { readFileSync } from "node:fs";
    import { patternOfFunction } from "./crates/pconv-emit-html/page/pattern.js";
    import { Profile } from "./crates/pconv-emit-html/page/profile.js";
    const { data, patterns } = JSON.parse(readFileSync(0, "utf8"));
    const profile = new Profile(data, null);
    const described = (index) => [profile.identities()[index].name, profile.identities()[index].line];
    const found = (query) => profile.all.filter((index) => profile.search(query)[index]).map(described);
    const { cost } = data.measures[data.firstMeasure].self;
    const hottest = profile.all.toSorted((a, b) => cost[b] - cost[a]).slice(0, 12);
    console.log(JSON.stringify({
        found: patterns.map((pattern) => found(pattern.includes("*") ? pattern : `'${pattern}'`)),
        made: hottest.flatMap((index) => [false, true].map((isFiltered) => [patternOfFunction(profile, index, isFiltered), described(index)])),
    }));
"#;

#[test]
fn the_page_and_the_flags_select_the_same_functions() {
    if !require_tool("node") {
        return;
    }
    for (file, more) in [
        (
            "truth/lazy.pstats.gz",
            "*lazy* main.describe package:SQLAlchemy package:s* sqlalchemy */sqlalchemy/orm/* base.py:* ~:0:* _[a-c]?[!_]* base:*:__init__",
        ),
        ("looks/cpp.callgrind.gz", "std::* libc.so*:* *operator* std::_Rb_tr…"),
        ("slow-spots/node.cpuprofile.gz", "*:* package:*"),
        ("slow-spots/go.pb.gz", "runtime.* *.go:main.*"),
        ("writers/win.cpuprofile", "[cC]:/* *\\*"),
    ] {
        let mut patterns = Vec::from_iter(more.split(' ').map(str::to_owned));
        if !file.starts_with("writers") {
            patterns.extend(printed_names(file));
        }
        let profile = pconv::Profile::open(fixture(file)).unwrap();
        let selected = |pattern: &str| -> Vec<String> {
            let options = TopOptions::new().limit(usize::MAX).filter(pattern).unwrap();
            let functions = profile.top(&options).figures().map(|it| it.functions);
            let described = functions.unwrap_or_default().into_iter();
            sorted(described.map(|it| json!([it.function.name, it.function.line])))
        };
        let input = json!({"data": run(file, "-t html").page_data(), "patterns": patterns});
        let node = program("node").args(["--input-type=module", "-e", PATTERNS]);
        let page = node.stdin(input.to_string()).succeeds().json();
        for (pattern, found) in patterns.iter().zip(page["found"].as_array().unwrap()) {
            let found = sorted(found.as_array().unwrap().iter().cloned());
            assert_eq!(found, selected(pattern), "{pattern} in {file}");
        }
        for made in page["made"].as_array().unwrap() {
            assert_eq!(selected(made[0].as_str().unwrap()), [made[1].to_string()], "{made}");
        }
    }
}

fn sorted(values: impl Iterator<Item = Value>) -> Vec<String> {
    let mut texts: Vec<String> = values.map(|value| value.to_string()).collect();
    texts.sort();
    texts
}

#[test]
fn a_printed_name_selects_its_function() {
    let stacks = "main;x.com/cache.(*Cache[go.shape.int]).Put 1\nmain;com.acme.App.clean 2\n\
                  main;void a::b::fill<int>(int) [clone .isra.0] 4\nmain;get (/v/db/base.py:7) 8\n\
                  main;get (/v/web/base.py:7) 16\nmain;parse 32\nmain;json::parse 64\n";
    for (pattern, cost) in [
        ("cache.(*Cache).Put", 1),
        ("App.clean", 2),
        ("App.*", 2),
        ("b::fill", 4),
        ("…b::fill", 4),
        ("db.base.get", 8),
        ("get (web/base.py)", 16),
        // A recorded name comes before the end of another.
        ("parse", 32),
    ] {
        let focused = pconv().args(["top", "-t", "json", "--focus", pattern]).stdin(stacks);
        assert_eq!(focused.succeeds().json()["total"], cost, "{pattern}");
    }
    let summary = pconv().words("summary -t json --library * --own cache.(*Cache).Put");
    let summary = summary.stdin(stacks).succeeds().json();
    assert_eq!(column(&summary["own"], "charged"), [&json!(1)]);
}

#[test]
fn a_pattern_can_name_packages() {
    let stacks = "main (/srv/shop/cli.py:1) 1\n\
                  main (/srv/shop/cli.py:1);get (/v/site-packages/sqlalchemy/orm/base.py:7) 2\n\
                  main (/srv/shop/cli.py:1);parse (/v/site-packages/sqlparse/engine.py:3) 4\n";
    let top = |words: &str| pconv().words("top -t json").words(words).stdin(stacks);
    for (words, total) in [
        ("--focus package:SQLAlchemy", 2),
        ("--focus package:sql*", 6),
        ("--focus sqlparse", 4),
        ("--ignore package:sqlparse", 3),
    ] {
        assert_eq!(top(words).succeeds().json()["total"], total, "{words}");
    }
    let own = top("--own package:sqlparse --mine").succeeds().json();
    assert_eq!(column(&own["functions"], "self"), [&json!(4), &json!(3)]);
    top("--hide package:sqlalchmy").exits(1).says("package:sqlalchemy");
}
