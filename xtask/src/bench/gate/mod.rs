//! Trials of `diff` and `trend` on programs whose changes are known, because the trials make them.

pub(super) mod django;
pub(super) mod histories;
mod pool;
pub(super) mod sampled;
mod versions;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::setup::Bench;

/// The JSON report of the gate on two folders of runs.
pub(super) fn diff(bench: &Bench, base: &Path, new: &Path) -> Result<Value> {
    let output = bench.pconv("diff --fail-over 10 -t json").args([base, new]).output()?;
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
