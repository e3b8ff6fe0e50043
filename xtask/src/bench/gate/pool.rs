//! Pools of runs, from which comparisons are drawn.
//!
//! Fresh runs for every comparison would take half an hour. So a pool is recorded once, in rounds
//! that each run every version once, and a comparison draws five of seven rounds. Comparisons of one
//! version therefore share runs, and are not independent of each other.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::diff;
use crate::bench::recorders::Recorder;
use crate::bench::setup::Bench;

pub(super) const ROUNDS: usize = 7;

/// The runs of one version of a program, one for each round.
pub(super) struct Runs {
    pub(super) folder: PathBuf,
    pub(super) recorder: Recorder,
}

impl Runs {
    pub(super) fn profile(&self, round: usize) -> PathBuf {
        self.folder.join(format!("{round:02}.{}", self.recorder.extension()))
    }
}

/// One of the ways to draw five rounds: all but two.
pub(super) fn rounds(draw: usize) -> Vec<usize> {
    let first = draw % ROUNDS;
    let second = (first + 1 + draw / ROUNDS) % ROUNDS;
    (0..ROUNDS).filter(|&round| round != first && round != second).collect()
}

/// The gate's report on two versions' runs in some rounds.
pub(super) fn compare(bench: &Bench, base: &Runs, new: &Runs, rounds: &[usize]) -> Result<Value> {
    let drawn = tempfile::tempdir_in(bench.scratch(""))?;
    let sides = ["base", "new"].map(|side| drawn.path().join(side));
    for (side, runs) in sides.iter().zip([base, new]) {
        fs::create_dir(side)?;
        for &round in rounds {
            let link = Runs { folder: side.clone(), recorder: runs.recorder }.profile(round);
            fs::hard_link(runs.profile(round), link)?;
        }
    }
    diff(bench, &sides[0], &sides[1])
}
