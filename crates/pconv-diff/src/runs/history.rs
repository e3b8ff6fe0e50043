//! The figures of one function or call through many runs, in about ten bytes a run.

use pconv_model::Figure;
use smallvec::SmallVec;

use crate::Figures;

const IS_EXACT: u64 = 1;
const HAS_CALLS: u64 = 2;
const IS_SELF_EXACT: u64 = 4;
const FLAG_BITS: u32 = 3;

/// LEB128 numbers: for each run that has the function, the run's number with the flags above, the
/// self cost, the total and the calls. One run's usually fit without an allocation.
#[derive(Default)]
pub(super) struct History(SmallVec<[u8; 16]>);

impl History {
    pub(super) fn push(&mut self, run: usize, figures: Figures) {
        let mut head = (run as u64) << FLAG_BITS;
        if figures.total.exact {
            head |= IS_EXACT;
        }
        if figures.is_self_exact {
            head |= IS_SELF_EXACT;
        }
        if figures.calls.is_some() {
            head |= HAS_CALLS;
        }
        // Four numbers of at most ten bytes. Growing the list byte by byte would be much slower.
        let mut entry = [0; 40];
        let bytes = &mut &mut entry[..];
        leb128::write::unsigned(bytes, head)
            .and_then(|_| leb128::write::signed(bytes, figures.self_cost))
            .and_then(|_| leb128::write::signed(bytes, figures.total.cost))
            .and_then(|_| leb128::write::unsigned(bytes, figures.calls.unwrap_or(0)))
            .expect("the entry has room");
        let unused = bytes.len();
        self.0.extend_from_slice(&entry[..entry.len() - unused]);
    }

    /// The runs that have the function, in order, each with its figures.
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, Figures)> + '_ {
        let mut bytes = &self.0[..];
        std::iter::from_fn(move || {
            if bytes.is_empty() {
                return None;
            }
            let head = leb128::read::unsigned(&mut bytes).ok()?;
            let self_cost = leb128::read::signed(&mut bytes).ok()?;
            let cost = leb128::read::signed(&mut bytes).ok()?;
            let calls = leb128::read::unsigned(&mut bytes).ok()?;
            let total = Figure { cost, exact: head & IS_EXACT != 0 };
            let calls = (head & HAS_CALLS != 0).then_some(calls);
            Some((
                (head >> FLAG_BITS) as usize,
                Figures { self_cost, is_self_exact: head & IS_SELF_EXACT != 0, total, calls },
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use pconv_model::Cost;

    use super::*;

    #[test]
    fn extreme_figures_read_back() {
        let rows = [
            (
                0,
                Figures {
                    self_cost: Cost::MIN,
                    is_self_exact: true,
                    total: Figure::exact(-1),
                    calls: None,
                },
            ),
            (
                9,
                Figures {
                    self_cost: 0,
                    is_self_exact: false,
                    total: Figure::estimate(Cost::MAX),
                    calls: Some(0),
                },
            ),
            (
                70_000,
                Figures {
                    self_cost: 64,
                    is_self_exact: true,
                    total: Figure::exact(128),
                    calls: Some(u64::MAX),
                },
            ),
        ];
        let mut history = History::default();
        for (run, figures) in rows {
            history.push(run, figures);
        }
        assert_eq!(history.iter().collect::<Vec<_>>(), rows);
    }
}
