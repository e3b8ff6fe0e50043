//! The gate on real cProfile runs, and the speed of a diff.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::measure::measure_in_turn;
use super::report::Report;
use super::setup::Bench;
use crate::project;

const WORKLOAD: &str = include_str!("gate_workload.py");
const COMPARISONS: usize = 20;
const RUNS: usize = 5;
/// The planted work, as a share of the unchanged run.
const PLANTED_SHARE: f64 = 0.2;
/// Where it goes, in turn: a new function, a small one, the largest, and a lambda between two others.
const CULPRITS: [&str; 4] = ["audit", "tokenize", "simulate", "<lambda>"];

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let [mut one, mut two] = ["app.pstats", "diff app.pstats app.pstats"].map(|it| bench.pconv(it));
    let [one, two] = measure_in_turn([&mut one, &mut two])?;
    let ratio = two.seconds / one.seconds;
    let measured = format!("{ratio:.1}x ({two} against {one})");
    report.figure(
        "Diff of two app.pstats, to one conversion",
        &measured,
        "3x at most",
        ratio <= 3.0,
    );

    let steps = calibrate(bench)?;
    let (mut false_alarms, mut caught, mut shares) = (0, 0, Vec::new());
    for (trial, culprit) in CULPRITS.into_iter().cycle().take(COMPARISONS).enumerate() {
        // Each side is recorded in one go, as a CI job would, so a slow spell falls on one side.
        let base = record(bench, "base", WORKLOAD)?;
        let same = record(bench, "same", &shifted(WORKLOAD, trial))?;
        let source = shifted(&planted(culprit, steps), trial);
        let slower = record(bench, "slower", &source)?;

        false_alarms += usize::from(diff(bench, &base, &same)?["gate"]["passed"] != true);
        let result = diff(bench, &base, &slower)?;
        let planted_line =
            source.lines().position(|line| line.contains("lambda: -1")).map(|n| n + 1);
        let is_culprit = |function: &Value| {
            function["name"] == culprit && planted_line.is_none_or(|line| function["line"] == line)
        };
        let mut regressions = result["gate"]["regressions"].as_array().into_iter().flatten();
        caught += usize::from(regressions.any(|found| is_culprit(&found["function"])));
        shares.extend(share_of_audit(&result));
    }
    let of_all = |count: usize| format!("{count} of {COMPARISONS}");
    let what = "Gate: false alarms on unchanged code";
    report.figure(what, &of_all(false_alarms), "1 at most", false_alarms <= 1);
    let share = 100.0 * shares.iter().sum::<f64>() / shares.len() as f64;
    let what = format!("Gate: planted regressions ({share:.0}% of the run) caught and named");
    report.figure(&what, &of_all(caught), "19 at least", caught >= 19);
    Ok(())
}

/// How many steps of planted work make [`PLANTED_SHARE`] on this machine.
fn calibrate(bench: &Bench) -> Result<u64> {
    const PROBE: u64 = 1_000_000;
    let runs = record(bench, "probe", &planted("audit", PROBE))?;
    let share = share_of_audit(&diff(bench, &runs, &runs)?).context("the probe did not run")?;
    Ok((PROBE as f64 * PLANTED_SHARE / share) as u64)
}

/// The cost of `audit` as a share of the rest of the new runs.
fn share_of_audit(result: &Value) -> Option<f64> {
    let audit = result["functions"].as_array()?.iter().find(|found| found["name"] == "audit")?;
    let own = audit["new"]["self"].as_f64()?;
    Some(own / (result["total"]["new"].as_f64()? - own))
}

/// The workload with a search that calls nothing, so that all its cost is the culprit's own.
fn planted(culprit: &str, steps: u64) -> String {
    let work = format!("-1 in iter(range({steps}))");
    let statement = match culprit {
        "audit" => "audit()".to_owned(),
        "<lambda>" => format!("(lambda: {work})()"),
        _ => work.clone(),
    };
    let source = WORKLOAD.replace(&format!("# plant: {culprit}"), &statement);
    source.replace("# define: audit", &format!("def audit():\n    {work}"))
}

/// The same program with comments before each function.
fn shifted(source: &str, trial: usize) -> String {
    source.replace("\ndef ", &format!("\n{}def ", "# moved\n".repeat(1 + trial % 3)))
}

/// Profiles a program in a checkout of its own, and gives the folder of its runs.
fn record(bench: &Bench, name: &str, source: &str) -> Result<PathBuf> {
    let checkout = bench.scratch("gate").join(name);
    let (script, runs) = (checkout.join("shop.py"), checkout.join("runs"));
    fs::create_dir_all(&runs)?;
    // cProfile exits with 0 whatever the script does, so the script says that it got to its end.
    fs::write(&script, format!("{source}print('done')\n"))?;
    for run in 1..=RUNS {
        let mut python = bench.tool("python");
        python.args(["-m", "cProfile", "-o"]).arg(runs.join(format!("{run}.pstats"))).arg(&script);
        ensure!(project::output(&mut python)?.trim() == "done", "{} failed", script.display());
    }
    Ok(runs)
}

fn diff(bench: &Bench, base: &Path, new: &Path) -> Result<Value> {
    let output = bench.pconv("diff --fail-over 10 -t json").args([base, new]).output()?;
    let result: Value = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    let expected = if result["gate"]["passed"] == true { 0 } else { 3 };
    ensure!(output.status.code() == Some(expected), "the exit status is not the gate's");
    Ok(result)
}
