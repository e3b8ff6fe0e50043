//! Ranges of addresses, where a later one replaces what it covers.

use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone)]
pub(crate) struct Ranges<T: Copy> {
    /// The end and the value, by start. No two overlap.
    by_start: BTreeMap<u64, (u64, T)>,
}

impl<T: Copy> Default for Ranges<T> {
    fn default() -> Self {
        Self { by_start: BTreeMap::new() }
    }
}

impl<T: Copy> Ranges<T> {
    pub(crate) fn insert(&mut self, range: Range<u64>, value: T) {
        if range.is_empty() {
            return;
        }
        self.split_at(range.start);
        self.split_at(range.end);
        while let Some((&covered, _)) = self.by_start.range(range.clone()).next() {
            self.by_start.remove(&covered);
        }
        self.by_start.insert(range.start, (range.end, value));
    }

    fn split_at(&mut self, address: u64) {
        if let Some((_, (end, value))) = self.by_start.range_mut(..address).next_back()
            && *end > address
        {
            let upper = (*end, *value);
            *end = address;
            self.by_start.insert(address, upper);
        }
    }

    /// The range that holds an address, and its value.
    pub(crate) fn get(&self, address: u64) -> Option<(Range<u64>, T)> {
        let (&start, &(end, value)) = self.by_start.range(..=address).next_back()?;
        (address < end).then_some((start..end, value))
    }

    pub(crate) fn len(&self) -> usize {
        self.by_start.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Range<u64>, &T)> {
        self.by_start.iter().map(|(&start, (end, value))| (start..*end, value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_range_replaces_only_what_it_covers() {
        let mut ranges = Ranges::default();
        for (range, name) in [(0..8, 'a'), (2..4, 'b'), (5..6, 'c'), (3..7, 'd'), (9..10, 'e')] {
            ranges.insert(range, name);
        }
        let names: String = (0..11).map(|at| ranges.get(at).map_or('.', |it| it.1)).collect();
        assert_eq!(names, "aabdddda.e.");
        ranges.insert(9..10, 'f');
        assert_eq!(ranges.get(9), Some((9..10, 'f')));
    }
}
