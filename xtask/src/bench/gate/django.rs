//! The gate on real cProfile runs of a Django application.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::failed;
use super::pool::{ROUNDS, Runs, compare, rounds};
use super::versions::{self, Edit, HARMLESS, PLANTS, Plant};
use crate::bench::recorders::Recorder;
use crate::bench::report::Report;
use crate::bench::setup::{Bench, make_once};
use crate::project;

const DJANGO: &str = "django==5.2.7";
const HARMLESS_COMPARISONS: usize = 100;
const PLANTED_COMPARISONS: usize = 20;
/// The planted work, as a share of the unchanged run: well over the gate's 10%, and near it.
const SHARES: [f64; 2] = [0.2, 0.12];
const PROBE_RUNS: usize = 2;

pub(in crate::bench) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let pool = bench.kept("gate");
    make_once(&pool, &inputs(), || record_pool(bench, &pool))?;
    let (bases, harmless) = (bases(&pool), harmless(&pool));

    let mut failures = 0;
    let mut inconclusive = 0;
    for trial in 0..HARMLESS_COMPARISONS {
        let draw = trial / harmless.len();
        let result =
            compare(bench, &bases[draw % 2], &harmless[trial % harmless.len()], &rounds(draw))?;
        failures += usize::from(failed(&result));
        inconclusive += usize::from(result["gate"]["verdict"] == "inconclusive");
    }
    let of_all = |count: usize| format!("{count} of {HARMLESS_COMPARISONS}");
    let what = "Gate: unchanged or refactored code that fails";
    report.figure(what, &of_all(failures), "1 at most", failures <= 1);
    let what = "Gate: unchanged or refactored code that is inconclusive";
    report.figure(what, &of_all(inconclusive), "10 at most", inconclusive <= 10);

    let (what, caught) = try_plants(bench, &bases, &planted(&pool, SHARES[0]))?;
    let of_all = |count: usize| format!("{count} of {PLANTED_COMPARISONS}");
    report.figure(&what, &of_all(caught), "19 at least", caught >= 19);
    let (what, caught) = try_plants(bench, &bases, &planted(&pool, SHARES[1]))?;
    report.figure(&what, &of_all(caught), "none", true);
    Ok(())
}

/// Counts the comparisons that fail with the planted function as the first cause, and says of what.
fn try_plants(bench: &Bench, bases: &[Runs; 2], planted: &[Runs]) -> Result<(String, usize)> {
    let mut caught = 0;
    let mut shares = 0.0;
    for trial in 0..PLANTED_COMPARISONS {
        let (draw, kind) = (trial / PLANTS.len(), trial % PLANTS.len());
        let result = compare(bench, &bases[draw % 2], &planted[kind], &rounds(4 * draw))?;
        let is_named = is_planted(&result["causes"][0], &PLANTS[kind]);
        caught += usize::from(failed(&result) && is_named);
        shares += added_share(&result, &PLANTS[kind])?;
    }
    let percent = 100.0 * shares / PLANTED_COMPARISONS as f64;
    Ok((
        format!("Gate: planted regressions of {percent:.0}% that fail and are named first"),
        caught,
    ))
}

/// Records the unchanged application `count` times, unless that has been done.
pub(super) fn unchanged_runs(bench: &Bench, count: usize) -> Result<Runs> {
    let pool = bench.kept("histories");
    let unchanged = version(&pool, "django");
    make_once(&pool, &format!("{count} runs of {}", inputs()), || {
        bench.install_python(&[DJANGO])?;
        check_out(bench, &unchanged, &[], 0)?;
        (0..count).try_for_each(|round| record(bench, &unchanged, round))
    })?;
    Ok(unchanged)
}

/// All that the recordings are made from.
fn inputs() -> String {
    format!("{DJANGO} {SHARES:?} {:?} {HARMLESS:?} {PLANTS:?}", versions::FILES)
}

fn record_pool(bench: &Bench, pool: &Path) -> Result<()> {
    bench.install_python(&[DJANGO])?;
    let (bases, harmless) = (bases(pool), harmless(pool));
    let planted = SHARES.map(|share| planted(pool, share));
    for base in &bases {
        check_out(bench, base, &[], 0)?;
    }
    for (version, (_, edits)) in harmless.iter().zip(HARMLESS) {
        check_out(bench, version, edits, 0)?;
    }
    for round in 0..PROBE_RUNS {
        record(bench, &bases[0], round)?;
    }
    for (kind, plant) in PLANTS.iter().enumerate() {
        let amount_for_all = calibrate(bench, &bases[0], &version(pool, "probe"), plant)?;
        for (versions, share) in planted.iter().zip(SHARES) {
            check_out(bench, &versions[kind], plant.edits, (share * amount_for_all) as u64)?;
        }
    }
    for round in 0..ROUNDS {
        // One base stands at each end of the harmless versions, so that none is far from both.
        let in_turn = bases[..1].iter().chain(&harmless).chain(&bases[1..]);
        for version in in_turn.chain(planted.iter().flatten()) {
            record(bench, version, round)?;
        }
    }
    Ok(())
}

/// The amount of a plant that would double the run on this machine.
fn calibrate(bench: &Bench, base: &Runs, probe: &Runs, plant: &Plant) -> Result<f64> {
    check_out(bench, probe, plant.edits, plant.probe)?;
    let rounds: Vec<usize> = (0..PROBE_RUNS).collect();
    for &round in &rounds {
        record(bench, probe, round)?;
    }
    let share = added_share(&compare(bench, base, probe, &rounds)?, plant)?;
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

fn bases(pool: &Path) -> [Runs; 2] {
    ["base-1", "base-2"].map(|name| version(pool, name))
}

fn harmless(pool: &Path) -> Vec<Runs> {
    HARMLESS.iter().map(|(name, _)| version(pool, name)).collect()
}

fn planted(pool: &Path, share: f64) -> Vec<Runs> {
    PLANTS.iter().map(|plant| version(pool, &format!("{}-{}", plant.name, share * 100.0))).collect()
}

/// A version's folder holds its checkout as well as its runs.
fn version(pool: &Path, name: &str) -> Runs {
    Runs { folder: pool.join(name), recorder: Recorder::CProfile }
}

fn check_out(bench: &Bench, version: &Runs, edits: &[Edit], amount: u64) -> Result<()> {
    versions::check_out(&version.folder, edits, amount)?;
    // Otherwise the first run alone would compile the source.
    project::run(bench.tool("python").args(["-m", "compileall", "-q"]).arg(&version.folder))
}

fn record(bench: &Bench, version: &Runs, round: usize) -> Result<()> {
    let script = version.folder.join("bench.py");
    let printed = version.recorder.record(bench, &script, &[], &version.profile(round))?;
    ensure!(printed.trim() == "done", "{} failed", script.display());
    Ok(())
}
