//! Patterns for the folders in a path, in which the [table of layouts](super::layouts) is written.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `pkg/mod` | These folders, one inside the other, anywhere in a path |
//! | `lib\|lib64`, `*.egg`, `python#` | Either name; any text for `*`; a version for `#` |
//! | `/usr/lib` | Only at the root |
//! | `/**/bin` | Anywhere in a path that starts at the root |
//! | `./crates` | Only at the start of a relative path |
//! | `./` | The start of a relative path, with no folder |
//! | `tools\msvc` | Only in a path from Windows |
//! | `node:` | A path that starts with this scheme |
//!
//! In a path from Windows, lower-case letters of a pattern match either case.

use super::paths::{SEPARATORS, SplitPath};

/// Where in a path the folders must start.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Anchor {
    Anywhere,
    Root,
    UnderRoot,
    RelativeStart,
    Scheme(&'static str),
}

/// A pattern for some folders, one inside the other.
pub(super) struct Folders {
    anchor: Anchor,
    is_for_windows: bool,
    /// For each folder, the names that it may have.
    names: Vec<Vec<&'static str>>,
}

impl Folders {
    pub(super) fn new(pattern: &'static str) -> Self {
        let (anchor, rest) = if let Some(rest) = pattern.strip_prefix("/**/") {
            (Anchor::UnderRoot, rest)
        } else if let Some(rest) = pattern.strip_prefix('/') {
            (Anchor::Root, rest)
        } else if let Some(rest) = pattern.strip_prefix("./") {
            (Anchor::RelativeStart, rest)
        } else if pattern.ends_with(':') {
            (Anchor::Scheme(pattern), pattern)
        } else {
            (Anchor::Anywhere, pattern)
        };
        let folders = rest.split(SEPARATORS).filter(|folder| !folder.is_empty());
        let names = folders.map(|folder| folder.split('|').collect()).collect();
        Self { anchor, is_for_windows: pattern.contains('\\'), names }
    }

    /// The rest of the path, if the folders end just before its part number `end`.
    pub(super) fn rest_at<'a>(&self, path: &SplitPath<'a>, end: usize) -> Option<&'a str> {
        if let Anchor::Scheme(scheme) = self.anchor {
            return path.text.strip_prefix(scheme).filter(|_| end == 0);
        }
        let start = end.checked_sub(self.names.len())?;
        let is_anchored = match self.anchor {
            Anchor::Root => start == 0 && path.is_rooted,
            Anchor::UnderRoot => path.is_rooted,
            Anchor::RelativeStart => start == 0 && !path.is_rooted,
            Anchor::Anywhere | Anchor::Scheme(_) => true,
        };
        if !is_anchored || (self.is_for_windows && !path.is_windows) {
            return None;
        }
        for (names, part) in self.names.iter().zip(&path.parts[start..end]) {
            let fits =
                |name: &&str| matches(name.as_bytes(), part.name.as_bytes(), path.is_windows);
            if !names.iter().any(fits) {
                return None;
            }
        }
        Some(&path.text[path.parts[end].start..])
    }
}

/// Recurses only as deep as the pattern is long.
fn matches(pattern: &[u8], name: &[u8], ignores_case: bool) -> bool {
    match (pattern, name) {
        ([], _) => name.is_empty(),
        ([b'#'], _) => name.first().is_some_and(u8::is_ascii_digit),
        ([b'*', rest @ ..], _) => {
            (0..=name.len()).any(|at| matches(rest, &name[at..], ignores_case))
        }
        ([wanted, rest @ ..], [found, after @ ..]) => {
            let is_same =
                wanted == found || (ignores_case && *wanted == found.to_ascii_lowercase());
            is_same && matches(rest, after, ignores_case)
        }
        (_, []) => false,
    }
}
