//! Many short lists in two allocations, grouped in linear time.

use std::ops::Index;

/// A list of values for each key below some count.
#[derive(Clone, Debug)]
pub struct Lists<T> {
    /// Where each list starts, and then where the last ends.
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Groups `(key, value)` pairs by key, keeping their order.
    pub fn new(keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        // While values are placed, `starts[key + 1]` moves from the start of its list to the end.
        let mut starts = vec![0u32; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut values = vec![T::default(); starts[keys + 1] as usize];
        pairs.for_each(|(key, value)| {
            values[starts[key + 1] as usize] = value;
            starts[key + 1] += 1;
        });
        starts.pop();
        Self { starts, values }
    }

    /// Every value, list by list, and by `order` within each.
    pub(crate) fn into_sorted_by<K: Ord>(mut self, order: impl Fn(T) -> K) -> Vec<T> {
        for ends in self.starts.windows(2) {
            self.values[ends[0] as usize..ends[1] as usize].sort_unstable_by_key(|&it| order(it));
        }
        self.values
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, key: usize) -> &[T] {
        &self.values[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_their_order_until_sorted() {
        let lists = Lists::new(4, [2, 0, 2, 2, 0].into_iter().zip(0..));
        let values: Vec<_> = (0..4).map(|key| &lists[key]).collect();
        assert_eq!(values, [&[1, 4][..], &[], &[0, 2, 3], &[]]);
        assert_eq!(lists.into_sorted_by(std::cmp::Reverse), [4, 1, 3, 2, 0]);
    }
}
