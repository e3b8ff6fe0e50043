//! The gate on real cProfile runs of a Django application.
//!
//! Fresh runs for every comparison would take half an hour. So a pool is recorded once, in rounds
//! that each run every version once, and a comparison draws five of the rounds. Comparisons of one
//! version therefore share runs, and are not independent of each other.

mod versions;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use self::versions::{Edit, HARMLESS, PLANTS, Plant, check_out};
use super::report::Report;
use super::setup::Bench;
use crate::project;

const ROUNDS: usize = 7;
const HARMLESS_COMPARISONS: usize = 100;
const PLANTED_COMPARISONS: usize = 20;
/// The planted work, as a share of the unchanged run: well over the gate's 10%, and near it.
const SHARES: [f64; 2] = [0.2, 0.12];
const PROBE_RUNS: usize = 2;

/// A checkout of one version, with its runs.
struct Version {
    folder: PathBuf,
}

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let bases = [Version::new(bench, "base-1", &[], 0)?, Version::new(bench, "base-2", &[], 0)?];
    let mut harmless = Vec::new();
    for (name, edits) in HARMLESS {
        harmless.push(Version::new(bench, name, edits, 0)?);
    }
    let mut planted = [Vec::new(), Vec::new()];
    for round in 0..PROBE_RUNS {
        bases[0].record(bench, round)?;
    }
    for plant in &PLANTS {
        let amount_for_all = calibrate(bench, &bases[0], plant)?;
        for (versions, share) in planted.iter_mut().zip(SHARES) {
            let name = format!("{}-{}", plant.name, share * 100.0);
            versions.push(Version::new(
                bench,
                &name,
                plant.edits,
                (share * amount_for_all) as u64,
            )?);
        }
    }
    for round in 0..ROUNDS {
        // One base stands at each end of the harmless versions, so that none is far from both.
        let in_turn = bases[..1].iter().chain(&harmless).chain(&bases[1..]);
        for version in in_turn.chain(planted.iter().flatten()) {
            version.record(bench, round)?;
        }
    }

    let mut failed = 0;
    let mut inconclusive = 0;
    for trial in 0..HARMLESS_COMPARISONS {
        let draw = trial / harmless.len();
        let result =
            diff(bench, &bases[draw % 2], &harmless[trial % harmless.len()], &rounds(draw))?;
        failed += usize::from(result["gate"]["verdict"] == "failed");
        inconclusive += usize::from(result["gate"]["verdict"] == "inconclusive");
    }
    let of_all = |count: usize| format!("{count} of {HARMLESS_COMPARISONS}");
    let what = "Gate: unchanged or refactored code that fails";
    report.figure(what, &of_all(failed), "1 at most", failed <= 1);
    let what = "Gate: unchanged or refactored code that is inconclusive";
    report.figure(what, &of_all(inconclusive), "10 at most", inconclusive <= 10);

    let (what, caught) = try_plants(bench, &bases, &planted[0])?;
    let of_all = |count: usize| format!("{count} of {PLANTED_COMPARISONS}");
    report.figure(&what, &of_all(caught), "19 at least", caught >= 19);
    let (what, caught) = try_plants(bench, &bases, &planted[1])?;
    report.figure(&what, &of_all(caught), "none", true);
    Ok(())
}

/// Counts the comparisons that fail with the planted function as the first cause, and says of what.
fn try_plants(bench: &Bench, bases: &[Version; 2], planted: &[Version]) -> Result<(String, usize)> {
    let mut caught = 0;
    let mut shares = 0.0;
    for trial in 0..PLANTED_COMPARISONS {
        let (draw, kind) = (trial / PLANTS.len(), trial % PLANTS.len());
        let result = diff(bench, &bases[draw % 2], &planted[kind], &rounds(4 * draw))?;
        let is_named = is_planted(&result["causes"][0], &PLANTS[kind]);
        caught += usize::from(result["gate"]["verdict"] == "failed" && is_named);
        shares += added_share(&result, &PLANTS[kind])?;
    }
    let percent = 100.0 * shares / PLANTED_COMPARISONS as f64;
    Ok((
        format!("Gate: planted regressions of {percent:.0}% that fail and are named first"),
        caught,
    ))
}

