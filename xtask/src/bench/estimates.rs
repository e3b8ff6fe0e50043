//! What pconv estimates from a call graph, held against the true stacks of the same run.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use super::report::Report;
use super::setup::Bench;
use crate::project;

/// Each run's name, what it exercises, and its script in `fixtures/truth/programs`. Those with no
/// script here are recorded in `fixtures/truth`.
const RUNS: [(&str, &str, Option<&str>); 11] = [
    ("lazy", "imports", None),
    ("manual", "docutils", None),
    ("orders", "Django", None),
    ("algebra", "SymPy", Some("algebra/main.py")),
    ("frames", "pandas", Some("frames/main.py")),
    ("ledger", "SQLAlchemy", Some("ledger/main.py")),
    ("suite", "pytest", Some("suite/main.py")),
    ("web", "Flask", Some("web/main.py")),
    ("layers", "Django with own middleware", None),
    // The estimator was not tuned on these two. Keep it so.
    ("chart", "Matplotlib", Some("chart/main.py")),
    ("lint", "Pyflakes", Some("lint/main.py")),
];
const PACKAGES: &str = "sympy pandas sqlalchemy rich pytest flask djangorestframework matplotlib \
    pyflakes pycodestyle mccabe";

/// The figures of `xtask/check-estimates`, each with its limit.
const LIMITS: [(&str, f64); 7] = [
    ("totals_worst", 2.0),
    ("calls_worst", 3.0),
    ("own_worst", 3.0),
    ("imports_worst", 5.0),
    ("files_worst", 5.0),
    ("focus_mean", 6.0),
    ("own_invented", 0.0),
];

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let in_words =
        |figures: &[f64]| figures.iter().map(f64::to_string).collect::<Vec<_>>().join(", ");
    let limits = LIMITS.map(|(_, limit)| limit);
    for (name, subject, script) in RUNS {
        let prefix = match script {
            Some(script) => record(bench, name, script)?,
            None => project::root().join("fixtures/truth").join(name),
        };
        let mut check = bench.tool("python");
        check.arg(project::root().join("xtask/check-estimates")).arg("pconv").arg(prefix);
        let json: Value = serde_json::from_str(&project::output(&mut check)?)?;
        let figures: Option<Vec<f64>> = LIMITS.iter().map(|(key, _)| json[key].as_f64()).collect();
        let figures = figures.context("check-estimates left out a figure")?;
        report.figure(
            &format!("Errors of the estimates, {name} ({subject})"),
            &in_words(&figures),
            &format!("at most {}", in_words(&limits)),
            figures.iter().zip(limits).all(|(&figure, limit)| figure <= limit),
        );
    }
    Ok(())
}

/// Records a run unless it is there, and gives the start of its files' names.
fn record(bench: &Bench, name: &str, script: &str) -> Result<PathBuf> {
    let folder = bench.workload("truth");
    let prefix = folder.join(name);
    if !folder.join(format!("{name}.truth.json.gz")).exists() {
        fs::create_dir_all(&folder)?;
        bench.install_python(&PACKAGES.split(' ').collect::<Vec<_>>())?;
        let mut command = bench.tool("python");
        command.arg(project::root().join("xtask/record-truth")).arg(&prefix);
        command.arg(project::root().join("fixtures/truth/programs").join(script));
        project::output(command.env("PYTHONHASHSEED", "0").env("PYTHONDONTWRITEBYTECODE", "1"))?;
    }
    Ok(prefix)
}
