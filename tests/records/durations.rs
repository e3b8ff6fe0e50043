use serde_json::json;

use super::assert_shows;
use crate::support::{Runner, Scratch, column, pconv};

/// Task 1 fails, is retried and overlaps task 0. Task 2 never ends.
const LOG: &str = "\
#time,event,comp,thread,uid,state,msg
100.0,advance,c,t,stage.0,RUNNING,pipeline.0
101.0,advance,c,t,task.0,RUNNING,stage.0
102.0,advance,c,t,task.1,RUNNING,stage.0
102.5,pub_sync,c,t,task.1,DONE,stage.0
103.0,advance,c,t,task.0,DONE,stage.0
104.0,advance,c,t,task.1,FAILED,stage.0
106.0,advance,c,t,task.1,RUNNING,stage.0
106.5,note,c,t,task.1,,\"an open quote, and a comma
107.0,advance,c,t,task.2,RUNNING,stage.0
110.0,advance,c,t,task.1,DONE,stage.0
";
const TASKS: &str = "--uid task.* --start RUNNING --end DONE --end FAILED";

fn durations(log: impl Into<Vec<u8>>, flags: &str) -> Runner {
    pconv().arg("durations").words(flags).stdin(log)
}

#[test]
fn attempts_settle_retries() {
    for (attempt, ranges) in [
        ("all", json!([[1.0, 4.0], [6.0, 10.0]])),
        ("first", json!([[1.0, 4.0]])),
        ("last", json!([[1.0, 3.0], [6.0, 10.0]])),
    ] {
        let json =
            durations(LOG, TASKS).args(["-t", "json", "--attempt", attempt]).succeeds().json();
        assert_eq!(json["ranges"], ranges, "{attempt}");
        assert_eq!(json["unfinished"], json!([{ "uid": "task.2", "start": 7.0 }]));
    }
}

#[test]
fn lists_intervals_and_names_the_unfinished() {
    let run = durations(LOG, TASKS).succeeds();
    for line in ["7.0000 s", "2 tasks", "never reached DONE or FAILED: task.2"] {
        assert!(run.text().contains(line), "{}", run.text());
    }
    assert_eq!(
        durations(LOG, TASKS).words("-t csv").succeeds().text(),
        "Entity,Start (s),End (s),Duration (s)\ntask.0,1,3,2\ntask.1,2,4,2\ntask.1,6,10,4\ntask.2,7,,\n"
    );
}

#[test]
fn states_and_events_mix() {
    let json = durations(LOG, "--parent pipeline.0 --start note --end state:DONE -t json")
        .succeeds()
        .json();
    assert_eq!(json["duration"], 3.5);
}

#[test]
fn the_overview_has_the_tree_and_the_time_in_each_state() {
    let json = durations(LOG, "-t json").succeeds().json();
    assert_eq!(json["ttc"], 10.0);
    assert_eq!(column(&json["entities"], "uid"), ["stage.0", "task.0", "task.1", "task.2"]);
    assert_eq!(column(&json["entities"], "attempts"), [1, 1, 2, 1]);
    let running = json!({ "kind": "task", "state": "RUNNING", "stays": 3, "total": 8.0, "max": 4.0, "duration": 7.0 });
    assert_eq!(json["states"][0], running);
    assert!(durations(LOG, "").succeeds().text().contains("\n  task.1 "));
}

#[test]
fn unknown_names_list_the_known() {
    durations(LOG, "--start RUNING --end DONE")
        .exits(1)
        .says("DONE, FAILED, RUNNING")
        .says("note, pub_sync");
    durations(LOG, "--start RUNNING --end DONE --end CANCELED").succeeds().says("'CANCELED'");
    durations(LOG, "--uid unit.*").exits(1).says("task.0");
    durations(LOG, "--parent stage.7").exits(1).says("stage.0");
    durations(LOG, "--start RUNNING").exits(2);
}

