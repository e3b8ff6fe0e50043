//! Run records: percentiles beside pandas, durations beside radical.utils, and the monitor's cost.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use super::report::{Race, Report};
use super::setup::Bench;
use crate::project::output;

const CSV_ROWS: usize = 10_000_000;
const NODE_TYPES: u32 = 40;
const LOG_ROWS: usize = 1_000_000;
/// A task's rows as Ensemble Toolkit writes them: an event, a state, and the most seconds that follow.
const TASK_ROWS: [(&str, &str, f64); 9] = [
    ("advance", "SCHEDULING", 1.0),
    ("advance", "SCHEDULED", 5.0),
    ("advance", "SUBMITTING", 0.001),
    ("pub_sync", "SUBMITTING", 0.1),
    ("td_create", "", 60.0),
    ("task_created", "", 0.001),
    ("advance", "EXECUTED", 0.001),
    ("pub_sync", "EXECUTED", 1.0),
    ("advance", "DONE", 0.0),
];

const PANDAS: &str = "import sys, pandas
times = pandas.read_csv(sys.argv[1]).groupby('Node Type')['Execution Time']
print(times.quantile([0.5, 0.9, 0.99])['node_0'][0.99])";

const RADICAL: &str = "import sys, radical.utils
rows = radical.utils.read_profiles([sys.argv[1]], sid='session')[sys.argv[1]]
assert len(rows) >= int(sys.argv[2])";

/// Ten processes of 50 MiB that keep allocating, so that every sample has to read their memory.
/// After ten seconds the first prints the share of a core that its parent, the monitor, has used.
const TEN_PROCESSES: &str = "import mmap, os, time
start = time.monotonic()
is_first = all(os.fork() for _ in range(9))
held = b'x' * (50 << 20)
while time.monotonic() < start + 10:
    with mmap.mmap(-1, 4096) as page:
        page[0] = 1
    time.sleep(0.02)
if is_first:
    fields = open(f'/proc/{os.getppid()}/stat').read().rsplit(')', 1)[1].split()
    print((int(fields[11]) + int(fields[12])) / os.sysconf('SC_CLK_TCK') / (time.monotonic() - start))
    for _ in range(9):
        os.wait()";

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    bench.install_python(&["pandas", "radical.utils"])?;
    percentiles(bench, report)?;
    duration(bench, report)?;
    if cfg!(target_os = "linux") { monitor(bench, report) } else { Ok(()) }
}

fn percentiles(bench: &Bench, report: &mut Report) -> Result<()> {
    let csv = bench.scratch("node_data.csv");
    write_node_csv(&csv)?;
    let (mut ours, mut theirs) = (bench.pconv("timings -t json --sort name"), bench.tool("python"));
    ours.arg(&csv);
    theirs.args(["-c", PANDAS]).arg(&csv);

    let json: serde_json::Value = serde_json::from_str(&output(&mut ours)?)?;
    let (our_p99, their_p99) =
        (&json["nodes"][0]["p99"], output(&mut theirs)?.trim().parse::<f64>()?);
    let agree = our_p99.as_f64().is_some_and(|p99| (p99 / their_p99 - 1.0).abs() < 1e-9);
    ensure!(agree, "pconv's p99 is {our_p99}, and that of pandas {their_p99}");

    let (job, peer) = ("Ten million CSV rows to percentiles", "pandas read_csv, groupby");
    let timing = report.race(Race { job, ours, peer, theirs, target: 1.0 })?;
    report.rate(&csv, timing)
}

fn duration(bench: &Bench, report: &mut Report) -> Result<()> {
    let log = bench.scratch("radical.entk.wfprocessor.0000.prof");
    write_state_log(&log)?;
    let mut ours = bench.pconv("durations --start SCHEDULING --end EXECUTED");
    ours.arg(&log);
    let mut theirs = bench.tool("python");
    theirs.args(["-c", RADICAL]).arg(&log).arg(LOG_ROWS.to_string());
    let (job, peer) = ("A million .prof rows to a duration", "radical.utils, only reading");
    let timing = report.race(Race { job, ours, peer, theirs, target: 20.0 })?;
    report.rate(&log, timing)
}

fn monitor(bench: &Bench, report: &mut Report) -> Result<()> {
    let mut command = bench.pconv("monitor -q --out-dir");
    command.arg(bench.scratch("monitor")).args(["--", "python", "-c", TEN_PROCESSES]);
    let percent = 100.0 * output(&mut command)?.trim().parse::<f64>()?;
    let (what, measured) =
        ("The monitor's CPU time, on ten processes", format!("{percent:.1}% of a core"));
    report.figure(what, &measured, "under 2%", percent < 2.0);
    Ok(())
}

fn write_node_csv(path: &Path) -> Result<()> {
    let (mut out, mut random) = (BufWriter::new(File::create(path)?), fastrand::Rng::with_seed(1));
    writeln!(out, "Node Type,Execution Time")?;
    for _ in 0..CSV_ROWS {
        let (node, mantissa) = (random.u32(..NODE_TYPES), 1.0 + 8.9 * random.f64().powi(4));
        writeln!(out, "node_{node},{mantissa:.5}e-0{}", 5 + node % 3)?;
    }
    Ok(out.flush()?)
}

/// Ten tasks start each second, so some three hundred are under way and their rows interleave.
fn write_state_log(path: &Path) -> Result<()> {
    const START: f64 = 1.8e9;
    let mut random = fastrand::Rng::with_seed(1);
    let mut rows = Vec::new();
    for task in 0..LOG_ROWS.div_ceil(TASK_ROWS.len()) {
        let mut time = START + task as f64 / 10.0;
        for (event, state, longest) in TASK_ROWS {
            rows.push((time, event, task, state));
            time += longest * random.f64();
        }
    }
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));

    let (mut out, writer) =
        (BufWriter::new(File::create(path)?), "radical.entk.wfprocessor.0000,MainThread");
    writeln!(out, "#time,event,comp,thread,uid,state,msg")?;
    writeln!(out, "{START:.7},sync_abs,{writer},,,node1:192.0.2.10:{START}:{START}:sys")?;
    for (time, event, task, state) in rows {
        let stage =
            if state.is_empty() { String::new() } else { format!("stage.{:04}", task / 1000) };
        writeln!(out, "{time:.7},{event},{writer},task.{task:06},{state},{stage}")?;
    }
    Ok(out.flush()?)
}
