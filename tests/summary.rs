//! `pconv summary` and `pconv tree`.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_close, column, fixture, fixtures_in, named, pconv};

const ORDERS: &str = "truth/orders.pstats.gz";

/// A program with 100 samples, whose `label` pays for 60 samples of library code.
fn shop() -> String {
    let own = |name: &str| format!("{name} (/srv/shop/views.py:1)");
    let lib = |name: &str| format!("{name} (/venv/lib/python3.11/site-packages/orm/core.py:1)");
    let (main, label) = (own("main"), own("label"));
    let query = [lib("get"), lib("wrap_a"), lib("wrap_b"), lib("execute")].join(";");
    format!("{main} 5\n{main};{label} 10\n{main};{label};{query} 60\n{main};{query} 25\n")
}

#[test]
fn the_summary_of_stacks_is_exact() {
    let summary = pconv().words("summary -t json").stdin(shop()).succeeds().json();
    assert_eq!(summary["total"], 100);
    let table = |list: &str, fields: &[&str]| -> Value {
        json!(fields.iter().map(|field| column(&summary[list], field)).collect::<Vec<_>>())
    };
    assert_eq!(
        table("own", &["name", "charged", "total"]),
        json!([["label", "main"], [70, 30], [70, 100]])
    );
    assert_eq!(
        table("packages", &["origin", "self", "total"]),
        json!([["library", "own"], [85, 15], [85, 100]])
    );
    assert_eq!(
        table("hot_path", &["name", "total", "skips_frames"]),
        json!([
            ["main", "label", "get", "execute"],
            [100, 70, 60, 60],
            [false, false, false, true]
        ])
    );
    assert_eq!(summary["hottest"][0]["caller"]["name"], "wrap_b");
}

#[test]
fn a_query_in_a_loop_is_first_among_own_code() {
    let summary = pconv().arg("summary").arg(fixture(ORDERS)).words("-t json").succeeds().json();
    assert_eq!(
        (&summary["own"][0]["name"], &summary["own"][0]["calls"]),
        (&json!("label"), &json!(1200))
    );
    assert!(column(&summary["hot_path"], "name").contains(&&json!("label")));
}

#[test]
fn every_summary_fits_one_screen() {
    let mut files = fixtures_in("slow-spots");
    files.extend([ORDERS, "looks/cpp.callgrind.gz", "looks/go-mutex.pb.gz"].map(fixture));
    for file in files {
        let run = pconv().arg("summary").arg(&file).succeeds();
        assert!(run.text().lines().count() <= 50, "{}", run.text());
        assert!(run.text().lines().all(|line| line.chars().count() <= 120), "{}", run.text());
    }
}

#[test]
fn names_are_whole_in_a_pipe_and_in_markdown() {
    let name = |number: usize| format!("{}{number}", "long".repeat(40));
    let deep: Vec<String> = (0..200).map(|it| format!("{} (/srv/a.py:1)", name(it))).collect();
    let stacks: String = (1..=200).map(|it| format!("{} {it}\n", deep[..it].join(";"))).collect();
    let summary = |words| pconv().words(words).stdin(&*stacks).succeeds().text().to_owned();
    let text = summary("summary");
    assert!(text.lines().count() <= 50, "{text}");
    for text in [text, summary("summary -t markdown")] {
        assert!(
            text.contains(&name(199)) && !text.contains("g…") && !text.contains("…l"),
            "{text}"
        );
    }
}

#[test]
fn a_call_graphs_hot_path_has_the_totals_that_are_stated() {
    let report = |words| pconv().words(words).arg(fixture(ORDERS)).succeeds().json();
    let (summary, top) = (report("summary -t json"), report("top -t json --filter order_list"));
    let step = named(&summary["hot_path"], "order_list");
    assert_eq!((&step["total"], &step["exact"]), (&top["functions"][0]["total"], &json!(true)));
    let totals = column(&summary["hot_path"], "total");
    assert!(totals.iter().rev().map(|total| total.as_f64()).is_sorted(), "{totals:?}");
}

#[test]
fn no_command_looks_for_the_callers_of_a_root() {
    let run = pconv().arg("summary").stdin("(garbage collector) 9\nmain;work 1\n").succeeds();
    assert!(run.text().contains("--callers work"), "{}", run.text());
}

