use serde_json::{Value, json};

use super::{assert_shows, number};
use crate::support::{Runner, Scratch, assert_close, column, pconv, read_fixture};

fn usage(record: &str) -> Runner {
    pconv().words(&format!("usage fixtures/o2/{record}"))
}

fn names(json: &Value) -> Vec<&Value> {
    column(&json["processes"], "name")
}

/// Process 8 leaves for one row and comes back, and process 9 is in only one.
fn record() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("time_evolution_7.txt", "1800000000000\n1800000001000\n1800000004000\n");
    for (kind, rows) in [
        ("pid", "7 8 \n7 9 \n7 8 \n"),
        ("mem", "10 20 \n10 500 \n10 40 \n"),
        ("cpu", "0 1 \n0.5 9 \n1 2 \n"),
    ] {
        scratch.write(
            &format!("{kind}_evolution_7.txt"),
            format!("#command line: make -j\n#\n# # #\n{rows}"),
        );
    }
    scratch
}

fn append(scratch: &Scratch, kind: &str, text: &str) {
    let name = format!("{kind}_evolution_7.txt");
    scratch.write(&name, scratch.read(&name) + text);
}

fn usage_in(scratch: &Scratch, arguments: &str) -> Runner {
    pconv().within(scratch.root()).arg("usage").words(arguments)
}

#[test]
fn the_summary_is_that_of_process_py_to_the_letter() {
    for record in ["sim-log", "sim-nolog", "digi-log", "serial"] {
        let expected = read_fixture(&format!("o2/{record}/process.expected.txt"));
        let block = &expected[expected.find(&"*".repeat(32)).unwrap()..];
        assert_eq!(block.lines().count(), 7);
        let run = usage(record).succeeds();
        assert!(run.text().contains(block), "{record}:\n{}", run.text());
    }
}

#[test]
fn any_file_of_a_record_finds_the_others() {
    let whole = usage("sim-log").succeeds().stdout;
    assert_eq!(usage("sim-log/time_evolution_19173.txt").succeeds().stdout, whole);
    let both =
        usage("sim-log/mem_evolution_19173.txt").arg("fixtures/o2/sim-log/cpu_evolution_19173.txt");
    assert_eq!(both.succeeds().stdout, whole);
}

#[test]
fn devices_are_named_by_pid() {
    let json = usage("sim-log -t json").succeeds().json();
    assert_eq!(column(&json["processes"], "pid"), [19173, 19220, 19221, 19222, 19276]);
    assert_eq!(names(&json), ["driver", "event gen", "sim worker 0", "hit merger", "sim worker 1"]);
    let json = usage("digi-log -t json").succeeds().json();
    assert_eq!(names(&json)[1..3], ["internal-dpl-clock", "SimReader"]);

    let scratch = record();
    scratch
        .write("my.log", "noise\n[INFO] Starting Late on pid 9\n[INFO] Starting Early on pid 8\n");
    let json = usage_in(&scratch, ". --log my.log --keep-brief -t json").succeeds().json();
    assert_eq!(names(&json), ["driver", "Early", "Late"]);
}

#[test]
fn rows_are_joined_by_pid_without_the_brief_processes() {
    let scratch = record();
    let json = usage_in(&scratch, "-t json").succeeds().json();
    let figures = ["max_mem_mb", "mean_mem_mb", "max_cpu_s", "wall_s", "cpu_wall_ratio"]
        .map(|it| number(&json[it]));
    assert_eq!(figures, [50.0, 30.0, 3.0, 4.0, 0.75]);
    assert!(usage_in(&scratch, "").succeeds().text().contains("max mem is 510.00 MB"));

    scratch.write("process_names_7.txt", "#pconv process names 1: pid, parent, name\n7 0 make\n");
    assert_eq!(usage_in(&scratch, "-t json").succeeds().json()["max_mem_mb"], 510.0);
}

