//! V8's profiles of minified code. The right names and lines are those in fixtures/programs/kinds.ts.
//!
//! The scripts ran as /srv/shop/dist/kinds.js. The second build has two more lines at the top.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::support::{Graph, Runner, Scratch, column, fixture, named, pconv, read_fixture};

const PROFILE: &str = "source-maps/first/kinds.cpuprofile";
const SCRIPT: &str = "source-maps/first/kinds.js";
const MAP: &str = "source-maps/first/kinds.js.map";
const LINK: &str = "sourceMappingURL=kinds.js.map";

const FUNCTIONS: [(&str, u32); 7] = [
    ("Basket", 4),
    ("get total", 8),
    ("spin", 13),
    ("withArrow", 19),
    ("withExpression", 21),
    ("waiting", 25),
    ("Legacy.visit", 30),
];

/// Asserts that every function has its original name and place, and that nothing is said.
#[track_caller]
fn assert_is_mapped(command: Runner) {
    let run = command.words("-t json").succeeds();
    assert_eq!(run.stderr, "");
    let graph: Graph = serde_json::from_slice(&run.stdout).unwrap();
    for (name, line) in FUNCTIONS {
        let function = graph.function(name);
        assert_eq!(function.file.as_deref(), Some("/srv/shop/src/kinds.ts"), "{name}");
        assert_eq!(function.line, Some(line), "{name}");
    }
}

/// Asserts that the functions stay as they were recorded, with one warning that has these words.
#[track_caller]
fn assert_is_refused(command: Runner, words: &str) {
    let run = command.words("-t json").succeeds().says(words);
    assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
    assert!(!run.text().contains("kinds.ts"));
}

/// Reads the first build's profile from a folder that also holds these files.
fn beside(scratch: &Scratch, files: &[(&str, &str)]) -> Runner {
    for (name, content) in files {
        scratch.write(name, content);
    }
    pconv().arg(scratch.write("kinds.cpuprofile", read_fixture(PROFILE)))
}

#[test]
fn maps_are_found_beside_the_profile_and_under_a_folder() {
    assert_is_mapped(pconv().arg(fixture(PROFILE)));
    let map = read_fixture(MAP);
    for path in ["kinds.js.map", "dist/kinds.js.map", "srv/shop/dist/kinds.js.map"] {
        let scratch = Scratch::new();
        scratch.write(path, &map);
        let piped = pconv().stdin(read_fixture(PROFILE));
        assert_is_mapped(piped.arg("--source-maps").arg(scratch.root()));
    }
    pconv().arg(fixture(PROFILE)).words("--source-maps gone").exits(2).says("not a folder");
}

#[test]
fn they_can_be_turned_off() {
    let graph = pconv().arg(fixture(PROFILE)).arg("--no-source-maps").graph();
    assert!(!graph.has("spin"));
    assert_eq!(graph.function("get total").file.as_deref(), Some("/srv/shop/dist/kinds.js"));
}

#[test]
fn inline_index_and_cached_maps_are_read() {
    let (script, map) = (read_fixture(SCRIPT), read_fixture(MAP));
    let encoded = BASE64_STANDARD.encode(&map);
    let inline = format!("sourceMappingURL=data:application/json;charset=utf-8;base64,{encoded}");
    assert_is_mapped(beside(&Scratch::new(), &[("kinds.js", &script.replace(LINK, &inline))]));

    let parsed: Value = serde_json::from_str(&map).unwrap();
    let section = json!({"offset": {"line": 0, "column": 0}, "map": parsed});
    let index = json!({"version": 3, "sections": [section]}).to_string();
    assert_is_mapped(beside(&Scratch::new(), &[("kinds.js.map", &index)]));

    let guarded = format!("\u{feff})]}}'\r\n{map}");
    assert_is_mapped(beside(&Scratch::new(), &[("kinds.js.map", &guarded)]));

    let scratch = Scratch::new();
    let cache = json!({"source-map-cache": {"file:///srv/shop/dist/kinds.js": {"data": parsed}}});
    let command = beside(&scratch, &[("maps/coverage-1-2-0.json", &cache.to_string())]);
    assert_is_mapped(command.arg("--source-maps").arg(scratch.path("maps")));
}

#[test]
fn a_map_on_a_server_is_looked_for_beside_the_script_only() {
    let link = "sourceMappingURL=https://maps.invalid/v2/other.map";
    let script = read_fixture(SCRIPT).replace(LINK, link);
    let scratch = Scratch::new();
    assert_is_refused(beside(&scratch, &[("kinds.js", &script)]), "other.map, is not here");
    assert_is_mapped(beside(&scratch, &[("other.map", &read_fixture(MAP))]));
}

