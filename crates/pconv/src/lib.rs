//! Converts, draws and compares performance profiles.
//!
//! The `pconv` command is built on this library and nothing else, so the two read the same formats
//! and give the same figures, reports and pictures.
//!
//! # A tour
//!
//! - A [`Profile`] is read from a file or stream, in any format that pconv knows, or made with a
//!   [`ProfileBuilder`]. [`ReadOptions`] has the command's flags for reading and filtering. A
//!   profile lists its [`Function`]s, [`Call`]s, [`Stack`]s and [`Line`]s, and gives filtered copies.
//! - Its reports are the [`Summary`], the [`Tree`], the [`Top`] functions, the [`Annotation`] of its
//!   source, and the [`BudgetCheck`] against a [`Budget`]. Each gives its [`figures`] as plain data.
//! - Several [`Runs`] of two versions make a [`Comparison`], which can act as a gate. A [`Trend`]
//!   follows a series of runs.
//! - Profiles, comparisons and reports all implement [`Report`], which writes them in a [`Format`].
//!   [`DrawOptions`] says how pictures are pruned and drawn.
//!
//! A program that does what the command does has a few more. [`OutputOptions`] checks several
//! outputs and writes them whole or not at all. [`Needs`] lets the reader skip what those do not
//! use. A [`Session`] collects messages and keeps outputs from replacing inputs, and its
//! [`Observer`] hears of progress. A [`LivePage`] is the page of a server, which keeps an
//! [`Unfiltered`] profile to apply the filters that it is asked for.
//!
//! Run records, which are not call graphs, have their own module, [`records`]. [`recorders`] has the
//! commands that record a profile.
//!
//! # Example
//!
//! ```
//! use pconv::{Format, Profile, Report, TopOptions};
//!
//! let base = Profile::read("main;parse;lex 30\nmain;draw 70\n".as_bytes())?;
//! let new = Profile::read("main;parse;lex 60\nmain;draw 70\n".as_bytes())?;
//!
//! let top = new.top(&TopOptions::new().limit(1));
//! println!("{}", top.text()?);
//! assert_eq!(top.figures()?.functions[0].function.name, "draw");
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

mod api;
mod error;
mod format;
mod idle;
mod input;
mod needs;
mod observer;
mod output;
pub mod records;
mod render;
mod session;
mod transform;

pub use pconv_model::recorders;
pub use pconv_report::Level;
pub use pconv_style::{Colormap, Measure, printable, shorten};

pub use crate::api::builder::ProfileBuilder;
pub use crate::api::cause::Cause;
pub use crate::api::change::Change;
pub use crate::api::comparison::{CompareOptions, Comparison, Regression, Verdict};
pub use crate::api::figures;
pub use crate::api::frame::Frame;
pub use crate::api::function::{Call, Function, Origin};
pub use crate::api::line::Line;
pub use crate::api::live::{LivePage, Snapshot};
pub use crate::api::profile::Profile;
pub use crate::api::report::Report;
pub use crate::api::reports::annotate::{AnnotateOptions, Annotation};
pub use crate::api::reports::budget::{Budget, BudgetCheck};
pub use crate::api::reports::formats::FormatList;
pub use crate::api::reports::function_list::FunctionList;
pub use crate::api::reports::summary::Summary;
pub use crate::api::reports::top::{Top, TopOptions};
pub use crate::api::reports::tree::{Tree, TreeOptions};
pub use crate::api::reports::trend::Trend;
pub use crate::api::runs::Runs;
pub use crate::api::samples::Part;
pub use crate::api::stack::Stack;
pub use crate::api::unfiltered::Unfiltered;
pub use crate::error::{Error, ErrorKind, Result};
pub use crate::format::Format;
pub use crate::input::options::ReadOptions;
pub use crate::needs::Needs;
pub use crate::observer::Observer;
pub use crate::output::plan::{OutputOptions, Outputs};
pub use crate::render::options::DrawOptions;
pub use crate::session::Session;
pub use crate::transform::GroupBy;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Guide;
