use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::Value;

use super::number;
use crate::support::{
    Runner, Scratch, assert_close, column, pconv, program, require_python, require_tool,
};

/// Python that goes on until the process has used so many CPU seconds.
const BURN: &str =
    "import os, signal, time\ndef burn(seconds):\n    while time.process_time() < seconds: pass\n";

fn monitor(scratch: &Scratch, flags: &str) -> Runner {
    pconv().within(scratch.root()).arg("monitor").words(flags).arg("--")
}

fn recorded(scratch: &Scratch) -> Value {
    pconv().arg("usage").arg(scratch.root()).words("-t json").succeeds().json()
}

/// The record of a shell that runs a Python program.
fn record_python(script: &str) -> Option<Value> {
    record_python_in(&Scratch::new(), script)
}

fn record_python_in(scratch: &Scratch, script: &str) -> Option<Value> {
    require_python("time").then(|| {
        // Going past a version manager's wrapper keeps its CPU time out of the figure.
        let python =
            program("python3").args(["-c", "import sys; print(sys.executable, end='')"]).succeeds();
        let shell =
            ["sh", "-c", "\"$0\" -S -c \"$1\"; true", python.text(), &format!("{BURN}{script}")];
        monitor(scratch, "").args(shell).succeeds().says("max mem: ");
        recorded(scratch)
    })
}

