//! `pconv annotate`.

use serde_json::{Value, json};

use crate::support::{Scratch, column, pconv, program, require_tool};

const NATIVE: &str = "fixtures/callgrind/plain.callgrind";
const SAMPLED: &str = "fixtures/cases/f06-pyspy-lines.folded";

/// The line, self cost, total and exactness of each line of the first function.
fn figures(annotation: &Value) -> Value {
    let lines = annotation["functions"][0]["lines"].as_array().unwrap().iter();
    lines.map(|line| json!([line["line"], line["self"], line["total"], line["exact"]])).collect()
}

#[test]
fn a_line_counts_once_in_each_sample() {
    let stacks = "f (a.py:2);f (a.py:2);f (a.py:3) 5\nf (a.py:2);g (a.py:9) 2\nf (a.py:2) 1\n";
    let run = pconv().words("annotate - f -t json").stdin(stacks).succeeds();
    assert_eq!(figures(&run.json()), json!([[2, 1, 8, true], [3, 5, 5, true]]));
}

#[test]
fn a_recursive_call_in_edge_data_is_capped_and_marked() {
    let words = "annotate fixtures/cases/c01-direct-recursion.callgrind walk -t json";
    let expected = json!([[10, 40, 40, true], [11, 0, 20, true], [12, 0, 60, false]]);
    assert_eq!(figures(&pconv().words(words).succeeds().json()), expected);
}

#[test]
fn source_is_shown_around_the_lines_with_costs() {
    let scratch = Scratch::new();
    let source: String = (1..=12).map(|line| format!("\tstep({line})\r\n")).collect();
    scratch.write("src/app.py", source);
    let stacks = "work (/build/src/app.py:2) 30\nwork (/build/src/app.py:9);log (lib.py:1) 10\n";
    let run = pconv().words("annotate - work -C 1 --source-root .").within(scratch.root());
    let run = run.stdin(stacks).succeeds();
    let expected = "\
work: self 30 (75.00%), total 40 (100.00%)
Self  Total  Total %  Line  ./src/app.py
                         1      step(1)
  30     30   75.00%     2      step(2)
                         3      step(3)
                         …
                         8      step(8)
         10   25.00%     9      step(9)
                        10      step(10)
";
    assert!(run.text().replace(".\\src\\", "./src/").ends_with(expected), "{}", run.text());
    assert_eq!(run.stderr, "");
}

#[test]
fn inlined_code_is_shown_from_its_own_file() {
    let run = pconv().args(["annotate", NATIVE, "main.c:helper"]);
    let run = run.words("--source-root fixtures/programs").succeeds();
    let (own, inlined) = run.text().split_once("inlined from").unwrap();
    assert!(own.contains("while (n--) s = mix(s)") && inlined.contains("2654435761u"));
}

#[test]
fn self_costs_of_lines_equal_callgrind_annotates() {
    if !require_tool("callgrind_annotate") {
        return;
    }
    let scratch = Scratch::new();
    let profile = std::fs::read_to_string(crate::support::root().join(NATIVE)).unwrap();
    let profile = scratch.write("profile", profile.replace("/srv/native/", "fixtures/programs/"));
    let reference = program("callgrind_annotate").arg("--auto=yes").arg(&profile).succeeds();
    let ours = pconv().arg("annotate").arg(&profile).words("-r -1 -t json").succeeds().json();
    let functions = ours["functions"].as_array().unwrap();
    let lines = functions.iter().flat_map(|function| function["lines"].as_array().unwrap());
    let mut compared = 0;
    for line in lines.filter(|line| line["source"].is_string() && line["self"] != 0) {
        let source = line["source"].as_str().unwrap();
        let theirs =
            reference.text().lines().find(|text| text.ends_with(&format!(")  {source}"))).unwrap();
        let cost = theirs.split_whitespace().next().unwrap().replace(',', "");
        assert_eq!(cost, line["self"].to_string(), "{source}");
        compared += 1;
    }
    assert!(compared >= 10, "{compared}");
}

#[test]
fn a_missing_file_leaves_line_numbers_and_one_note() {
    let run = pconv().args(["annotate", SAMPLED]).succeeds().says("app.py (not found)");
    assert_eq!(run.stderr.lines().count(), 1);
    assert!(run.text().contains("  64     64   64.00%     3\n"), "{}", run.text());
}

#[test]
fn a_source_that_is_too_short_gets_a_warning() {
    let scratch = Scratch::new();
    scratch.write("app.py", "pass\n");
    let run = pconv().args(["annotate", SAMPLED, "--source-root"]).arg(scratch.root());
    run.succeeds().says("past the end of");
}