#[cfg(unix)]
#[test]
fn the_suggested_commands_run() {
    let scratch = Scratch::new();
    scratch.write("it's $(x).folded", "main;-odd <name> 'x' [1] 9\nmain;other 1\n");
    let summary = pconv().args(["summary", "it's $(x).folded", "--ignore", "oth*"]);
    let run = summary.within(scratch.root()).succeeds();
    let commands: Vec<&str> =
        run.text().lines().filter_map(|it| it.strip_prefix("pconv ")).collect();
    assert_eq!(commands.len(), 3, "{}", run.text());
    for command in commands {
        assert!(command.contains("--ignore=oth*"), "{command}");
        let script = format!("\"$0\" {command}");
        crate::support::program("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_pconv")])
            .within(scratch.root())
            .succeeds();
    }
}

#[test]
fn idle_time_is_set_aside() {
    let stacks = "(idle) 90\nmain;work 10\n";
    let run = pconv().arg("summary").stdin(stacks).succeeds();
    assert!(run.text().contains("90 samples more, set aside"), "{}", run.text());
    assert!(run.text().lines().any(|line| line.contains("100.0%") && line.contains("work")));
}

#[test]
fn a_tree_folds_library_chains_unless_asked() {
    let folded = pconv().arg("tree").stdin(shop()).succeeds();
    assert!(folded.text().contains("… execute") && !folded.text().contains("wrap_a"));
    assert_eq!(
        pconv().words("tree --unfold").stdin(shop()).succeeds().text().matches("wrap_a").count(),
        2
    );

    assert!(pconv().arg("tree").stdin("main;parse;lex 1\n").succeeds().text().contains("parse"));

    let nodes = &pconv().words("tree -n 30 -t json").stdin(shop()).succeeds().json()["nodes"];
    assert_eq!(json!(column(nodes, "total")), json!([100, 70, 60, 60, 60, 60]));
    assert_eq!(json!(column(nodes, "self")), json!([5, 10, 0, 0, 0, 60]));
    assert_eq!(json!(column(nodes, "parent")), json!([null, 0, 1, 2, 3, 4]));
}

#[test]
fn a_callback_is_one_row_however_a_framework_reaches_it() {
    let lib = |name: &str| format!("{name} (/venv/lib/python3.11/site-packages/web/core.py:1)");
    let path =
        |via| format!("view (/srv/a.py:1);{};{};label (/srv/a.py:2) 5\n", lib("render"), lib(via));
    let run = pconv().arg("tree").stdin(path("loop") + &path("branch")).succeeds();
    let rows: Vec<&str> = run.text().lines().filter(|line| line.contains("label")).collect();
    assert!(
        rows.len() == 1 && rows[0].contains("100.00%") && rows[0].contains("… label"),
        "{rows:?}"
    );
}

#[test]
fn callers_lead_up_from_the_outermost_call() {
    let stacks = "main;a;walk;walk;leaf 6\nmain;b;walk 3\nmain 1\n";
    let nodes =
        &pconv().words("tree --callers walk -t json").stdin(stacks).succeeds().json()["nodes"];
    assert_eq!(json!(column(nodes, "name")), json!(["walk", "a", "main", "b", "main"]));
    assert_eq!(json!(column(nodes, "total")), json!([9, 6, 6, 3, 3]));

    let collapsed =
        pconv().words("tree --collapse-recursion -t json").stdin(stacks).succeeds().json();
    assert_eq!(
        json!(column(&collapsed["nodes"], "name")),
        json!(["main", "a", "walk", "leaf", "b", "walk"])
    );
}

#[test]
fn callers_have_their_counts_even_where_the_calls_cost_nothing() {
    let profile = "events: Ir\nfn=main\n1 10\ncfn=loop\ncalls=2 1\n1 50\ncfn=tiny\ncalls=3 1\n1 9\n\
                   fn=loop\n1 50\ncfn=tiny\ncalls=40000 1\n1 0\nfn=tiny\n1 9\n";
    let nodes = &pconv().words("tree --callers tiny -n 2 -t json").stdin(profile).succeeds().json()
        ["nodes"];
    assert_eq!(json!(column(nodes, "name")), json!(["tiny", "main", "loop"]));
    assert_eq!(json!(column(nodes, "calls")), json!([40_003, 3, 40_000]));
}

#[test]
fn the_tree_of_a_call_graph_conserves_its_total() {
    let tree = pconv().arg("tree").arg(fixture(ORDERS)).words("-t json").succeeds().json();
    let sum: f64 = column(&tree["nodes"], "self").iter().map(|cost| cost.as_f64().unwrap()).sum();
    assert_close(sum, tree["total"].as_f64().unwrap(), 1e-6, "the self costs");
}

