//! Tells functions of one name apart, for viewers that would add them up.

use std::collections::HashMap;
use std::hash::Hash;

use pconv_model::{FunctionId, Identity, Symbols};

/// Paths are shown with at most this many of their last parts.
const MAX_PARTS: usize = 32;

/// What to add to the name of each function that a viewer would confuse with another, as in
/// ` (http/__init__.py:1)`. The viewer knows a function by its name and by `key`.
pub fn qualifiers<'a, K: Hash + Eq>(
    symbols: &'a Symbols,
    key: impl Fn(Identity<'a>) -> K,
) -> HashMap<FunctionId, String> {
    let name_of = |function| symbols.function(function).name;
    let mut uses = vec![0_u32; symbols.strings().len()];
    for function in symbols.function_ids() {
        uses[name_of(function).index()] += 1;
    }
    let mut groups: HashMap<_, Vec<FunctionId>> = HashMap::new();
    for function in symbols.function_ids().filter(|&id| uses[name_of(id).index()] > 1) {
        let group = (name_of(function), key(symbols.identity(function)));
        groups.entry(group).or_default().push(function);
    }
    let mut qualifiers = HashMap::new();
    for group in groups.into_values().filter(|group| group.len() > 1) {
        qualify(symbols, group, &mut qualifiers);
    }
    qualifiers
}

/// Gives each function as little of its path as sets it apart.
fn qualify(
    symbols: &Symbols,
    mut waiting: Vec<FunctionId>,
    qualifiers: &mut HashMap<FunctionId, String>,
) {
    let object = |function| symbols.function(function).object;
    let with_object = waiting.iter().any(|&function| object(function) != object(waiting[0]));
    for parts in 1..=MAX_PARTS {
        let mut by_text: HashMap<String, Vec<FunctionId>> = HashMap::new();
        for function in waiting.drain(..) {
            let text = place(symbols.identity(function), parts, with_object);
            by_text.entry(text).or_default().push(function);
        }
        for (text, functions) in by_text {
            match functions[..] {
                [only] => drop(qualifiers.insert(only, text)),
                _ => waiting.extend(functions),
            }
        }
    }
    for function in waiting {
        qualifiers.insert(function, format!(" (number {})", function.index()));
    }
}

fn place(identity: Identity<'_>, parts: usize, with_object: bool) -> String {
    let mut text = match (identity.file, identity.line) {
        (Some(file), Some(line)) => format!(" ({}:{line})", tail(file, parts)),
        (Some(file), None) => format!(" ({})", tail(file, parts)),
        (None, Some(line)) => format!(" (line {line})"),
        (None, None) => String::new(),
    };
    if let Some(object) = identity.object.filter(|_| with_object) {
        text += &format!(" (in {})", tail(object, parts));
    }
    text
}

fn tail(path: &str, parts: usize) -> &str {
    path.rmatch_indices(['/', '\\']).nth(parts - 1).map_or(path, |(at, _)| &path[at + 1..])
}
