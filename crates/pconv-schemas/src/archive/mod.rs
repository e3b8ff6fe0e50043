//! pconv's JSON: the stable form for scripts and archives.
//!
//! Its reader and writer share a module, so that the schema is stated once. Every released schema
//! must stay readable; `fixtures/archive` has a file of each.

mod evidence;
mod read;
mod samples;
mod schema;
mod write;

pub use self::read::{Error, read};
pub use self::write::{number, write};
