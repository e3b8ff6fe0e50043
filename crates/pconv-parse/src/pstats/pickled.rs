//! Walks a pstats table in pickle's format. serde-pickle builds data only, and executes nothing.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_pickle::DeOptions;

use super::note::Note;
use super::table::{Caller, Figures, SAMPLED, Table};
use crate::{Error, Result, check_pickle};

pub(super) fn read(bytes: &[u8]) -> Result<Table> {
    check_pickle(bytes)?;
    let Pairs::<Entry>(entries) = serde_pickle::from_slice(bytes, DeOptions::new())
        .map_err(|error| explain(&error, bytes))?;
    let is_sampled = entries.iter().any(|(key, _)| matches!(key, Key::SampledMark));
    let mut table = Table::new(is_sampled, entries.len(), Note::default());
    let intern = |table: &mut Table, key: &Key| match key {
        Key::Function(file, line, name) => {
            let (file, name) = (table.string(&file.0), table.string(&name.0));
            Some(table.key(file, *line, name))
        }
        Key::SampledMark => None,
    };
    for (key, entry) in &entries {
        let (Some(key), Entry::Function(figures, callers)) = (intern(&mut table, key), entry)
        else {
            continue;
        };
        let callers: Vec<_> = (callers.iter())
            .filter_map(|(from, caller)| Some((intern(&mut table, from)?, *caller)))
            .collect();
        table.add(key, *figures, &callers)?;
    }
    Ok(table)
}

fn explain(error: &serde_pickle::Error, bytes: &[u8]) -> Error {
    if memchr::memmem::find(bytes, b"line_profiler").is_some() {
        return Error::new(
            "this is a pickle from line_profiler, which has no call graph; view it with \
             `python -m line_profiler FILE`, or record with `python -m cProfile -o out.pstats …`",
        );
    }
    Error::new(format!(
        "this pickle is not a pstats table ({error}); save one with `Stats.dump_stats`"
    ))
}

enum Key {
    Function(Text, i64, Text),
    SampledMark,
}

enum Entry {
    Function(Figures, Vec<(Key, Caller)>),
    Mark,
}

/// A `str`, or Python 2's byte string.
struct Text(Vec<u8>);

/// A dict in its own order.
struct Pairs<V>(Vec<(Key, V)>);

/// Implements `Deserialize` from the methods of a visitor. Untagged enums would do, but they take
/// in whole values of any depth before looking at them.
macro_rules! visit {
    ($type:ty $(where $parameter:ident)?, $expected:literal, { $($methods:tt)* }) => {
        impl<'de $(, $parameter: Deserialize<'de>)?> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                struct Expecting<T>(std::marker::PhantomData<T>);
                impl<'de $(, $parameter: Deserialize<'de>)?> Visitor<'de> for Expecting<$type> {
                    type Value = $type;
                    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                        f.write_str($expected)
                    }
                    $($methods)*
                }
                from.deserialize_any(Expecting::<Self>(std::marker::PhantomData))
            }
        }
    };
}

fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(tuple: &mut A) -> Result<T, A::Error> {
    tuple.next_element()?.ok_or_else(|| de::Error::custom("a tuple is too short"))
}

fn figures<'de, A: SeqAccess<'de>>(tuple: &mut A) -> Result<Figures, A::Error> {
    let counts = [next(tuple)?, next(tuple)?];
    Ok(Figures { counts, own: next(tuple)?, cumulative: next(tuple)? })
}

visit!(Text, "a name", {
    fn visit_str<E>(self, text: &str) -> Result<Text, E> {
        Ok(Text(text.into()))
    }
    fn visit_bytes<E>(self, text: &[u8]) -> Result<Text, E> {
        Ok(Text(text.into()))
    }
});

visit!(Key, "a key of file, line and name", {
    fn visit_seq<A: SeqAccess<'de>>(self, mut tuple: A) -> Result<Key, A::Error> {
        let file: Text = next(&mut tuple)?;
        if file.0 == SAMPLED {
            return Ok(Key::SampledMark);
        }
        Ok(Key::Function(file, next(&mut tuple)?, next(&mut tuple)?))
    }
});

visit!(Caller, "a caller's figures", {
    fn visit_seq<A: SeqAccess<'de>>(self, mut tuple: A) -> Result<Caller, A::Error> {
        figures(&mut tuple).map(Caller::Timed)
    }
    fn visit_i64<E: de::Error>(self, count: i64) -> Result<Caller, E> {
        count.try_into().map(Caller::Counted).map_err(E::custom)
    }
});

visit!(Entry, "a function's five figures", {
    fn visit_seq<A: SeqAccess<'de>>(self, mut tuple: A) -> Result<Entry, A::Error> {
        Ok(Entry::Function(figures(&mut tuple)?, next::<Pairs<Caller>, A>(&mut tuple)?.0))
    }
    fn visit_bool<E>(self, _: bool) -> Result<Entry, E> {
        Ok(Entry::Mark)
    }
});

visit!(Pairs<V> where V, "a dict of functions", {
    fn visit_map<A: MapAccess<'de>>(self, mut dict: A) -> Result<Pairs<V>, A::Error> {
        std::iter::from_fn(|| dict.next_entry().transpose()).collect::<Result<_, _>>().map(Pairs)
    }
});
