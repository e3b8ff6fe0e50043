//! `python -X importtime` and pyinstrument.

use std::fs;

use super::{costs, json_fixture, stacks};
use crate::support::{fixture, fixtures_in, pconv};

#[test]
fn imports_have_the_listed_times() {
    for path in fixtures_in("importtime") {
        let text = fs::read_to_string(&path).unwrap();
        let graph = pconv().arg(&path).graph();
        let rows: Vec<Vec<&str>> = (text.lines().skip(1).filter(|line| !line.contains("cached")))
            .map(|line| line["import time:".len()..].split('|').map(str::trim).collect())
            .collect();
        for row in rows.iter().filter(|row| rows.iter().filter(|it| it[2] == row[2]).count() == 1) {
            let (own, total) = costs(&graph, row[2]);
            assert_eq!(own, row[0].parse::<f64>().unwrap());
            // Python rounds up the time of each module.
            let rounding = total - row[1].parse::<f64>().unwrap();
            assert!((0.0..rows.len() as f64).contains(&rounding), "{row:?}: {total}");
        }
        assert_eq!(graph.call("json", "json.decoder").total, graph.function("json.decoder").total);
        assert_eq!(graph.function("json.decoder").package, "json");
        assert_eq!(pconv().arg(&path).succeeds().stderr, "");
    }
}

#[test]
fn imports_may_be_mixed_with_other_output_or_cut() {
    let rows = "import time: 2 | 2 |   b\nloading\nimport time: 3 | 5 | a\n";
    let expected = [("a".to_owned(), 3.0), ("a;b".to_owned(), 2.0)].into();
    assert_eq!(stacks(pconv().stdin(rows)), expected);
    pconv().stdin(rows).succeeds().says("line 2: 'loading'");
    for end in ["import time: 4 | 4 |   c\n", "import time: 4 |"] {
        let cut = format!("{rows}{end}");
        pconv().stdin(&*cut).exits(1).says("line 4").says("truncated");
        assert_eq!(pconv().stdin(cut).arg("--lenient").graph().function("a").total, 5.0);
    }
    pconv().stdin(rows.replace("2 | 2", "9 | 9")).succeeds().says("do not add up");
}

/// pyinstrument made the tree from the session.
#[test]
fn a_session_equals_pyinstruments_own_tree() {
    let tree = json_fixture("pyinstrument/threads.json");
    let main = &tree["root_frame"]["children"][0];
    assert_eq!(main["function"], "main");
    let from_tree = pconv().arg(fixture("pyinstrument/threads.json")).graph();
    let from_session = pconv().arg(fixture("pyinstrument/threads.pyisession")).graph();
    for graph in [&from_tree, &from_session] {
        let script = graph.function("threads.py:<module>");
        assert!((script.total - tree["root_frame"]["time"].as_f64().unwrap()).abs() < 1e-5);
        let function = graph.function("threads.py:main");
        assert!((function.total - main["time"].as_f64().unwrap()).abs() < 1e-5);
        assert_eq!(function.line, Some(19));
        assert!(!graph.has("[self]") && !graph.has("MainThread") && !graph.has("_run_code"));
    }
    assert!((from_tree.function("fib").own - from_session.function("fib").own).abs() < 1e-5);
    let counted = pconv().arg(fixture("pyinstrument/threads.pyisession")).words("--event samples");
    assert_eq!(counted.graph().total, tree["sample_count"].as_f64().unwrap());
}

#[test]
fn pyinstruments_tree_may_be_as_deep_as_any_stack() {
    let frame = r#"{"function": "down", "file_path": "a.py", "time": 1.5, "children": ["#;
    let text = format!("{{\"root_frame\": {}{}}}", frame.repeat(20_000), "]}".repeat(20_000));
    assert_eq!(costs(&pconv().stdin(&*text).graph(), "down"), (1.5, 1.5));
    pconv().stdin(&text[..text.len() - 9]).exits(1).says("truncated");
    pconv().stdin(r#"{"duration": 0.1, "root_frame": null}"#).exits(1).says("no samples");
}
