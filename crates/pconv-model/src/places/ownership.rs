//! What a profile's header keeps about the origins of its functions.

use std::sync::Arc;

use super::package::{Origin, Package};
use super::survey::Survey;
use crate::Pattern;

/// What decides the origins of a profile's functions, besides the functions themselves. It is part
/// of the header, so every transform hands it on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ownership {
    /// Shortest first.
    pub(super) overrules: Vec<(Pattern, Origin)>,
    /// Taken before any filter, which might remove the entry point that the survey goes by.
    pub(super) survey: Option<Arc<Survey>>,
}

impl Ownership {
    /// The same patterns, for a profile with other functions.
    pub fn without_survey(&self) -> Self {
        Self { overrules: self.overrules.clone(), survey: None }
    }

    /// For a profile whose functions are these packages themselves.
    pub(crate) fn of_groups(packages: &[Package]) -> Self {
        Self { overrules: Vec::new(), survey: Some(Arc::new(Survey::of_groups(packages))) }
    }
}
