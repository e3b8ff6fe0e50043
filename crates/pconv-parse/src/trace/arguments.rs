//! The simple arguments of spans, which become labels: texts, numbers and booleans.
//!
//! An argument such as a counter has another value in every span, and would give each span a row of
//! its own. So a key with too many values is dropped as a whole, and the other keys stay right.

use foldhash::HashMap;
use pconv_model::{Label, with_separators};

use crate::json_scan::{Scanner, Stop, unescaped};

const MAX_KEYS: usize = 64;
/// Enough for the source files of a very large project.
const MAX_TEXTS: usize = 50_000;
/// A number with more values is an id or a measurement, and no group of spans.
const MAX_NUMBERS: usize = 100;
const MAX_VALUE_BYTES: usize = 1_000;
const MAX_SETS: usize = 200_000;

/// PyTorch links its events to each other by these. They say nothing of the program.
const BOOKKEEPING: [&str; 10] = [
    "Ev Idx",
    "External id",
    "Fwd thread id",
    "Python id",
    "Python module id",
    "Python parent id",
    "Record function id",
    "Sequence number",
    "cbid",
    "correlation",
];

/// The number of a set of arguments.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct SetId(u32);

impl SetId {
    pub(super) const EMPTY: Self = Self(0);
}

/// The number of a key and that of one of its values.
type Argument = (usize, usize);

#[derive(Default)]
struct Key {
    name: Vec<u8>,
    values: Vec<Vec<u8>>,
    value_numbers: HashMap<Vec<u8>, usize>,
    /// How many of the values are no texts.
    numbers: usize,
    is_dropped: bool,
}

impl Key {
    /// `None` once the key is dropped.
    fn number_of(&mut self, value: &[u8], is_text: bool) -> Option<usize> {
        if self.is_dropped {
            return None;
        }
        if let Some(&number) = self.value_numbers.get(value) {
            return Some(number);
        }
        self.numbers += usize::from(!is_text);
        if self.numbers > MAX_NUMBERS || self.values.len() == MAX_TEXTS {
            *self = Self { is_dropped: true, ..Self::default() };
            return None;
        }
        self.value_numbers.insert(value.to_vec(), self.values.len());
        self.values.push(value.to_vec());
        Some(self.values.len() - 1)
    }
}

/// The distinct sets of arguments of a trace.
#[derive(Default)]
pub(super) struct Arguments {
    keys: Vec<Key>,
    key_numbers: HashMap<Vec<u8>, usize>,
    /// Each is sorted. The empty set is not among them, so the first has the number 1.
    sets: Vec<Vec<Argument>>,
    set_numbers: HashMap<Vec<Argument>, SetId>,
    has_overflowed: bool,
}

impl Arguments {
    /// The set that the text of a span's `args` holds, except for one key.
    pub(super) fn read(&mut self, args: &[u8], except: Option<&[u8]>) -> SetId {
        // `args` need not be an object, and then it has no keys.
        let set = self.read_object(args, except).unwrap_or_default();
        self.intern(set).unwrap_or(SetId::EMPTY)
    }

    fn read_object(&mut self, args: &[u8], except: Option<&[u8]>) -> Result<Vec<Argument>, Stop> {
        let mut set = Vec::new();
        let mut scanner = Scanner::new(args, 0);
        scanner.open(b'{')?;
        while let Some(name) = scanner.key()? {
            let first = scanner.peek()?;
            let value = scanner.value()?;
            let is_simple = !matches!(first, b'{' | b'[' | b'n');
            if is_simple
                && Some(name) != except
                && (1..=MAX_VALUE_BYTES).contains(&value.len())
                && let Some(key) = self.key_number(name)
                && let Some(value) = self.keys[key].number_of(value, first == b'"')
            {
                set.push((key, value));
            }
        }
        Ok(set)
    }

    fn key_number(&mut self, name: &[u8]) -> Option<usize> {
        if let Some(&number) = self.key_numbers.get(name) {
            return Some(number);
        }
        if self.keys.len() == MAX_KEYS || BOOKKEEPING.iter().any(|key| key.as_bytes() == name) {
            return None;
        }
        self.key_numbers.insert(name.to_vec(), self.keys.len());
        self.keys.push(Key { name: name.to_vec(), ..Key::default() });
        Some(self.keys.len() - 1)
    }

    /// The arguments of both sets. Where both have a key, `inner` gives its value.
    pub(super) fn joined(&mut self, outer: SetId, inner: SetId) -> SetId {
        let mut set: Vec<Argument> = self.kept(inner).collect();
        for (key, value) in self.kept(outer) {
            if set.iter().all(|&(taken, _)| taken != key) {
                set.push((key, value));
            }
        }
        self.intern(set).unwrap_or(outer)
    }

    pub(super) fn labels(&self, set: SetId) -> Vec<Label> {
        let label = |(key, value): Argument| {
            let key = &self.keys[key];
            Label::from((&*unescaped(&key.name), &*unescaped(&key.values[value])))
        };
        self.kept(set).map(label).collect()
    }

    /// The arguments of a set whose keys have not been dropped since it was made.
    fn kept(&self, set: SetId) -> impl Iterator<Item = Argument> {
        let arguments = set.0.checked_sub(1).map_or(&[][..], |index| &self.sets[index as usize]);
        arguments.iter().copied().filter(|&(key, _)| !self.keys[key].is_dropped)
    }

    /// `None` if there are too many sets.
    fn intern(&mut self, mut set: Vec<Argument>) -> Option<SetId> {
        if set.is_empty() {
            return Some(SetId::EMPTY);
        }
        set.sort_unstable();
        if let Some(&id) = self.set_numbers.get(&set) {
            return Some(id);
        }
        if self.sets.len() == MAX_SETS {
            self.has_overflowed = true;
            return None;
        }
        self.sets.push(set.clone());
        let id = SetId(self.sets.len() as u32);
        self.set_numbers.insert(set, id);
        Some(id)
    }

    pub(super) fn warning(&self) -> Option<String> {
        self.has_overflowed.then(|| {
            format!(
                "its spans have over {} different sets of arguments, so some spans lack their \
                 labels; record a shorter trace to select or group by label",
                with_separators(MAX_SETS as u64)
            )
        })
    }
}
