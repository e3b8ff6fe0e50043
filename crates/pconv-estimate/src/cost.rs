//! Exact arithmetic on costs.

/// An amount of one event. Integers add up exactly, so unfolding loses nothing to rounding.
pub type Cost = i64;

/// A sum that stops at the ends of the range. Only self costs are known not to overflow.
pub(crate) fn saturating_sum(costs: impl IntoIterator<Item = Cost>) -> Cost {
    costs.into_iter().fold(0, Cost::saturating_add)
}

/// The part of `amount` that `weight` has of `whole`, rounded down.
pub(crate) fn part(amount: Cost, weight: Cost, whole: impl Into<i128>) -> Cost {
    (i128::from(amount) * i128::from(weight) / whole.into()) as Cost
}

/// Splits `amount` by the magnitudes of `weights`, or evenly if all are zero. The parts add up.
pub(crate) fn split(amount: Cost, weights: &[Cost]) -> impl Iterator<Item = Cost> {
    let is_even = weights.iter().all(|&weight| weight == 0);
    let weights = weights.iter().map(move |it| if is_even { 1 } else { it.saturating_abs() });
    let mut weight_left: i128 = weights.clone().map(i128::from).sum();
    let mut amount_left = amount;
    weights.map(move |weight| {
        let share = part(amount_left, weight, weight_left.max(1));
        amount_left -= share;
        weight_left -= i128::from(weight);
        share
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_split_add_up() {
        let parts = |amount, weights: &[Cost]| split(amount, weights).collect::<Vec<_>>();
        assert_eq!(parts(10, &[1, 1, 1]), [3, 3, 4]);
        assert_eq!(parts(9, &[2, -1, 0]), [6, 3, 0]);
        assert_eq!(parts(4, &[0, 0]), [2, 2]);
        assert_eq!(parts(Cost::MAX, &[Cost::MAX; 5]).iter().sum::<Cost>(), Cost::MAX);
    }
}
