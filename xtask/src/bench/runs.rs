//! The speed and memory of `diff` and `trend`, which hold many runs.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::measure::measure;
use super::report::Report;
use super::setup::Bench;

const YEAR: usize = 365;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let commands = ["diff app.pstats app.pstats", "app.pstats"].map(|it| bench.pconv(it));
    report.at_most("Diff of app.pstats with itself, to one conversion", commands, 3.0)?;

    let tenth = measure(bench.pconv("trend").arg(bench.copies("app.pstats", YEAR.div_ceil(10))?))?;
    let year = measure(bench.pconv("trend").arg(bench.copies("app.pstats", YEAR)?))?;
    let what = "Trend of 365 app.pstats";
    report.figure(what, &year.to_string(), "under 300 MB", year.megabytes < 300.0);
    let mut tenfold = |what: &str, few: f64, many: f64| {
        let ratio = many / few;
        report.figure(what, &format!("{ratio:.1}x"), "12x at most", ratio <= 12.0);
    };
    tenfold("Trend of 365 app.pstats, to that of 37", tenth.seconds, year.seconds);

    let few = measure(bench.pconv("trend").arg(drifting(bench, 300)?))?;
    let many = measure(bench.pconv("trend").arg(drifting(bench, 3000)?))?;
    let what = "Trend of 3,000 runs with functions of their own, to that of 300";
    tenfold(what, few.seconds, many.seconds);
    Ok(())
}

/// Runs that share 200 functions, and each have ten that no other has.
fn drifting(bench: &Bench, runs: usize) -> Result<PathBuf> {
    let folder = bench.empty_folder("drifting")?;
    for run in 0..runs {
        let shared = (0..200).map(|n| format!("main;shared_{n} {}\n", 100 + n));
        let own = (0..10).map(|n| format!("main;only_{run}_{n} 5\n"));
        fs::write(folder.join(format!("{run}.folded")), shared.chain(own).collect::<String>())?;
    }
    Ok(folder)
}
