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
