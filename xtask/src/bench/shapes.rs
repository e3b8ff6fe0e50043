//! Call graphs of awkward shapes through every output and filter, at two sizes.

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::report::Report;
use super::setup::Bench;
use crate::project;

const SHAPES: [&str; 4] = ["chain", "ring", "layers", "tangle"];
const SIZES: [usize; 2] = [2_000, 20_000];

/// Each job's flags, and whether it writes a picture or a page.
const JOBS: [(&str, bool); 21] = [
    ("-t dot", false),
    ("-t svg", true),
    ("-t png", true),
    ("-t flamegraph", true),
    ("-t flamegraph --reverse", true),
    ("-t html", true),
    ("-t callgrind", false),
    ("-t pstats", false),
    ("-t collapsed", false),
    ("-t pprof", false),
    ("-t speedscope", false),
    ("-t json", false),
    ("-t csv", false),
    ("-t json --focus f9?", false),
    ("-t json --ignore f9?", false),
    ("-t json --hide f*[0-4]", false),
    ("-t json --group-by file", false),
    ("-t json --group-by package", false),
    ("-t json -n 1", false),
    ("summary", false),
    ("tree", false),
];

struct Outcome {
    seconds: f64,
    memory: f64,
    size: f64,
    is_refused: bool,
}

/// The largest figure so far, and the job that had it.
#[derive(Default)]
struct Worst(f64, &'static str);

impl Worst {
    fn add(&mut self, figure: f64, job: &'static str) {
        if figure > self.0 {
            *self = Self(figure, job);
        }
    }
}

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    for shape in SHAPES {
        for size in SIZES {
            let mut make = bench.tool("python");
            make.arg(project::root().join("xtask/make-shape")).args([shape, &size.to_string()]);
            project::run(make.arg(bench.scratch(&format!("{size}.pstats"))))?;
        }
        let [mut memory, mut size, mut growth]: [Worst; 3] = Default::default();
        let mut refusals = 0;
        for (job, is_picture) in JOBS {
            let small = convert(bench, SIZES[0], job)?;
            let large = convert(bench, SIZES[1], job)?;
            memory.add(small.memory.max(large.memory), job);
            if is_picture {
                size.add(small.size.max(large.size), job);
            }
            growth.add(large.seconds / small.seconds, job);
            refusals += usize::from(large.is_refused);
        }
        report.figure(
            &format!("Worst memory, picture and growth in time, {shape}"),
            &format!(
                "{:.0} MB (`{}`), {:.1} MB (`{}`), {:.1}x (`{}`); {refusals} refused",
                memory.0, memory.1, size.0, size.1, growth.0, growth.1
            ),
            "under 500 MB, 25 MB and 12x",
            memory.0 < 500.0 && size.0 < 25.0 && growth.0 <= 12.0,
        );
    }
    Ok(())
}

/// The quicker of two runs of a job, which must succeed or name a limit.
fn convert(bench: &Bench, functions: usize, job: &str) -> Result<Outcome> {
    let output = bench.scratch("shape.out");
    let peak = bench.scratch("shape.peak");
    let mut command = bench.tool("time");
    command.args(["-q", "-f", "%M", "-o"]).arg(&peak).arg("pconv").args(job.split(' '));
    command.arg(bench.scratch(&format!("{functions}.pstats"))).arg("-o").arg(&output);

    let mut seconds = f64::INFINITY;
    let mut is_refused = false;
    for _ in 0..2 {
        let start = Instant::now();
        let result = command.output().context("cannot run GNU time")?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
        let message = String::from_utf8_lossy(&result.stderr);
        is_refused = result.status.code() == Some(1) && message.contains("limit of");
        ensure!(result.status.success() || is_refused, "pconv {job} failed: {message}");
    }
    let kibibytes: f64 = fs::read_to_string(&peak)?.trim().parse()?;
    let bytes = if is_refused { 0 } else { fs::metadata(&output)?.len() };
    Ok(Outcome { seconds, memory: kibibytes * 1024.0 / 1e6, size: bytes as f64 / 1e6, is_refused })
}