#[test]
fn a_doubt_about_own_code_comes_with_its_remedy() {
    let summary = |stacks: &str| pconv().arg("summary").stdin(stacks).succeeds().text().to_owned();
    let short = "main (app.py:1);get (django/db.py:1) 1\n";
    assert!(summary(short).contains("--full-filenames"));
    let whole = short.replace("django", "/v/site-packages/django");
    assert!(!summary(&whole).contains("--full-filenames"));
    assert!(summary("app;[unknown];malloc 1\n").contains("--call-graph dwarf"));
    assert!(!summary("app;malloc 1\n").contains("--call-graph dwarf"));
}

#[test]
fn labels_of_other_events_are_left_out() {
    let summary =
        |flags| pconv().words("summary fixtures/jfr/jdk17.jfr.gz").words(flags).succeeds();
    assert!(!summary("").text().contains("class:"));
    assert!(summary("--event allocated").text().contains("class:"));
}

/// `work` is charged with 10 samples on line 2, and with 5 and 40 of the library on line 3. Line 4
/// has the largest total, but that is spent in `other`.
const LINES: &str = "work (app.py:2) 10\nwork (app.py:3) 5\n\
    work (app.py:3);get (/v/site-packages/orm/core.py:7) 40\n\
    work (app.py:4);each (/v/site-packages/orm/core.py:9);other (app.py:6) 30\n\
    work (app.py:4);last (app.py:8) 15\nwork (app.py:4) 1\n";

#[test]
fn the_hottest_line_counts_the_library_code_that_it_calls() {
    let summary = pconv().words("summary -t json").stdin(LINES).succeeds().json();
    let expected = json!({"file": "app.py", "line": 3, "charged": 45, "exact": true});
    assert_eq!(summary["own"][0]["hot_line"], expected);

    let summary = pconv().arg("summary").arg(fixture(ORDERS)).words("-t json").succeeds().json();
    assert_eq!(summary["own"][0].get("hot_line"), Some(&Value::Null));
}

#[test]
fn a_call_graphs_hottest_line_leaves_out_what_is_called_back() {
    let profile = "events: Ir\nfl=/srv/app.c\nfn=main\n1 1\n\
        cob=/lib/libc.so.6\ncfi=malloc.c\ncfn=malloc\ncalls=1 1\n2 30\n\
        cob=/lib/libc.so.6\ncfi=qsort.c\ncfn=qsort\ncalls=1 1\n3 35\n\
        fn=compare\n9 25\n\
        ob=/lib/libc.so.6\nfl=malloc.c\nfn=malloc\n1 30\n\
        fl=qsort.c\nfn=qsort\n1 10\ncob=/srv/app\ncfi=/srv/app.c\ncfn=compare\ncalls=5 9\n1 25\n"
        .replacen("fl=", "ob=/srv/app\nfl=", 1);
    let summary = pconv().words("summary -t json").stdin(profile).succeeds().json();
    assert_eq!(
        (&summary["own"][0]["name"], &summary["own"][0]["charged"]),
        (&json!("main"), &json!(41))
    );
    let expected = json!({"file": "/srv/app.c", "line": 2, "charged": 30, "exact": true});
    assert_eq!(summary["own"][0]["hot_line"], expected);
}

#[test]
fn the_hottest_line_is_quoted_only_from_a_file_that_fits() {
    let scratch = Scratch::new();
    let is_quoted = |source: &str, flags: &str| {
        scratch.write("app.py", source);
        let summary = pconv().arg("summary").words(flags).within(scratch.root());
        summary.stdin(LINES).succeeds().text().contains("app.py:3:  ")
    };
    let source = "step()\n".repeat(8);
    assert!(is_quoted(&source, ""));
    assert!(!is_quoted(&"step()\n".repeat(4), ""), "the profile has a line 8");
    assert!(!is_quoted(&format!("step()\nstep()\n\n{source}"), ""), "line 3 is blank");
    assert!(
        !is_quoted(&source, "-t markdown") && is_quoted(&source, "-t markdown --source-root .")
    );
}

#[test]
fn the_hot_path_gives_the_line_of_each_call() {
    let stacks = "main (app.py:2);work (app.py:7) 1\nmain (app.py:3);work (app.py:7) 9\n";
    let summary = pconv().words("summary -t json").stdin(stacks).succeeds().json();
    let sites = json!(column(&summary["hot_path"], "call_site"));
    assert_eq!(sites, json!([{"file": "app.py", "line": 3}, null]));
}

#[test]
fn xdebugs_self_costs_make_no_line_the_hottest() {
    let summary = pconv().words("summary fixtures/callgrind/xdebug.cachegrind -t json");
    assert_eq!(named(&summary.succeeds().json()["own"], "{main}")["hot_line"], Value::Null);
}
