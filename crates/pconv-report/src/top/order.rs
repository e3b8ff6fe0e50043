//! The sort keys of Python's pstats.

use std::cmp::Reverse;
use std::str::FromStr;

use pconv_model::Cost;

use super::row::Row;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Key {
    Calls,
    PrimitiveCalls,
    SelfCost,
    Total,
    File,
    Line,
    Name,
    NameFileLine,
    StandardName,
}

const KEYS: [(&str, Key); 13] = [
    ("calls", Key::Calls),
    ("cumtime", Key::Total),
    ("cumulative", Key::Total),
    ("filename", Key::File),
    ("line", Key::Line),
    ("module", Key::File),
    ("name", Key::Name),
    ("ncalls", Key::Calls),
    ("nfl", Key::NameFileLine),
    ("pcalls", Key::PrimitiveCalls),
    ("stdname", Key::StandardName),
    ("time", Key::SelfCost),
    ("tottime", Key::SelfCost),
];

impl Key {
    fn named(word: &str) -> Result<Self, String> {
        let fitting: Vec<_> = KEYS.iter().filter(|(name, _)| name.starts_with(word)).collect();
        let names = |keys: &[&(&str, Key)]| Vec::from_iter(keys.iter().map(|key| key.0)).join(", ");
        // pconv's own two names count only in full, so that `s` and `tot` mean what they do in pstats.
        match (word, &fitting[..]) {
            ("self", _) => Ok(Self::SelfCost),
            ("total", _) => Ok(Self::Total),
            (_, [(_, key)]) => Ok(*key),
            (_, []) => Err(format!(
                "no key '{word}'; choose from self, total, {}",
                names(&KEYS.each_ref())
            )),
            _ => Err(format!("'{word}' is ambiguous; write one of {}", names(&fitting))),
        }
    }

    fn caption(self, as_pstats: bool) -> &'static str {
        match self {
            Self::Calls => "call count",
            Self::PrimitiveCalls => "primitive call count",
            Self::SelfCost if as_pstats => "internal time",
            Self::SelfCost => "self cost",
            Self::Total if as_pstats => "cumulative time",
            Self::Total => "total cost",
            Self::File => "file name",
            Self::Line => "line number",
            Self::Name => "function name",
            Self::NameFileLine => "name/file/line",
            Self::StandardName => "standard name",
        }
    }

    /// Figures fall and names rise. Memory freed ranks with memory taken.
    fn sort(self, rows: &mut [Row<'_>]) {
        let size = |cost: Cost| Reverse(cost.unsigned_abs());
        match self {
            Self::Calls => rows.sort_by_cached_key(|row| Reverse(row.calls)),
            Self::PrimitiveCalls => {
                rows.sort_by_cached_key(|row| Reverse(row.primitive_calls.or(row.calls)))
            }
            Self::SelfCost => rows.sort_by_cached_key(|row| size(row.self_figure().cost)),
            Self::Total => rows.sort_by_cached_key(|row| size(row.total.cost)),
            Self::File => rows.sort_by_cached_key(|row| row.function.file.or(row.function.object)),
            Self::Line => rows.sort_by_cached_key(|row| row.function.line),
            Self::Name => rows.sort_by_cached_key(|row| row.function.name),
            Self::NameFileLine => rows.sort_by_cached_key(|row| row.function),
            Self::StandardName => rows.sort_by_cached_key(Row::standard_name),
        }
    }
}

/// The keys to sort by, most important first. With none, rows stay in the order of the input.
#[derive(Clone, Debug)]
pub struct Order(Vec<Key>);

impl Default for Order {
    fn default() -> Self {
        Self(vec![Key::SelfCost])
    }
}

impl Order {
    /// Whether the first key is a count of calls.
    pub fn needs_calls(&self) -> bool {
        matches!(self.0.first(), Some(Key::Calls | Key::PrimitiveCalls))
    }

    /// Sorts by the last key first. Each pass keeps the order of its ties.
    pub(super) fn sort(&self, rows: &mut [Row<'_>]) {
        self.0.iter().rev().for_each(|key| key.sort(rows));
    }

    pub(super) fn caption(&self, as_pstats: bool) -> Option<String> {
        let captions: Vec<_> = self.0.iter().map(|key| key.caption(as_pstats)).collect();
        (!captions.is_empty()).then(|| captions.join(", "))
    }
}

impl FromStr for Order {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let list = list.to_ascii_lowercase();
        let words = list.split(',').map(str::trim).filter(|word| !word.is_empty());
        words.map(Key::named).collect::<Result<_, _>>().map(Self)
    }
}