/// The amount of a plant that would double the run on this machine.
fn calibrate(bench: &Bench, base: &Version, plant: &Plant) -> Result<f64> {
    let probe = Version::new(bench, "probe", plant.edits, plant.probe)?;
    let rounds: Vec<usize> = (0..PROBE_RUNS).collect();
    for &round in &rounds {
        probe.record(bench, round)?;
    }
    let share = added_share(&diff(bench, base, &probe, &rounds)?, plant)?;
    ensure!(share > 0.0, "{} adds no cost", plant.name);
    Ok(plant.probe as f64 / share)
}

/// What a plant adds, as a share of the unchanged run. The planted function is measured against the
/// rest of its own side, so that the machine's speed drops out.
fn added_share(result: &Value, plant: &Plant) -> Result<f64> {
    let mut functions = result["functions"].as_array().into_iter().flatten();
    let function = functions.find(|it| is_planted(it, plant)).context("the plant did not run")?;
    let to_rest = |side: &str| {
        let own = function[side]["total"].as_f64()?;
        Some(own / (result["total"][side].as_f64()? - own))
    };
    let (base, new) = to_rest("base").zip(to_rest("new")).context("a total is missing")?;
    Ok((new - base) / (1.0 + base))
}

fn is_planted(function: &Value, plant: &Plant) -> bool {
    let file = function["file"].as_str().map(Path::new);
    function["name"] == plant.function
        && file.is_some_and(|file| file.ends_with(Path::new("shop").join(plant.file)))
}

/// One of the ways to draw five rounds: all but two.
fn rounds(draw: usize) -> Vec<usize> {
    let first = draw % ROUNDS;
    let second = (first + 1 + draw / ROUNDS) % ROUNDS;
    (0..ROUNDS).filter(|&round| round != first && round != second).collect()
}

impl Version {
    fn new(bench: &Bench, name: &str, edits: &[Edit], amount: u64) -> Result<Self> {
        let folder = bench.scratch("gate").join(name);
        check_out(&folder, edits, amount)?;
        // Otherwise the first run alone would compile the source.
        let mut compile = bench.tool(bench.workload("venv/bin/python"));
        project::run(compile.args(["-m", "compileall", "-q"]).arg(&folder))?;
        Ok(Self { folder })
    }

    fn profile(&self, round: usize) -> PathBuf {
        self.folder.join(format!("{round}.pstats"))
    }

    fn record(&self, bench: &Bench, round: usize) -> Result<()> {
        let mut python = bench.tool(bench.workload("venv/bin/python"));
        python.args(["-m", "cProfile", "-o"]).arg(self.profile(round));
        let output = project::output(python.arg(self.folder.join("bench.py")))?;
        ensure!(output.trim() == "done", "{} failed", self.folder.display());
        Ok(())
    }

    /// A folder with the runs of some rounds.
    fn draw(&self, rounds: &[usize]) -> Result<PathBuf> {
        let drawn = self.folder.join("drawn");
        if drawn.exists() {
            fs::remove_dir_all(&drawn)?;
        }
        fs::create_dir(&drawn)?;
        for &round in rounds {
            fs::hard_link(self.profile(round), drawn.join(format!("{round}.pstats")))?;
        }
        Ok(drawn)
    }
}

fn diff(bench: &Bench, base: &Version, new: &Version, rounds: &[usize]) -> Result<Value> {
    let sides = [base.draw(rounds)?, new.draw(rounds)?];
    let output = bench.pconv("diff --fail-over 10 -t json").args(sides).output()?;
    let result: Value = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    let expected = if result["gate"]["verdict"] == "failed" { 3 } else { 0 };
    ensure!(output.status.code() == Some(expected), "the exit status is not the gate's");
    Ok(result)
}