#[test]
fn gates_exit_with_3_and_still_report() {
    usage("sim-log --max-mem 169.04 --max-cpu 2.02").succeeds();
    assert!(usage("sim-log --max-mem 169").exits(3).says("169.04 MB").text().contains("max mem"));
    usage("sim-log --max-cpu 2 -q").exits(3).says("--max-cpu");
}

#[test]
fn the_record_of_a_killed_monitor_is_read() {
    let scratch = record();
    for (kind, text) in [
        ("time", "18000000"),
        ("time", "05000\n"),
        ("pid", "7 8 \n"),
        ("mem", "10 9"),
        ("cpu", "1 "),
    ] {
        append(&scratch, kind, text);
        assert_eq!(
            usage_in(&scratch, "-t json").succeeds().says("half-written").json()["wall_s"],
            4.0
        );
    }
}

#[test]
fn damage_is_named() {
    let scratch = record();
    scratch.write("mem_evolution_7.txt", "10 20 \n10 \n10 40 \n");
    usage_in(&scratch, "").exits(1).says("line 2 of the mem file has 1 values for 2 processes");
    assert_eq!(usage_in(&scratch, "--lenient -t json").succeeds().json()["mean_mem_mb"], 40.0);
    scratch.write("mem_evolution_7.txt", "10 20 \n");
    usage_in(&scratch, "").exits(1).says("truncated");
    std::fs::remove_file(scratch.path("pid_evolution_7.txt")).unwrap();
    usage_in(&scratch, "").exits(1).says("pid_evolution_7.txt is missing");
    scratch.write("mem_evolution_8.txt", "");
    usage_in(&scratch, "").exits(1).says("2 records");
}

/// A shell ran a Python program that held 50 MiB for a while, and then `sleep`.
#[test]
fn version_1_of_the_monitors_record_is_read() {
    let json = pconv().words("usage fixtures/monitor/v1 -t json").succeeds().json();
    assert_eq!(names(&json), ["sh", "python3", "sleep"]);
    let root = &json["processes"][0]["pid"];
    assert_eq!(column(&json["processes"], "parent"), [&json!(null), root, root]);
    assert_close(number(&json["processes"][1]["max_mem_mb"]), 55.0, 5.0, "memory");
    let own: f64 = column(&json["processes"], "own_cpu_s").into_iter().map(number).sum();
    assert_close(own, number(&json["max_cpu_s"]), 1e-9, "the sum of own CPU times");
}

/// A shell ran `sleep 0.3`, and then killed itself with signal 9.
#[test]
fn a_stored_record_has_its_exit_status() {
    let json = pconv().words("usage fixtures/monitor/killed -t json").succeeds().json();
    assert_eq!(
        (names(&json), &json["exit_status"]),
        (vec![&json!("sh"), &json!("sleep")], &json!(137))
    );
}

#[test]
fn charts_have_titles_units_and_legends() {
    let shown = [
        "Memory by process",
        "Time (s)",
        "Memory (MB)",
        "CPU time so far (s)",
        "hit merger (19222)",
    ];
    let run = usage("sim-log -t svg").succeeds();
    assert_shows(&run, &shown);
    assert_shows(&run, &["Total", "Mean 84.7 MB", "Peak 169 MB", "Peak 2.02 s"]);
}

#[test]
fn the_page_has_the_verdict_and_the_peak() {
    // The third row, 0.309 s after the first, has 0.315 and 55.596 MB.
    let run = pconv().words("usage fixtures/monitor/v1 --max-mem 10 -t html").exits(3);
    for words in [
        "<h1>Gate failed: max mem is 55.91 MB, above --max-mem 10</h1>",
        "Memory peaked at 55.91 MB after 0.31 s. It was held by python3 (30008): 55.60 MB (99%).",
        "At peak (MB)",
    ] {
        assert!(run.text().contains(words), "{words}");
    }
    let json = pconv().words("usage fixtures/monitor/v1 -t json").succeeds().json();
    assert_eq!(
        column(&json["processes"], "mem_at_peak_mb"),
        [&json!(0.315), &json!(55.596), &json!(null)]
    );
}

