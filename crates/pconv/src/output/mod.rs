//! From `-t` and `-o` to files that are written whole or not at all.

mod format;
mod interrupt;
mod plan;
mod sink;
mod target;

pub(crate) use self::format::OutputFormat;
#[cfg(target_os = "linux")]
pub(crate) use self::interrupt::not_ignored;
pub(crate) use self::plan::{OutputArgs, Outputs, positive};
pub(crate) use self::target::Target;
