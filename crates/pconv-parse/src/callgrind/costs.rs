//! From the numbers of a cost line to its source line and its costs.

use pconv_model::Cost;
use pconv_model::Error::Overflow;

use super::header::Layout;
use super::tokens::{HAS_TOO_LARGE, TOO_LARGE};
use crate::{Error, Result};

/// The numbers of a line, and the marks of its [token](super::tokens::Kind::Numbers).
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub(super) numbers: &'a [i64],
    pub(super) marks: u64,
}

impl Row<'_> {
    fn is_marked(self, column: usize) -> bool {
        (self.marks & !HAS_TOO_LARGE) >> column & 1 == 1
    }
}

#[derive(Default)]
pub(super) struct Columns {
    layout: Layout,
    /// The columns are the events in their order, so a line's numbers are its costs as they stand.
    is_plain: bool,
    /// Some writers compress costs as they do positions; then `-5` is no negative cost.
    has_relative_costs: bool,
    /// The last cost line of the chunk before or, once costs are relative, the last of all.
    before: Vec<i64>,
    by_event: Vec<Cost>,
}

impl Columns {
    pub(super) fn set_layout(&mut self, layout: Layout) {
        let is_in_order = layout.columns.iter().copied().eq(0..layout.columns.len());
        self.is_plain = is_in_order && layout.derived.is_empty() && !self.has_relative_costs;
        let events = layout.columns.iter().chain(layout.derived.iter().map(|(event, _)| event));
        self.by_event.resize(events.max().map_or(0, |last| last + 1).max(self.by_event.len()), 0);
        self.layout = layout;
    }

    /// Keeps a chunk's last cost line for the next chunk.
    pub(super) fn remember(&mut self, last: Option<&[i64]>) {
        if let Some(last) = last.filter(|_| !self.has_relative_costs) {
            last.clone_into(&mut self.before);
        }
    }

    /// Whether a row of this many numbers has only positions.
    pub(super) fn lacks_costs(&self, numbers: usize) -> bool {
        numbers <= self.layout.positions
    }

    /// The row's source line, given that of the row before.
    #[inline]
    pub(super) fn line(&self, row: Row<'_>, before: i64) -> i64 {
        let Some(column) = self.layout.line_column else { return 0 };
        match row.numbers.get(column) {
            Some(&step) if step < 0 || row.is_marked(column) => before.saturating_add(step),
            line => line.copied().unwrap_or(before),
        }
    }

    /// The row's costs by event, perhaps without the zeros at the end. Empty if it has none.
    #[inline]
    pub(super) fn costs<'a>(
        &'a mut self,
        row: Row<'a>,
        before: Option<&[i64]>,
    ) -> Result<&'a [Cost]> {
        let Layout { positions, ref columns, .. } = self.layout;
        match row.numbers.get(positions..).filter(|costs| costs.len() <= columns.len()) {
            Some(costs) if self.is_plain && row.marks >> positions == 0 => Ok(costs),
            Some([]) => Ok(&[]),
            Some(_) => self.rearranged(row, before),
            None => Err(wrong_count(row.numbers.len(), &self.layout)),
        }
    }

    fn rearranged(&mut self, row: Row<'_>, before: Option<&[i64]>) -> Result<&[Cost]> {
        let positions = self.layout.positions;
        if !self.has_relative_costs && (positions..row.numbers.len()).any(|n| row.is_marked(n)) {
            self.remember(before);
            (self.has_relative_costs, self.is_plain) = (true, false);
        }
        self.by_event.fill(0);
        self.before.resize(row.numbers.len(), 0);
        for (column, &event) in (positions..row.numbers.len()).zip(&self.layout.columns) {
            let mut cost = row.numbers[column];
            if self.has_relative_costs && (cost < 0 || row.is_marked(column)) {
                cost = cost.saturating_add(self.before[column]);
            }
            if cost.unsigned_abs() >= TOO_LARGE as u64 {
                return Err(Overflow.into());
            }
            self.before[column] = cost;
            let cost = if self.layout.is_negative[column - positions] { -cost } else { cost };
            self.by_event[event] = self.by_event[event].checked_add(cost).ok_or(Overflow)?;
        }
        for (event, terms) in &self.layout.derived {
            let add = |sum: Cost, &(factor, of): &(Cost, usize)| {
                sum.checked_add(factor.checked_mul(*self.by_event.get(of).unwrap_or(&0))?)
            };
            self.by_event[*event] = terms.iter().try_fold(0, add).ok_or(Overflow)?;
        }
        Ok(&self.by_event)
    }
}

#[cold]
fn wrong_count(found: usize, layout: &Layout) -> Error {
    let (positions, events) = (layout.positions, layout.columns.len());
    Error::new(format!(
        "{found} number(s), but the header gives {positions} position(s) and {events} event(s)"
    ))
}
