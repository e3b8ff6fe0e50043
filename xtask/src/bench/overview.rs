//! The overview: its speed beside gprof2dot and Graphviz, and whether it fits a screen.

use std::fs;

use anyhow::{Context, Result};

use super::drawing::check_drawing;
use super::report::{Race, Report};
use super::setup::Bench;
use crate::project;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    report.race(Race {
        job: "app.pstats to the overview PNG",
        ours: bench.pconv("app.pstats -t png"),
        peer: "gprof2dot and dot, to SVG",
        theirs: bench.shell("gprof2dot -f pstats app.pstats | dot -Tsvg"),
        target: 30.0,
    })?;

    for file in ["app.pstats", "cpython.callgrind", "app.folded"] {
        let path = bench.scratch("overview.svg");
        project::run(bench.pconv(file).arg("-o").arg(&path))?;
        let svg = fs::read_to_string(&path)?;
        let boxes = svg.matches(r#"class="node""#).count();
        let (width, height) = size(&svg).context("the picture has no size")?;
        let overlaps = &check_drawing(bench, &path)?["node_overlaps"];
        report.figure(
            &format!("The overview of {file}"),
            &format!("{boxes} boxes in {width} by {height}, {overlaps} overlaps"),
            "at most 32 in 1400 by 1200, no overlap",
            boxes <= 32 && width <= 1400.0 && height <= 1200.0 && overlaps == 0,
        );
    }
    Ok(())
}

fn size(svg: &str) -> Option<(f64, f64)> {
    let (_, rest) = svg.split_once(r#"viewBox="0 0 "#)?;
    let (width, height) = rest.split('"').next()?.split_once(' ')?;
    Some((width.parse().ok()?, height.parse().ok()?))
}
