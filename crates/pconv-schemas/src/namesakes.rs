//! Tells functions of one name apart, for viewers that would add them up.

use std::hash::Hash;

use foldhash::HashMap;
use pconv_model::{FunctionId, Identity, Symbols};

/// Paths are shown with at most this many of their last parts.
const MAX_PARTS: usize = 32;

/// By function, what to add to its name. Most functions need nothing.
pub type Qualifiers = HashMap<FunctionId, String>;

/// What to add to the name of each function that a viewer would confuse with another, as in
/// ` (http/__init__.py:1)`. The viewer knows a function by its name and by `key`.
pub fn qualifiers<'a, K: Hash + Eq>(
    symbols: &'a Symbols,
    key: impl Fn(Identity<'a>) -> K,
) -> Qualifiers {
    let name_of = |function| symbols.function(function).name;
    let mut uses = vec![0_u32; symbols.strings().len()];
    for function in symbols.function_ids() {
        uses[name_of(function).index()] += 1;
    }
    let namesakes = symbols.function_ids().filter(|&id| uses[name_of(id).index()] > 1);
    let namesakes: Vec<FunctionId> = namesakes.collect();
    // Each group is known by its first function.
    let mut firsts = HashMap::with_capacity_and_hasher(namesakes.len(), Default::default());
    let mut groups: HashMap<FunctionId, Vec<FunctionId>> = HashMap::default();
    for function in namesakes {
        let group = (name_of(function), key(symbols.identity(function)));
        let first = *firsts.entry(group).or_insert(function);
        if first != function {
            groups.entry(first).or_insert_with(|| vec![first]).push(function);
        }
    }
    let mut qualifiers = Qualifiers::default();
    qualifiers.reserve(groups.values().map(Vec::len).sum());
    for group in groups.into_values() {
        qualify(symbols, group, &mut qualifiers);
    }
    qualifiers
}

/// Gives each function as little of its path as sets it apart.
fn qualify(symbols: &Symbols, mut waiting: Vec<FunctionId>, qualifiers: &mut Qualifiers) {
    let object = |function| symbols.function(function).object;
    let with_object = waiting.iter().any(|&function| object(function) != object(waiting[0]));
    let mut places = Vec::with_capacity(waiting.len());
    for parts in 1..=MAX_PARTS {
        for function in waiting.drain(..) {
            places.push((place(symbols.identity(function), parts, with_object), function));
        }
        places.sort_unstable();
        for alike in places.chunk_by_mut(|a, b| a.0 == b.0) {
            if let [(place, only)] = alike {
                qualifiers.insert(*only, std::mem::take(place));
            } else {
                waiting.extend(alike.iter().map(|(_, function)| *function));
            }
        }
        if waiting.is_empty() {
            return;
        }
        places.clear();
    }
    for function in waiting {
        qualifiers.insert(function, format!(" (number {})", function.index()));
    }
}

fn place(identity: Identity<'_>, parts: usize, with_object: bool) -> String {
    let mut text = String::with_capacity(64);
    let mut digits = itoa::Buffer::new();
    let line = identity.line.map(|line| digits.format(line));
    match (identity.file, line) {
        (Some(file), Some(line)) => text.extend([" (", tail(file, parts), ":", line, ")"]),
        (Some(file), None) => text.extend([" (", tail(file, parts), ")"]),
        (None, Some(line)) => text.extend([" (line ", line, ")"]),
        (None, None) => {}
    }
    if let Some(object) = identity.object.filter(|_| with_object) {
        text.extend([" (in ", tail(object, parts), ")"]);
    }
    text
}

fn tail(path: &str, parts: usize) -> &str {
    let bytes = path.bytes().enumerate().rev();
    let mut separators = bytes.filter(|(_, byte)| matches!(byte, b'/' | b'\\'));
    separators.nth(parts - 1).map_or(path, |(at, _)| &path[at + 1..])
}
