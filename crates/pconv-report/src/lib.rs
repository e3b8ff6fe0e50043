//! What pconv's commands have to say: their tables, sentences and charts. No files and no flags.
//!
//! Each command has a module here with a type that is [`Reportable`]. The [`document`] module lays
//! a report out as text, Markdown or CSV.

pub mod annotate;
pub mod caption;
pub mod cells;
pub mod check;
pub mod diff;
pub mod document;
pub mod formats;
pub mod function_list;
mod health;
pub mod json;
mod level;
mod reportable;
mod shell;
mod source_file;
pub mod summary;
pub mod top;
pub mod tree;
pub mod trend;
pub mod words;

pub use crate::level::Level;
pub use crate::reportable::{Reportable, Request};
pub use crate::source_file::{SourceFile, short_files_warning};
