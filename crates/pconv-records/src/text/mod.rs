//! What the readers share: the lines and cells of a text file, as a spreadsheet may have saved it.

pub(crate) mod cells;
pub(crate) mod lines;
