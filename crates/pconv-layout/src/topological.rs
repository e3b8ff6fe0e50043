//! Topological order.

use pconv_model::Lists;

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
