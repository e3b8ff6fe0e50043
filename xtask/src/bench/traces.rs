//! Chrome traces of a million spans, beside Python's `json.load` of the same file.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

use super::report::{Race, Report};
use super::scale::{MOST_GROWTH, compare};
use super::setup::Bench;

const SPANS: u32 = 1_000_000;
const FUNCTIONS: u32 = 3_000;
const MOST_MEGABYTES: f64 = 100.0;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let scratch = tempfile::tempdir_in(bench.scratch(""))?;
    let small = scratch.path().join("tenth.trace.json");
    let large = scratch.path().join("million.trace.json");
    write_trace(&small, SPANS / 10)?;
    write_trace(&large, SPANS)?;
    let convert = |path: &Path| {
        let mut pconv = bench.pconv("");
        pconv.arg(path);
        pconv
    };

    let mut load = bench.tool("python");
    load.args(["-c", "import json, sys; json.load(open(sys.argv[1]))"]).arg(&large);
    let ours = report.race(Race {
        job: "A trace of a million spans to DOT",
        ours: convert(&large),
        peer: "Python's `json.load`",
        theirs: load,
        target: 5.0,
    })?;
    report.rate(&large, ours)?;
    report.figure(
        "Memory for a trace of a million spans",
        &format!("{:.0} MB", ours.megabytes),
        &format!("under {MOST_MEGABYTES} MB"),
        ours.megabytes < MOST_MEGABYTES,
    );
    compare(report, "a trace of 100,000 spans", [convert(&small), convert(&large)], MOST_GROWTH)
}

/// Writes spans as viztracer does, each when it ends. Every function has four that it may call.
fn write_trace(path: &Path, spans: u32) -> Result<()> {
    const MOST_DEPTH: usize = 12;
    let mut random = fastrand::Rng::with_seed(1);
    let mut file = BufWriter::new(File::create(path)?);
    write!(file, r#"{{"traceEvents": ["#)?;
    let mut open: Vec<(u32, f64)> = Vec::new();
    let mut now = 3_229_806_683.0;
    let mut written = 0;
    while written < spans {
        now += f64::from(random.u32(100..3000)) / 1000.0;
        let has_more = written + (open.len() as u32) < spans;
        if has_more && open.len() < MOST_DEPTH && (open.is_empty() || random.bool()) {
            let caller = open.last().map_or(0, |&(function, _)| function);
            // The first callee is the most likely by far, as in a program with hot paths.
            let choice = random.u32(..64).leading_zeros().min(29) - 26;
            open.push(((caller * 7 + choice * 101 + 1) % FUNCTIONS, now));
        } else if let Some((function, start)) = open.pop() {
            let comma = if written == 0 { "" } else { ", " };
            let (duration, module) = (now - start, function / 20);
            write!(
                file,
                r#"{comma}{{"pid": 694, "tid": 694, "ts": {start:.3}, "ph": "X", "cat": "fee", "dur": {duration:.3}, "name": "step{function} (/app/part{module}.py:{function})"}}"#
            )?;
            written += 1;
        }
    }
    write!(file, "]}}")?;
    // Otherwise the kernel would write it out during the measurement.
    Ok(file.into_inner()?.sync_all()?)
}
