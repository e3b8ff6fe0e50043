//! One module for each report that the command has.

pub(crate) mod annotate;
pub(crate) mod budget;
pub(crate) mod formats;
pub(crate) mod function_list;
pub(crate) mod summary;
pub(crate) mod top;
pub(crate) mod tree;
pub(crate) mod trend;
