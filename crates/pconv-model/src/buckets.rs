//! Rows grouped by a small number, in linear time and two allocations.

/// The row numbers of a table, bucket by bucket, and in their old order within each.
#[derive(Clone, Debug)]
pub struct Buckets {
    rows: Vec<u32>,
    /// Where each bucket starts, and then where the last ends.
    starts: Vec<u32>,
}

impl Buckets {
    /// Groups rows, given each one's bucket, which is less than `count`.
    pub fn new(count: usize, buckets: impl Iterator<Item = usize> + Clone) -> Self {
        // While rows are placed, `starts[bucket + 1]` moves from the bucket's start to its end.
        let mut starts = vec![0_u32; count + 2];
        buckets.clone().for_each(|bucket| starts[bucket + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut rows = vec![0; total as usize];
        for (bucket, row) in buckets.zip(0..) {
            rows[starts[bucket + 1] as usize] = row;
            starts[bucket + 1] += 1;
        }
        starts.pop();
        Self { rows, starts }
    }

    /// The rows of a bucket.
    #[inline]
    pub fn get(&self, bucket: usize) -> &[u32] {
        &self.rows[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }

    /// Every row, by bucket and then by `key`.
    pub(crate) fn into_sorted_by<K: Ord>(mut self, key: impl Fn(u32) -> K) -> Vec<u32> {
        for ends in self.starts.windows(2) {
            self.rows[ends[0] as usize..ends[1] as usize].sort_unstable_by_key(|&row| key(row));
        }
        self.rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_keep_their_order_until_sorted() {
        let buckets = Buckets::new(4, [2, 0, 2, 2, 0].into_iter());
        let rows: Vec<_> = (0..4).map(|bucket| buckets.get(bucket)).collect();
        assert_eq!(rows, [&[1, 4][..], &[], &[0, 2, 3], &[]]);
        assert_eq!(buckets.into_sorted_by(std::cmp::Reverse), [4, 1, 3, 2, 0]);
    }
}
