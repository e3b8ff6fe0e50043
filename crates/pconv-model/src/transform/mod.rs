//! The steps from one profile to another: merging, filters, groups and renaming.

pub(crate) mod by_line;
pub(crate) mod by_package;
pub(crate) mod calls;
mod cut_stacks;
pub(crate) mod filter;
pub(crate) mod group;
mod idle;
mod largest;
pub(crate) mod mean;
pub(crate) mod merge;
pub(crate) mod normalize;
pub(crate) mod own_paths;
pub(crate) mod path_map;
pub(crate) mod recursion;
pub(crate) mod rename;
pub(crate) mod separate;
