//! Words that several reports and messages share.

use pconv_model::{Identity, base_name, plain_name, with_separators};

/// `3 runs`, `1 run`, `2 processes`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ss") { "es" } else { "s" };
    format!("{} {noun}{}", with_separators(number as u64), if number == 1 { "" } else { plural })
}

/// The first `limit` names, at least one, with commas between, and how many more there are.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>, limit: usize) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(limit.max(1)).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The last parts of paths: as few as tell them apart, so that outputs hold no machine's folders.
pub fn short_names(paths: &[String]) -> Vec<String> {
    let parts = |path| -> Vec<&str> {
        str::split(path, std::path::is_separator).filter(|part| !part.is_empty()).collect()
    };
    let parts: Vec<Vec<&str>> = paths.iter().map(|path| parts(path.as_str())).collect();
    let endings = |count: usize| -> Vec<String> {
        parts.iter().map(|parts| parts[parts.len().saturating_sub(count)..].join("/")).collect()
    };
    let distinct = |names: &[String]| names.iter().collect::<std::collections::HashSet<_>>().len();
    let deepest = parts.iter().map(Vec::len).max().unwrap_or(0);
    let most = distinct(&endings(deepest));
    (1..deepest).map(endings).find(|names| distinct(names) == most).unwrap_or(endings(deepest))
}

/// A function's label, with its file or object where the label has neither.
pub(crate) fn function_name(label: &str, identity: Identity<'_>) -> String {
    if identity.file == Some("~") {
        return plain_name(identity.name).into_owned();
    }
    let is_known = |place: &&str| !matches!(*place, "???" | "") && label == identity.name;
    match identity.file.filter(is_known).or(identity.object.filter(is_known)).map(base_name) {
        Some(place) if place != label => format!("{label} ({place})"),
        _ => label.to_owned(),
    }
}

/// The sentence under a table that `--restrict` has cut.
pub(crate) fn note_on_limit(shown: usize, of: usize, what: &str) -> String {
    format!("Listed: {shown} of {of} {what}. -r -1 lists all.")
}