#[test]
fn a_half_written_row_is_skipped_and_other_damage_is_an_error() {
    let cut = format!("{LOG}111.0,advance,c,t,task.2,DON");
    assert_eq!(durations(cut.clone(), "-t json").succeeds().says("line 12").json()["ttc"], 10.0);
    let damaged = format!("{cut}\n112.0,END,c,t,,,\n");
    durations(damaged.clone(), "").exits(1).says("line 12").says("--lenient");
    assert_eq!(durations(damaged, "--lenient -t json").succeeds().json()["ttc"], 12.0);
    durations("", "").exits(1).says("no samples");
    durations("main;f 1\n", "").exits(1).says("not a RADICAL");
}

#[test]
fn saved_forms_read_alike() {
    let clean = durations(LOG, "-t json").succeeds().json();
    let quote = |row: &str| format!("\"{}\"\n", row.replace('"', "").replace(',', "\";\""));
    let forms = [
        format!("\u{feff}Run 7\r\n\r\n{}", LOG.replace('\n', "\r\n")),
        LOG.lines().map(quote).collect(),
        LOG.replace("#time,event,comp,thread,uid,state,msg", "#time,comp,uid,state,event,msg"),
        LOG.replace("a comma", "a\nline break"),
        LOG.split_once('\n').unwrap().1.trim_end().to_owned(),
    ];
    for form in forms {
        assert_eq!(durations(form.clone(), "-t json").succeeds().json(), clean, "{form}");
    }
}

#[test]
fn an_end_that_ties_with_its_start_in_another_file_closes_it() {
    let scratch = Scratch::new();
    scratch.write("a.prof", "#time,name,uid,state,event,msg\n5.0,c:t,task.0,B,transition,\n");
    scratch.write("b.prof", "#time,name,uid,state,event,msg\n5.0,c:t,task.0,A,transition,\n");
    let json = pconv()
        .arg("durations")
        .arg(scratch.root())
        .words("--start A --end B -t json")
        .succeeds()
        .json();
    assert_eq!((&json["ranges"], &json["unfinished"]), (&json!([[0.0, 0.0]]), &json!([])));
}

#[test]
fn entities_that_are_each_others_parents_are_all_listed() {
    let log = "1.5,advance,c,t,a.0,X,b.0\n2.5,advance,c,t,b.0,X,a.0\n3.5,advance,c,t,c.0,X,c.0\n";
    assert_eq!(column(&durations(log, "-t json").succeeds().json()["entities"], "uid").len(), 3);
}

#[test]
fn two_sessions_are_not_taken_for_one() {
    pconv()
        .words("durations fixtures/radical/entk-6col fixtures/radical/entk-7col")
        .exits(1)
        .says("two sessions");
}

#[test]
fn charts_have_titles_units_and_legends() {
    let shown = ["Concurrency", "Time since the session began (s)", "task.1", "RUNNING", "FAILED"];
    assert_shows(&durations(LOG, "-t svg").succeeds(), &shown);
    assert_shows(&durations(LOG, "-t svg --start RUNNING --end DONE").succeeds(), &shown);
}

#[test]
fn five_thousand_tasks_give_a_short_report_and_a_small_chart() {
    let task = |n| {
        format!(
            "{n}.5,advance,c,t,task.{n},A,stage.0\n{}.5,advance,c,t,task.{n},DONE,stage.0\n",
            n + 50
        )
    };
    let log: String = (0..5000).map(task).collect();
    assert!(durations(log.clone(), "").succeeds().text().lines().count() < 120);
    assert!(durations(log.clone(), "-t svg").succeeds().text().len() < 300_000);
    let json = durations(log, "--start A --end DONE -t json").succeeds().json();
    assert_eq!(
        (&json["duration"], column(&json["intervals"], "uid").len()),
        (&json!(5049.0), 5000)
    );
}

#[test]
fn a_spoilt_time_is_a_bad_row() {
    durations(LOG.replace("103.0", "#VALUE!"), "").exits(1).says("line 6").says("#VALUE!");
}