#[test]
fn a_map_of_another_build_is_not_used() {
    let (script, other_map) = (read_fixture(SCRIPT), read_fixture(&MAP.replace("first", "second")));
    let other_script = read_fixture(&SCRIPT.replace("first", "second"));
    let map = ("kinds.js.map", other_map.as_str());
    for files in [&[map][..], &[map, ("kinds.js", &script)], &[map, ("kinds.js", &other_script)]] {
        assert_is_refused(beside(&Scratch::new(), files), "does not fit the script that ran");
    }
}

#[test]
fn a_damaged_or_huge_map_costs_only_its_names() {
    let map = read_fixture(MAP);
    let scratch = Scratch::new();
    let with_map = |text: &str| beside(&scratch, &[("kinds.js.map", text)]);
    assert_is_refused(with_map(&map[..map.len() / 2]), "cannot be read");
    assert_is_refused(with_map(&map.replace("AAAA", "A!AA")), "cannot be read");
    let command = with_map("");
    let file = std::fs::File::create(scratch.path("kinds.js.map")).unwrap();
    file.set_len((256 << 20) + 1).unwrap();
    assert_is_refused(command, "limit of 256 MiB");
}

#[test]
fn heap_profiles_and_traces_are_mapped_too() {
    let profile: Value = serde_json::from_str(&read_fixture(PROFILE)).unwrap();
    let node = |frame: &Value| json!({"callFrame": frame, "selfSize": 64});
    let children: Vec<Value> =
        column(&profile["nodes"], "callFrame").into_iter().map(node).collect();
    let root =
        json!({"callFrame": {"functionName": "(root)"}, "selfSize": 0, "children": children});
    let data = json!({"data": {"cpuProfile": profile}});
    let event = json!({"ph": "I", "name": "CpuProfile", "pid": 1, "tid": 1, "ts": 0, "args": data});
    for input in [json!({"head": root}), json!({"traceEvents": [event]})] {
        let piped = pconv().stdin(input.to_string());
        assert_is_mapped(piped.arg("--source-maps").arg(fixture("source-maps/first")));
    }
}

#[test]
fn two_builds_have_the_same_functions() {
    let second = PROFILE.replace("first", "second");
    let report = pconv().arg("diff").args([fixture(PROFILE), fixture(&second)]);
    let report = report.words("-t json").succeeds().json();
    let names = column(&report["functions"], "name");
    for (name, _) in FUNCTIONS {
        assert_eq!(names.iter().filter(|&&it| it == name).count(), 1, "{name} in {names:?}");
    }
}

#[test]
fn a_minified_line_gives_no_original_line() {
    let annotate = pconv().arg("annotate").arg(fixture(PROFILE)).arg("spin");
    let run = annotate.arg("--source-root").arg(fixture("programs")).succeeds();
    assert!(run.text().contains("export function spin(") && run.text().contains("(on no line)"));
    run.says("--line-limit=1");
}

#[test]
fn a_minified_line_is_not_printed_whole() {
    let scratch = Scratch::new();
    scratch.write("kinds.js", read_fixture(SCRIPT).replacen('\n', &"f();".repeat(50_000), 1));
    let annotate = pconv().arg("annotate").arg(fixture(PROFILE)).arg("--no-source-maps");
    let run = annotate.arg("--source-root").arg(scratch.root()).succeeds();
    assert!(run.text().contains("var u=Object.defineProperty;"), "{}", run.stderr);
    assert!(run.text().len() < 20_000, "{} bytes", run.text().len());
}

/// Chromium ran orders.ts as one minified line. Of the trace's samples in `uniqueCustomers`, 186 have
/// the column of `includes(` and 17 that of `customer)`, which are both on line 19.
#[test]
fn the_columns_of_a_trace_give_lines_in_minified_code() {
    let summary = pconv().words("summary fixtures/source-maps/web/web.trace.json.gz -t json");
    let figures = summary.words("--event samples").succeeds().json();
    let hot_line = &named(&figures["own"], "uniqueCustomers")["hot_line"];
    assert_eq!(hot_line["file"], "/srv/shop/src/orders.ts");
    assert_eq!(hot_line["line"], 19);
    assert_eq!(hot_line["charged"], 186 + 17);
}

#[test]
fn the_text_in_a_map_stays_out_of_pages() {
    let page = pconv().arg(fixture(PROFILE)).words("-t html").succeeds();
    assert!(page.text().contains("withExpression"));
    assert!(!page.text().contains("Date.now() + 8"));
}

/// tsx ran orders.ts as two long lines, so V8 has every function on line 2, which is blank.
#[test]
fn positions_in_code_that_was_compiled_in_memory_are_dropped() {
    let graph = pconv().arg("fixtures/source-maps/tsx.cpuprofile.gz").graph();
    let function = graph.function("uniqueCustomers");
    assert_eq!(function.file.as_deref(), Some("/srv/poly/js/src/orders.ts"));
    assert_eq!(function.line, None);
}
