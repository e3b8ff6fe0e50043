//! Robust summaries of a few numbers, and Student's distribution.

use std::f64::consts::FRAC_2_PI;

use smallvec::SmallVec;

use crate::sides::Sides;

/// The median of `count` whole numbers, of which those that `values` lacks are zero. The zeros are
/// not written out, since most of many runs may lack a function.
pub(crate) fn middle<T>(values: impl IntoIterator<Item = T>, count: usize) -> T
where
    T: Copy + Default + Ord + Into<i128> + TryFrom<i128>,
{
    let mut values: SmallVec<[T; 8]> = values.into_iter().collect();
    values.sort_unstable();
    let negatives = values.partition_point(|&value| value < T::default());
    let zeros = count - values.len();
    let at = |rank: usize| match rank {
        _ if rank < negatives => values[rank],
        _ if rank < negatives + zeros => T::default(),
        _ => values[rank - zeros],
    };
    let low = at((count - 1) / 2);
    let high = at(count / 2);
    T::try_from(i128::midpoint(low.into(), high.into())).unwrap_or(low)
}

/// The median, or zero of nothing.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let low = values.get(values.len().saturating_sub(1) / 2);
    low.map_or(0.0, |low| low.midpoint(values[values.len() / 2]))
}

/// The three quartiles of values with weights, or zeros of nothing.
pub(crate) fn weighted_quartiles(values: impl IntoIterator<Item = (f64, f64)>) -> [f64; 3] {
    let mut values: Vec<(f64, f64)> = values.into_iter().collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let whole: f64 = values.iter().map(|&(_, weight)| weight).sum();
    [0.25, 0.5, 0.75].map(|fraction| {
        let mut left = fraction * whole;
        let reached = values.iter().find(|&&(_, weight)| {
            left -= weight;
            left <= 0.0
        });
        reached.map_or(0.0, |&(value, _)| value)
    })
}

/// A sample without its lowest and highest fifth, so that one stalled run in five does no harm.
pub(crate) struct Trimmed {
    pub(crate) mean: f64,
    /// The sum of squared deviations, with the trimmed values moved to the nearest kept one.
    pub(crate) squares: f64,
    pub(crate) kept: usize,
}

impl Trimmed {
    /// There must be at least one value.
    pub(crate) fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        let cut = values.len() / 5;
        let kept = &values[cut..values.len() - cut];
        let pulled_in = || values.iter().map(|value| value.max(kept[0]).min(kept[kept.len() - 1]));
        let centre = pulled_in().sum::<f64>() / values.len() as f64;
        Self {
            mean: kept.iter().sum::<f64>() / kept.len() as f64,
            squares: pulled_in().map(|value| (value - centre).powi(2)).sum(),
            kept: kept.len(),
        }
    }
}

/// The variance that both samples share, and its degrees of freedom.
pub(crate) fn pooled_variance(samples: &Sides<Trimmed>) -> (f64, usize) {
    let freedom = samples.base.kept + samples.new.kept - 2;
    ((samples.base.squares + samples.new.squares) / freedom as f64, freedom)
}

/// The chance that Student's t with `freedom` degrees of freedom, at least one, exceeds `t`.
pub(crate) fn student_tail(t: f64, freedom: usize) -> f64 {
    // For whole degrees of freedom the distribution is a finite series in this angle's cosine.
    let angle = (t / (freedom as f64).sqrt()).atan();
    let (sine, cosine) = angle.sin_cos();
    let is_odd = freedom % 2 == 1;
    let (mut sum, mut term) = (0.0, if is_odd { cosine } else { 1.0 });
    for power in (freedom % 2..freedom.saturating_sub(1)).step_by(2) {
        sum += term;
        term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
    }
    let central = if is_odd { FRAC_2_PI * (angle + sine * sum) } else { sine * sum };
    ((1.0 - central) / 2.0).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_agree_with_the_printed_tables() {
        let table = [(1, 12.706, 0.025), (2, 6.965, 0.01), (5, 4.032, 0.005), (10, 4.144, 0.001)];
        for (freedom, t, tail) in table {
            assert!((student_tail(t, freedom) / tail - 1.0).abs() < 1e-3, "{freedom}");
            assert!((student_tail(-t, freedom) + tail - 1.0).abs() < 1e-4);
        }
    }

    #[test]
    fn one_outlier_in_five_is_ignored() {
        let sample = Trimmed::new([1.0, 2.0, 3.0, 4.0, 900.0]);
        assert_eq!((sample.mean, sample.squares, sample.kept), (3.0, 4.0, 3));
        assert_eq!(middle([1_i64, 900, 2, 4], 4), 3);
        assert_eq!([3, 4, 5].map(|count| middle([-5_i64, 8, 9], count)), [8, 4, 0]);
        assert_eq!(weighted_quartiles([(1.0, 1.0), (2.0, 1.0), (3.0, 6.0)]), [2.0, 3.0, 3.0]);
    }
}
