//! Profiles of awkward shapes through every output and filter, at two sizes.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::report::Report;
use super::setup::Bench;
use crate::project;

const SHAPES: [&str; 4] = ["chain", "ring", "layers", "tangle"];
const SIZES: [usize; 2] = [2_000, 20_000];

/// Each job's flags, and whether it writes a picture or a page.
const JOBS: [(&str, bool); 24] = [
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
    ("top", false),
    ("-t text", false),
    ("-t markdown", false),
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
        let inputs = SIZES.map(|size| bench.scratch(&format!("{size}.pstats")));
        for (size, input) in SIZES.iter().zip(&inputs) {
            let mut make = bench.tool("python");
            make.arg(project::root().join("xtask/make-shape")).args([shape, &size.to_string()]);
            project::run(make.arg(input))?;
        }
        judge(bench, report, shape, &inputs, 500.0)?;
    }
    Ok(())
}

/// A million distinct functions, as a JIT compiler makes.
pub(super) fn million(bench: &Bench, report: &mut Report) -> Result<()> {
    let inputs = [of_jit(bench, 100_000)?, of_jit(bench, 1_000_000)?];
    judge(bench, report, "a million functions", &inputs, 1_000.0)
}

/// Collapsed stacks, each of which ends in a function of its own.
fn of_jit(bench: &Bench, functions: usize) -> Result<PathBuf> {
    let path = bench.scratch(&format!("{functions}.folded"));
    let mut file = BufWriter::new(File::create(&path)?);
    let mut rng = fastrand::Rng::with_seed(1);
    for n in 0..functions {
        let (name, weight) = (rng.u64(..1 << 40), 100 / rng.u32(1..=100));
        let place = format!("/srv/app/module{}.js:{}", n % 3000, n % 900 + 1);
        writeln!(file, "main;f{};f{};LazyCompile:*g{name:x} {place} {weight}", n % 10, n % 1000)?;
    }
    file.flush()?;
    Ok(path)
}

/// Runs every job on a small input, and on one that is ten times as large.
fn judge(
    bench: &Bench,
    report: &mut Report,
    shape: &str,
    [small, large]: &[PathBuf; 2],
    most_memory: f64,
) -> Result<()> {
    let [mut memory, mut size, mut growth]: [Worst; 3] = Default::default();
    let mut refusals = 0;
    for (job, is_picture) in JOBS {
        let small = convert(bench, small, job)?;
        let large = convert(bench, large, job)?;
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
        &format!("under {most_memory} MB, 25 MB and 12x"),
        memory.0 < most_memory && size.0 < 25.0 && growth.0 <= 12.0,
    );
    Ok(())
}

/// The quicker of two runs of a job, which must succeed or name a limit.
fn convert(bench: &Bench, input: &Path, job: &str) -> Result<Outcome> {
    let output = bench.scratch("shape.out");
    let peak = bench.scratch("shape.peak");
    let mut command = bench.tool("time");
    command.args(["-q", "-f", "%M", "-o"]).arg(&peak).arg("pconv").args(job.split(' '));
    command.arg(input).arg("-o").arg(&output);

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
