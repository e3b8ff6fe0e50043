//! From paths to a profile, a series of runs or a run record.

pub(crate) mod load;
pub(crate) mod logs;
pub(crate) mod opener;
pub(crate) mod options;
pub(crate) mod record_reader;
pub(crate) mod records;
pub(crate) mod runs;
pub(crate) mod source_files;
pub(crate) mod usage_files;
