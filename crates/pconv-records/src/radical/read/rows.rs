//! The rows of a `.prof` file.
//!
//! Since radical.utils 0.47 a row is `time,event,comp,thread,uid,state,msg`. Before, it was
//! `time,comp:thread,uid,state,event,msg`. Nothing is quoted, and the message may hold commas.

use pconv_model::SymbolTable;

use super::clock::Reading;
use super::time::{self, Nanos};
use crate::radical::Row;
use crate::text::cells::{self, SEPARATORS};
use crate::text::lines::BadRow;

/// The entity of rows that have no uid.
const SESSION: &str = "session";

/// How the rows of one file are written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    separator: char,
    /// What the header promises. Some versions of 2017 wrote seven columns under six headings.
    has_seven_headings: bool,
}

impl Layout {
    /// The layout, if `line` is the header.
    pub(super) fn of_header(line: &str) -> Option<Self> {
        SEPARATORS.into_iter().find_map(|separator| {
            let cells = cells::split(line, separator);
            let clean = |cell: &str| cell.trim().trim_start_matches('#').to_ascii_lowercase();
            let headings: Vec<String> = cells.iter().map(|cell| clean(cell)).collect();
            let has = |heading: &str| headings.iter().any(|it| it == heading);
            let is_header = headings[0] == "time" && has("uid") && has("event") && has("state");
            is_header.then(|| Self { separator, has_seven_headings: headings[1] == "event" })
        })
    }

    /// The layout, if `line` is a row. The files that a pilot's scripts write can lack a header.
    pub(super) fn of_row(line: &str) -> Option<Self> {
        let layout = Self { separator: ',', has_seven_headings: false };
        let has_named_event = |row: Fields| row.event.contains(char::is_alphabetic);
        layout
            .fields(&Vec::from_iter(line.splitn(7, ',')))
            .is_ok_and(has_named_event)
            .then_some(layout)
    }

    #[inline]
    fn fields<'a>(self, cells: &[&'a str]) -> Result<Fields<'a>, BadRow> {
        let (event, uid, state, message) = match *cells {
            [_, name, uid, state, event, message] if name.contains(':') => {
                (event, uid, state, message)
            }
            [_, name, uid, state, event, message, _]
                if !self.has_seven_headings && name.contains(':') =>
            {
                (event, uid, state, message)
            }
            [_, event, _, _, uid, state, message] => (event, uid, state, message),
            // A message with line breaks goes on in lines like this.
            [first, ..] if time::parse(first).is_none() => return Err(BadRow::Stray),
            _ => return Err(format!("the row has only {} of its columns", cells.len()).into()),
        };
        let time =
            time::parse(cells[0]).ok_or_else(|| BadRow::not_a("time in seconds", cells[0]))?;
        Ok(Fields {
            time,
            event: event.trim_ascii(),
            uid: uid.trim_ascii(),
            state: state.trim_ascii(),
            message,
        })
    }
}

struct Fields<'a> {
    time: Nanos,
    event: &'a str,
    uid: &'a str,
    state: &'a str,
    message: &'a str,
}

/// The rows of a part of a file, with numbers of its own for entities and marks.
#[derive(Debug, Default)]
pub(super) struct Part {
    pub(super) rows: Vec<Row<Nanos>>,
    pub(super) uids: SymbolTable,
    /// Each is an event, a line break and a state.
    pub(super) marks: SymbolTable,
    /// Room to put the mark of a row together.
    mark: String,
    /// By entity, the message of its first change of state if that is a uid.
    pub(super) parents: Vec<Option<u32>>,
    pub(super) readings: Vec<Reading>,
    pub(super) anchors: Vec<(String, Nanos)>,
}

