//! Paths cut as short as keeps them apart.

use foldhash::{HashMap, HashSet};

use crate::base_name;
use crate::places::python::frozen_module;

/// `db.models` of `db/models/__init__.py`, and `os` of `<frozen os>`.
pub(super) fn module_name(file: &str) -> String {
    if file.starts_with('<') {
        return frozen_module(file).unwrap_or(file).to_owned();
    }
    let stem_length = base_name(file).find('.').filter(|&dot| dot > 0);
    let extension = stem_length.map_or("", |dot| &base_name(file)[dot..]);
    let stem = file.strip_suffix(extension).unwrap_or(file);
    let dotted = stem.trim_start_matches(['/', '\\']).replace(['/', '\\'], ".");
    dotted.strip_suffix(".__init__").unwrap_or(&dotted).to_owned()
}

/// For each path, the shortest ending of whole parts that no other path has.
pub fn distinct_endings(paths: HashSet<&str>) -> HashMap<&str, &str> {
    const MAX_PARTS: usize = 16;
    let mut names = HashMap::default();
    let mut unnamed: Vec<&str> = paths.into_iter().collect();
    for parts in 0..MAX_PARTS {
        let ending = |path| {
            let separator = str::rmatch_indices(path, ['/', '\\']).nth(parts);
            separator.map_or(path, |(at, _)| &path[at + 1..])
        };
        let mut counts: HashMap<&str, usize> = HashMap::default();
        unnamed.iter().for_each(|&path| *counts.entry(ending(path)).or_default() += 1);
        let (unique, rest) = unnamed
            .iter()
            .partition(|&&path| counts[ending(path)] == 1 && !ending(path).is_empty());
        unnamed = rest;
        names.extend(Vec::<&str>::into_iter(unique).map(|path| (path, ending(path))));
    }
    names.extend(unnamed.into_iter().map(|path| (path, path)));
    names
}
