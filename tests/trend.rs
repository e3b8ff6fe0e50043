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