impl Part {
    #[inline]
    pub(super) fn read_row(&mut self, line: &str, layout: Layout) -> Result<(), BadRow> {
        if line.is_empty() || cells::is_comment(line) {
            return Ok(());
        }
        let mut cells = [""; 7];
        let added = match split_plain(line, layout.separator, &mut cells) {
            Some(count) => layout.fields(&cells[..count]).map(|fields| self.add(&fields)),
            None => {
                let cells = cells::split(line, layout.separator);
                let cells: Vec<&str> = cells.iter().take(7).map(|cell| &**cell).collect();
                layout.fields(&cells).map(|fields| self.add(&fields))
            }
        };
        let is_filler = || cells::is_blank(line) || Layout::of_header(line).is_some();
        added.or_else(|bad| if is_filler() { Ok(()) } else { Err(bad) })
    }

    #[inline]
    fn add(&mut self, &Fields { time, event, uid, state, message }: &Fields) {
        let entity = self.entity(if uid.is_empty() { SESSION } else { uid });
        self.mark.clear();
        self.mark.extend([event, "\n", state]);
        self.rows.push(Row { time, entity, mark: number(&mut self.marks, &self.mark) });

        // A spreadsheet pads rows to the length of the longest, and may have added columns.
        let message = || message.split(SEPARATORS).next().unwrap_or(message).trim_ascii();
        match event {
            "sync_abs" | "sync abs" => self.readings.extend(Reading::parse(time, message())),
            "sync_rel" | "sync rel" => self.anchors.push((message().to_owned(), time)),
            _ if self.parents[entity as usize].is_none()
                && changes_state(event)
                && is_uid(message()) =>
            {
                self.parents[entity as usize] = Some(self.entity(message()));
            }
            _ => {}
        }
    }

    #[inline]
    fn entity(&mut self, uid: &str) -> u32 {
        let number = number(&mut self.uids, uid);
        if number as usize == self.parents.len() {
            self.parents.push(None);
        }
        number
    }
}

/// Names are numbered in order of first use.
#[inline]
pub(super) fn number(names: &mut SymbolTable, name: &str) -> u32 {
    names.string(name).index() as u32
}

/// Other events fill the state column too, such as `pub_sync`.
pub(super) fn changes_state(event: &str) -> bool {
    matches!(event, "advance" | "transition" | "state")
}

fn is_uid(text: &str) -> bool {
    let is_part =
        |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-' | 0x80..);
    let bytes = text.as_bytes();
    text.starts_with(char::is_alphabetic) && bytes.contains(&b'.') && bytes.iter().all(is_part)
}

/// Cuts a row into at most seven cells and counts them, unless one of them may be quoted.
///
/// Cells are so short that looking at eight bytes at a time beats a call to `memchr` for each.
#[inline]
fn split_plain<'a>(line: &'a str, separator: char, cells: &mut [&'a str; 7]) -> Option<usize> {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    let (words, rest) = line.as_bytes().as_chunks::<8>();
    let last_word = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let (mut count, mut start) = (0, 0);
    for index in 0..=words.len() {
        let word = words.get(index).map_or(last_word, |&word| u64::from_le_bytes(word));
        let differences = word ^ u64::from_ne_bytes([separator as u8; 8]);
        // The top bit of each byte that is a separator.
        let mut found = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
        while found != 0 && count < cells.len() - 1 {
            let end = 8 * index + found.trailing_zeros() as usize / 8;
            cells[count] = &line[start..end];
            (count, start, found) = (count + 1, end + 1, found & (found - 1));
        }
    }
    cells[count] = &line[start..];
    cells.iter().all(|cell| cell.as_bytes().first() != Some(&b'"')).then_some(count + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_rows_split_as_splitn_does() {
        let row = "1798216152.28,¬é,,,-,task.000001,SUBMITTING,a, b,c";
        for (end, _) in row.char_indices() {
            let mut cells = [""; 7];
            let count = split_plain(&row[..end], ',', &mut cells).unwrap();
            assert_eq!(cells[..count], Vec::from_iter(row[..end].splitn(7, ',')));
        }
    }
}
