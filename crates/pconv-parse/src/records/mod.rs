//! Readers of run records. A record is often several files, so the caller hands each to a reader.

mod cells;
pub(crate) mod csp;
mod kind;
mod lines;
pub(crate) mod radical;
pub(crate) mod usage;

pub use self::csp::TimingsReader;
pub use self::kind::RecordKind;
pub use self::radical::SessionReader;
pub use self::usage::{Column, join_columns, read_device_log, read_process_names};
