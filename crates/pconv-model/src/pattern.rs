//! Shell-style patterns.

use globset::{GlobBuilder, GlobMatcher};

use crate::Error;

/// A glob with `*`, `?` and `[…]`, as in Python's `fnmatch`.
///
/// It is tried on a function's bare name and on its [label](crate::Profile::label). A pattern with a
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

    /// Whether the pattern is also tried on files and objects.
    pub(crate) fn names_a_place(&self) -> bool {
        self.names_a_place
    }

    /// Whether the pattern matches a text. A text always matches itself, brackets and all.
    pub fn matches_text(&self, text: &str) -> bool {
        text == self.text || self.glob.is_match(text)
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