#[test]
fn a_long_gap_between_samples_is_not_drawn_as_measured() {
    let scratch = Scratch::new();
    let header = "#command line: app\n#about\n# #\n";
    scratch.write("pid_evolution_7.txt", format!("{header}7\n7\n7\n7\n"));
    scratch.write("mem_evolution_7.txt", format!("{header}900\n900\n1\n0\n"));
    scratch.write("cpu_evolution_7.txt", format!("{header}0\n0\n1\n1\n"));
    scratch.write("process_names_7.txt", "#pconv process names 1: pid, parent, name\n7 0 app\n");
    for (times, has_gap) in [("0\n100\n4100\n4200\n", true), ("0\n100\n200\n300\n", false)] {
        scratch.write("time_evolution_7.txt", times);
        assert_eq!(usage_in(&scratch, "-t svg").succeeds().text().contains("No samples"), has_gap);
    }
}

/// `make` and 110 children. At the peak, 100 compilers hold 9 MB each and a linker 100 MB.
fn record_of_a_build(last_row: &str, ending: &str) -> Scratch {
    let scratch = Scratch::new();
    let pids: String = (7..118).map(|pid| format!("{pid} ")).collect();
    let memory = format!("0.5 {}100 {}", "9 ".repeat(100), "0 ".repeat(9));
    scratch.write("time_evolution_7.txt", "1800000000000\n1800000000100\n");
    scratch.write("pid_evolution_7.txt", format!("{pids}\n7 \n"));
    scratch.write("mem_evolution_7.txt", format!("{memory}\n{last_row} \n"));
    scratch.write("cpu_evolution_7.txt", format!("{}\n1 \n", "0 ".repeat(111)));
    let mut names = String::from("#pconv process names 1: pid, parent, name\n7 0 make\n");
    for pid in 8..118 {
        let name = [("cc1", 108), ("ld", 109), ("sh", 118)].iter().find(|it| pid < it.1).unwrap().0;
        names += &format!("{pid} 7 {name}\n");
    }
    scratch.write("process_names_7.txt", names + ending);
    scratch
}

#[test]
fn the_peak_names_who_held_the_memory() {
    let run = usage_in(&record_of_a_build("0", ""), "").succeeds();
    let text = run.text().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("held by 100 cc1 processes: 900.00 MB (90%)"), "{text}");
    assert!(text.contains("; ld (108): 100.00 MB (10%)."), "{text}");
    // `make` has all the CPU time, and the linker is the largest in memory.
    let rows = run.text().lines().skip_while(|line| !line.contains("At peak")).skip(1).take(2);
    assert_eq!(
        Vec::from_iter(rows.filter_map(|row| row.split_whitespace().nth(1))),
        ["make", "ld"]
    );
}

#[test]
fn a_command_that_did_not_end_well_opens_the_report() {
    for (last_row, ending, opening, status) in [
        (
            "0",
            "#exit status 137\n",
            "The command was killed by SIGKILL (exit status 137)",
            json!(137),
        ),
        ("0", "#exit status 2\n", "The command failed with exit status 2", json!(2)),
        ("0.5", "", "The command is still running, or its monitor was killed", json!(null)),
    ] {
        let record = record_of_a_build(last_row, ending);
        assert!(usage_in(&record, "").succeeds().text().starts_with(opening), "{opening}");
        assert!(usage_in(&record, "-t html").succeeds().text().contains(&format!("<h1>{opening}")));
        assert_eq!(usage_in(&record, "-t json").succeeds().json()["exit_status"], status);
    }
    for ending in ["", "#exit status 0\n"] {
        assert!(
            !usage_in(&record_of_a_build("0", ending), "")
                .succeeds()
                .text()
                .contains("The command")
        );
    }
}
