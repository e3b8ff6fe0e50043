//! From paths to a profile, a series of runs or a run record.

pub(crate) mod load;
pub(crate) mod loaded;
pub(crate) mod logs;
pub(crate) mod opener;
pub(crate) mod options;
mod perf_script;
pub(crate) mod record_reader;
pub(crate) mod records;
mod resolver;
pub(crate) mod runs;
pub(crate) mod source_files;
mod source_paths;
pub(crate) mod usage_files;
