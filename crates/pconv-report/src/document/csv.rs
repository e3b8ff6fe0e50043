//! One table as CSV.

use std::io::{self, Write};

use pconv_style::{is_unprintable, printable};

use super::{Cell, Column, Number, Table};

/// Writes a table as CSV with raw numbers. Text that a spreadsheet would take for a formula gets
/// a leading apostrophe.
pub fn write_csv(table: &Table, out: impl Write) -> io::Result<()> {
    write_csv_rows(table.columns(), table.rows(), out)
}

/// The same for rows that are made one at a time.
pub(crate) fn write_csv_rows(
    columns: &[Column],
    rows: impl IntoIterator<Item: AsRef<[Cell]>>,
    out: impl Write,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let headings = columns.iter().map(|column| text_field(column.heading()));
    writer.write_record(headings).map_err(io_error)?;
    for row in rows {
        writer.write_record(row.as_ref().iter().map(field)).map_err(io_error)?;
    }
    writer.flush()
}

/// Keeps the kind of the error, by which callers know a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}

fn field(cell: &Cell) -> String {
    match cell {
        Cell::Empty => String::new(),
        Cell::Text(text) => text_field(text),
        Cell::Number { raw: Number::Float(value), .. } if !value.is_finite() => String::new(),
        Cell::Number { raw, .. } => raw.to_string(),
    }
}

fn text_field(text: &str) -> String {
    let is_formula =
        text.starts_with(is_unprintable) || text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{}", if is_formula { "'" } else { "" }, printable(text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Column;

    #[test]
    fn numbers_are_raw_and_text_stays_text() {
        let mut table = Table::new([Column::text("name"), Column::number("total")]);
        table.push([Cell::text("=1+1"), Cell::number("-1.5 s", -1.5)]);
        table.push([Cell::text("f(a, \"b\")"), Cell::plain(u64::MAX)]);
        table.push([Cell::text(" @x"), Cell::number("new", f64::INFINITY)]);
        table.push([Cell::text("\t-x")]);
        let mut out = Vec::new();
        write_csv(&table, &mut out).unwrap();
        assert_eq!(
            String::from_utf8(out).unwrap(),
            "name,total\n'=1+1,-1.5\n\"f(a, \"\"b\"\")\",18446744073709551615\n' @x,\n'\\t-x,\n"
        );
    }
}
