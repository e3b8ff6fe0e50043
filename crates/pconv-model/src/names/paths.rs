//! Paths cut as short as keeps them apart.

use std::collections::{BTreeSet, HashMap};

/// For each path, the shortest ending of whole parts that no other path has.
pub fn distinct_endings(paths: BTreeSet<&str>) -> HashMap<&str, &str> {
    const MAX_PARTS: usize = 16;
    let mut names = HashMap::new();
    let mut unnamed: Vec<&str> = paths.into_iter().collect();
    for parts in 0..MAX_PARTS {
        let ending = |path| {
            let separator = str::rmatch_indices(path, ['/', '\\']).nth(parts);
            separator.map_or(path, |(at, _)| &path[at + 1..])
        };
        let mut counts: HashMap<&str, usize> = HashMap::new();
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
