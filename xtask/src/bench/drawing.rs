//! Call graphs as SVG: speed and quality beside Graphviz.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::report::{Race, Report};
use super::setup::Bench;
use crate::project;

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    report.race(Race {
        job: "app.pstats to SVG",
        ours: bench.pconv("app.pstats --node-thres 0.5 -t svg"),
        peer: "gprof2dot and dot",
        theirs: bench.shell("gprof2dot -f pstats app.pstats | dot -Tsvg"),
        target: 30.0,
    })?;

    let thousand = "app.pstats --node-thres 0 --max-nodes 1000";
    // dot may need many minutes. Stopping it early only makes the ratio a lower bound.
    let mut stopped = bench.shell("timeout 30 dot \"$@\" || [ $? = 124 ]");
    stopped.arg("dot").args(graphviz(bench, thousand)?.get_args());
    report.race(Race {
        job: "1,000 nodes to SVG",
        ours: bench.pconv(&format!("{thousand} -t svg")),
        peer: "dot, stopped after 30 s",
        theirs: stopped,
        target: 20.0,
    })?;

    for file in ["app.pstats", "cpython.callgrind"] {
        compare_quality(bench, report, file)?;
    }
    Ok(())
}

/// The `dot` command that draws the graph which pconv writes for `arguments`.
fn graphviz(bench: &Bench, arguments: &str) -> Result<Command> {
    let graph = bench.scratch("graph.dot");
    project::run(bench.pconv(arguments).arg("-o").arg(&graph))?;
    let mut dot = bench.tool("dot");
    dot.arg("-Tsvg").arg(graph);
    Ok(dot)
}

fn compare_quality(bench: &Bench, report: &mut Report, file: &str) -> Result<()> {
    // The limit that SVG has by default, so that both draw the same graph.
    let arguments = &format!("{file} --max-nodes 500");
    let (ours, theirs) = (bench.scratch("pconv.svg"), bench.scratch("dot.svg"));
    project::run(bench.pconv(arguments).arg("-o").arg(&ours))?;
    project::run(graphviz(bench, arguments)?.arg("-o").arg(&theirs))?;
    let (ours, theirs) = (check_drawing(bench, &ours)?, check_drawing(bench, &theirs)?);

    for (key, what, target, factor, allowance) in [
        ("node_overlaps", "Overlapping nodes", "0", 0.0, 0.0),
        ("edges_through_nodes", "Edges through nodes", "0", 0.0, 0.0),
        ("crossings", "Crossings", "at most 1.1x dot's plus 3", 1.1, 3.0),
        ("area_per_node_area", "Area over the boxes' area", "at most 1.25x dot's", 1.25, 0.0),
    ] {
        let figure =
            |measures: &Value| measures[key].as_f64().context("check-drawing lacks a figure");
        let (ours, theirs) = (figure(&ours)?, figure(&theirs)?);
        let (what, measured) = (format!("{what}, {file}"), format!("{ours} (dot: {theirs})"));
        report.figure(&what, &measured, target, ours <= factor * theirs + allowance);
    }
    Ok(())
}

pub(super) fn check_drawing(bench: &Bench, svg: &Path) -> Result<Value> {
    let script = project::root().join("tests/tools/check-drawing");
    Ok(serde_json::from_str(&project::output(bench.tool("python").arg(script).arg(svg))?)?)
}
