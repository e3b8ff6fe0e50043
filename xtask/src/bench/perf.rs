//! `perf script` text to collapsed stacks.

use anyhow::Result;

use super::measure::measure;
use super::report::{Race, Report};
use super::setup::Bench;

const FILE: &str = "app.perf";
const MAX_MEGABYTES: f64 = 64.0;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let (job, peer) = ("app.perf to collapsed", "inferno-collapse-perf");
    let mut theirs = bench.tool(peer);
    theirs.arg(FILE);
    let ours = bench.pconv(&format!("{FILE} -t collapsed"));
    let once = report.race(Race { job, ours, peer, theirs, target: 3.0 })?;
    report.rate(&bench.workload(FILE), once)?;

    let piped = |copies: usize| {
        let files = vec![FILE; copies].join(" ");
        let mut pipeline = bench.shell(&format!("cat {files} | \"$0\" -t collapsed"));
        measure(pipeline.arg(bench.pconv("").get_program()))
    };
    let (small, large) = (piped(1)?, piped(10)?);
    let growth = large.seconds / small.seconds;
    let what = "Time, ten times app.perf through a pipe";
    report.figure(what, &format!("{growth:.1}x"), "at most 12x", growth <= 12.0);
    for (what, timing) in [(job, once), ("ten times app.perf through a pipe", large)] {
        let (measured, is_met) = (timing.megabytes, timing.megabytes < MAX_MEGABYTES);
        let target = format!("under {MAX_MEGABYTES} MB");
        report.figure(&format!("Memory, {what}"), &format!("{measured:.0} MB"), &target, is_met);
    }
    Ok(())
}
