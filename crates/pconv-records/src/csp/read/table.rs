//! The node and cycle CSVs: one row for each execution or cycle, with its time in seconds.
//!
//! csp writes `name,time` and never quotes, though a name may hold commas and quotes. A spreadsheet
//! spreads such a name over several cells and pads the other rows, so the time is the last cell
//! that is not empty.

use pconv_model::SymbolTable;
use pconv_parse::{Context, Result};

use crate::text::cells::{self, SEPARATORS};
use crate::text::lines::{BadRow, Lines};

/// How many significant digits csp writes, less any zeros at the end.
const DIGITS: usize = 6;
/// How many rows are looked at to tell whether a file's times have all those digits.
const SAMPLED_ROWS: usize = 50;

/// What the header says about the rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    separator: char,
    /// The cycle file has no names.
    pub(super) name_column: Option<usize>,
    time_column: usize,
    /// The columns are csp's own, in its order.
    is_original: bool,
}

impl Layout {
    pub(super) fn of_header(line: &str) -> Option<Self> {
        SEPARATORS.into_iter().find_map(|separator| {
            let cells = cells::split(line, separator);
            let letters =
                |cell: &str| cell.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
            let headings: Vec<String> = cells.iter().map(|cell| letters(cell)).collect();
            // The heading may have gained the unit: "Execution Time (s)".
            let time_column =
                headings.iter().position(|it| it == "executiontime" || it == "executiontimes")?;
            let name_column = headings.iter().position(|it| it == "nodetype");
            let is_last = headings[time_column + 1..].iter().all(String::is_empty);
            let is_original =
                is_last && matches!((name_column, time_column), (None, 0) | (Some(0), 1));
            let is_whole = name_column.is_some() || !letters(line).contains("nodetype");
            is_whole.then_some(Self { separator, name_column, time_column, is_original })
        })
    }

    /// Calls `take` with the row's name and the text of its time.
    #[inline]
    fn with_cells<T>(
        self,
        line: &str,
        take: impl FnOnce(&str, &str) -> Result<T, BadRow>,
    ) -> Result<T, BadRow> {
        let separator = self.separator as u8;
        if self.is_original && self.name_column.is_some() && !line.bytes().any(|byte| byte == b'"')
        {
            let at = line.bytes().rposition(|byte| byte == separator).ok_or_else(no_time)?;
            let (name, time) = (&line[..at], line[at + 1..].trim_ascii());
            if !time.is_empty() && (separator == b',' || !name.contains(self.separator)) {
                return take(name, time);
            }
        } else if self.is_original
            && self.name_column.is_none()
            && !line.contains(['"', self.separator])
        {
            return take("", line.trim_ascii());
        }

        let mut cells = cells::split(line, self.separator);
        while cells.pop_if(|cell| cell.trim().is_empty()).is_some() {}
        let is_number = |column: &usize| cells::amount(&cells[*column]).is_some();
        let (name_columns, time_column) = match self.name_column {
            None if self.is_original => return take("", &cells.join(",")),
            None => (0..0, self.time_column),
            Some(name) if self.is_original => {
                (name..cells.len().max(2) - 1, cells.len().max(2) - 1)
            }
            Some(name) if name + 1 == self.time_column => {
                let time = (self.time_column..cells.len()).find(is_number).unwrap_or(name + 1);
                (name..time, time)
            }
            Some(name) => (name..name + 1, self.time_column),
        };
        let (name, time) =
            cells.get(name_columns).zip(cells.get(time_column)).ok_or_else(no_time)?;
        take(&name.join(","), time)
    }
}

fn no_time() -> BadRow {
    "the row has no time".to_owned().into()
}

/// Times by name. Those of cycles have the empty name.
#[derive(Debug, Default)]
pub(super) struct Times {
    names: SymbolTable,
    by_name: Vec<Vec<f64>>,
    rows: usize,
    /// Some time has all of csp's digits, so the file was not rounded or written by hand.
    has_full_digits: bool,
}

impl Times {
    /// Adds the rows that follow the header.
    pub(super) fn read(
        &mut self,
        lines: Lines<'_>,
        layout: Layout,
        context: &mut Context,
    ) -> Result<()> {
        let read_row = |part: &mut Self, line: &str| part.read_row(line, layout);
        let Some(last_row) = lines.fold(context, read_row, |part| self.join(part))? else {
            return Ok(());
        };
        // If `2.71e-07` is cut to `2.71`, it is still a number, but ten million times too large.
        let may_be_cut = |_: &str, time: &str| Ok(self.has_full_digits && !has_full_digits(time));
        let may_be_cut = layout.with_cells(&last_row.text, may_be_cut).unwrap_or(false);
        if may_be_cut || self.read_row(&last_row.text, layout).is_err() {
            last_row.skip(context);
        }
        Ok(())
    }

    #[inline]
    fn read_row(&mut self, line: &str, layout: Layout) -> Result<(), BadRow> {
        let added = layout.with_cells(line, |name, text| {
            let time = cells::amount(text).ok_or_else(|| BadRow::not_a("time in seconds", text))?;
            if cells::is_error_value(name) {
                return Err(BadRow::not_a("node type", name));
            }
            if ends_in_number(name, text) {
                let cause = "the row ends in two numbers, so its time is unclear; a decimal comma \
                             needs quotes or semicolons, and an added column needs a heading";
                return Err(cause.to_owned().into());
            }
            self.has_full_digits |= self.rows < SAMPLED_ROWS && has_full_digits(text);
            self.rows += 1;
            self.of(name.trim_ascii()).push(time);
            Ok(())
        });
        let is_filler = || {
            cells::is_blank(line) || cells::is_comment(line) || Layout::of_header(line).is_some()
        };
        added.or_else(|bad| if is_filler() { Ok(()) } else { Err(bad) })
    }

    #[inline]
    fn of(&mut self, name: &str) -> &mut Vec<f64> {
        let number = self.names.string(name).index();
        if number == self.by_name.len() {
            self.by_name.push(Vec::new());
        }
        &mut self.by_name[number]
    }

    fn join(&mut self, part: Self) {
        self.has_full_digits |= part.has_full_digits;
        for (name, times) in part.names.strings().zip(&part.by_name) {
            self.of(name).extend(times);
        }
    }

    pub(super) fn into_lists(self) -> Vec<(String, Vec<f64>)> {
        self.names.strings().map(str::to_owned).zip(self.by_name).collect()
    }
}

/// Whether `name` has swallowed the time, or the digits before its decimal comma. csp's own row
/// `stage, 2,0.5` is left alone.
#[inline]
fn ends_in_number(name: &str, time: &str) -> bool {
    let Some(comma) = name.bytes().rposition(|byte| byte == b',') else { return false };
    let last_part = &name[comma + 1..];
    cells::amount(last_part).is_some() && (!last_part.starts_with(' ') || !time.contains('.'))
}

/// Whether nothing can be missing from the end of `time`.
fn has_full_digits(time: &str) -> bool {
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    match time.split_once(['e', 'E']) {
        Some((_, exponent)) => digits(exponent) >= 2,
        // A time of one or more may be what stood before an exponent.
        None => time.starts_with('0') && digits(time.trim_start_matches(['0', '.', ','])) >= DIGITS,
    }
}
