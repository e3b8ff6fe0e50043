//! Words that several reports and messages share.

use foldhash::HashMap;

use pconv_model::{Identity, base_name, distinct_endings, plain_name, with_separators};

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
    if identity.is_python_builtin() {
        return plain_name(identity.name).into_owned();
    }
    match identity.real_file().or(identity.real_object()).map(base_name) {
        Some(place) if label == identity.name && place != label => format!("{label} ({place})"),
        _ => label.to_owned(),
    }
}

/// Names the functions of one table, with the folders that tell their files apart.
pub(crate) struct FunctionNames<'a> {
    endings: HashMap<&'a str, &'a str>,
}

impl<'a> FunctionNames<'a> {
    pub(crate) fn new(identities: impl Iterator<Item = Identity<'a>>) -> Self {
        Self {
            endings: distinct_endings(identities.filter_map(|identity| identity.file).collect()),
        }
    }

    /// As [`function_name`], but `template/base:720:resolve` where there is another `base.py`.
    pub(crate) fn name(&self, label: &str, identity: Identity<'_>) -> String {
        let ending = identity.file.and_then(|file| self.endings.get(file));
        match ending.and_then(|ending| Some((ending, ending.strip_suffix(base_name(ending))?))) {
            None | Some((_, "")) => function_name(label, identity),
            Some((ending, _)) if label == identity.name => format!("{label} ({ending})"),
            Some((_, folders)) => format!("{folders}{label}"),
        }
    }
}

/// What a report says of the idle time that it set aside, given the amount.
pub(crate) fn idle_aside(amount: &str) -> String {
    format!("{amount} more, set aside; --keep-idle counts it")
}

/// The sentence under a table that `--restrict` has cut.
pub fn note_on_limit(shown: usize, of: usize, what: &str) -> String {
    format!("Listed: {shown} of {of} {what}. -r -1 lists all.")
}
