//! Shell-style patterns over functions.

use globset::{GlobBuilder, GlobMatcher};

use crate::{Error, FunctionId, Profile, base_name};

/// A glob with `*`, `?` and `[…]`, as in Python's `fnmatch`.
///
/// It is tried on a function's bare name and on its [label](Profile::label). A pattern with a
/// lone `:` is also tried on `file:name` and `object:name`, with the whole path and with its last
/// part, and a pattern with a `/` on those and on the paths alone.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    glob: GlobMatcher,
    names_a_place: bool,
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Pattern {}

impl Pattern {
    /// Compiles a pattern.
    pub fn new(text: &str) -> Result<Self, Error> {
        let compile = |glob: &str| {
            GlobBuilder::new(glob).backslash_escape(false).allow_unclosed_class(true).build()
        };
        // A whole name such as `hash::<[u8; z-a]>` need not be a valid glob.
        let glob = compile(&fnmatch_dialect(text))
            .or_else(|_| compile(&globset::escape(text)))
            .map_err(|error| Error::BadPattern {
                pattern: text.to_owned(),
                cause: error.kind().to_string(),
            })?;
        let names_a_place = text.contains('/') || text.replace("::", "").contains(':');
        Ok(Self { text: text.to_owned(), glob: glob.compile_matcher(), names_a_place })
    }

    /// The pattern as it was given.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the pattern matches a text. A text always matches itself, brackets and all.
    pub fn matches_text(&self, text: &str) -> bool {
        text == self.text || self.glob.is_match(text)
    }

    /// Whether the pattern matches a function.
    pub fn matches(&self, profile: &Profile, function: FunctionId) -> bool {
        let identity = profile.symbols.identity(function);
        let matches_place = |path: &str| {
            let with_name = |place: &str| self.matches_text(&format!("{place}:{}", identity.name));
            with_name(path)
                || with_name(base_name(path))
                || (self.text.contains('/') && self.matches_text(path))
        };
        self.matches_text(identity.name)
            || self.matches_text(&profile.label(function))
            || (self.names_a_place
                && identity.file.into_iter().chain(identity.object).any(matches_place))
    }

    /// By function, whether any of the patterns matches it. Each pattern must match something.
    pub fn select(patterns: &[Self], profile: &Profile) -> Result<Vec<bool>, Error> {
        let mut selected = vec![false; profile.symbols.function_count()];
        for pattern in patterns {
            let functions = profile.symbols.function_ids();
            let matching = functions.filter(|&function| pattern.matches(profile, function));
            if matching.map(|function| selected[function.index()] = true).count() == 0 {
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
        let wanted = self.text.replace(['*', '?'], "").to_lowercase();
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
        Error::NoMatch { pattern: self.text.clone(), near }
    }
}

/// Takes away what globset has beyond `fnmatch`: `{a,b}` and `**`. Xdebug's root is `{main}`.
fn fnmatch_dialect(text: &str) -> String {
    let mut glob = String::new();
    let mut in_class = false;
    for c in text.chars() {
        match c {
            '{' | '}' if !in_class => glob.extend(['[', c, ']']),
            '*' if !in_class && glob.ends_with('*') => {}
            _ => glob.push(c),
        }
        in_class = if in_class { c != ']' } else { c == '[' };
    }
    glob
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_read_as_in_fnmatch() {
        let matches = |pattern, text| Pattern::new(pattern).unwrap().matches_text(text);
        assert!(matches("{main}", "{main}"));
        assert!(!matches("{main}", "main"));
        assert!(matches("*{closure*", "php::{closure:/a/b.php:3}"));
        assert!(matches("net**.Get", "net/http.Get"));
        assert!(matches("operator[]", "operator[]"));
        assert!(matches("f[0-9]", "f7"));
        assert!(matches("f[z-a]", "f[z-a]"));
    }
}
