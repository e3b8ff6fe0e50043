//! Fewer points for the same picture.

/// The indices of the points worth drawing, given in pixels from left to right: the first, lowest,
/// highest and last of each column of pixels. No peak is lost.
pub(super) fn visible(points: &[(f64, f64)]) -> Vec<usize> {
    let mut kept = Vec::new();
    let mut first = 0;
    for column in points.chunk_by(|a, b| a.0.floor() == b.0.floor()) {
        let indices = first..first + column.len();
        let by_height = |a: &usize, b: &usize| points[*a].1.total_cmp(&points[*b].1);
        let lowest = indices.clone().min_by(by_height).unwrap_or(first);
        let highest = indices.clone().max_by(by_height).unwrap_or(first);
        kept.extend([first, lowest.min(highest), lowest.max(highest), indices.end - 1]);
        first = indices.end;
    }
    kept.dedup();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_ends_and_extremes_of_each_column() {
        let heights = [5.0, 6.0, 9.0, 4.0, 1.0, 3.0, 2.0];
        let mut points: Vec<_> = heights.iter().map(|&y| (0.5, y)).collect();
        points.push((1.5, 7.0));
        assert_eq!(visible(&points), [0, 2, 4, 6, 7]);
    }
}
