//! The time between samples. The file states one, but that is only what the profiler was asked for,
//! and Vernier always states a millisecond. Where the samples' own times contradict it, they count.

use pconv_schemas::firefox;

use super::file::{File, Thread};

/// With fewer gaps than this, even ones may be the pauses of a program that seldom runs.
const LEAST_GAPS: usize = 10;
/// A sampler's clock is off by less than this factor.
const JITTER: f64 = 1.25;
/// A gap that differs from the usual one by more than this factor is no tick of the sampler.
const PAUSE: f64 = 3.0;

/// The time from a sample to the next of its thread, and the weight of the first of the two.
struct Gap {
    length: f64,
    weight: f64,
}

impl Gap {
    fn is_within(&self, factor: f64, interval: f64) -> bool {
        (interval / factor..=interval * factor).contains(&(self.length / self.weight))
    }
}

/// The milliseconds that a weight of 1 stands for. `None` if the weights are no time.
pub(super) fn of(process: &File) -> Option<f64> {
    let stated = Some(process.meta.interval).filter(|&interval| interval > 0.0);
    if process.meta.is_from_pconv() {
        // pconv writes any count as weights of samples, and gives made-up times where it has none.
        let is_unweighted = |thread: &Thread| {
            let weights = thread.samples.column("weight");
            (0..weights.len()).all(|row| matches!(weights.number(row), Some(0.0 | 1.0)))
        };
        let is_recorded = |&interval: &f64| interval > firefox::MADE_UP_INTERVAL;
        return stated.filter(is_recorded).filter(|_| process.threads.iter().all(is_unweighted));
    }

    let mut gaps: Vec<Gap> = process.threads.iter().flat_map(gaps_of).collect();
    let is_vernier = process.meta.is_from_vernier();
    if gaps.is_empty() {
        // Vernier's profiles of memory have no times.
        return stated.filter(|_| !is_vernier);
    }
    let middle = gaps.len() / 2;
    let by_interval = |a: &Gap, b: &Gap| (a.length / a.weight).total_cmp(&(b.length / b.weight));
    let (_, median, _) = gaps.select_nth_unstable_by(middle, by_interval);
    let usual = median.length / median.weight;

    let even = gaps.iter().filter(|gap| gap.is_within(JITTER, usual)).count();
    let is_steady = gaps.len() >= LEAST_GAPS && 3 * even >= 2 * gaps.len();
    let is_contradicted =
        is_steady && stated.is_some_and(|stated| !gaps[middle].is_within(JITTER, stated));
    if !is_vernier && !is_contradicted {
        return stated;
    }
    // The mean takes in the ticks that a busy machine made the sampler miss.
    gaps.retain(|gap| gap.is_within(PAUSE, usual));
    let length: f64 = gaps.iter().map(|gap| gap.length).sum();
    let weight: f64 = gaps.iter().map(|gap| gap.weight).sum();
    Some(length / weight).filter(|interval| interval.is_finite())
}

fn gaps_of(thread: &Thread) -> Vec<Gap> {
    let [times, deltas, weights] =
        ["time", "timeDeltas", "weight"].map(|column| thread.samples.column(column));
    if thread.samples.weight_type.as_deref().is_some_and(|kind| kind != "samples") {
        return Vec::new();
    }
    let mut gaps = Vec::new();
    for row in 1..times.len().max(deltas.len()) {
        let between = times.number(row).zip(times.number(row - 1)).map(|(to, from)| to - from);
        let length = between.or(deltas.number(row)).unwrap_or(0.0);
        let weight = weights.number(row - 1).unwrap_or(1.0);
        if length > 0.0 && weight > 0.0 {
            gaps.push(Gap { length, weight });
        }
    }
    gaps
}
