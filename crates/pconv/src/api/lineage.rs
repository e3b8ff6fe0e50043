//! Follows functions from one version of a page to the next, so that a selection outlasts an edit.

use std::collections::{HashMap, VecDeque};

use pconv_diff::{Comparison, Options, Runs};
use pconv_model::Profile;

/// A browser asks twice a second, or once a minute from a hidden tab. One that is further behind
/// finds its selection by name alone.
const KEPT_VERSIONS: usize = 3;

/// By function of one version, its number in another.
type Successors = Vec<Option<u32>>;

#[derive(Default)]
pub(super) struct Lineage {
    /// The latest version, with a profile whose functions are numbered as in its page.
    latest: Option<(String, Profile)>,
    /// From each earlier version to the latest, oldest first.
    earlier: VecDeque<(String, Successors)>,
}

impl Lineage {
    pub(super) fn advance(&mut self, version: &str, profile: Profile) {
        if let Some((previous, old)) = self.latest.take().filter(|(it, _)| it != version) {
            let step = successors(&old, &profile);
            for function in self.earlier.iter_mut().flat_map(|(_, successors)| successors) {
                *function = function.and_then(|it| step[it as usize]);
            }
            self.earlier.push_back((previous, step));
            if self.earlier.len() > KEPT_VERSIONS {
                self.earlier.pop_front();
            }
        }
        self.latest = Some((version.to_owned(), profile));
    }

    pub(super) fn successors(&self) -> impl Iterator<Item = (String, Successors)> {
        self.earlier.iter().cloned()
    }
}

/// Matches as `pconv diff` does. Profiles that it cannot compare have nothing in common.
fn successors(old: &Profile, new: &Profile) -> Successors {
    let numbers = |profile| -> HashMap<_, _> {
        let symbols = Profile::symbols(profile);
        symbols.function_ids().map(|id| (symbols.identity(id), id.index())).collect()
    };
    let mut successors = vec![None; old.symbols().function_count()];
    let Ok(runs) = Runs::new([old.clone()], [new.clone()], None) else {
        return successors;
    };
    let comparison = Comparison::new(&runs, &Options::default());
    let in_old = numbers(old);
    let in_new = numbers(new);
    for (index, change) in comparison.changes().iter().enumerate() {
        let before = comparison.base_identity(index).and_then(|it| in_old.get(&it));
        let after = change.figures.new.and_then(|_| in_new.get(&change.identity));
        if let (Some(&before), Some(&after)) = (before, after) {
            successors[before] = Some(after as u32);
        }
    }
    successors
}
