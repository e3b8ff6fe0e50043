//! `--path-map` and `--strip-prefix`: other folders in place of the recorded ones.

use crate::places::inner_paths::map_inner;
use crate::places::paths::SEPARATORS;
use crate::{
    Error, FunctionId, Identity, Profile, SymbolTable, is_windows_path, path_of_url,
    without_long_path_prefix,
};

/// Replaces the folder at the start of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathRule {
    from: String,
    to: String,
}

impl PathRule {
    /// Puts `to` in place of `from`. With an empty `to`, paths become relative to `from`.
    pub fn new(from: &str, to: &str) -> Self {
        let from = path_of_url(from);
        let from = without_long_path_prefix(&from);
        Self { from: from.trim_end_matches(SEPARATORS).replace('\\', "/"), to: to.to_owned() }
    }

    /// Only whole parts match, with either separator, and in a Windows path in either letter case.
    fn apply(&self, path: &str) -> Option<String> {
        let path = path_of_url(path);
        let path = without_long_path_prefix(&path);
        let (start, rest) = path.split_at_checked(self.from.len())?;
        let start = start.replace('\\', "/");
        let ignores_case = is_windows_path(&path);
        if start != self.from && !(ignores_case && start.to_lowercase() == self.from.to_lowercase())
        {
            return None;
        }
        let below = rest.trim_start_matches(SEPARATORS);
        match (rest.chars().next(), &*self.to) {
            (None, to) => Some(to.to_owned()).filter(|to| !to.is_empty()),
            (Some('/' | '\\'), "") => Some(below.to_owned()),
            (Some(old @ ('/' | '\\')), to) => {
                // A path from Windows that is mapped to a Unix folder must open there.
                let new = to.chars().find(|c| SEPARATORS.contains(c)).unwrap_or(old);
                let below = below.replace(SEPARATORS, new.encode_utf8(&mut [0; 4]));
                Some(format!("{}{new}{below}", to.trim_end_matches(SEPARATORS)))
            }
            _ => None,
        }
    }
}

impl Profile {
    /// The profile with the longest matching rule applied to each of its paths, those inside names
    /// and the command included.
    pub fn with_paths_mapped(&self, rules: &[PathRule]) -> Result<Self, Error> {
        let map = |path: &str| {
            let results =
                rules.iter().rev().filter_map(|rule| Some((rule.from.len(), rule.apply(path)?)));
            results
                .max_by_key(|(length, _)| *length)
                .map_or_else(|| path.to_owned(), |(_, new)| new)
        };
        let rename = |id: FunctionId, table: &mut SymbolTable| {
            let old = self.symbols().identity(id);
            let (name, file, object) =
                (map_inner(old.name, map), old.file.map(map), old.object.map(map));
            let (file, object) = (file.as_deref(), object.as_deref());
            table.add_identity(Identity { name: &name, file, object, ..old })
        };
        let mut mapped = self.renamed(rename, map)?;
        let command = self.header().command.as_deref();
        mapped.set_command(command.map(|command| map_inner(command, map).into_owned()));
        Ok(mapped)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_match_whole_folders() {
        let apply = |from, to, path| PathRule::new(from, to).apply(path);
        assert_eq!(apply("/ci/app/", "", "/ci/app/src/a.c").unwrap(), "src/a.c");
        assert_eq!(apply("/ci/app", "/src/", "/ci/app/a.c").unwrap(), "/src/a.c");
        assert_eq!(apply("C:/ci", "/src", r"C:\ci\lib\a.c").unwrap(), "/src/lib/a.c");
        assert_eq!(apply(r"c:\CI", "/src", r"\\?\C:\ci/lib\a.c").unwrap(), "/src/lib/a.c");
        assert_eq!(apply("//host/ci", r"D:\x", r"\\Host\ci\lib\a.c").unwrap(), r"D:\x\lib\a.c");
        assert_eq!(apply("/CI", "", "/ci/a.c"), None);
        assert_eq!(apply("/ci", "", "file:///ci/a.js").unwrap(), "a.js");
        assert_eq!(apply("/ci/app", "", "/ci/apple/a.c"), None);
    }
}
