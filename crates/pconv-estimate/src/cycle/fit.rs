//! Gives each sample a path, and changes the paths until the totals fit.

use std::mem::swap;

use super::edges::Cycle;
use super::plausibility::oddness;
use super::sample::{Path, Sample};
use super::samples::Samples;
use super::totals::Totals;
use super::walk::Walker;

/// The fit ends when no total is off by this many points of the profile total. Going on to one
/// point takes a large profile a third more rounds.
const GOOD: f32 = 1.25;
/// It also ends with this error if a round has stalled. That saves large profiles most of the time.
const ACCEPTABLE: f32 = 1.6;
/// A round has stalled if it leaves more than this part of the least error so far. Single calls
/// move only then, as it takes as long as a round. If they never do, totals stay up to 6 points off.
const STALLED: f32 = 0.9;
/// The slowest sound profiles need over 30 rounds. Those that contradict themselves never fit.
const MAX_ROUNDS: usize = 48;
/// The fewest walks that a sample is offered in its turn. With two, the fit is no quicker.
const FEWEST_WALKS: f32 = 3.0;
/// A single call gets a walk for each sample of its size, up to this many. Its place decides
/// that of all it holds, and the right one may be among hundreds.
const MOST_WALKS: f32 = 64.0;
/// The price of each frame above each stack of a sample. Collapsed stacks repeat those frames, so
/// leaving the long paths to samples with few stacks makes such files a fifth smaller.
const FRAME_PRICE: f32 = 0.03;
/// The reward for each total that a single call would just fill, since a close fit is seldom
/// chance. It takes a point off the totals of SymPy's files.
const FILL_REWARD: f32 = 0.6;

pub(super) fn fit(cycle: &Cycle<'_>, walker: Walker<'_>, totals: Totals, samples: &mut Samples) {
    let single_calls = samples.single_calls;
    let samples = &mut samples.all[..];
    let mut fit = Fit {
        cycle,
        samples,
        totals,
        walker,
        offer: Path::default(),
        depths: vec![0; single_calls],
    };
    for index in 0..fit.samples.len() {
        fit.place(index);
    }

    let point = cycle.in_samples(cycle.profile_total) / 100.0;
    let mut least_error = f32::INFINITY;
    // The error swings, so the paths of the best round are kept.
    let mut best = vec![Path::default(); fit.samples.len()];
    for _ in 0..MAX_ROUNDS {
        fit.walker.steer(&fit.totals);
        for index in single_calls..fit.samples.len() {
            fit.improve(index);
        }
        fit.totals.add_errors_to_biases();
        let error = fit.totals.worst_error() / point;
        let has_stalled = error > STALLED * least_error;
        if error < least_error {
            least_error = error;
            for (path, sample) in best.iter_mut().zip(&*fit.samples) {
                path.edges.clone_from(&sample.path.edges);
                path.under = sample.path.under;
            }
        }
        if least_error < if has_stalled { ACCEPTABLE } else { GOOD } {
            break;
        }
        if has_stalled {
            fit.move_single_calls();
        }
    }
    for (sample, path) in fit.samples.iter_mut().zip(best) {
        sample.path = path;
    }
}

struct Fit<'a> {
    cycle: &'a Cycle<'a>,
    samples: &'a mut [Sample],
    totals: Totals,
    walker: Walker<'a>,
    /// The path that a sample is being offered.
    offer: Path,
    /// By single call, the length of its whole path.
    depths: Vec<usize>,
}

impl Fit<'_> {
    /// Gives a sample its first path: of those offered, the one that overfills the totals least.
    fn place(&mut self, index: usize) {
        let is_single_call = index < self.depths.len();
        let mut lowest = f32::INFINITY;
        // A good first path saves rounds, so more are offered than later on.
        for _ in 0..walks(4.0 * self.samples[index].size) {
            let sample = &self.samples[index];
            if !self.walker.new_path(index, sample, &mut self.offer) {
                continue;
            }
            let (excess, fills) = self.totals.excess_and_fills(sample, &self.offer);
            // Stated totals count for far more than guesses at what is plausible.
            let mut price = 100.0 * excess / sample.size + self.frame_price(sample, &self.offer);
            if is_single_call {
                price +=
                    oddness(self.cycle, self.samples, sample, &self.offer) - FILL_REWARD * fills;
            }
            if price < lowest {
                lowest = price;
                swap(&mut self.samples[index].path, &mut self.offer);
            }
            if excess == 0.0 && !is_single_call {
                break;
            }
        }
        if lowest == f32::INFINITY {
            self.samples[index].path = self.walker.likeliest_path(index, &self.samples[index]);
        }
        let sample = &self.samples[index];
        self.totals.add(sample);
        if is_single_call {
            self.totals.add_single_call(sample.size - self.cycle.in_samples(sample.ending));
            self.note_path(index);
        }
    }

    /// Offers a sample changes to its path. It takes those that lower the squared errors.
    fn improve(&mut self, index: usize) {
        let sample = &self.samples[index];
        if !self.walker.gets_turn(sample) {
            return;
        }
        self.totals.remove(sample);
        let mut lowest =
            self.totals.price(sample, &sample.path) + self.frame_price(sample, &sample.path);
        for _ in 0..walks(sample.size) {
            let sample = &self.samples[index];
            if !self.walker.changed_path(index, sample, &mut self.offer)
                || self.offer == sample.path
            {
                continue;
            }
            let price =
                self.totals.price(sample, &self.offer) + self.frame_price(sample, &self.offer);
            if price < lowest {
                lowest = price;
                swap(&mut self.samples[index].path, &mut self.offer);
            }
        }
        self.totals.add(&self.samples[index]);
    }

    /// Offers the single calls new paths, each with all that it holds. The innermost go first.
    fn move_single_calls(&mut self) {
        let mut held: Vec<Vec<usize>> = vec![Vec::new(); self.depths.len()];
        for index in (0..self.samples.len()).rev() {
            if let Some(held) = held.get(index) {
                let held = held.iter().map(|&it| &self.samples[it]);
                self.samples[index].below = self.totals.sum_below(&self.samples[index], held);
                self.improve(index);
            }
            if let Some(call) = self.samples[index].path.under {
                held[call].push(index);
            }
        }
        for index in 0..self.depths.len() {
            self.note_path(index);
        }
    }

    /// Makes the path of a single call known to the samples under it.
    fn note_path(&mut self, call: usize) {
        self.depths[call] = self.depth(&self.samples[call].path) + 1;
        self.totals.note_path(call, &self.samples[call]);
    }

    fn depth(&self, path: &Path) -> usize {
        path.edges.len() + path.under.map_or(0, |call| self.depths[call])
    }

    fn frame_price(&self, sample: &Sample, path: &Path) -> f32 {
        FRAME_PRICE * (sample.stacks.saturating_sub(1) * self.depth(path)) as f32
    }
}

fn walks(size: f32) -> usize {
    size.clamp(FEWEST_WALKS, MOST_WALKS) as usize
}
