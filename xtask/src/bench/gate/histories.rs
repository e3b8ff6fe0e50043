//! `trend` on histories of unchanged code, in which it must find no step.
//!
//! A history is a stretch of runs in the order in which they were recorded, so it has the machine's
//! real drift. No two histories share a run.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use super::django;
use super::sampled::{POOL_ROUNDS, PROGRAMS};
use crate::bench::report::Report;
use crate::bench::setup::Bench;
use crate::project::run_quietly;

const HISTORIES_PER_PROGRAM: usize = 5;
const LENGTH: usize = 2 * POOL_ROUNDS / HISTORIES_PER_PROGRAM;

pub(in crate::bench) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let count = HISTORIES_PER_PROGRAM * LENGTH;
    let django = django::unchanged_runs(bench, count)?;
    let mut series: Vec<Vec<PathBuf>> = vec![(0..count).map(|run| django.profile(run)).collect()];
    for program in &PROGRAMS {
        let unchanged = program.pool(bench)?.unchanged;
        series.push((0..count).map(|run| unchanged[run % 2].profile(run / 2)).collect());
    }

    let mut with_steps = 0;
    for history in series.iter().flat_map(|runs| runs.chunks(LENGTH)) {
        if has_step(bench, history)? {
            eprintln!("A step in the history that starts with {}", history[0].display());
            with_steps += 1;
        }
    }
    let measured = format!("{with_steps} of {}", series.len() * HISTORIES_PER_PROGRAM);
    let what = "Trend: histories of unchanged code in which a step is named";
    report.figure(what, &measured, "1 at most", with_steps <= 1);
    Ok(())
}

fn has_step(bench: &Bench, history: &[PathBuf]) -> Result<bool> {
    let printed = run_quietly(bench.pconv("trend -t json").args(history))?;
    let trend: Value = serde_json::from_str(&printed)?;
    Ok(!trend["steps"].as_array().context("the trend has no list of steps")?.is_empty())
}
