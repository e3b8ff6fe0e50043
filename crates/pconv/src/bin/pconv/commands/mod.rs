//! One module a subcommand, each with its `Args` and its `run`.

pub(crate) mod annotate;
pub(crate) mod check;
mod comparing;
pub(crate) mod completions;
pub(crate) mod convert;
mod convert_each;
pub(crate) mod diff;
pub(crate) mod durations;
pub(crate) mod formats;
pub(crate) mod monitor;
pub(crate) mod run;
pub(crate) mod serve;
pub(crate) mod summary;
pub(crate) mod timings;
pub(crate) mod top;
pub(crate) mod tree;
pub(crate) mod trend;
pub(crate) mod usage;
