//! Walks a pstats table in marshal's format.

use pconv_model::{LocationId, StringId};

use super::marshal::{Item, Reader};
use super::note::Note;
use super::table::{Caller, Figures, SAMPLED, Table};
use crate::{Context, Error, Result};

/// About what one function and its callers take in a file.
const BYTES_PER_ENTRY: usize = 150;

pub(super) fn read(bytes: &[u8], context: &mut Context) -> Result<Table> {
    let mut walk = Walk::new(bytes, false);
    let mut result = walk.entries();
    // The sampler's mark comes last, and changes what every entry means.
    if walk.saw_sampled_mark {
        walk = Walk::new(bytes, true);
        result = walk.entries();
    }
    if let Err(error) = result {
        context.damaged(error.at(walk.reader.place()))?;
    }
    Ok(walk.meanings.table)
}

struct Walk<'a> {
    reader: Reader<'a>,
    meanings: Meanings,
    saw_sampled_mark: bool,
}

/// The table, and by slot what the shared objects have been interned as.
struct Meanings {
    table: Table,
    keys: Vec<Option<LocationId>>,
    strings: Vec<Option<StringId>>,
}

impl<'a> Walk<'a> {
    fn new(bytes: &'a [u8], is_sampled: bool) -> Self {
        let (bytes, note) = Note::split_off(bytes);
        let table = Table::new(is_sampled, bytes.len() / BYTES_PER_ENTRY, note);
        let meanings = Meanings { table, keys: Vec::new(), strings: Vec::new() };
        Self { reader: Reader::new(bytes), meanings, saw_sampled_mark: false }
    }

    fn entries(&mut self) -> Result<()> {
        let Self { reader, meanings, saw_sampled_mark } = self;
        if reader.scalar()? != Item::Dict {
            return Err(Error::new("not a pstats dump, which is a marshalled dict"));
        }
        let mut callers = Vec::new();
        while !reader.takes_end() {
            let Some(key) = meanings.key(reader)? else {
                *saw_sampled_mark = true;
                reader.scalar()?;
                continue;
            };
            callers.clear();
            let figures = reader.object(|reader, item| {
                if item != Item::Sequence(5) {
                    return Err(reader.unexpected("a function's five figures"));
                }
                let figures = figures(reader)?;
                reader.object(|reader, item| meanings.callers(reader, item, &mut callers))?;
                Ok(figures)
            })?;
            meanings.table.add(key, figures, &callers)?;
        }
        if reader.is_at_end() {
            Ok(())
        } else {
            // A note that was cut short is reported as such.
            reader.scalar()?;
            Err(Error::new("more data follows the table; pass each dump as a file of its own"))
        }
    }
}

impl Meanings {
    fn callers(
        &mut self,
        reader: &mut Reader<'_>,
        head: Item<'_>,
        callers: &mut Vec<(LocationId, Caller)>,
    ) -> Result<()> {
        if head != Item::Dict {
            return Err(reader.unexpected("a dict of callers"));
        }
        while !reader.takes_end() {
            let key = self.key(reader)?.ok_or_else(|| reader.unexpected("a caller"))?;
            let caller = reader.object(|reader, item| match item {
                Item::Sequence(4) => figures(reader).map(Caller::Timed),
                _ => (count(reader, item)?.try_into().map(Caller::Counted))
                    .map_err(|_| reader.unexpected("a count")),
            })?;
            callers.push((key, caller));
        }
        Ok(())
    }

    /// A function's key, or `None` for the sampler's mark.
    #[inline]
    fn key(&mut self, reader: &mut Reader<'_>) -> Result<Option<LocationId>> {
        let slot = reader.next_slot();
        if let Some(key) = recall(&self.keys, slot, reader) {
            return Ok(Some(key));
        }
        let key = reader.object(|reader, item| match item {
            Item::Sequence(3) => {
                let file = self.string(reader)?;
                let line = match reader.scalar()? {
                    Item::Int(line) => line,
                    Item::Other => -1,
                    _ => return Err(reader.unexpected("a line number")),
                };
                let name = self.string(reader)?;
                Ok(Some(self.table.key(file, line, name)))
            }
            Item::Sequence(1) if reader.scalar()? == Item::Text(SAMPLED) => Ok(None),
            _ => Err(reader.unexpected("a key of file, line and name")),
        })?;
        remember(&mut self.keys, slot, key);
        Ok(key)
    }

    fn string(&mut self, reader: &mut Reader<'_>) -> Result<StringId> {
        let slot = reader.next_slot();
        if let Some(string) = recall(&self.strings, slot, reader) {
            return Ok(string);
        }
        let string = reader.object(|reader, item| match item {
            Item::Text(text) | Item::Bytes(text) => Ok(self.table.string(text)),
            // `python -m profile` names its root after the code that it runs.
            Item::Code => reader.skip_code().map(|()| self.table.string(b"<code object>")),
            _ => Err(reader.unexpected("a name")),
        })?;
        remember(&mut self.strings, slot, Some(string));
        Ok(string)
    }
}

/// Takes a back-reference whose meaning is known.
#[inline]
fn recall<T: Copy>(known: &[Option<T>], slot: Option<usize>, reader: &mut Reader<'_>) -> Option<T> {
    let meaning = (*known.get(slot?)?)?;
    reader.skip_reference();
    Some(meaning)
}

fn remember<T: Copy>(known: &mut Vec<Option<T>>, slot: Option<usize>, meaning: Option<T>) {
    if let Some(slot) = slot {
        known.resize(known.len().max(slot + 1), None);
        known[slot] = meaning;
    }
}

#[inline(always)]
fn figures(reader: &mut Reader<'_>) -> Result<Figures> {
    let counts = [next_count(reader)?, next_count(reader)?];
    Ok(Figures { counts, own: next_time(reader)?, cumulative: next_time(reader)? })
}

#[inline(always)]
fn next_time(reader: &mut Reader<'_>) -> Result<f64> {
    match reader.scalar()? {
        Item::Float(seconds) => Ok(seconds),
        Item::Int(seconds) => Ok(seconds as f64),
        _ => Err(reader.unexpected("a time")),
    }
}

#[inline(always)]
fn next_count(reader: &mut Reader<'_>) -> Result<i64> {
    let item = reader.scalar()?;
    count(reader, item)
}

#[inline(always)]
fn count(reader: &Reader<'_>, item: Item<'_>) -> Result<i64> {
    match item {
        Item::Int(count) => Ok(count),
        // Scripts that average tables leave floats.
        Item::Float(count) if count.is_finite() => Ok(count.round() as i64),
        _ => Err(reader.unexpected("a count")),
    }
}
