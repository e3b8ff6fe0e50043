//! Columns of costs, and how the page writes a cost.

use pconv_model::{Cost, Event, Figure};
use serde::Serialize;

/// A column of costs. A row has none if, say, its function is not on this side of a comparison.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Costs {
    cost: Vec<Option<Cost>>,
    /// By row, `~` for an estimate or else a space. It ends with the last estimate.
    marks: String,
}

impl Costs {
    pub(crate) fn push(&mut self, figure: Option<Figure>) {
        if figure.is_some_and(|it| !it.exact) {
            self.marks += &" ".repeat(self.cost.len() - self.marks.len());
            self.marks.push('~');
        }
        self.cost.push(figure.map(|it| it.cost));
    }
}

impl<F: Into<Option<Figure>>> FromIterator<F> for Costs {
    fn from_iter<I: IntoIterator<Item = F>>(figures: I) -> Self {
        let mut costs = Self::default();
        for figure in figures {
            costs.push(figure.into());
        }
        costs
    }
}

/// Empties a column that has only zeros, or only `None`, to save its room.
pub(crate) fn unless_blank<T: Default + PartialEq>(column: Vec<T>) -> Vec<T> {
    if column.iter().all(|value| *value == T::default()) { Vec::new() } else { column }
}

/// A cost is written as `cost * factor / divisor`, in the first of `sizes` that fits.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Scale {
    divisor: Cost,
    factor: u64,
    sizes: Vec<(u64, &'static str)>,
    zero: String,
}

impl Scale {
    pub(crate) fn of(event: &Event) -> Self {
        let (factor, sizes) = event.unit.sizes();
        let zero = event.show_short(0);
        Self { divisor: event.costs_per_unit(), factor, sizes: sizes.to_vec(), zero }
    }
}
