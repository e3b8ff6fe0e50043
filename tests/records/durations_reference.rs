//! Every answer in the files that RADICAL's own tools wrote.

use serde_json::Value;

use super::number;
use crate::support::{Runner, assert_close, column, pconv, read_fixture};

/// The answers have seven decimals, but come from doubles, in which epoch times have barely seven.
const TOLERANCE: f64 = 5e-7;

fn durations(session: &str) -> Runner {
    pconv().words(&format!("durations fixtures/radical/{session} -t json"))
}

#[test]
fn the_profiler_of_2017_agrees() {
    for session in ["entk-6col", "entk-7col"] {
        let entities = durations(session).succeeds().json()["entities"].take();
        for line in read_fixture(&format!("radical/{session}.duration.expected.txt")).lines() {
            match line.split_once(' ').unwrap() {
                ("tree", uids) => check_tree(&entities, &Vec::from_iter(uids.split(' '))),
                (_, question) => check_old_answer(session, question),
            }
        }
    }
}

fn check_tree(entities: &Value, uids: &[&str]) {
    let under = |parent: &str| -> Vec<&str> {
        let children = entities.as_array().unwrap().iter().filter(|it| it["parent"] == parent);
        children.map(|child| child["uid"].as_str().unwrap()).collect()
    };
    assert!(under(uids[0]).contains(&uids[1]));
    assert_eq!(under(uids[1]), uids[2..]);
}

fn check_old_answer(session: &str, line: &str) {
    let (question, answer) = line.strip_prefix("objects=").unwrap().split_once(" -> ").unwrap();
    let (uids, ends) = question.split_once(' ').unwrap();
    let (start, end) = match ends.split_once('=').unwrap().1 {
        "termination done states=EXECUTED" => ("EXECUTED", "termination done"),
        pair => pair.split_once('|').unwrap(),
    };
    let command = durations(session).args(uids.split(',').flat_map(|uid| ["--uid", uid])).args([
        "--attempt",
        "last",
        "--start",
        start,
        "--end",
        end,
    ]);
    let run = command.succeeds();
    let json = run.json();
    match (answer.parse::<f64>(), end) {
        (Ok(expected @ 0.0..), _) => {
            assert_close(number(&json["duration"]), expected, TOLERANCE, line)
        }
        (Ok(_negative), _) => {
            assert_eq!(json["duration"], 0.0);
            run.says("check their order");
        }
        // The reference crashes on the rest. No task failed in its last attempt.
        (_, "FAILED") => assert_eq!(column(&json["unfinished"], "uid").len(), 8),
        _ => {
            let time = |file: &str, words: [&str; 2]| -> f64 {
                let log = read_fixture(&format!("radical/{session}/radical.entk.{file}.prof"));
                let row =
                    log.lines().find(|row| words.iter().all(|word| row.contains(word))).unwrap();
                row.split(',').next().unwrap().parse().unwrap()
            };
            let expected = time("appmanager.0000", ["appmanager", "termination done"])
                - time("task_manager.0000-proc", ["task.0000,", ",EXECUTED,"]);
            assert_close(number(&json["duration"]), expected, TOLERANCE, line);
        }
    }
}

#[test]
fn radical_analytics_agrees() {
    check_analytics("entk-current", "analytics", "all");
    check_analytics("two-hosts", "analytics", "all");
}

#[test]
fn radical_analytics_agrees_after_its_clean_up() {
    check_analytics("entk-current", "analytics-cleaned", "first");
}