#[test]
fn an_added_column_keeps_the_parents() {
    let read = |log: &str| durations(log, "--parent stage.0 -t json").succeeds().json();
    assert_eq!(read(&LOG.replace('\n', ",checked\n")), read(LOG));
}

/// Task `n` starts after `n` seconds and takes one, but task 1777 takes 50 and task 1500 hangs.
fn workflow_of_2000_tasks() -> String {
    let mut log =
        String::from("#time,event,comp,thread,uid,state,msg\n0,advance,c,t,stage.0,RUNNING,\n");
    for task in 0..2000 {
        log += &format!("{task},advance,c,t,task.{task},RUNNING,stage.0\n");
        if task != 1500 {
            let end = task + if task == 1777 { 50 } else { 1 };
            log += &format!("{end},advance,c,t,task.{task},DONE,stage.0\n");
        }
    }
    log + "2000,advance,c,t,stage.0,DONE,\n"
}

#[test]
fn a_table_that_is_cut_names_the_slowest_and_the_hung() {
    for flags in ["", "--uid task.*", "--uid task.* --start RUNNING --end DONE"] {
        let run = durations(workflow_of_2000_tasks(), flags).succeeds();
        let rows = run.text().lines().filter(|line| line.trim_start().starts_with("task."));
        let rows: Vec<String> =
            rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        assert_eq!(rows.len(), 100, "{flags}");
        assert!(
            rows[0].starts_with("task.1500 1500.0000 at least 500.0000"),
            "{flags}: {}",
            rows[0]
        );
        assert!(
            rows[1].starts_with("task.1777 1777.0000 1827.0000 50.0000"),
            "{flags}: {}",
            rows[1]
        );
        assert!(run.text().contains("the longest first"), "{flags}");
    }
    let page = durations(workflow_of_2000_tasks(), "-t html").succeeds();
    assert!(page.text().contains(r#"data-value="500">at least 500.0000<"#));
    assert!(page.text().contains("Still in its latest state"));
}

/// 300 tasks that take ten seconds each, but for task 123, which fails after one.
fn workflow_with_a_failure() -> String {
    let mut log = String::from("#time,event,comp,thread,uid,state,msg\n");
    for task in 0..300 {
        let (end, state) = if task == 123 { (task + 1, "FAILED") } else { (task + 10, "DONE") };
        log += &format!("{task},advance,c,t,task.{task},RUNNING,stage.0\n");
        log += &format!("{end},advance,c,t,task.{task},{state},stage.0\n");
    }
    log
}

#[test]
fn a_failure_comes_first_however_brief_the_task() {
    for flags in ["", "--start RUNNING --end DONE"] {
        let run = durations(workflow_with_a_failure(), flags).succeeds();
        let opening: Vec<&str> = run.text().lines().take(3).collect();
        assert!(opening[0].ends_with(": 1 task FAILED"), "{opening:?}");
        assert_eq!(Vec::from_iter(opening[2].split_whitespace()), ["Failed:", "task.123"]);
    }
    let page = durations(workflow_with_a_failure(), "-t html").succeeds();
    let first_row = page.text().split_once("<tbody>\n<tr>").unwrap().1;
    assert!(first_row.starts_with("<td>task.123</td>"));
    assert!(page.text().contains("<title>task.123 failed after 124 s</title>"));
}

#[test]
fn a_log_that_still_grows_has_no_time_to_completion() {
    let growing = durations(LOG, "").succeeds();
    for words in ["still running", "Time so far:", "Not finished yet:", "Failed and retried:"] {
        assert!(growing.text().contains(words), "no '{words}' in {}", growing.text());
    }
    assert!(!growing.text().contains("Time to completion"));
    assert_eq!(durations(LOG, "-t json").succeeds().json()["running"], true);

    let closed = durations(format!("{LOG}111.0,END,c,t,,,\n"), "").succeeds();
    assert!(!closed.text().contains("still running"));
    assert!(closed.text().contains("Never finished:"), "{}", closed.text());
}
