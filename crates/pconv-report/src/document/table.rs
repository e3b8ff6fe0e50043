//! Tables, their columns and their cells.

use std::fmt;

/// Rows of cells under column headings. Every row has one cell per column.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// Starts a table with no rows.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), rows: Vec::new() }
    }

    /// Adds a row. A short row is filled up with empty cells.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let mut row = Vec::with_capacity(self.columns.len());
        row.extend(cells);
        debug_assert!(row.len() <= self.columns.len(), "more cells than columns");
        row.resize(self.columns.len(), Cell::Empty);
        self.rows.push(row);
    }

    /// The table without the columns in which no row has a value.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column] == Cell::Empty) {
                self.columns.remove(column);
                for row in &mut self.rows {
                    row.remove(column);
                }
            }
        }
        self
    }

    /// The columns, left to right.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The rows, top to bottom.
    pub fn rows(&self) -> &[Vec<Cell>] {
        &self.rows
    }
}

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For text.
    Left,
    /// For numbers.
    Right,
}

/// Where a text cell loses characters when the terminal is too narrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shorten {
    /// Nowhere.
    Never,
    /// At its start, which suits paths.
    Start,
    /// At its end.
    End,
    /// Around the part that names a function: first its signature goes, then its outer namespaces.
    Name,
}

/// A column's heading and layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    heading: String,
    align: Align,
    shorten: Shorten,
}

impl Column {
    /// A column aligned to the left, shortened at its end if need be.
    pub fn text(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), align: Align::Left, shorten: Shorten::End }
    }

    /// A column of functions' names.
    pub(crate) fn function(heading: impl Into<String>) -> Self {
        Self::text(heading).shortened(Shorten::Name)
    }

    /// A column aligned to the right and never shortened.
    pub fn number(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), align: Align::Right, shorten: Shorten::Never }
    }

    /// Changes where the column is shortened.
    pub(crate) fn shortened(self, shorten: Shorten) -> Self {
        Self { shorten, ..self }
    }

    /// The heading.
    pub fn heading(&self) -> &str {
        &self.heading
    }

    /// The alignment.
    pub fn align(&self) -> Align {
        self.align
    }

    /// Where the column is shortened.
    pub fn shorten(&self) -> Shorten {
        self.shorten
    }
}

/// One value in a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    /// Unknown, or without meaning in this row.
    #[default]
    Empty,
    /// Plain text.
    Text(String),
    /// A number.
    Number {
        /// What people read, such as `~1.25 s`.
        shown: String,
        /// What programs read.
        raw: Number,
    },
}

impl Cell {
    /// A text cell.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// A number with the form in which people should see it.
    pub fn number(shown: impl Into<String>, raw: impl Into<Number>) -> Self {
        Self::Number { shown: shown.into(), raw: raw.into() }
    }

    /// A number shown as it is, such as a count.
    pub fn plain(raw: impl Into<Number>) -> Self {
        let raw = raw.into();
        Self::Number { shown: raw.to_string(), raw }
    }

    /// The text that people see, not yet escaped.
    pub fn shown(&self) -> &str {
        match self {
            Self::Empty => "",
            Self::Text(shown) | Self::Number { shown, .. } => shown,
        }
    }
}

/// A cell's value at full precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A cost.
    Signed(i64),
    /// A count.
    Unsigned(u64),
    /// Any other value.
    Float(f64),
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
        }
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

macro_rules! number_from_integers {
    ($variant:ident: $($integer:ty),*) => {$(
        impl From<$integer> for Number {
            fn from(value: $integer) -> Self {
                Self::$variant(value as _)
            }
        }
    )*};
}
number_from_integers!(Signed: i32, i64);
number_from_integers!(Unsigned: u32, u64, usize);
