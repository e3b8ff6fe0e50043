//! Many short lists in one allocation.

use std::ops::Index;

/// A list of values for each key below some count.
pub(crate) struct Lists<T> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Groups `(key, value)` pairs by key, keeping their order.
    pub(crate) fn new(keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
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
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, key: usize) -> &[T] {
        &self.values[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

/// Orders `0..count` so that every `(before, after)` pair is respected. The pairs must not form
/// a cycle.
pub(crate) fn topological_order(
    count: usize,
    pairs: impl Iterator<Item = (usize, usize)> + Clone,
) -> Vec<usize> {
    let mut waiting = vec![0u32; count];
    pairs.clone().for_each(|(_, after)| waiting[after] += 1);
    let successors = Lists::new(count, pairs);
    let mut order: Vec<usize> = (0..count).filter(|&item| waiting[item] == 0).collect();
    let mut done = 0;
    while let Some(&item) = order.get(done) {
        done += 1;
        for &next in &successors[item] {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                order.push(next);
            }
        }
    }
    debug_assert_eq!(order.len(), count, "the pairs form a cycle");
    order
}

/// Sets that can be joined. A set is named by its least member.
pub(crate) struct Partition(Vec<usize>);

impl Partition {
    pub(crate) fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub(crate) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// The name of each member's set.
    pub(crate) fn into_names(mut self) -> Vec<usize> {
        (0..self.0.len()).map(|member| self.find(member)).collect()
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }
}
