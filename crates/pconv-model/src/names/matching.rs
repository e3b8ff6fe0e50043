//! The functions of a profile that a pattern matches.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::{Error, FunctionId, Packages, Pattern, Profile};

/// Fewer functions are matched sooner than another thread would wake up.
const FUNCTIONS_OF_A_THREAD: usize = 4_096;

impl Pattern {
    /// Whether the pattern matches a function. Whether the names that reports print count depends
    /// on the profile's other functions, so callers outside the model [select](Self::select).
    pub(crate) fn matches(&self, profile: &Profile, function: FunctionId) -> bool {
        let identity = profile.symbols.identity(function);
        if !self.may_match_name(identity.name) {
            return self.matches_printed(identity);
        }
        let mut paths = identity.file.into_iter().chain(identity.object);
        self.matches_text(identity.name)
            || self.matches_text(&profile.label(function))
            || paths.any(|path| self.matches_place(path, identity.name))
            || self.matches_printed(identity)
    }

    /// The functions that the pattern matches by their recorded names and places. If there are none,
    /// those that it matches as reports print them. So `parse` never means `json::parse` in a profile
    /// that has a plain `parse`. If there are still none, those of the packages that it names.
    pub fn functions(&self, profile: &Profile) -> Vec<FunctionId> {
        let matching = |pattern: &Self| -> Vec<FunctionId> {
            let all = (0..profile.symbols.function_count()).into_par_iter();
            let all = all.with_min_len(FUNCTIONS_OF_A_THREAD).map(FunctionId::from_index);
            all.filter(|&it| pattern.matches(profile, it)).collect()
        };
        let as_recorded = matching(self);
        if !as_recorded.is_empty() {
            return as_recorded;
        }
        let as_printed = if self.is_of_packages() { Vec::new() } else { matching(&self.widened()) };
        if as_printed.is_empty() { self.functions_of_packages(profile) } else { as_printed }
    }

    fn functions_of_packages(&self, profile: &Profile) -> Vec<FunctionId> {
        let packages = Packages::of(profile);
        let is_named: Vec<bool> =
            packages.all().iter().map(|package| self.matches_package(&package.name)).collect();
        profile.symbols.function_ids().filter(|&it| is_named[packages.index(it)]).collect()
    }

    /// By function, whether any of the patterns matches it. Each pattern must match something.
    pub fn select(patterns: &[Self], profile: &Profile) -> Result<Vec<bool>, Error> {
        let mut selected = vec![false; profile.symbols.function_count()];
        for pattern in patterns {
            let functions = pattern.functions(profile);
            if functions.is_empty() {
                return Err(pattern.no_match(profile));
            }
            for function in functions {
                selected[function.index()] = true;
            }
        }
        Ok(selected)
    }

    /// Like [`select`](Self::select), where a pattern may match nothing.
    pub fn select_any(patterns: &[Self], profile: &Profile) -> Vec<bool> {
        let mut selected = vec![false; profile.symbols.function_count()];
        for function in patterns.iter().flat_map(|pattern| pattern.functions(profile)) {
            selected[function.index()] = true;
        }
        selected
    }

    /// The error for a pattern that matches nothing, with the names nearest to it.
    pub fn no_match(&self, profile: &Profile) -> Error {
        const LONGEST: usize = 200;
        let wanted = self.text().replace(['*', '?'], "").to_lowercase();
        let likeness = |name: &str| {
            let name = name.to_lowercase();
            let by_edits = strsim::normalized_damerau_levenshtein(&wanted, &name);
            if name.contains(&wanted) { 0.6 + 0.4 * by_edits } else { by_edits }
        };
        // Each is a name, and the pattern to suggest for it.
        let mut candidates: Vec<(&str, Cow<'_, str>)> = Vec::new();
        let packages = self.is_of_packages().then(|| Packages::of(profile));
        if let Some(packages) = &packages {
            for package in packages.all() {
                candidates.push((&package.name, format!("package:{}", package.name).into()));
            }
        } else {
            for id in profile.symbols.function_ids() {
                candidates.push((profile.symbols.identity(id).name, profile.label(id)));
            }
        }
        let mut near: Vec<(f64, String)> = (candidates.into_iter())
            .filter(|(_, label)| label.len() <= LONGEST && wanted.len() <= LONGEST)
            .map(|(name, label)| {
                let by_label = if wanted.contains(':') { likeness(&label) } else { 0.0 };
                (likeness(name).max(by_label), label.into_owned())
            })
            .filter(|&(likeness, _)| likeness >= 0.5)
            .collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        near.dedup();
        let near = near.into_iter().take(3).map(|(_, label)| label).collect();
        Error::NoMatch { pattern: self.text().to_owned(), near }
    }
}
