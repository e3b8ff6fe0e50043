//! Repeated runs of one version of a program.

use std::fmt;

use pconv_diff::Sides;

use super::comparison::{CompareOptions, Comparison};
use super::profile::Profile;
use crate::error::{Error, Result};
use crate::idle::Purpose;

/// Runs that are kept apart, so that a comparison can tell a change from noise.
///
/// They are read with [`open`](Self::open), or collected from profiles, which may be filtered first.
#[derive(Clone)]
pub struct Runs {
    pub(super) profiles: Vec<pconv_model::Profile>,
    /// With `None`, the first run's default.
    pub(super) event: Option<String>,
    pub(super) name: String,
    pub(super) warnings: Vec<String>,
}

impl Runs {
    /// The number of runs.
    pub fn len(&self) -> usize {
        self.profiles.len()
    }

    /// Whether there is no run.
    pub fn is_empty(&self) -> bool {
        self.profiles.is_empty()
    }

    /// What the command would have warned of while reading.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Compares these runs, as the base, with those of a new version, as `pconv diff` does.
    pub fn compare(&self, new: &Self, options: &CompareOptions) -> Result<Comparison> {
        let [before, after] = [self, new].map(|side| side.profiles.iter().cloned());
        let runs = pconv_diff::Runs::new(before, after, self.event.as_deref());
        let names = Sides { base: self.name.clone(), new: new.name.clone() };
        Comparison::new(runs.map_err(Error::new)?, names, options)
    }
}

/// The first profile's chosen event is the one that is compared.
impl FromIterator<Profile> for Runs {
    fn from_iter<I: IntoIterator<Item = Profile>>(profiles: I) -> Self {
        let mut runs =
            Self { profiles: Vec::new(), event: None, name: String::new(), warnings: Vec::new() };
        for profile in profiles {
            if runs.is_empty() {
                runs.event = profile.loaded.is_event_named.then(|| profile.event().to_owned());
                runs.name.clone_from(&profile.loaded.name);
            }
            runs.warnings.extend_from_slice(profile.warnings());
            runs.profiles.push((*profile.loaded_for(Purpose::Report).profile).clone());
        }
        runs
    }
}

impl fmt::Debug for Runs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runs")
            .field("name", &self.name)
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
