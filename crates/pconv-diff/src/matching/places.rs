//! Pairs the files, or the objects, of two runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt, HashSet};
use pconv_model::{is_anonymous, portable};

/// Files whose own name says nothing without that of their folder.
const INDEX_FILES: [&str; 4] = ["__init__.py", "__main__.py", "mod.rs", "index.js"];
/// More pairs of files with one ending than this are left to [`pair_by_contents`].
const MAX_CANDIDATES: usize = 10_000;

/// A path that only one of the runs has.
struct Stray<'a> {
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
            *by_path.entry(comparable(place)).or_insert(next)
        })
    };
    // Class 0 is no place, which Valgrind writes as `???`.
    let mut classes: Vec<u32> = (functions.clone())
        .map(|(place, _)| place.filter(|&place| place != "???").map_or(0, &mut class_of))
        .collect();

    let mut seen = vec![[false; 2]; by_path.len() + 1];
    for (at, &class) in classes.iter().enumerate() {
        seen[class as usize][usize::from(at >= earlier)] = true;
    }
    // Windows' tools do not keep the letter case of a path.
    let mut unmatched: Vec<(String, u32)> = (by_path.iter())
        .filter(|&(_, &class)| seen[class as usize] != [true; 2])
        .map(|(path, &class)| (path.to_lowercase(), class))
        .collect();
    unmatched.sort();
    let mut strays: Vec<Stray<'_>> = (unmatched.iter())
        .map(|&(ref path, class)| Stray {
            class,
            parts: path.split('/').collect(),
            names: HashSet::default(),
            is_later: seen[class as usize][1],
            is_paired: false,
        })
        .collect();
    strays.sort_by(|a, b| a.parts.cmp(&b.parts));
    let mut stray_of = vec![None; seen.len()];
    strays.iter().zip(0..).for_each(|(stray, at)| stray_of[stray.class as usize] = Some(at));
    for ((_, name), &class) in functions.zip(&classes) {
        if let Some(stray) = stray_of[class as usize] {
            let stray: &mut Stray<'_> = &mut strays[stray];
            stray.names.insert(name);
        }
    }

    let mut aliases: Vec<u32> = (0..seen.len() as u32).collect();
    pair_by_ending(&mut strays, &mut aliases);
    pair_by_contents(&mut strays, &mut aliases);
    classes.iter_mut().for_each(|class| *class = aliases[*class as usize]);
    classes
}

/// Python freezes more of its library with each version: `<frozen os>` was `os.py`.
fn comparable(place: &str) -> String {
    match place.strip_prefix("<frozen ").and_then(|rest| rest.strip_suffix('>')) {
        Some(module) => format!("stdlib/{}.py", module.replace('.', "/")),
        None => portable(place),
    }
}

/// Pairs paths that end alike, longest endings first, so that `a/util.py` is taken before the
/// `util.py` beside it. Of several, the move of folders that most other files made wins.
fn pair_by_ending(strays: &mut [Stray<'_>], aliases: &mut [u32]) {
    /// No two places differ only this far from their ends.
    const LONGEST_ENDING: usize = 24;
    let longest = strays.iter().map(|stray| stray.parts.len()).max().unwrap_or(0);
    let mut moves: HashMap<[Vec<&str>; 2], usize> = HashMap::new();
    for length in (1..=longest.min(LONGEST_ENDING)).rev() {
        let mut groups: BTreeMap<&[&str], [Vec<usize>; 2]> = BTreeMap::new();
        for (at, stray) in strays.iter().enumerate().filter(|(_, stray)| !stray.is_paired) {
            if let Some(start) = stray.parts.len().checked_sub(length) {
                let sides = groups.entry(&stray.parts[start..]).or_default();
                sides[usize::from(stray.is_later)].push(at);
            }
        }
        let move_of = |pair: [usize; 2]| {
            pair.map(|at| strays[at].parts[..strays[at].parts.len() - length].to_vec())
        };
        let mut candidates = Vec::new();
        for (ending, [olds, news]) in &groups {
            if olds.len() * news.len() > MAX_CANDIDATES {
                continue;
            }
            for pair in olds.iter().flat_map(|&old| news.iter().map(move |&new| [old, new])) {
                let (folders, shared) = (move_of(pair), shared_names(strays, pair));
                let is_usual = moves.contains_key(&folders);
                let is_index = matches!(ending, [name] if INDEX_FILES.contains(name));
                if is_usual || (shared > 0 && !is_index) {
                    let votes = moves.get(&folders).copied();
                    candidates.push((Reverse((votes, shared)), pair, folders));
                }
            }
        }
        candidates.sort();
        for (_, pair, folders) in candidates {
            if join(strays, aliases, pair) {
                *moves.entry(folders).or_default() += 1;
            }
        }
    }
}

/// Pairs renamed files: those that share at least two functions and half of the smaller one's,
/// among them one whose name is in no other stray file.
fn pair_by_contents(strays: &mut [Stray<'_>], aliases: &mut [u32]) {
    let mut homes: HashMap<&str, [Vec<usize>; 2]> = HashMap::new();
    for (at, stray) in strays.iter().enumerate().filter(|(_, stray)| !stray.is_paired) {
        let is_telling =
            |name: &str| !is_anonymous(name) && !name.starts_with("__") && name != "<module>";
        for name in stray.names.iter().filter(|name| is_telling(name)) {
            homes.entry(name).or_default()[usize::from(stray.is_later)].push(at);
        }
    }
    let mut pairs: Vec<[usize; 2]> = (homes.values())
        .filter(|[olds, news]| olds.len() == 1 && news.len() == 1)
        .map(|[olds, news]| [olds[0], news[0]])
        .collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs.sort_by_cached_key(|&pair| Reverse(shared_names(strays, pair)));
    for pair @ [old, new] in pairs {
        let smaller = strays[old].names.len().min(strays[new].names.len());
        if shared_names(strays, pair) >= smaller.div_ceil(2).max(2) {
            join(strays, aliases, pair);
        }
    }
}

fn shared_names(strays: &[Stray<'_>], [old, new]: [usize; 2]) -> usize {
    strays[old].names.intersection(&strays[new].names).count()
}

/// Makes two strays one place, unless either is taken.
fn join(strays: &mut [Stray<'_>], aliases: &mut [u32], [old, new]: [usize; 2]) -> bool {
    let is_free = !strays[old].is_paired && !strays[new].is_paired;
    if is_free {
        (strays[old].is_paired, strays[new].is_paired) = (true, true);
        aliases[strays[new].class as usize] = strays[old].class;
    }
    is_free
}
