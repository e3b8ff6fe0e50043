//! Recordings that pconv reads with no tool in between: perf.data, JFR, massif and DHAT.

use std::fmt::Write as _;
use std::fs;
use std::process::Stdio;

use anyhow::Result;

use super::report::{Race, Report};
use super::scale::{MOST_GROWTH, MOST_GROWTH_OF_FLAT_MEMORY, compare};
use super::setup::Bench;
use crate::project::{self, root};

/// Stacks in the smaller of the heap profiles that are made up.
const HEAP_STACKS: usize = 10_000;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    perf_data(bench, report)?;
    flight_recording(bench, report)?;
    for (format, write) in [("massif", massif as fn(usize) -> Result<String>), ("dhat", dhat)] {
        let mut commands = [bench.pconv(""), bench.pconv("")];
        for (command, stacks) in commands.iter_mut().zip([HEAP_STACKS, 10 * HEAP_STACKS]) {
            let file = bench.scratch(&format!("{stacks}.{format}"));
            fs::write(&file, write(stacks)?)?;
            command.arg(file);
        }
        compare(report, &format!("the stacks of a {format} file"), commands, MOST_GROWTH)?;
    }
    Ok(())
}

/// Runs a script that makes a workload, unless that is there.
fn record(bench: &Bench, workload: &str, script: &str) -> Result<()> {
    if bench.workload(workload).exists() {
        return Ok(());
    }
    let mut shell = bench.shell(script);
    project::run(shell.env("PROGRAMS", root().join("fixtures/programs")).stdout(Stdio::null()))
}

fn perf_data(bench: &Bench, report: &mut Report) -> Result<()> {
    let perf = "perf record -q -g -e cpu-clock -F 9999";
    record(bench, "app.data", &format!("{perf} -o app.data venv/bin/python app.py 2>/dev/null"))?;
    // CPython has no frame pointers, so its stacks are short. This program's are whole.
    let flags = "-O1 -fno-omit-frame-pointer -fno-optimize-sibling-calls -pthread";
    record(bench, "stock", &format!("g++ {flags} \"$PROGRAMS/stock.cpp\" -o stock"))?;
    record(bench, "short.data", &format!("{perf} -o short.data ./stock 2000"))?;
    record(bench, "stock.data", &format!("{perf} -o stock.data ./stock 20000"))?;

    let to_flame_graph = |file: &str| bench.pconv(&format!("{file} -t flamegraph"));
    for file in ["app.data", "stock.data"] {
        let script = format!("perf script -i {file} | inferno-collapse-perf | inferno-flamegraph");
        report.race(Race {
            job: &format!("{file} to a flame graph"),
            ours: to_flame_graph(file),
            peer: "perf script and inferno",
            theirs: bench.shell(&script),
            target: 5.0,
        })?;
    }
    compare(report, "a perf.data", ["short.data", "stock.data"].map(to_flame_graph), MOST_GROWTH)
}

/// The manifest of `events.rs`, as the guide advises it.
const EVENTS_MANIFEST: &str = r#"
[workspace]
[package]
name = "events"
edition = "2021"
[features]
slow = []
[dependencies]
regex = "1"
serde = { version = "1", features = ["derive"] }
serde_json = "1"
[profile.release]
debug = true
"#;

