//! Converts, draws and compares performance profiles.

mod archive;
#[doc(hidden)]
pub mod cli;
mod commands;
mod input;
mod listing;
mod messages;
mod output;
mod records;
mod render;
mod source_files;
mod status;