#[test]
fn what_cannot_be_annotated_is_an_error() {
    pconv().words("annotate fixtures/cases/f01-recursion.folded").exits(1).says("no costs by line");
    pconv().words("annotate fixtures/cases/p01-recursion.pstats").exits(1).says("no costs by line");
    pconv().args(["annotate", NATIVE, "fob"]).exits(1).says("did you mean 'fib'");
    pconv().args(["annotate", NATIVE, "--source-root", "nowhere"]).exits(1).says("nowhere");
}

#[test]
fn a_librarys_file_is_not_shown_as_the_projects_namesake() {
    let scratch = Scratch::new();
    scratch.write("utils.py", "ours = 1\n".repeat(30));
    let stacks = "get (/venv/site-packages/requests/utils.py:10) 7\nmine (/app/utils.py:20) 3\n";
    let annotate = |function| {
        let run = pconv().args(["annotate", "-", function, "--source-root"]).arg(scratch.root());
        run.stdin(stacks).succeeds().text().contains("ours = 1")
    };
    assert!(annotate("mine") && !annotate("get"));
}

#[test]
fn perfs_lines_are_their_functions_own() {
    let run = pconv().words("annotate fixtures/writers/rust-srcline.perf.txt").succeeds();
    let first = run.text().lines().find(|line| line.contains("Total %")).unwrap();
    assert!(first.ends_with("  /srv/app/m.rs") && !run.text().contains("inlined from"));
    pconv().words("annotate fixtures/perf/parser.perf.txt").exits(1).says("perf.data");
}

#[test]
fn functions_are_ranked_with_the_library_code_that_they_call() {
    let stacks = "small (app.py:9) 9\nbig (app.py:1) 1\nbig (app.py:2) 2\n\
                  big (app.py:3);get (/v/site-packages/orm/core.py:7) 88\n";
    let annotation = pconv().words("annotate - -t json").stdin(stacks).succeeds().json();
    assert_eq!(json!(column(&annotation["functions"], "name")), json!(["big", "small", "get"]));
    assert_eq!(json!(column(&annotation["functions"], "charged")), json!([91, 9, null]));
    let run = pconv().words("annotate -").stdin(stacks).succeeds();
    let opening = run.text().lines().skip_while(|line| !line.starts_with("big:")).nth(1);
    assert_eq!(opening, Some("Hottest line: app.py:3, 88 (88.00%)"));
}

/// `work` is defined on line 2. It has 2 samples on line 3, and calls a library for 6.
const V8: &str = r#"{"startTime": 0, "endTime": 8, "nodes": [
    {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
    {"id": 2, "callFrame": {"functionName": "work", "url": "app.js", "lineNumber": 1},
     "hitCount": 2, "positionTicks": [{"line": 3, "ticks": 2}], "children": [3]},
    {"id": 3, "callFrame": {"functionName": "map", "url": "node_modules/fp/a.js", "lineNumber": 0},
     "hitCount": 6, "positionTicks": [{"line": 1, "ticks": 6}]}]}"#;

#[test]
fn a_line_has_no_total_where_calls_have_no_line() {
    let annotation = pconv().words("annotate - work -t json").stdin(V8).succeeds().json();
    assert_eq!(figures(&annotation), json!([[null, 0, 6, true], [3, 2, null, true]]));
    assert_eq!(annotation["functions"][0]["hot_line"], Value::Null);
    let run = pconv().words("annotate - work").stdin(V8).succeeds();
    assert!(!run.text().contains("Total %") && !run.text().contains("on no line"));
}

#[test]
fn a_file_that_has_the_function_elsewhere_is_not_shown() {
    let scratch = Scratch::new();
    let is_shown = |source: &str| {
        scratch.write("app.js", source);
        let annotate = pconv().words("annotate - work --ignore map").within(scratch.root());
        annotate.stdin(V8).succeeds().text().contains("step()")
    };
    assert!(is_shown("\nfunction work() {\n  step();\n}\n"));
    assert!(!is_shown("\nfunction rest() {\n  step();\n}\nfunction work() {}\n"));
}

#[test]
fn a_line_that_only_calls_inlined_code_is_not_left_out() {
    let scratch = Scratch::new();
    scratch.write("app.c", (1..=20).map(|line| format!("step({line});\n")).collect::<String>());
    let shows_line_10 = |profile: &str| {
        let annotate = pconv().words("annotate -").within(scratch.root());
        annotate.stdin(profile).succeeds().text().contains("step(10)")
    };
    let plain = "events: Ir\nfl=app.c\nfn=main\n1 1\n20 1\n";
    assert!(!shows_line_10(plain) && shows_line_10(&format!("{plain}fi=sort.h\n5 98\n")));
}
