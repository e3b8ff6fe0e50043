//! The gate's verdicts and causes on recorded cases, and how each output presents them.

use serde_json::{Value, json};

use crate::support::{Runner, Scratch, assert_close, pconv};

fn gate(case: &str) -> Runner {
    let sides = ["base", "new"].map(|side| format!("fixtures/gate/{case}/{side}"));
    pconv().words("diff --fail-over 10").args(sides)
}

fn names(functions: &Value) -> Vec<&str> {
    functions.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_query_for_each_row_is_put_down_to_the_method_that_makes_it() {
    let scratch = Scratch::new();
    let mut diff = gate("orders-n-plus-1").words("-o -");
    for name in ["d.json", "d.md", "d.svg"] {
        diff = diff.arg("-o").arg(scratch.path(name));
    }
    let run = diff.exits(3);

    // The program shows 300 orders three times. Python's pstats gives the medians of `label`.
    let json: Value = serde_json::from_str(&scratch.read("d.json")).unwrap();
    let cause = &json["causes"][0];
    assert_eq!((&cause["name"], &cause["line"]), (&json!("label"), &json!(8)));
    assert_close(cause["change"].as_f64().unwrap(), 1.8596 - 0.0081, 0.01, "the change");
    assert_eq!(names(&cause["path"])[..3], ["__get__", "get_object", "get"]);
    assert_eq!((&cause["calls"]["base"], &cause["calls"]["new"]), (&json!(0), &json!(900)));
    assert_eq!(json["gate"]["regressions"][0]["function"]["name"], "label");

    let first = run.text().lines().nth(2).unwrap();
    assert!(first.starts_with("1. label (shop/models.py:8) spends more in __get__: "), "{first}");
    assert!(first.ends_with("+1.85 s, 79% of the change"), "{first}");
    assert!(run.text().contains("Calls of get_object: 0 → 900"));
    assert!(!run.text().contains("onfidence") && !run.text().contains("led by"));

    let markdown = scratch.read("d.md");
    let (shown, folded) = markdown.split_once("<details>").unwrap();
    assert!(shown.lines().count() <= 24 && shown.contains("label") && !shown.contains("getattr"));
    assert!(folded.contains("getattr") && folded.trim_end().ends_with("</details>"));

    let svg = scratch.read("d.svg");
    let picture = roxmltree::Document::parse(&svg).unwrap();
    let size: Vec<f64> = (picture.root_element().attribute("viewBox").unwrap().split(' '))
        .map(|number| number.parse().unwrap())
        .collect();
    assert!(size[2] <= 1400.0 && size[3] <= 1400.0, "{size:?}");
    let has = |text: &str| picture.descendants().any(|node| node.text() == Some(text));
    assert!(has("label") && has("8.12 ms → 1.86 s") && svg.contains("Gate failed"));
}

#[test]
fn runs_that_differ_fivefold_are_inconclusive() {
    let scratch = Scratch::new();
    let run = gate("noisy").words("-o - -o").arg(scratch.path("d.json")).succeeds();
    assert!(run.text().starts_with("Gate inconclusive"), "{}", run.text());
    assert!(run.text().contains("3.15 s to 15.2 s") && run.text().contains("3.00 s to 17.8 s"));
    assert!(run.text().contains("more runs a side would settle it"));
    run.says("gate inconclusive");

    let json: Value = serde_json::from_str(&scratch.read("d.json")).unwrap();
    assert_eq!(json["gate"]["verdict"], "inconclusive");
    assert!(json["gate"]["passed"] == true && json["gate"]["more_runs"].as_u64() > Some(5));
}

#[test]
fn an_inconclusive_verdict_heads_every_output_and_can_fail() {
    let scratch = Scratch::new();
    for (run, (base, new)) in [(50, 60), (100, 130), (150, 190)].into_iter().enumerate() {
        scratch.write(&format!("base/{run}"), format!("main;work {base}\n"));
        scratch.write(&format!("new/{run}"), format!("main;work {new}\n"));
    }
    let gate =
        |words| pconv().within(scratch.root()).words("diff base new --fail-over 10").words(words);
    for format in ["text", "markdown", "dot", "svg", "flamegraph", "html"] {
        let run = gate("-t").arg(format).succeeds();
        for words in ["Gate inconclusive", "50 to 150", "60 to 190", "more runs"] {
            assert!(run.text().contains(words), "{format} lacks '{words}'");
        }
    }
    let strict = gate("--fail-inconclusive -t json").exits(3).json();
    assert!(strict["gate"]["verdict"] == "inconclusive" && strict["gate"]["passed"] == false);
    pconv().within(scratch.root()).words("diff base new --fail-inconclusive").exits(2);
}

#[test]
fn a_cheaper_replacement_passes_and_the_saving_is_explained() {
    let json = gate("index-replaces-search").words("-t json").succeeds().json();
    assert_eq!(json["gate"]["verdict"], "passed");
    assert_eq!(names(&json["causes"]), ["has"]);
    assert!(json["causes"][0]["change"].as_f64() < Some(-0.3));
}

#[test]
fn refactorings_pass_and_so_does_undoing_them() {
    for case in ["helper-extracted", "renamed-and-moved", "renamed-sampled"] {
        for sides in [["base", "new"], ["new", "base"]] {
            let sides = sides.map(|side| format!("fixtures/gate/{case}/{side}"));
            let json = pconv().words("diff --fail-over 10 -t json").args(&sides).succeeds().json();
            assert_eq!(json["gate"]["verdict"], "passed", "{sides:?}");
            assert_eq!(json["causes"], json!([]), "{sides:?}");
        }
    }
}

#[test]
fn many_small_slowdowns_are_not_put_down_to_the_machine() {
    let json = gate("many-small-sampled").words("-t json").exits(3).json();
    assert_close(json["machine_slowdown"].as_f64().unwrap(), 1.0, 0.03, "the machine");
}

#[test]
fn unlike_events_are_never_compared_silently() {
    gate("user-cycles").exits(3).says("cycles is compared with cycles:u").says("grew by 400,000");

    let scratch = Scratch::new();
    for event in ["cycles", "cycles:k", "cycles:u", "cache-misses"] {
        let sample = format!("app 1/1 1.000001: 1000 {event}:\n\t1 work (/app)\n\n");
        scratch.write(&event.replace(':', "-"), sample.repeat(3));
    }
    scratch.write("folded", "work 3\n");
    let pconv = |words| pconv().within(scratch.root()).words(words);
    pconv("diff cycles cache-misses").exits(1).says("unlike events");
    pconv("diff cycles-k cycles-u").exits(1).says("unlike events");
    pconv("trend cycles cache-misses").exits(1).says("unlike events");
    pconv("trend cycles cycles-u").succeeds().says("compared with cycles:u");
    pconv("diff cycles cache-misses --event samples").succeeds().says("others of cache-misses");
    pconv("diff cycles folded").succeeds().says("so samples is compared");
}

#[test]
fn the_largest_change_is_named_and_its_path_is_of_true_calls() {
    let shop = "diff fixtures/pstats/shop-py3.11.pstats fixtures/pstats/shop-py3.11-slower.pstats";
    let text = pconv().words(shop).succeeds();
    assert!(text.text().contains("calls render 12 times, and did twice"), "{}", text.text());

    let graph =
        pconv().words("fixtures/pstats/shop-py3.11-slower.pstats -t json").succeeds().json();
    let name = |id: &Value| &graph["functions"][id.as_u64().unwrap() as usize]["name"];
    let cause = &pconv().words(shop).words("-t json").succeeds().json()["causes"][0];
    assert!(cause["name"] == "render" && cause["source"]["name"] == "main");
    let path = [vec!["render"], names(&cause["path"])].concat();
    assert_eq!(path[1], "dumps");
    for step in path.windows(2) {
        let mut calls = graph["calls"].as_array().unwrap().iter();
        assert!(calls.any(|it| name(&it["caller"]) == step[0] && name(&it["callee"]) == step[1]));
    }
}

#[test]
fn with_a_gate_each_csv_row_ends_with_the_verdict() {
    let csv = |flags: &str| {
        let sides = "fixtures/cases/f08-diff-before.folded fixtures/cases/f08-diff-after.folded";
        pconv().words("diff -t csv").words(sides).words(flags)
    };
    let plain = csv("").succeeds();
    assert!(plain.text().lines().next().unwrap().ends_with(",exact"));
    let failed = gate("orders-n-plus-1").words("-t csv").exits(3);
    assert!(failed.text().lines().skip(1).all(|row| row.ends_with(",failed")));

    let gated = csv("--fail-over 1000 --min-change 100").succeeds();
    let added = std::iter::once("verdict").chain(std::iter::repeat("passed"));
    let rows = plain.text().lines().zip(added).map(|(row, cell)| format!("{row},{cell}"));
    assert_eq!(gated.text().lines().collect::<Vec<_>>(), rows.collect::<Vec<_>>());
}
