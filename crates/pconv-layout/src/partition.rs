//! Disjoint sets.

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
