//! The explorer of a large profile: the time to write it, its size, and the time to open it.

use std::path::Path;

use anyhow::Result;

use super::report::{Race, Report};
use super::setup::Bench;
use crate::project;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let page = bench.scratch("app.html");
    let mut ours = bench.pconv("app.pstats -o");
    ours.arg(&page);
    let mut theirs = bench.tool("gprof2dot");
    theirs.args(["-f", "pstats", "app.pstats"]);
    let job = "app.pstats to the explorer (peer: to DOT)";
    report.race(Race { job, ours, peer: "gprof2dot", theirs, target: 1.0 })?;

    judge_page(bench, report, "app.pstats", &page, 5.0)
}

/// Reports the size of the explorer of `input`, and the time until its first screen.
pub(super) fn judge_page(
    bench: &Bench,
    report: &mut Report,
    input: &str,
    page: &Path,
    most_megabytes: f64,
) -> Result<()> {
    let megabytes = page.metadata()?.len() as f64 / 1e6;
    let measured = format!("{megabytes:.1} MB");
    let what = format!("Explorer of {input}, size");
    let target = format!("under {most_megabytes} MB");
    report.figure(&what, &measured, &target, megabytes < most_megabytes);

    let root = project::root();
    if !root.join("node_modules/playwright-core").is_dir() {
        project::run(bench.tool("npm").args(["ci", "--silent"]).current_dir(root))?;
    }
    let mut timer = bench.tool("node");
    timer.arg(root.join("tests/browser/time-opening.js")).arg(page);
    let millis: f64 = project::output(&mut timer)?.trim().parse()?;
    let what = format!("Explorer of {input}, first screen in Chromium");
    report.figure(&what, &format!("{millis:.0} ms"), "under 1 s", millis < 1000.0);
    Ok(())
}
