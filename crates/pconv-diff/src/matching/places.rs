//! Pairs the files, or the objects, of two runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt, HashSet};
use pconv_model::{comparable_path, is_anonymous, is_index_file};

/// More pairs of files with one ending than this are left to [`pair_by_contents`].
const MAX_CANDIDATES: usize = 10_000;

/// A path that only one of the runs has.
struct Unmatched<'a> {
    class: u32,
    parts: Vec<&'a str>,
    names: HashSet<&'a str>,
    is_later: bool,
    is_paired: bool,
}

/// By function, a number that is the same for the same place in either run.
///
/// `functions` gives each one's place and stable name, the `earlier` ones first.
pub(super) fn classes<'a>(
    functions: impl Iterator<Item = (Option<&'a str>, &'a str)> + Clone,
    earlier: usize,
) -> Vec<u32> {
    let mut by_recorded: HashMap<&str, u32> = HashMap::new();
    let mut by_path: HashMap<String, u32> = HashMap::new();
    let mut class_of = |place: &'a str| {
        *by_recorded.entry(place).or_insert_with(|| {
            let next = by_path.len() as u32 + 1;
            *by_path.entry(comparable_path(place)).or_insert(next)
        })
    };
    // Class 0 is for the functions that have no place.
    let mut classes: Vec<u32> =
        (functions.clone()).map(|(place, _)| place.map_or(0, &mut class_of)).collect();

    let mut seen = vec![[false; 2]; by_path.len() + 1];
    for (at, &class) in classes.iter().enumerate() {
        seen[class as usize][usize::from(at >= earlier)] = true;
    }
    // Windows' tools do not keep the letter case of a path.
    let mut folded: Vec<(String, u32)> = (by_path.iter())
        .filter(|&(_, &class)| seen[class as usize] != [true; 2])
        .map(|(path, &class)| (path.to_lowercase(), class))
        .collect();
    folded.sort();
    let mut unmatched: Vec<Unmatched<'_>> = (folded.iter())
        .map(|&(ref path, class)| Unmatched {
            class,
            parts: path.split('/').collect(),
            names: HashSet::default(),
            is_later: seen[class as usize][1],
            is_paired: false,
        })
        .collect();
    unmatched.sort_by(|a, b| a.parts.cmp(&b.parts));
    let mut row_of_class: Vec<Option<usize>> = vec![None; seen.len()];
    for (row, path) in unmatched.iter().enumerate() {
        row_of_class[path.class as usize] = Some(row);
    }
    for ((_, name), &class) in functions.zip(&classes) {
        if let Some(row) = row_of_class[class as usize] {
            unmatched[row].names.insert(name);
        }
    }

    let mut aliases: Vec<u32> = (0..seen.len() as u32).collect();
    pair_by_ending(&mut unmatched, &mut aliases);
    pair_by_contents(&mut unmatched, &mut aliases);
    classes.iter_mut().for_each(|class| *class = aliases[*class as usize]);
    classes
}

/// Pairs paths that end alike, longest endings first, so that `a/util.py` is taken before the
/// `util.py` beside it. Of several, the move of folders that most other files made wins.
fn pair_by_ending(unmatched: &mut [Unmatched<'_>], aliases: &mut [u32]) {
    /// No two places differ only this far from their ends.
    const LONGEST_ENDING: usize = 24;
    let longest = unmatched.iter().map(|path| path.parts.len()).max().unwrap_or(0);
    let mut moves: HashMap<[Vec<&str>; 2], usize> = HashMap::new();
    for length in (1..=longest.min(LONGEST_ENDING)).rev() {
        let mut groups: BTreeMap<&[&str], [Vec<usize>; 2]> = BTreeMap::new();
        for (at, path) in unmatched.iter().enumerate().filter(|(_, path)| !path.is_paired) {
            if let Some(start) = path.parts.len().checked_sub(length) {
                let sides = groups.entry(&path.parts[start..]).or_default();
                sides[usize::from(path.is_later)].push(at);
            }
        }
        let move_of = |pair: [usize; 2]| {
            pair.map(|at| unmatched[at].parts[..unmatched[at].parts.len() - length].to_vec())
        };
        let mut candidates = Vec::new();
        for (ending, [olds, news]) in &groups {
            if olds.len() * news.len() > MAX_CANDIDATES {
                continue;
            }
            for pair in olds.iter().flat_map(|&old| news.iter().map(move |&new| [old, new])) {
                let (folders, shared) = (move_of(pair), shared_names(unmatched, pair));
                let is_usual = moves.contains_key(&folders);
                let is_index = matches!(ending, [name] if is_index_file(name));
                if is_usual || (shared > 0 && !is_index) {
                    let votes = moves.get(&folders).copied();
                    candidates.push((Reverse((votes, shared)), pair, folders));
                }
            }
        }
        candidates.sort();
        for (_, pair, folders) in candidates {
            if join(unmatched, aliases, pair) {
                *moves.entry(folders).or_default() += 1;
            }
        }
    }
}

/// Pairs renamed files: those that share at least two functions and half of the smaller one's,
/// among them one whose name is in no other unmatched file.
fn pair_by_contents(unmatched: &mut [Unmatched<'_>], aliases: &mut [u32]) {
    let mut homes: HashMap<&str, [Vec<usize>; 2]> = HashMap::new();
    for (at, path) in unmatched.iter().enumerate().filter(|(_, path)| !path.is_paired) {
        let is_telling =
            |name: &str| !is_anonymous(name) && !name.starts_with("__") && name != "<module>";
        for name in path.names.iter().filter(|name| is_telling(name)) {
            homes.entry(name).or_default()[usize::from(path.is_later)].push(at);
        }
    }
    let mut pairs: Vec<[usize; 2]> = (homes.values())
        .filter(|[olds, news]| olds.len() == 1 && news.len() == 1)
        .map(|[olds, news]| [olds[0], news[0]])
        .collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs.sort_by_cached_key(|&pair| Reverse(shared_names(unmatched, pair)));
    for pair @ [old, new] in pairs {
        let smaller = unmatched[old].names.len().min(unmatched[new].names.len());
        if shared_names(unmatched, pair) >= smaller.div_ceil(2).max(2) {
            join(unmatched, aliases, pair);
        }
    }
}

fn shared_names(unmatched: &[Unmatched<'_>], [old, new]: [usize; 2]) -> usize {
    unmatched[old].names.intersection(&unmatched[new].names).count()
}

/// Makes two unmatched paths one place, unless either is taken.
fn join(unmatched: &mut [Unmatched<'_>], aliases: &mut [u32], [old, new]: [usize; 2]) -> bool {
    let is_free = !unmatched[old].is_paired && !unmatched[new].is_paired;
    if is_free {
        (unmatched[old].is_paired, unmatched[new].is_paired) = (true, true);
        aliases[unmatched[new].class as usize] = unmatched[old].class;
    }
    is_free
}
