//! Ten times each workload: time grows with the input, and memory only with what is distinct.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::measure::measure_in_turn;
use super::report::Report;
use super::setup::Bench;
use crate::project::{self, root};

pub(super) const MOST_GROWTH: f64 = 12.0;
/// For the same functions and stacks, allowing for the allocator and for how threads share chunks.
pub(super) const MOST_GROWTH_OF_FLAT_MEMORY: f64 = 1.5;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    // Dropping the folder frees its 2 GB, also after an error.
    let scratch = tempfile::tempdir_in(bench.scratch(""))?;
    let flat = MOST_GROWTH_OF_FLAT_MEMORY;

    for (file, flags) in
        [("xdebug.callgrind", ""), ("app.folded", ""), ("app.perf", "-t collapsed")]
    {
        let piped = |times| bench.shell(&format!("{} | pconv {flags}", repeat(file, times)));
        compare(report, &format!("{file} through a pipe"), [piped(1), piped(10)], flat)?;
    }

    let large = scratch.path().join("xdebug.callgrind");
    let mut write = bench.shell(&repeat("xdebug.callgrind", 10));
    project::run(write.stdout(fs::File::create(&large)?))?;
    // Otherwise the kernel would write it out during the measurement.
    fs::File::open(&large)?.sync_all()?;
    let commands = [bench.pconv("xdebug.callgrind"), convert(bench, [&*large])];
    compare(report, "xdebug.callgrind from a file", commands, flat)?;

    let large = scratch.path().join("app.pstats");
    let script = root().join("xtask/src/bench/tenfold_pstats.py");
    project::run(bench.tool("python").arg(script).arg("app.pstats").arg(&large))?;
    let commands = [bench.pconv("app.pstats"), convert(bench, [&*large])];
    compare(report, "the functions of app.pstats", commands, MOST_GROWTH)?;

    let large = scratch.path().join("check.pb.gz");
    tenfold_pprof(bench, &large)?;
    let inputs = [bench.workload("check.pb.gz"), large];
    for (job, subcommand, runs) in [("`top`", "top", 1), ("a diff of five runs a side", "diff", 5)]
    {
        let commands = inputs.each_ref().map(|input| with_runs(bench, subcommand, input, runs));
        let [once, tenfold] = commands;
        compare(report, &format!("check.pb.gz, {job}"), [once?, tenfold?], MOST_GROWTH)?;
    }

    let runs: Vec<_> = (0..1000).map(|run| scratch.path().join(format!("{run}.pstats"))).collect();
    runs.iter().try_for_each(|run| fs::hard_link(bench.workload("app.pstats"), run))?;
    let merge = |count| convert(bench, runs.iter().map(|run| &**run).take(count));
    compare(report, "100 merged runs of app.pstats", [merge(100), merge(1000)], flat)
}

/// Ten copies of check.pb.gz, whose functions are each in folders of their own.
fn tenfold_pprof(bench: &Bench, large: &Path) -> Result<()> {
    let mut merge = bench.pconv("-q -o");
    merge.arg(large);
    for copy in 0..10 {
        let path = large.with_file_name(format!("{copy}.pb.gz"));
        project::run(bench.pconv(&format!("-q check.pb.gz --path-map /=/{copy}/ -o")).arg(&path))?;
        merge.arg(path);
    }
    project::run(&mut merge)
}

/// A subcommand on one input or, with more runs, on two folders of that many copies.
fn with_runs(bench: &Bench, subcommand: &str, input: &Path, runs: usize) -> Result<Command> {
    let mut command = bench.pconv(subcommand);
    if runs == 1 {
        command.arg(input);
        return Ok(command);
    }
    let folder = bench.empty_folder(&format!("runs-of-{}", input.metadata()?.len()))?;
    for run in 0..runs {
        fs::copy(input, folder.join(format!("{run}.pb.gz")))?;
    }
    command.args([&folder, &folder]);
    Ok(command)
}

/// A shell command that prints a workload several times over.
fn repeat(file: &str, times: usize) -> String {
    format!("cat{}", format!(" {file}").repeat(times))
}

fn convert<'a>(bench: &Bench, inputs: impl IntoIterator<Item = &'a Path>) -> Command {
    let mut pconv = bench.pconv("");
    pconv.args(inputs);
    pconv
}

pub(super) fn compare(
    report: &mut Report,
    job: &str,
    [mut once, mut tenfold]: [Command; 2],
    most_memory_growth: f64,
) -> Result<()> {
    let [once, tenfold] = measure_in_turn([&mut once, &mut tenfold])?;
    for (what, unit, small, large, most) in [
        ("Time", "ms", once.seconds * 1e3, tenfold.seconds * 1e3, MOST_GROWTH),
        ("Memory", "MB", once.megabytes, tenfold.megabytes, most_memory_growth),
    ] {
        let growth = large / small;
        report.figure(
            &format!("{what}, ten times {job}"),
            &format!("{growth:.1}x, from {small:.0} to {large:.0} {unit}"),
            &format!("at most {most}x"),
            growth <= most,
        );
    }
    Ok(())
}
