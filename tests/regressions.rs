//! The gate on recordings of real software. The right source is the function that upstream changed.

use serde_json::{Value, json};

use crate::support::{Runner, Scratch, assert_close, named, pconv};

fn gate_on(sides: [String; 2]) -> Runner {
    pconv().words("diff --fail-over 10").args(sides)
}

fn sides(case: &str) -> [String; 2] {
    ["base", "new"].map(|side| format!("fixtures/gate/{case}/{side}"))
}

fn gate(case: &str) -> Runner {
    gate_on(sides(case))
}

fn reversed(case: &str) -> Runner {
    let [base, new] = sides(case);
    gate_on([new, base])
}

fn source(diff: &Value) -> &Value {
    &diff["causes"][0]["source"]
}

#[test]
fn a_slowdown_fails_and_its_undoing_passes_and_both_name_the_source() {
    for (case, function) in [
        ("idna-upgrade", "check_label"),
        ("packaging-source", "contains"),
        ("networkx-sampled", "_plain_bfs"),
        ("node-slower", "handle"),
        ("orders-n-plus-1", "label"),
    ] {
        let slower = gate(case).words("-t json").exits(3).json();
        assert_eq!(source(&slower)["name"], function, "{case}");
        let faster = reversed(case).words("-t json").succeeds().json();
        assert_eq!(faster["gate"]["verdict"], "passed", "{case}");
        assert_eq!(source(&faster)["name"], function, "{case}");
        assert!(faster["causes"][0]["change"].as_f64() < Some(0.0), "{case}");
    }
    reversed("packaging-source").words("--event calls").succeeds();
}

#[test]
fn the_picture_has_a_box_for_a_source_that_only_passes_its_change_on() {
    let picture = gate("idna-upgrade").words("-t svg").exits(3);
    let document = roxmltree::Document::parse(picture.text()).unwrap();
    let mut lines = document.descendants().filter(|node| node.has_tag_name("text"));
    assert!(lines.any(|line| line.text().is_some_and(|text| text.ends_with("check_label"))));
}

#[test]
fn after_an_upgrade_the_library_leads_and_the_script_is_the_way_in() {
    let diff = gate("idna-upgrade").words("-t json").exits(3).json();
    assert_eq!(
        (&source(&diff)["package"], &diff["causes"][0]["name"]),
        (&json!("idna"), &json!("check_host"))
    );
    assert_eq!(diff["packages"][0]["name"], "idna");

    let comment = gate("idna-upgrade").words("-t md").exits(3);
    let (shown, _) = comment.text().split_once("<details>").unwrap();
    assert!(shown.contains("check_label") && shown.contains("In idna"), "{shown}");

    let by_package = gate("idna-upgrade").words("--group-by package -t json").exits(3).json();
    assert_eq!(source(&by_package)["name"], "idna");
}

#[test]
fn extra_calls_are_put_down_to_the_caller_even_through_a_built_in() {
    // `search` calls `len`, which costs 1 a call and calls `__len__`, which costs 10.
    let profile = |calls: u32| {
        let (of_len, of_view) = (11 * calls, 10 * calls);
        format!(
            "events: Ir\nfl=bfs.py\nfn=search\n1 1000\ncfl=~\ncfn=len\ncalls={calls} 1\n1 {of_len}\n\
             fl=~\nfn=len\n1 {calls}\ncfl=view.py\ncfn=__len__\ncalls={calls} 1\n1 {of_view}\n\
             fl=view.py\nfn=__len__\n1 {of_view}\n"
        )
    };
    let scratch = Scratch::new();
    let files =
        [("base", 1), ("new", 800)].map(|(side, calls)| scratch.write(side, profile(calls)));
    let run = pconv().arg("diff").args(files).succeeds();
    assert!(run.text().contains("calls __len__ 800 times, and did once: +8,789"), "{}", run.text());
}

#[test]
fn runs_that_are_clearly_apart_fail() {
    for case in ["rust-regex", "go-fixed-work"] {
        let run = gate(case).exits(3);
        assert!(!run.text().contains("machine"), "{}", run.text());
    }
}

#[test]
fn idle_time_counts_only_where_the_run_gets_longer() {
    gate("node-faster").succeeds();
    reversed("node-faster").exits(3).says("handle");

    let scratch = Scratch::new();
    let write = |name, idle: u32| scratch.write(name, format!("work 100\n(idle) {idle}\n"));
    let run = pconv()
        .words("diff --fail-over 10 -t json")
        .args([write("a", 900), write("b", 1400)])
        .exits(3);
    assert_eq!(run.json()["gate"]["regressions"][0]["cost"], "total_with_idle");
}

#[test]
fn a_slower_function_fails_though_a_library_got_faster_by_as_much() {
    gate("offset").exits(3).says("price");
}

#[test]
fn the_machine_is_the_same_both_ways_round() {
    let slowdown =
        |runner: Runner| runner.words("-t json").run().json()["machine_slowdown"].as_f64().unwrap();
    for case in ["node-same", "noisy", "idna-upgrade", "packaging-source"] {
        assert_close(slowdown(gate(case)) * slowdown(reversed(case)), 1.0, 0.02, case);
    }
}

#[test]
fn noise_has_no_cause() {
    for runner in [gate("node-same"), reversed("node-same")] {
        assert_eq!(runner.words("-t json").succeeds().json()["causes"], json!([]));
    }
}

#[test]
fn a_go_benchmark_that_ran_for_a_fixed_time_is_told_to_run_a_fixed_count() {
    let run = gate("go-fixed-time").succeeds().says("-benchtime=");
    assert!(!run.text().contains("--event calls") && !run.stderr.contains("--event calls"));
    assert!(!gate("go-fixed-work").exits(3).stderr.contains("-benchtime"));
}

#[test]
fn a_trend_names_the_run_and_the_cause_of_a_step() {
    let trend = |words: &str| pconv().arg("trend").words(words).succeeds();
    let history = trend("fixtures/history --event calls -t json").json();
    let step = &history["steps"][0];
    assert_eq!(
        history["runs"][step["run"].as_u64().unwrap() as usize]["name"],
        "106-1a7a935.json.gz"
    );
    assert_eq!(source(step)["name"], "resolve");

    let runs = sides("orders-n-plus-1").join(" ");
    let orders = trend(&format!("{runs} -t json")).json();
    assert_eq!(orders["steps"].as_array().unwrap().len(), 1);
    assert!(orders["steps"][0]["run"] == 5 && source(&orders["steps"][0])["name"] == "label");
    assert!(named(&orders["functions"], "label").is_object());

    // The command that it prints shows the same cause.
    let text = trend(&runs);
    let command =
        text.text().lines().find_map(|line| line.trim().strip_prefix("pconv diff ")).unwrap();
    let shown = pconv().words("diff -t json").words(command).succeeds().json();
    assert_eq!(source(&shown)["name"], "label");

    let same = trend(&format!("{} -t json", sides("node-same").join(" "))).json();
    assert_eq!(same["steps"], json!([]));
}
