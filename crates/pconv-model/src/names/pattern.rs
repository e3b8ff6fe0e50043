//! Shell-style patterns.

use globset::{GlobBuilder, GlobMatcher};

use super::printed;
use crate::{Error, Identity, base_name, folded_path, is_windows_path, without_long_path_prefix};

/// What reports put where they cut a name.
const ELLIPSIS: char = '…';
/// What a pattern starts with to name packages.
const PACKAGE_PREFIX: &str = "package:";

/// A glob with `*`, `?` and `[…]`, as in Python's `fnmatch`.
///
/// It is tried on a function's bare name and on its [label](crate::Profile::label). A pattern with a
/// lone `:` is also tried on `file:name` and `object:name`, with the whole path and with its last
/// part, and a pattern with a separator on those and on the paths alone. Against a path from
/// Windows, either separator and either letter case match. A pattern that selects no function in
/// these ways is tried on the names that reports print. `package:GLOB` selects every function of the
/// matching packages, and so does a plain glob that matches no function.
#[derive(Clone, Debug)]
pub struct Pattern {
    glob: Glob,
    /// For a pattern that names a place, its form for [folded](folded_path) Windows paths.
    folded: Option<Glob>,
    /// What is tried on the names that reports print, once the pattern is [widened](Self::widened).
    printed: Option<Glob>,
    /// For `package:GLOB`, the glob in lower case. Python's SQLAlchemy is imported as `sqlalchemy`.
    package: Option<Glob>,
}

#[derive(Clone, Debug)]
struct Glob {
    text: String,
    /// `None` for a text without wildcards, which matches only itself.
    matcher: Option<GlobMatcher>,
}

impl Glob {
    fn new(text: &str) -> Result<Self, globset::Error> {
        if !text.contains(['*', '?', '[']) {
            return Ok(Self { text: text.to_owned(), matcher: None });
        }
        let compile = |glob: &str| {
            GlobBuilder::new(glob).backslash_escape(false).allow_unclosed_class(true).build()
        };
        // A whole name such as `hash::<[u8; z-a]>` need not be a valid glob.
        let glob = compile(&fnmatch_dialect(text)).or_else(|_| compile(&globset::escape(text)))?;
        Ok(Self { text: text.to_owned(), matcher: Some(glob.compile_matcher()) })
    }

    fn matches(&self, text: &str) -> bool {
        text == self.text || self.matcher.as_ref().is_some_and(|it| it.is_match(text))
    }

    fn matches_place(&self, path: &str, name: &str) -> bool {
        self.matches(&format!("{path}:{name}"))
            || self.matches(&format!("{}:{name}", base_name(path)))
            || (self.text.contains('/') && self.matches(path))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl Eq for Pattern {}

impl Pattern {
    /// Compiles a pattern.
    pub fn new(text: &str) -> Result<Self, Error> {
        let compile = |glob: &str| {
            Glob::new(glob).map_err(|error| Error::BadPattern {
                pattern: text.to_owned(),
                cause: error.kind().to_string(),
            })
        };
        let names_a_place = text.contains(['/', '\\']) || text.replace("::", "").contains(':');
        let folded = if names_a_place { Some(compile(&with_place_folded(text))?) } else { None };
        let package = text.strip_prefix(PACKAGE_PREFIX).map(|it| compile(&it.to_lowercase()));
        Ok(Self { glob: compile(text)?, folded, printed: None, package: package.transpose()? })
    }

    /// The same pattern, which also matches the names that reports and pictures print. Where those
    /// were cut, `…` stands for any text.
    pub(crate) fn widened(&self) -> Self {
        let mut printed = Some(self.glob.clone());
        if self.text().contains(ELLIPSIS) {
            let pieces: Vec<String> = self.text().split(ELLIPSIS).map(globset::escape).collect();
            printed = Glob::new(&pieces.join("*")).ok();
        }
        Self { printed, ..self.clone() }
    }

    /// A quick test that rules out most functions. Without wildcards, a pattern that is no bare path
    /// ends in the name of the function that it matches as recorded.
    pub(crate) fn may_match_name(&self, name: &str) -> bool {
        let text = self.text();
        self.glob.matcher.is_some()
            || text.ends_with(name)
            || (self.folded.is_some() && text.contains(['/', '\\']))
    }

    /// Whether the pattern is widened, and matches a function as some report prints it.
    pub(crate) fn matches_printed(&self, mut function: Identity<'_>) -> bool {
        let Some(glob) = &self.printed else { return false };
        if glob.matcher.is_none() {
            // Writing out the forms of a function is slow, and most cannot be the one in the text.
            if function.real_file().is_some_and(|file| !printed::may_show_file(&glob.text, file)) {
                function.file = None;
            }
            if !printed::may_show_name(&glob.text, function) {
                return false;
            }
        }
        printed::names(function).iter().any(|name| {
            // The forms with places are many, so they are tried only for a name that was pasted.
            let may_have_place = self.text().contains(name) || self.text().contains(ELLIPSIS);
            glob.matches(name)
                || (may_have_place
                    && printed::with_places(name, function).iter().any(|it| glob.matches(it)))
        })
    }

    /// Whether the pattern has the form `package:GLOB`.
    pub(crate) fn is_of_packages(&self) -> bool {
        self.package.is_some()
    }

    /// Whether the pattern names a package, with or without `package:` in front.
    pub fn matches_package(&self, name: &str) -> bool {
        match &self.package {
            Some(glob) => glob.matches(&name.to_lowercase()),
            None => self.matches_text(name),
        }
    }

    /// The pattern as it was given.
    pub fn text(&self) -> &str {
        &self.glob.text
    }

    /// Whether the pattern names a place, and matches the function `name` in the file or object
    /// `path`.
    pub(crate) fn matches_place(&self, path: &str, name: &str) -> bool {
        let Some(folded) = &self.folded else { return false };
        self.glob.matches_place(path, name)
            || (is_windows_path(path) && folded.matches_place(&folded_path(path), name))
    }

    /// Whether the pattern matches a text. A text always matches itself, brackets and all.
    pub fn matches_text(&self, text: &str) -> bool {
        self.glob.matches(text)
    }
}

/// `c:/app/cart.py:Total` of `C:\App\Cart.py:Total`. A function's name keeps its case.
fn with_place_folded(pattern: &str) -> String {
    let pattern = without_long_path_prefix(pattern);
    // A separator follows the colon of a drive.
    let mut colons = pattern.match_indices(':').map(|(at, _)| at);
    let end = colons.find(|&at| !pattern[at + 1..].starts_with(['/', '\\']));
    let (place, name) = pattern.split_at(end.unwrap_or(pattern.len()));
    place.replace('\\', "/").to_lowercase() + name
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
