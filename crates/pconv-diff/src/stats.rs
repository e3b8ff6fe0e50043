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

/// The median of values with weights, or zero of nothing.
pub(crate) fn weighted_median(values: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let mut values: Vec<(f64, f64)> = values.into_iter().collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|&(_, weight)| weight).sum::<f64>() / 2.0;
    for (value, weight) in values {
        left -= weight;
        if left <= 0.0 {
            return value;
        }
    }
    0.0
}

/// The chance that every new value is above every base value if the sides do not differ, or 1 if
/// they are not so. This is the rank-sum test at its extreme, and assumes nothing of the noise.
pub(crate) fn chance_of_being_apart(values: &Sides<Vec<f64>>) -> f64 {
    let highest_base = values.base.iter().copied().fold(f64::MIN, f64::max);
    if values.new.iter().any(|&value| value <= highest_base) {
        return 1.0;
    }
    let mut chance = 1.0;
    for drawn in 1..=values.new.len() {
        chance *= drawn as f64 / (values.base.len() + drawn) as f64;
    }
    chance
}

/// The standard error of the difference between two sides, which have three values or more in all.
pub(crate) fn standard_error(values: Sides<Vec<f64>>) -> f64 {
    let samples = values.map(Trimmed::new);
    let of_means = 1.0 / samples.base.kept as f64 + 1.0 / samples.new.kept as f64;
    (pooled_variance(&samples).0 * of_means).sqrt()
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
        assert_eq!(weighted_median([(1.0, 1.0), (2.0, 1.0), (3.0, 6.0)]), 3.0);
    }

    #[test]
    fn five_runs_above_five_others_are_one_order_in_252() {
        let base = vec![1.0, 2.0, 3.0, 4.0, 5.0];
        let apart = Sides { base: base.clone(), new: vec![6.0, 7.0, 8.0, 9.0, 90.0] };
        assert!((chance_of_being_apart(&apart) * 252.0 - 1.0).abs() < 1e-9);
        assert_eq!(chance_of_being_apart(&Sides { base, new: vec![5.0, 7.0] }), 1.0);
    }
}
