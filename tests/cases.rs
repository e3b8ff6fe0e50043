//! Small inputs of kinds that break other tools. `cases.json` has the right values.

use serde_json::Value;

use crate::support::{assert_close, fixture, pconv};

#[test]
fn every_case_gives_its_stated_values() {
    check_cases("cases", 26);
}

#[test]
fn each_writers_habits_give_their_stated_values() {
    check_cases("writers", 44);
}

fn check_cases(folder: &str, count: usize) {
    let cases = std::fs::read(fixture(folder).join("cases.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_slice(&cases).unwrap();
    assert_eq!(cases.len(), count);
    for case in &cases {
        let (file, format) = (case["file"].as_str().unwrap(), case["format"].as_str().unwrap());
        let path = fixture(folder).join(file);
        let detected = pconv().stdin(std::fs::read(&path).unwrap());
        for run in [detected, pconv().arg(&path).args(["-f", format])] {
            let flags = case["args"].as_array().into_iter().flatten();
            let mut run = run.args(flags.map(|flag| flag.as_str().unwrap()));
            if let Some(target) = case["via"].as_str() {
                run = pconv().stdin(run.args(["-t", target]).succeeds().stdout);
            }
            let expect = &case["expect"];
            if let Some(words) = expect["error"].as_str() {
                assert!(run.exits(1).says(words).stdout.is_empty(), "{file}");
                continue;
            }
            let graph = run.graph();
            assert_close(graph.total, expect["total"].as_f64().unwrap(), 1e-6, file);
            for (name, figures) in expect["functions"].as_object().unwrap() {
                let function = graph.function(name);
                for (figure, expected) in figures.as_object().unwrap() {
                    let what = format!("{file}: {figure} of {name}");
                    if let Some(expected) = expected.as_str() {
                        let is_origin = figure == "origin";
                        let actual = if is_origin { &function.origin } else { &function.package };
                        assert_eq!(actual, expected, "{what}");
                        continue;
                    }
                    let actual = match figure.as_str() {
                        "self" => function.own,
                        "total" => function.total,
                        _ => function.calls.unwrap() as f64,
                    };
                    assert_close(actual, expected.as_f64().unwrap(), 1e-6, &what);
                }
            }
        }
    }
}

#[test]
fn a_total_that_the_file_does_not_determine_is_an_estimate() {
    let graph = pconv().arg("fixtures/cases/c02-mutual-recursion.callgrind").graph();
    assert!(graph.function("expr").exact);
    assert!(!graph.function("term").exact);
    assert!((60.0..=90.0).contains(&graph.function("term").total));
    assert!(graph.call("main", "expr").exact && !graph.call("expr", "term").exact);
}

#[test]
fn mixed_threads_get_a_warning_and_keep_their_hottest_function() {
    let run = pconv().words("fixtures/cases/p10-py313-threads.pstats -n 50").succeeds();
    assert_eq!(run.stderr.matches("warning").count(), 1, "{}", run.stderr);
    assert!(run.text().contains(r"spin\n~88.02%\n(88.02%)\n60×"), "{}", run.text());
}
