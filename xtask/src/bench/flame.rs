//! Flame graphs, and the speed, size and accuracy of unfolding.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::report::{Race, Report};
use super::setup::Bench;
use crate::project;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    bench.install_python(&["flameprof"])?;
    for (file, peer, target) in
        [("app.folded", "inferno-flamegraph", 5.0), ("app.pstats", "flameprof", 25.0)]
    {
        let mut theirs = bench.tool(peer);
        theirs.arg(file);
        let ours = bench.pconv(&format!("{file} -t flamegraph"));
        report.race(Race {
            job: &format!("{file} to a flame graph"),
            ours,
            peer,
            theirs,
            target,
        })?;
    }

    compare_bytes(bench, report)?;

    let collapsed = bench.scratch("unfolded.folded");
    let shop = project::root().join("fixtures/pstats/shop-py3.11.pstats");
    for input in [bench.workload("app.pstats"), bench.workload("cpython.callgrind"), shop] {
        project::run(bench.pconv("-q -o").arg(&collapsed).arg(&input))?;
        let name = input.file_name().unwrap_or_default().display();
        let megabytes = fs::metadata(&collapsed)?.len() as f64 / 1e6;
        let size = format!("{megabytes:.1} MB");
        report.figure(&format!("Size, {name} unfolded"), &size, "under 100 MB", megabytes < 100.0);

        let (recorded, unfolded) = (percentages(bench, &input)?, percentages(bench, &collapsed)?);
        let errors: Vec<f64> = (recorded.iter().filter(|&(_, &percent)| percent > 1.0))
            .map(|(function, percent)| (percent - unfolded.get(function).unwrap_or(&0.0)).abs())
            .collect();
        let close = errors.iter().filter(|&&error| error <= 2.0).count();
        let worst = errors.iter().copied().fold(0.0, f64::max);
        report.figure(
            &format!("Totals above 1% that stay within two points, {name} unfolded"),
            &format!("{close} of {}; the worst is off by {worst:.1}", errors.len()),
            "90%",
            10 * close >= 9 * errors.len(),
        );
    }
    Ok(())
}

/// Both draw the frames down to about a tenth of a pixel.
fn compare_bytes(bench: &Bench, report: &mut Report) -> Result<()> {
    let ours = project::output(&mut bench.pconv("app.folded -t flamegraph"))?;
    let theirs = project::output(bench.tool("inferno-flamegraph").arg("app.folded"))?;
    let outlines = ours.lines().filter(|line| line.starts_with("<path "));
    let slivers: usize = outlines.map(|path| path.matches('M').count()).sum();
    let frames = [
        ours.matches("<g class=\"frame\"").count() + slivers,
        theirs.matches("<g><title>").count(),
    ];
    let megabytes = [ours.len(), theirs.len()].map(|bytes| bytes as f64 / 1e6);
    report.figure(
        "The flame graph of app.folded",
        &format!(
            "{} frames in {:.1} MB (inferno: {} in {:.1} MB)",
            frames[0], megabytes[0], frames[1], megabytes[1]
        ),
        "as many frames in half the bytes",
        frames[0] >= frames[1] && 2.0 * megabytes[0] <= megabytes[1],
    );
    Ok(())
}

/// By identity, each function's total in percent of the profile.
fn percentages(bench: &Bench, input: &Path) -> Result<HashMap<String, f64>> {
    let json: Value =
        serde_json::from_str(&project::output(bench.pconv("-q -t json").arg(input))?)?;
    let whole = json["total"].as_f64().context("no total in the JSON")?;
    let entry = |function: &Value| {
        let identity = ["name", "file", "line", "object"].map(|key| function[key].to_string());
        Some((identity.concat(), 100.0 * function["total"].as_f64()? / whole))
    };
    let functions = json["functions"].as_array().and_then(|all| all.iter().map(entry).collect());
    functions.context("no functions in the JSON")
}
