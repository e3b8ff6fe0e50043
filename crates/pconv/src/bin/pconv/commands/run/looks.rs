//! When a comparison looks at its runs, and how sure it must be each time.
//!
//! Each look is a chance for noise to fail the gate. So the risk that `--confidence` allows is shared
//! out among the looks: half for the first, which settles most comparisons, and the rest evenly.

/// One look at the runs so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Look {
    /// The runs of each side by then.
    pub(super) runs: u32,
    /// In percent.
    pub(super) confidence: f64,
}

/// The looks from `first` to `most` runs. Each has two fifths more, so that they stay few.
pub(super) fn schedule(first: u32, most: u32, confidence: f64) -> Vec<Look> {
    let mut counts = vec![first];
    while let Some(&runs) = counts.last().filter(|&&runs| runs < most) {
        counts.push((runs * 7).div_ceil(5).min(most));
    }
    let later_looks = counts.len() - 1;
    let look = |(index, &runs): (usize, &u32)| {
        let share = match index {
            _ if later_looks == 0 => 1.0,
            0 => 0.5,
            _ => 0.5 / later_looks as f64,
        };
        Look { runs, confidence: 100.0 - share * (100.0 - confidence) }
    };
    counts.iter().enumerate().map(look).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_risks_of_all_looks_add_up_to_the_one_allowed() {
        for (first, most) in [(5, 20), (1, 20), (5, 5), (5, 6), (3, 500)] {
            let looks = schedule(first, most, 95.0);
            let risk: f64 = looks.iter().map(|look| 100.0 - look.confidence).sum();
            assert!((risk - 5.0).abs() < 1e-9, "{looks:?}");
            assert_eq!((looks[0].runs, looks[looks.len() - 1].runs), (first, most));
        }
        let runs: Vec<u32> = schedule(5, 20, 95.0).iter().map(|look| look.runs).collect();
        assert_eq!(runs, [5, 7, 10, 14, 20]);
    }
}
