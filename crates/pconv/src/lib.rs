//! Converts, draws and compares performance profiles.
//!
//! This is the library behind the `pconv` command. It reads every format that the command does,
//! finding it from the content, and its numbers mean the same.
//!
//! ```
//! use pconv::{Format, Profile};
//!
//! let base = Profile::read("main;parse;lex 30\nmain;draw 70\n".as_bytes())?;
//! let new = Profile::read("main;parse;lex 60\nmain;draw 70\n".as_bytes())?;
//!
//! let changes = base.compare(&new)?;
//! assert_eq!((changes[0].name(), changes[0].self_change()), ("lex", 30.0));
//!
//! let mut stacks = Vec::new();
//! new.focus("parse")?.hide("lex")?.write(Format::Collapsed, &mut stacks)?;
//! assert_eq!(stacks, b"main;parse 60\n");
//! # Ok::<(), pconv::Error>(())
//! ```
//!
//! The crates named `pconv-*` are parts of this one, and promise no stable interface.

mod api;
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

pub use crate::api::{Change, Error, Format, Function, Profile, Result};
