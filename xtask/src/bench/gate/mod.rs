//! Trials of `diff` and `trend` on programs whose changes are known, because the trials make them.

pub(super) mod django;
pub(super) mod histories;
mod pool;
pub(super) mod sampled;
pub(super) mod turns;
mod versions;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::setup::Bench;

/// The JSON report of the gate on two folders of runs.
pub(super) fn diff(bench: &Bench, base: &Path, new: &Path) -> Result<Value> {
    verdict_of(bench.pconv("diff --fail-over 10 -t json").args([base, new]))
}

/// The same of `pconv run` on two shell lines. It keeps the runs in `folder`.
pub(super) fn run_in_turns(bench: &Bench, base: &str, new: &str, folder: &Path) -> Result<Value> {
    let mut run = bench.pconv("run --fail-over 10 -t json --base-command");
    verdict_of(run.arg(base).arg("--save").arg(folder).args(["--", "sh", "-c", new]))
}

/// The JSON report of a command that is a gate.
pub(super) fn verdict_of(gate: &mut Command) -> Result<Value> {
    let output = gate.output()?;
    let result: Value = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    let expected = if failed(&result) { 3 } else { 0 };
    ensure!(output.status.code() == Some(expected), "the exit status is not the gate's");
    Ok(result)
}

pub(super) fn failed(result: &Value) -> bool {
    result["gate"]["verdict"] == "failed"
}

/// By what share of the base the total grew.
pub(super) fn growth(result: &Value) -> Result<f64> {
    let total = |side: &str| result["total"][side].as_f64().context("a total is missing");
    Ok(total("new")? / total("base")? - 1.0)
}