fn check_analytics(session: &str, answers: &str, attempt: &str) {
    let answers = read_fixture(&format!("radical/{session}.{answers}.expected.txt"));
    let mut json = Some(durations(session).succeeds().json());
    for line in answers.lines().skip(1) {
        let answer = if line.starts_with("task") {
            let (question, answer) = line.split_at(line.find(" duration ").unwrap_or(line.len()));
            json = ask(session, question, attempt);
            answer
        } else {
            line
        };
        let Some((field, expected)) = answer.trim_start().split_once(' ') else { continue };
        let expected = numbers_in(expected);
        let Some(json) = &json else {
            assert!(
                expected.iter().all(|&value| value == 0.0),
                "only nothing may be refused: {line}"
            );
            continue;
        };
        let (actual, expected) = match field {
            "uncollapsed" => {
                let ends = ["start", "end"].map(|end| column(&json["intervals"], end));
                let mut pairs: Vec<&[f64]> = expected.chunks(2).collect();
                pairs.sort_by(|a, b| a.partial_cmp(b).unwrap());
                let mut found: Vec<_> =
                    ends[0].iter().zip(&ends[1]).map(|(a, b)| [number(a), number(b)]).collect();
                found.sort_by(|a, b| a.partial_cmp(b).unwrap());
                (found.concat(), pairs.concat())
            }
            _ => (numbers_in(&json[field].to_string()), expected),
        };
        assert_eq!(actual.len(), expected.len(), "{line}: {actual:?}");
        for (actual, expected) in actual.into_iter().zip(expected) {
            assert_close(actual, expected, TOLERANCE, line);
        }
    }
}

/// pconv's answer to `tasks of stage.0000 state=['A', ['B', 'C']] time=[0.3, 0.9]`, unless it
/// knows no such state or event.
fn ask(session: &str, question: &str, attempt: &str) -> Option<Value> {
    let words: Vec<&str> = question.split(' ').collect();
    // The reference's clean-up leaves repeated events alone.
    let attempt = if question.contains("event=") { "all" } else { attempt };
    let mut command = durations(session).args([
        "--attempt",
        attempt,
        "--uid",
        &words[0].replace("tasks", "task.*"),
    ]);
    if words[1] == "of" {
        command = command.args(["--parent", words[2]]);
    }
    for (index, name) in question.split('\'').skip(1).step_by(2).enumerate() {
        command = command.args([if index == 0 { "--start" } else { "--end" }, name]);
    }
    if let Some((_, window)) = question.split_once("time=[") {
        command = command.args(["--window", window.trim_end_matches(']')]);
    }
    if let Some((_, step)) = question.split_once("sampling=") {
        command = command.args(["--sampling", step]);
    }
    let run = command.run();
    if run.code == Some(0) {
        return Some(run.json());
    }
    run.says("no state or event is called");
    None
}

fn numbers_in(text: &str) -> Vec<f64> {
    let words = text.split(['[', ']', ',', ' ']).filter(|word| !word.is_empty());
    words.map(|word| word.parse().unwrap()).collect()
}

#[test]
fn clocks_are_aligned_as_combine_profiles_does() {
    for session in ["entk-current", "two-hosts", "two-hosts-rel"] {
        let combined = read_fixture(&format!("radical/{session}.combined.expected.txt"));
        let rows = combined.lines().skip(1).map(|line| Vec::from_iter(line.split('|')));
        // The two rows far below zero are the reference's bug.
        let rows: Vec<(f64, Vec<&str>)> = rows
            .map(|row| (row[0].parse().unwrap(), row))
            .filter(|(time, _)| *time >= 0.0)
            .collect();
        let mut names: Vec<String> =
            rows.iter().map(|(_, row)| format!("event:{}", row[1])).collect();
        names.sort();
        names.dedup();

        // With every event as a start and an end, each row is one end of an interval, or unfinished.
        let ends = names.iter().flat_map(|name| ["--start", name, "--end", name]);
        let json = durations(session).args(ends).succeeds().json();
        let mut found = Vec::new();
        for (list, end) in [("intervals", "start"), ("intervals", "end"), ("unfinished", "start")] {
            found.extend(column(&json[list], "uid").into_iter().zip(column(&json[list], end)));
        }
        for (time, row) in &rows {
            let uid = if row[7] == "session" { "session" } else { row[4] };
            let is_it = |(its_uid, its_time): &(&Value, &Value)| {
                *its_uid == uid && (number(its_time) - time).abs() < TOLERANCE
            };
            assert!(found.iter().any(is_it), "{session}: {row:?}");
        }
    }
}