/// Starts the monitor on a shell script, and waits for the script's first line.
fn start(scratch: &Scratch, script: &str) -> Child {
    let mut command = monitor(scratch, "--interval 10").args(["sh", "-c", script]).command;
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

#[test]
fn a_child_of_200_mib_and_one_second_is_reported_within_15_percent() {
    let Some(json) = record_python("held = b'x' * (200 << 20); burn(1); time.sleep(0.5)") else {
        return;
    };
    assert_close(number(&json["max_mem_mb"]), 200.0, 30.0, "memory");
    assert_close(number(&json["max_cpu_s"]), 1.0, 0.15, "CPU");
    let python = &json["processes"][1];
    assert!(python["name"].as_str().unwrap().starts_with("python"), "{python}");
    assert_close(number(&python["own_cpu_s"]), 1.0, 0.15, "the child's CPU");
}

#[test]
fn shared_memory_is_counted_once() {
    let script = "held = b'x' * (100 << 20); os.fork(); os.fork(); time.sleep(1)\n\
                  try:\n    while True: os.wait()\nexcept ChildProcessError: pass";
    let Some(json) = record_python(script) else { return };
    assert_eq!(column(&json["processes"], "pid").len(), 5);
    assert_close(number(&json["max_mem_mb"]), 115.0, 15.0, "memory");
}

#[test]
fn brief_children_and_orphans_are_counted_once() {
    // The pipe closes when the orphan ends.
    let script = "for _ in range(10):\n    if not os.fork(): burn(0.03); os._exit(0)\n    os.wait()\n\
                  r, w = os.pipe()\n\
                  if not os.fork():\n    if not os.fork(): burn(0.4)\n    os._exit(0)\n\
                  os.close(w); os.wait(); os.read(r, 1)";
    let Some(json) = record_python(script) else { return };
    assert_close(number(&json["max_cpu_s"]), 0.78, 0.12, "CPU");
}

#[test]
fn children_that_nobody_waits_for_are_counted() {
    let script = "signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n\
                  for _ in range(2):\n    r, w = os.pipe()\n    \
                  if not os.fork(): burn(0.3); time.sleep(0.5); os._exit(0)\n    os.close(w); os.read(r, 1)";
    let Some(json) = record_python(script) else { return };
    assert_close(number(&json["max_cpu_s"]), 0.63, 0.1, "CPU");
}

#[test]
fn the_command_keeps_its_streams_and_its_status() {
    let scratch = Scratch::new();
    let script = ["sh", "-c", "cat; echo oops >&2; exit 7"];
    let run = monitor(&scratch, "--out-dir a/b -o usage.json").args(script).stdin("in\n").exits(7);
    assert_eq!(run.says("oops\n").says("Total wall clock time: ").text(), "in\n");
    assert!(scratch.read("usage.json").contains("\"command\": \"sh -c cat;"));
    assert_eq!(std::fs::read_dir(scratch.path("a/b")).unwrap().count(), 5);

    assert_eq!(monitor(&scratch, "-q").args(["sh", "-c", "kill -9 $$"]).exits(137).stderr, "");
    monitor(&scratch, "")
        .arg("./no-such-program")
        .exits(127)
        .says("cannot run ./no-such-program")
        .says("PATH");
    monitor(&scratch, "").arg("./usage.json").exits(126);
    let refused = monitor(&scratch, "--out-dir usage.json/x").args(["echo", "ran"]).exits(1);
    assert_eq!(refused.says("--out-dir").text(), "");
}

#[test]
fn signals_reach_the_command() {
    for signal in ["TERM", "USR1"] {
        let scratch = Scratch::new();
        let script = format!(
            "trap 'exit 42' {signal}; echo ready; for i in $(seq 200); do sleep 0.05; done"
        );
        let mut monitor = start(&scratch, &script);
        program("sh").args(["-c", &format!("kill -{signal} {}", monitor.id())]).succeeds();
        assert_eq!(monitor.wait().unwrap().code(), Some(42));
    }
}

#[test]
fn a_signal_that_is_ignored_stays_ignored() {
    let (scratch, script) =
        (Scratch::new(), "trap '' HUP; exec \"$0\" monitor -- sh -c 'kill -HUP $$; exit 5'");
    program("sh").within(scratch.root()).args(["-c", script, env!("CARGO_BIN_EXE_pconv")]).exits(5);
}

#[test]
fn a_killed_monitor_leaves_a_readable_record() {
    let scratch = Scratch::new();
    let script = "until [ \"$(cat cpu_evolution_$$.txt | wc -l)\" -ge 6 ]; do sleep 0.02; done; echo ready; read end";
    let mut monitor = start(&scratch, script);
    monitor.kill().unwrap();
    // This closes the shell's standard input, which ends it.
    monitor.wait().unwrap();
    let json = recorded(&scratch);
    assert!(number(&json["samples"]) >= 3.0 && number(&json["max_mem_mb"]) > 0.0, "{json}");
    assert_eq!(json["running"], true);
}

#[test]
fn the_summary_advises_no_flag_that_the_monitor_lacks() {
    let script = ["sh", "-c", "for i in $(seq 12); do sleep 0.6 & done; wait"];
    let run = monitor(&Scratch::new(), "--interval 50").args(script).succeeds();
    assert!(!run.says("Listed: 10 of").stderr.contains("lists all"));
}

#[test]
fn workers_that_hold_memory_are_seen_until_they_end() {
    // They all end at the same moment, however long their memory took to fill. The script notes
    // when, since a busy machine can be slow to kill them and to end it.
    let script = "r, w = os.pipe()\nfor _ in range(6):\n    if not os.fork():\n        \
                  held = b'x' * (150 << 20); os.write(w, b'.'); signal.pause()\n\
                  for _ in range(6): os.read(r, 1)\ntime.sleep(3)\nkilled = time.time()\n\
                  for pid in open(f'/proc/self/task/{os.getpid()}/children').read().split(): os.kill(int(pid), 9)\n\
                  for _ in range(6): os.wait()\n\
                  with open('times', 'w') as file: print([killed, time.time()], file=file)\ntime.sleep(1)";
    let scratch = Scratch::new();
    let Some(json) = record_python_in(&scratch, script) else { return };
    let rows = |kind: &str| -> Vec<f64> {
        let text = scratch.read(&format!("{kind}_evolution_{}.txt", json["processes"][0]["pid"]));
        let sum = |row: &str| row.split_whitespace().map(|it| it.parse::<f64>().unwrap()).sum();
        text.lines().filter(|row| !row.starts_with('#')).map(sum).collect()
    };
    let times: Vec<f64> = rows("time").iter().map(|millis| millis / 1000.0).collect();
    let [killed, gone]: [f64; 2] = serde_json::from_str(&scratch.read("times")).unwrap();

    assert_close(number(&json["max_mem_mb"]), 915.0, 30.0, "memory");
    let workers = &json["processes"].as_array().unwrap()[2..];
    assert_eq!(workers.len(), 6);
    for worker in workers {
        let end = times[0] + number(&worker["end_s"]);
        assert!(killed - 1.5 < end && end < gone + 1.5, "it ends {} s early", killed - end);
        assert!(number(&worker["end_s"]) < number(&json["wall_s"]), "it never ends");
    }
    let held = killed - 2.0..killed - 0.01;
    let mut plateau = 0;
    for (_, memory) in times.iter().zip(rows("mem")).filter(|(time, _)| held.contains(time)) {
        assert_close(memory, 915.0, 30.0, "memory while it is held");
        plateau += 1;
    }
    assert!(plateau >= 2, "only {plateau} rows while it is held");
}

#[test]
fn a_process_whose_main_thread_has_ended_keeps_its_memory() {
    if require_tool("cc") {
        let scratch = Scratch::new();
        program("cc")
            .words("-pthread fixtures/programs/main-thread-exits.c -o")
            .arg(scratch.path("app"))
            .succeeds();
        monitor(&scratch, "").words("./app exit").succeeds();
        assert_close(number(&recorded(&scratch)["max_mem_mb"]), 200.0, 10.0, "memory");
    }
}

#[test]
fn namesakes_are_told_apart_by_their_arguments() {
    let scratch = Scratch::new();
    monitor(&scratch, "--interval 20").args(["sh", "-c", "sleep 0.7 & sleep 0.8; wait"]).succeeds();
    let json = recorded(&scratch);
    assert_eq!(column(&json["processes"], "name")[1..], ["sleep", "sleep"]);
    assert_eq!(column(&json["processes"], "arguments")[1..], ["0.7", "0.8"]);
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_run() {
    let refused = monitor(&Scratch::new(), "-o missing/usage.svg").args(["echo", "ran"]).exits(1);
    assert_eq!(refused.says("missing/usage.svg").text(), "");
}

#[test]
fn the_record_keeps_the_exit_status() {
    let scratch = Scratch::new();
    monitor(&scratch, "").args(["sh", "-c", "kill -9 $$"]).exits(137).says("killed by SIGKILL");
    let json = recorded(&scratch);
    assert_eq!((number(&json["exit_status"]), json["running"].as_bool()), (137.0, Some(false)));
}
