//! Function names made fit for a box.

use std::borrow::Cow;
use std::fmt::Write;

use pconv_model::Identity;

use crate::name_parts::last_parts;

/// The width that `--wrap` aims for, in characters.
const WRAP_WIDTH: usize = 32;

/// A function's whole name and paths, in lines.
pub fn describe(identity: Identity<'_>) -> String {
    let mut text = identity.name.to_owned();
    if let Some(file) = identity.real_file() {
        text.extend(["\n", file]);
        if let Some(line) = identity.line.filter(|&line| line > 0) {
            let _ = write!(text, ":{line}");
        }
    }
    text.extend(identity.object.into_iter().flat_map(|object| ["\n", object]));
    text
}

/// At most `limit` characters of a text, cut in the middle, since both ends of a name matter.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let length = text.chars().count();
    if length <= limit {
        return text.into();
    }
    let tail = limit / 3;
    let head = text.chars().take(limit.saturating_sub(tail + 1));
    head.chain(['…']).chain(text.chars().skip(length - tail)).collect::<String>().into()
}

/// A short name without its outer namespaces, if it is long: `Deserializer::parse_str`.
pub fn without_namespaces(name: &str) -> &str {
    const LONG_NAME: usize = 30;
    if name.len() > LONG_NAME && name.contains("::") { last_parts(name, 2) } else { name }
}

/// A name in lines of about [`WRAP_WIDTH`], broken after spaces, commas, slashes and `::`.
pub(crate) fn wrap(name: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let pieces = name.split_inclusive("::").flat_map(|part| part.split_inclusive([' ', ',', '/']));
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if line.chars().chain(piece.trim_end().chars()).count() <= WRAP_WIDTH => {
                line.push_str(piece);
            }
            _ => lines.push(piece.to_owned()),
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_wrap_and_shorten() {
        let name = "std::collections::hash::map::HashMap<K, V>::insert";
        assert_eq!(wrap(name), ["std::collections::hash::map::", "HashMap<K, V>::insert"]);
        assert_eq!(shorten("größenwahnsinnig", 9), "größe…nig");
    }
}
