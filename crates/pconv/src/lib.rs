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
//! The crates named `pconv-*` are parts of this one, and promise no stable interface. The
//! default feature `cli` builds the command; a program that needs only the library turns it off.

// Run records and some reports are reached only from the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

mod api;
#[cfg(feature = "cli")]
#[doc(hidden)]
#[path = "bin/pconv/cli.rs"]
pub mod cli;
mod error;
mod format;
mod host;
mod input;
mod output;
pub mod records;
mod render;
mod transform;

pub use crate::api::builder::ProfileBuilder;
pub use crate::api::cause::Cause;
pub use crate::api::change::Change;
pub use crate::api::comparison::{CompareOptions, Comparison, Regression, Verdict};
pub use crate::api::frame::Frame;
pub use crate::api::function::{Call, Function, Origin};
pub use crate::api::line::Line;
pub use crate::api::profile::Profile;
pub use crate::api::runs::Runs;
pub use crate::api::stack::Stack;
pub use crate::error::{Error, ErrorKind, Result};
pub use crate::format::Format;
pub use crate::input::options::ReadOptions;
pub use crate::transform::GroupBy;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Guide;
