//! The functions of a profile that a pattern matches.

use crate::{Error, FunctionId, Pattern, Profile};

impl Pattern {
    /// Whether the pattern matches a function.
    pub fn matches(&self, profile: &Profile, function: FunctionId) -> bool {
        let identity = profile.symbols.identity(function);
        let mut paths = identity.file.into_iter().chain(identity.object);
        self.matches_text(identity.name)
            || self.matches_text(&profile.label(function))
            || paths.any(|path| self.matches_place(path, identity.name))
    }

    /// By function, whether any of the patterns matches it. Each pattern must match something.
    pub fn select(patterns: &[Self], profile: &Profile) -> Result<Vec<bool>, Error> {
        let mut selected = vec![false; profile.symbols.function_count()];
        for pattern in patterns {
            let mut has_match = false;
            for function in profile.symbols.function_ids() {
                if pattern.matches(profile, function) {
                    selected[function.index()] = true;
                    has_match = true;
                }
            }
            if !has_match {
                return Err(pattern.no_match(profile));
            }
        }
        Ok(selected)
    }

    /// Like [`select`](Self::select), where a pattern may match nothing.
    pub fn select_any(patterns: &[Self], profile: &Profile) -> Vec<bool> {
        let is_selected = |function| patterns.iter().any(|p| p.matches(profile, function));
        profile.symbols.function_ids().map(is_selected).collect()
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
        let mut near: Vec<(f64, String)> = (profile.symbols.function_ids())
            .map(|id| (profile.symbols.identity(id).name, profile.label(id)))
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
