//! Selecting a range of time in a large recording, and its explorer with the Timeline view.

use anyhow::Result;

use super::explorer::judge_page;
use super::measure::measure;
use super::report::Report;
use super::setup::Bench;

const MAX_MEGABYTES: f64 = 64.0;
const MAX_PAGE_MEGABYTES: f64 = 10.0;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let megabytes = measure(&mut bench.pconv("app.perf --time 1s.. -t collapsed"))?.megabytes;
    report.figure(
        "Memory, app.perf with `--time` to collapsed",
        &format!("{megabytes:.0} MB"),
        &format!("under {MAX_MEGABYTES} MB"),
        megabytes < MAX_MEGABYTES,
    );

    let page = bench.scratch("app-perf.html");
    crate::project::run(bench.pconv("app.perf --quiet -o").arg(&page))?;
    judge_page(bench, report, "app.perf", &page, MAX_PAGE_MEGABYTES)
}
