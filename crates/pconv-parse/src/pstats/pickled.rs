//! Walks a pstats table in pickle's format.
//!
//! serde-pickle 1.2 cannot read one: it reports a "recursive structure" at the second use of a
//! shared tuple that holds a string, and a function's key is such a tuple.

use pconv_model::LocationId;
use pconv_schemas::pstats::Note;

use super::table::{Caller, Figures, SAMPLED, Table};
use crate::pickle::{Graph, Value, check_pickle};
use crate::{Error, Result};

pub(super) fn read(bytes: &[u8]) -> Result<Table> {
    check_pickle(bytes)?;
    let graph = Graph::read(bytes)?;
    let pairs = |dict| match graph.items(dict).map(<[_]>::as_chunks::<2>) {
        Some((pairs, [])) => Ok(pairs),
        _ => Err(not_a_table(bytes)),
    };
    let entries = pairs(graph.root)?;
    let is_mark = |key| graph.items(key) == Some(&[Value::Text(SAMPLED)]);
    let is_sampled = entries.iter().any(|&[key, _]| is_mark(key));
    if entries.is_empty() && bytes.len() > EMPTY_DICT_BYTES {
        return Err(not_a_table(bytes));
    }

    let mut table = Table::new(is_sampled, entries.len(), Note::default());
    let mut callers = Vec::new();
    for &[name, entry] in entries.iter().filter(|&&[key, _]| !is_mark(key)) {
        let name = key(&mut table, graph.items(name));
        let (own_figures, dict) = match graph.items(entry) {
            Some([head @ .., dict]) => (figures(head), *dict),
            _ => return Err(not_a_table(bytes)),
        };
        callers.clear();
        for &[from, said] in pairs(dict)? {
            let timed = graph.items(said).and_then(figures).map(Caller::Timed);
            let caller = timed.or_else(|| count(said)?.try_into().ok().map(Caller::Counted));
            let from = key(&mut table, graph.items(from));
            callers.push(from.zip(caller).ok_or_else(|| not_a_table(bytes))?);
        }
        let (name, figures) = name.zip(own_figures).ok_or_else(|| not_a_table(bytes))?;
        table.add(name, figures, &callers)?;
    }
    Ok(table)
}

/// An instance of a class has no items either, but takes more than this to name its class.
const EMPTY_DICT_BYTES: usize = 16;

fn key(table: &mut Table, tuple: Option<&[Value<'_>]>) -> Option<LocationId> {
    let &[Value::Text(file), Value::Integer(line), Value::Text(name)] = tuple? else { return None };
    let (file, name) = (table.string(file), table.string(name));
    Some(table.key(file, line, name))
}

fn figures(tuple: &[Value<'_>]) -> Option<Figures> {
    let &[first, second, own, cumulative] = tuple else { return None };
    let counts = [count(first)?, count(second)?];
    Some(Figures { counts, own: number(own)?, cumulative: number(cumulative)? })
}

fn number(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Integer(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        _ => None,
    }
}

fn count(value: Value<'_>) -> Option<i64> {
    number(value).filter(|count| count.is_finite()).map(|count| count.round() as i64)
}

fn not_a_table(bytes: &[u8]) -> Error {
    Error::new(if memchr::memmem::find(bytes, b"line_profiler").is_some() {
        "this is a pickle from line_profiler, which has no call graph; view it with \
         `python -m line_profiler FILE`, or record with `python -m cProfile -o out.pstats …`"
    } else {
        "this pickle is not a pstats table; save one with `Stats.dump_stats`"
    })
}
