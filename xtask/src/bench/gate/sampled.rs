//! The gate on sampled profiles of programs with few functions, in Node, Go and Rust.
//!
//! With few functions, one that got slower looks much like a slower machine. Each program has four
//! stages, and takes the number of rounds of its last, `checksum`, as an argument.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::pool::{ROUNDS, Runs, compare, rounds};
use super::{failed, growth};
use crate::bench::recorders::Recorder;
use crate::bench::report::Report;
use crate::bench::setup::{Bench, make_once};
use crate::project::{self, run_quietly};

/// A pool has this many blocks of rounds. A comparison draws from one block, so that its runs are
/// as close in time as those of a CI job.
const BLOCKS: usize = 4;
pub(super) const POOL_ROUNDS: usize = BLOCKS * ROUNDS;
const UNCHANGED_COMPARISONS: usize = 100;
const SLOWER_COMPARISONS: usize = 20;
/// The added work, as a share of the unchanged run.
const REGRESSION: f64 = 0.3;
const USUAL_CHECKSUMS: u64 = 40;
const PROBE_CHECKSUMS: u64 = 200;

pub(super) struct Program {
    language: &'static str,
    file: &'static str,
    /// The command that compiles the file to the executable `stock`.
    build: Option<&'static str>,
    recorder: Recorder,
}

pub(super) const PROGRAMS: [Program; 3] = [
    Program { language: "Node", file: "stock.mjs", build: None, recorder: Recorder::Node },
    Program {
        language: "Go",
        file: "stock.go",
        build: Some("go build -o stock stock.go"),
        recorder: Recorder::Pprof,
    },
    Program {
        language: "Rust",
        file: "stock.rs",
        build: Some("rustc --edition 2024 -O -g -C force-frame-pointers=yes stock.rs"),
        recorder: Recorder::Perf,
    },
];

/// The runs of one program. In each round, the two unchanged runs come first.
pub(super) struct Pool {
    pub(super) unchanged: [Runs; 2],
    slower: Runs,
}

pub(in crate::bench) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    for program in &PROGRAMS {
        let Pool { unchanged, slower } = program.pool(bench)?;

        let mut failures = 0;
        for trial in 0..UNCHANGED_COMPARISONS {
            let side = trial / BLOCKS % 2;
            let result = compare(bench, &unchanged[side], &unchanged[1 - side], &draw(trial))?;
            failures += usize::from(failed(&result));
        }
        let what = format!("Gate, {} samples: unchanged code that fails", program.language);
        let measured = format!("{failures} of {UNCHANGED_COMPARISONS}");
        report.figure(&what, &measured, "1 at most", failures <= 1);

        let (mut caught, mut growths) = (0, 0.0);
        for trial in 0..SLOWER_COMPARISONS {
            let result = compare(bench, &unchanged[trial / BLOCKS % 2], &slower, &draw(trial))?;
            caught += usize::from(failed(&result));
            growths += growth(&result)?;
        }
        let percent = 100.0 * growths / SLOWER_COMPARISONS as f64;
        let what =
            format!("Gate, {} samples: regressions of {percent:.0}% that fail", program.language);
        let measured = format!("{caught} of {SLOWER_COMPARISONS}");
        report.figure(&what, &measured, "19 at least", caught >= 19);
    }
    Ok(())
}

/// The rounds of one comparison. Comparisons take the blocks in turn.
fn draw(trial: usize) -> Vec<usize> {
    let first = trial % BLOCKS * ROUNDS;
    rounds(trial / BLOCKS).into_iter().map(|round| first + round).collect()
}

impl Program {
    /// Records the pool, unless that has been done.
    pub(super) fn pool(&self, bench: &Bench) -> Result<Pool> {
        let folder = bench.kept("sampled").join(self.language.to_lowercase());
        let runs = |name: &str| Runs { folder: folder.join(name), recorder: self.recorder };
        let pool = Pool { unchanged: ["base-1", "base-2"].map(runs), slower: runs("slower") };
        let source = project::root().join("fixtures/gate/programs").join(self.file);
        let source = fs::read_to_string(source)?;
        make_once(&folder, &format!("{POOL_ROUNDS} {REGRESSION}\n{source}"), || {
            self.recorder.install(bench)?;
            fs::write(folder.join(self.file), &source)?;
            self.record_pool(bench, &self.build(bench, &folder)?, &pool)
        })?;
        Ok(pool)
    }

    /// Gives the script or the executable.
    fn build(&self, bench: &Bench, folder: &Path) -> Result<PathBuf> {
        let Some(build) = self.build else { return Ok(folder.join(self.file)) };
        run_quietly(bench.shell(build).current_dir(folder))?;
        Ok(folder.join("stock"))
    }

    fn record_pool(&self, bench: &Bench, program: &Path, pool: &Pool) -> Result<()> {
        let [first, second] = &pool.unchanged;
        // A probe shows what a checksum costs on this machine. The pool then replaces its runs.
        let probe = [(first, USUAL_CHECKSUMS), (&pool.slower, PROBE_CHECKSUMS)];
        self.record_in_turns(bench, program, &probe, ROUNDS)?;
        let all_rounds: Vec<usize> = (0..ROUNDS).collect();
        let probe_growth = growth(&compare(bench, first, &pool.slower, &all_rounds)?)?;
        ensure!(probe_growth > 0.0, "more checksums take no longer in {}", self.language);
        let extra = (PROBE_CHECKSUMS - USUAL_CHECKSUMS) as f64 * REGRESSION / probe_growth;

        let versions = [
            (first, USUAL_CHECKSUMS),
            (second, USUAL_CHECKSUMS),
            (&pool.slower, USUAL_CHECKSUMS + extra.round() as u64),
        ];
        self.record_in_turns(bench, program, &versions, POOL_ROUNDS)
    }

    /// Each version is where its runs go, and its number of checksums.
    fn record_in_turns(
        &self,
        bench: &Bench,
        program: &Path,
        versions: &[(&Runs, u64)],
        rounds: usize,
    ) -> Result<()> {
        for round in 0..rounds {
            for (runs, checksums) in versions {
                fs::create_dir_all(&runs.folder)?;
                let arguments = [checksums.to_string()];
                self.recorder.record(bench, program, &arguments, &runs.profile(round))?;
            }
        }
        Ok(())
    }
}
