//! `perf script` text to collapsed stacks.

use anyhow::Result;

use super::report::{Race, Report};
use super::setup::Bench;

const FILE: &str = "app.perf";
const MAX_MEGABYTES: f64 = 64.0;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let (job, peer) = ("app.perf to collapsed", "inferno-collapse-perf");
    let mut theirs = bench.tool(peer);
    theirs.arg(FILE);
    let ours = bench.pconv(&format!("{FILE} -t collapsed"));
    let once = report.race(Race { job, ours, peer, theirs, target: 4.0 })?;
    report.rate(&bench.workload(FILE), once)?;

    let (measured, target) =
        (format!("{:.0} MB", once.megabytes), format!("under {MAX_MEGABYTES} MB"));
    report.figure(&format!("Memory, {job}"), &measured, &target, once.megabytes < MAX_MEGABYTES);
    Ok(())
}