/// DWARF stacks of programs with debug information, against samply.
pub(super) fn dwarf(bench: &Bench, report: &mut Report) -> Result<()> {
    const RECORDED_BYTES: u64 = 60_000_000;
    const MOST_MEGABYTES: f64 = 200.0;

    bench.install_system_tools(&["perf", "time"])?;
    let samply = bench.kept("samply");
    if !samply.exists() {
        let mut install = bench.tool("micromamba");
        install.args(["create", "-q", "-y", "-c", "conda-forge", "samply", "-p"]).arg(&samply);
        project::run(install.stdout(Stdio::null()))?;
    }
    fs::create_dir_all(bench.workload("events/src"))?;
    fs::write(bench.workload("events/Cargo.toml"), EVENTS_MANIFEST)?;
    let build = "cp \"$PROGRAMS/events.rs\" events/src/main.rs && cd events && \
                 cargo build -q --release --target-dir target && cp target/release/events ../rust-app";
    record(bench, "rust-app", build)?;
    record(bench, "cpp-app", "g++ -O2 -g \"$PROGRAMS/rows.cpp\" -o cpp-app")?;

    for (language, program) in [("Rust", "rust-app"), ("C++", "cpp-app")] {
        // A trial shows which frequency gives the size that is wanted on this machine.
        let file = format!("{program}.data");
        let perf = "perf record -q -e cpu-clock --call-graph dwarf";
        let script = format!(
            "{perf} -F 4000 -o trial.data ./{program} && \
             {perf} -F $((4000 * {RECORDED_BYTES} / $(wc -c <trial.data))) -o {file} ./{program} && \
             rm trial.data"
        );
        record(bench, &file, &script)?;
        let megabytes = bench.workload(&file).metadata()?.len() / 1_000_000;
        let job = format!("{megabytes} MB of DWARF stacks of {language} to a flame graph");
        let mut theirs = bench.tool(samply.join("bin/samply"));
        theirs.args(["import", "--save-only", "--unstable-presymbolicate", &file, "-o"]);
        theirs.arg(bench.scratch("samply.json"));
        let ours = bench.pconv(&format!("{file} -t flamegraph"));
        let peer = "samply import";
        let memory = report.race(Race { job: &job, ours, peer, theirs, target: 2.0 })?.megabytes;
        report.figure(
            &format!("Memory for {job}"),
            &format!("{memory:.0} MB"),
            &format!("under {MOST_MEGABYTES} MB"),
            memory < MOST_MEGABYTES,
        );
    }
    Ok(())
}

fn flight_recording(bench: &Bench, report: &mut Report) -> Result<()> {
    let java = "java -XX:FlightRecorderOptions=stackdepth=2048 \
                -XX:StartFlightRecording=filename=orders.jfr,settings=profile \
                \"$PROGRAMS/Orders.java\" 15000";
    record(bench, "orders.jfr", java)?;
    let mut theirs = bench.tool("jfr");
    theirs.args([
        "print",
        "--events",
        "jdk.ExecutionSample",
        "--stack-depth",
        "2048",
        "orders.jfr",
    ]);
    let ours = bench.pconv("orders.jfr -t collapsed");
    let job = "orders.jfr to stacks";
    report.race(Race { job, ours, peer: "jfr print", theirs, target: 10.0 })?;

    // Chunks stand alone, so recordings may be joined.
    let mut commands = [bench.pconv("-t collapsed"), bench.pconv("-t collapsed")];
    for (command, times) in commands.iter_mut().zip([10, 100]) {
        let file = bench.scratch(&format!("{times}.jfr"));
        fs::write(&file, fs::read(bench.workload("orders.jfr"))?.repeat(times))?;
        command.arg(file);
    }
    compare(report, "a flight recording", commands, MOST_GROWTH_OF_FLAT_MEMORY)
}

/// `main` calls each of many functions, and each of them allocates.
fn massif(stacks: usize) -> Result<String> {
    let bytes = 8 * stacks;
    let mut text = format!(
        "desc: (none)\ncmd: ./app\ntime_unit: i\nsnapshot=0\ntime=1\nmem_heap_B={bytes}\n\
         mem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\nn{stacks}: {bytes} (heap)\n"
    );
    for stack in 0..stacks {
        writeln!(text, " n1: 8 {stack:#X}: f{stack} (app.c:9)\n  n0: 8 0x1: main (app.c:1)")?;
    }
    Ok(text)
}

/// The same as [`massif`].
fn dhat(stacks: usize) -> Result<String> {
    let mut points = Vec::new();
    let mut frames = String::from(r#""[root]", "0x1: main (app.c:1)""#);
    for stack in 0..stacks {
        points.push(format!(r#"{{"tb": 8, "tbk": 1, "fs": [{}, 1]}}"#, stack + 2));
        write!(frames, r#", "{stack:#X}: f{stack} (app.c:9)""#)?;
    }
    let points = points.join(",\n");
    Ok(format!(
        r#"{{"dhatFileVersion": 2, "mode": "heap", "pps": [{points}], "ftbl": [{frames}]}}"#
    ))
}
