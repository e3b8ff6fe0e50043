//! Which row of the page's table of functions each function has.

use pconv_model::{FunctionId, SMALLER};

/// What a node of a tree stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Item<'a> {
    /// A row of the table of functions.
    Function(usize),
    Group(&'a str),
}

/// By function, its row. A function that the page has no room for has none.
pub(crate) struct Numbering(Vec<Option<usize>>);

impl Numbering {
    /// Gives each of so many functions the row of its own number.
    pub(crate) fn of_all(functions: usize) -> Self {
        Self((0..functions).map(Some).collect())
    }

    /// Gives rows to the functions that are shown, in their order.
    pub(crate) fn of_shown(is_shown: &[bool]) -> Self {
        let mut rows = 0..;
        Self(is_shown.iter().map(|&is_shown| if is_shown { rows.next() } else { None }).collect())
    }

    /// Also `None` for the function that unfolding adds for untraced time.
    pub(crate) fn row(&self, function: usize) -> Option<usize> {
        *self.0.get(function)?
    }

    /// The functions that have rows, in the order of those.
    pub(crate) fn functions(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&function| self.0[function].is_some())
    }

    /// A function with no row is a group in a tree, so that it still has a box.
    pub(crate) fn item<'a>(&self, function: FunctionId, name: &'a str) -> Item<'a> {
        match self.0.get(function.index()) {
            Some(&Some(row)) => Item::Function(row),
            Some(None) => Item::Group(SMALLER),
            None => Item::Group(name),
        }
    }
}
