//! From paths to a profile or a series of runs.

mod inputs;
mod jvm_sources;
pub(crate) mod load;
pub(crate) mod loaded;
mod opened;
pub(crate) mod opener;
pub(crate) mod options;
mod perf_script;
pub(crate) mod record_host;
mod resolver;
mod runs;
mod script_files;
pub(crate) mod source_files;
mod source_paths;
pub(crate) mod steps;
mod warnings;
