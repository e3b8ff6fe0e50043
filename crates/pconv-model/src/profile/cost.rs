//! Costs, and exact arithmetic on them.

use crate::Error;

/// An amount of one event, in fixed point: [`Event::decimals`](crate::Event::decimals) places.
///
/// Integers add exactly and in any order, which is what makes merging associative and output
/// independent of the number of threads.
pub type Cost = i64;

/// A total, and whether the input determines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Figure {
    /// The amount.
    pub cost: Cost,
    /// False for an estimate.
    pub exact: bool,
}

impl Figure {
    /// A total that the input determines.
    pub fn exact(cost: Cost) -> Self {
        Self { cost, exact: true }
    }

    /// A total that the input only suggests.
    pub fn estimate(cost: Cost) -> Self {
        Self { cost, exact: false }
    }

    /// What stands before the figure in every label: `~` for an estimate.
    pub fn mark(self) -> &'static str {
        if self.exact { "" } else { "~" }
    }
}

impl Default for Figure {
    fn default() -> Self {
        Self::exact(0)
    }
}

/// Adds `cost` to a row of a column that grows on demand.
#[inline]
pub(crate) fn add_at(column: &mut Vec<Cost>, row: usize, cost: Cost) -> Result<(), Error> {
    if row == column.len() {
        column.push(cost);
        return Ok(());
    }
    let cell = grown(column, row);
    let Some(sum) = cell.checked_add(cost) else { return Err(Error::Overflow) };
    *cell = sum;
    Ok(())
}

/// A row of a column that grows on demand.
#[inline]
pub(crate) fn grown<T: Clone + Default>(column: &mut Vec<T>, row: usize) -> &mut T {
    while row >= column.len() {
        column.push(T::default());
    }
    &mut column[row]
}

/// Refuses a column whose magnitudes overflow, so that every partial sum of it is safe.
pub(crate) fn check_sum(column: &[Cost]) -> Result<(), Error> {
    let magnitude: u128 = column.iter().map(|cost| u128::from(cost.unsigned_abs())).sum();
    Cost::try_from(magnitude).map(drop).map_err(|_| Error::Overflow)
}

/// The sum of two counts, unknown if either is.
#[inline]
pub(crate) fn add_counts(a: Option<u64>, b: Option<u64>) -> Result<Option<u64>, Error> {
    let Some((a, b)) = a.zip(b) else { return Ok(None) };
    let Some(sum) = a.checked_add(b) else { return Err(Error::Overflow) };
    Ok(Some(sum))
}

/// `amount × share / whole`, rounded down.
pub(crate) fn part(amount: Cost, share: Cost, whole: Cost) -> Cost {
    match amount.checked_mul(share) {
        Some(product) => product / whole,
        None => (i128::from(amount) * i128::from(share) / i128::from(whole)) as Cost,
    }
}

/// Splits `amount` in proportion to `weights`, into parts that add up to it exactly.
///
/// Weights count by magnitude. If all are zero the parts are equal.
pub fn apportion(amount: Cost, weights: &[Cost]) -> impl Iterator<Item = Cost> {
    let sum: u128 = weights.iter().map(|weight| u128::from(weight.unsigned_abs())).sum();
    // Dropping low bits keeps `amount * seen` inside 128 bits.
    let shift = (128 - sum.leading_zeros()).saturating_sub(63);
    let whole = if sum == 0 { weights.len() as i128 } else { (sum >> shift) as i128 };
    let (mut seen, mut given) = (0, 0);
    weights.iter().map(move |weight| {
        seen += if sum == 0 { 1 } else { u128::from(weight.unsigned_abs()) };
        let part = (seen >> shift) as i128;
        // Mostly the weights add up to the amount already, and a 128-bit division is slow.
        let due =
            if whole == amount.into() { part } else { i128::from(amount) * part / whole } as Cost;
        due - std::mem::replace(&mut given, due)
    })
}

/// Adds `amount` to `costs`, in proportion to `room` and to none more than its room. A negative
/// amount takes away. Gives what is left of it.
pub(crate) fn shift(costs: &mut [Cost], amount: Cost, room: impl Fn(usize, Cost) -> Cost) -> Cost {
    if amount == 0 {
        return 0;
    }
    let room: Vec<Cost> =
        costs.iter().enumerate().map(|(it, &cost)| room(it, cost).max(0)).collect();
    let all = room.iter().fold(0, |sum: Cost, &room| sum.saturating_add(room));
    let shifted = amount.abs().min(all);
    for (cost, part) in costs.iter_mut().zip(apportion(shifted, &room)) {
        *cost += amount.signum() * part;
    }
    amount - amount.signum() * shifted
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(amount: Cost, weights: &[Cost]) -> Vec<Cost> {
        apportion(amount, weights).collect()
    }

    #[test]
    fn parts_add_up() {
        assert_eq!(parts(10, &[1, 1, 1]), [3, 3, 4]);
        assert_eq!(parts(-9, &[2, 0, -1]), [-6, 0, -3]);
        assert_eq!(parts(4, &[0, 0]), [2, 2]);
        assert_eq!(parts(Cost::MAX, &[Cost::MAX; 5]).iter().sum::<Cost>(), Cost::MAX);
    }
}
