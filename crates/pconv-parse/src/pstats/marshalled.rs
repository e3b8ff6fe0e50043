//! Walks a pstats table in marshal's format.

use pconv_model::{LocationId, StringId};

use super::marshal::{Item, Meaning, Reader};
use super::note::split_off_note;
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
    Ok(walk.table)
}

struct Walk<'a> {
    reader: Reader<'a>,
    table: Table,
    saw_sampled_mark: bool,
}

impl<'a> Walk<'a> {
    fn new(bytes: &'a [u8], is_sampled: bool) -> Self {
        let (bytes, note) = split_off_note(bytes);
        let table = Table::new(is_sampled, bytes.len() / BYTES_PER_ENTRY, note);
        Self { reader: Reader::new(bytes), table, saw_sampled_mark: false }
    }

    fn entries(&mut self) -> Result<()> {
        let Self { reader, table, saw_sampled_mark } = self;
        if reader.scalar()? != Item::Dict {
            return Err(Error::new("not a pstats dump, which is a marshalled dict"));
        }
        let mut callers = Vec::new();
        while !reader.takes_end() {
            let Some(key) = key(reader, table)? else {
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
                reader.object(|reader, item| read_callers(reader, item, table, &mut callers))?;
                Ok(figures)
            })?;
            table.add(key, figures, &callers)?;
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

fn read_callers(
    reader: &mut Reader<'_>,
    head: Item<'_>,
    table: &mut Table,
    callers: &mut Vec<(LocationId, Caller)>,
) -> Result<()> {
    if head != Item::Dict {
        return Err(reader.unexpected("a dict of callers"));
    }
    while !reader.takes_end() {
        let key = key(reader, table)?.ok_or_else(|| reader.unexpected("a caller"))?;
        if reader.takes_tuple(4) {
            callers.push((key, Caller::Timed(figures(reader)?)));
            continue;
        }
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
#[inline(always)]
fn key(reader: &mut Reader<'_>, table: &mut Table) -> Result<Option<LocationId>> {
    if let Meaning::Key(key) = reader.recall() {
        reader.skip_reference();
        return Ok(Some(key));
    }
    let slot = reader.next_slot();
    let key = if reader.takes_tuple(3) {
        Some(members_of_key(reader, table)?)
    } else {
        reader.object(|reader, item| match item {
            Item::Sequence(3) => members_of_key(reader, table).map(Some),
            Item::Sequence(1) if reader.scalar()? == Item::Text(SAMPLED) => Ok(None),
            _ => Err(reader.unexpected("a key of file, line and name")),
        })?
    };
    reader.remember(slot, key.map_or(Meaning::Unknown, Meaning::Key));
    Ok(key)
}

fn members_of_key(reader: &mut Reader<'_>, table: &mut Table) -> Result<LocationId> {
    let file = string(reader, table)?;
    let line = match reader.scalar()? {
        Item::Int(line) => line,
        Item::Other => -1,
        _ => return Err(reader.unexpected("a line number")),
    };
    let name = string(reader, table)?;
    Ok(table.key(file, line, name))
}

#[inline(always)]
fn string(reader: &mut Reader<'_>, table: &mut Table) -> Result<StringId> {
    if let Meaning::String(string) = reader.recall() {
        reader.skip_reference();
        return Ok(string);
    }
    let slot = reader.next_slot();
    let string = reader.object(|reader, item| match item {
        Item::Text(text) | Item::Bytes(text) => Ok(table.string(text)),
        // `python -m profile` names its root after the code that it runs.
        Item::Code => reader.skip_code().map(|()| table.string(b"<code object>")),
        _ => Err(reader.unexpected("a name")),
    })?;
    reader.remember(slot, Meaning::String(string));
    Ok(string)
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
