//! Count, total, maximum and percentiles of a set of times.

/// Figures over the executions of a node type, or over the engine's cycles. Times are in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Statistics {
    /// How many there were.
    pub count: u64,
    /// The sum of their times.
    pub total: f64,
    /// The longest.
    pub max: f64,
    /// The 50th, 90th and 99th percentile, where the single times are known.
    pub percentiles: Option<[f64; 3]>,
}

impl Statistics {
    /// The figures of `times`, which are left in another order.
    pub fn of(times: &mut [f64]) -> Self {
        let (total, max) = times.iter().fold((0.0, 0.0), |(sum, max), &it| (sum + it, it.max(max)));
        let percentiles = (!times.is_empty()).then(|| percentiles(times, [0.5, 0.9, 0.99]));
        Self { count: times.len() as u64, total, max, percentiles }
    }

    /// The mean, or zero if there were none.
    pub fn mean(&self) -> f64 {
        self.total / self.count.max(1) as f64
    }

    /// Adds the figures of more times. Percentiles cannot be added.
    pub fn add(&mut self, count: u64, total: f64, max: f64) {
        self.count = self.count.saturating_add(count);
        self.total += total;
        self.max = self.max.max(max);
    }
}

/// Interpolates between the two nearest ranks, as NumPy and pandas do. `shares` ascend, so that
/// each search covers only what lies above the one before.
fn percentiles(times: &mut [f64], shares: [f64; 3]) -> [f64; 3] {
    let last = times.len() - 1;
    let mut settled = 0;
    shares.map(|share| {
        let position = share * last as f64;
        let rank = position as usize;
        let (_, &mut below, above) =
            times[settled..].select_nth_unstable_by(rank - settled, f64::total_cmp);
        settled = rank;
        let next = above.iter().copied().reduce(f64::min).unwrap_or(below);
        below + (next - below) * position.fract()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_interpolate() {
        let mut times: Vec<f64> = (0..=100).map(|step| f64::from(step * 37 % 101)).collect();
        assert_eq!(Statistics::of(&mut times).percentiles, Some([50.0, 90.0, 99.0]));
        assert_eq!(Statistics::of(&mut [100.0, 0.0]).percentiles, Some([50.0, 90.0, 99.0]));
        assert_eq!(Statistics::of(&mut [7.0]).percentiles, Some([7.0; 3]));
        assert_eq!(Statistics::of(&mut []), Statistics::default());
    }
}
