//! `pconv trend`.

use serde_json::json;

use crate::support::{Scratch, pconv};

#[test]
fn functions_are_followed_through_a_folder_in_the_order_of_its_numbers() {
    let scratch = Scratch::new();
    scratch.write("runs/build-9", "main;f (/ci/9/a.py@1) 10\nmain;old 4\n");
    scratch.write("runs/build-10", "main;f (/ci/10/a.py@3) 20\nmain;cold 1\n");
    scratch.write("runs/build-100", "main;f (/ci/100/a.py@7) 40\n");
    let trend = |words| pconv().within(scratch.root()).words("trend runs").words(words).succeeds();

    let all = trend("-t json -r 2").json();
    assert_eq!(all["runs"][0], json!({ "name": "build-9", "total": 14 }));
    let own = |function: usize| {
        [0, 1, 2].map(|run| all["functions"][function]["runs"][run]["self"].as_i64())
    };
    assert_eq!(own(0), [Some(10), Some(20), Some(40)]);
    assert_eq!(own(1), [Some(4), None, None]);
    assert_eq!(all["functions"].as_array().unwrap().len(), 2);

    assert!(trend("").text().contains("+30 (+300%)  a:7:f"));
    assert_eq!(trend("-t json --cost total").json()["functions"][0]["runs"][2]["total"], 40);
    assert_eq!(trend("-t csv -r 1").text().lines().nth(2), Some("2,build-10,21,7,20"));
    let svg = trend("-t svg");
    let chart = roxmltree::Document::parse(svg.text()).unwrap();
    assert!(chart.descendants().any(|node| node.text() == Some("a:7:f")));
}

#[test]
fn unlike_units_are_refused() {
    let runs = "fixtures/pstats/shop-py3.11.pstats fixtures/callgrind/plain.callgrind";
    pconv().arg("trend").words(runs).exits(1).says("unlike units");
}

#[test]
fn errors_and_filters_reach_every_run_of_a_long_series() {
    let scratch = Scratch::new();
    for run in 1..=11 {
        let late = if run == 10 { "main;late 7\n" } else { "" };
        scratch.write(&format!("runs/{run}"), format!("main;f {run}\n{late}"));
    }
    scratch.write("runs/6", "");
    let trend = |words| pconv().within(scratch.root()).words("trend runs -t json").words(words);
    let focused = trend("--focus late").succeeds().says("6: no samples").json();
    assert_eq!(focused["runs"].as_array().unwrap().len(), 10);
    assert_eq!(focused["runs"][8], json!({ "name": "10", "total": 7 }));
    trend("--focus never").exits(1).says("no function matches");
    scratch.write("runs/9", [0, 1, 2, 255]);
    trend("").exits(1).says(&format!("runs{}9", std::path::MAIN_SEPARATOR));
}
