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

/// The first two letters of some names, hashed into a set of bits. Thousands of paths are each held
/// against the whole table, and this rules out most of its rows at once.
#[derive(Clone, Copy)]
pub(super) struct Starts(u128);

impl Starts {
    const ANY: Self = Self(u128::MAX);

    pub(super) fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut bits = 0;
        for name in names {
            let letters = name.bytes().take(2).map(|byte| u32::from(byte.to_ascii_lowercase()));
            bits |= 1 << (letters.fold(0, |hash, letter| 29 * hash + letter) % u128::BITS);
        }
        Self(bits)
    }
}

/// A pattern for some folders, one inside the other.
pub(super) struct Folders {
    anchor: Anchor,
    is_for_windows: bool,
    /// For each folder, the names that it may have.
    names: Vec<Vec<&'static str>>,
    /// How the last of them may start.
    starts: Starts,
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
        let names: Vec<Vec<&str>> = folders.map(|folder| folder.split('|').collect()).collect();
        let is_plain = |name: &&str| !name.bytes().take(2).any(|byte| byte == b'*' || byte == b'#');
        let starts = match names.last() {
            Some(last) if last.iter().all(is_plain) && !matches!(anchor, Anchor::Scheme(_)) => {
                Starts::of(last.iter().copied())
            }
            _ => Starts::ANY,
        };
        Self { anchor, is_for_windows: pattern.contains('\\'), names, starts }
    }

    /// False if no part of a path, whose parts have these `starts`, can be the last folder.
    pub(super) fn may_be_among(&self, starts: Starts) -> bool {
        self.starts.0 & starts.0 != 0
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
