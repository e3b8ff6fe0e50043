//! Reports and tables as text, Markdown and CSV.
//!
//! A command describes what it has to say once, as a [`Report`], and the writers lay it out. All
//! strings in a report are plain text: each writer escapes them for its own medium.
//!
//! ```
//! use pconv_report::document::{Cell, Column, Report, Table, write_text};
//!
//! let mut table = Table::new([Column::number("Self"), Column::text("Function")]);
//! table.push([Cell::number("1.25 s", 1.25), Cell::text("main")]);
//! let mut report = Report::new("Hot functions");
//! report.table(table);
//!
//! let mut out = Vec::new();
//! write_text(&report, None, &mut out)?;
//! assert_eq!(out, b"Hot functions\n\n  Self  Function\n1.25 s  main\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod csv;
mod markdown;
mod report;
mod table;
mod text;

pub use self::csv::write_csv;
pub(crate) use self::csv::write_csv_rows;
pub use self::markdown::write_markdown;
pub use self::report::{Block, Item, Report};
pub use self::table::{Align, Cell, Column, Number, Shorten, Table};
pub use self::text::{shorten, write_text};
