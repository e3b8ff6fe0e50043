//! Reports as aligned plain text.

use std::borrow::Cow;
use std::io::{self, Write};
use std::iter;

use pconv_model::short_name;
use pconv_style::printable;
use unicode_width::UnicodeWidthStr;

use super::{Align, Block, Cell, Item, Report, Shorten, Table};

const GAP: &str = "  ";
const ELLIPSIS: &str = "…";
/// Below this a name says nothing, and a line that wraps is the lesser evil.
const NARROWEST_TEXT_COLUMN: usize = 12;
/// One huge name must not pad every other row to its length. Longer cells stick out instead.
const WIDEST_PADDING: usize = 120;

/// Writes a report for a terminal `width` columns wide. With no width, nothing is shortened or
/// wrapped, which is what a pipe or a file should get.
pub fn write_text(report: &Report, width: Option<usize>, mut out: impl Write) -> io::Result<()> {
    let mut blank_line_due = !report.title().is_empty();
    if blank_line_due {
        writeln!(out, "{}", printable(report.title()))?;
    }
    for block in report.blocks() {
        if blank_line_due {
            writeln!(out)?;
        }
        match block {
            Block::Heading(text) => writeln!(out, "{}", printable(text))?,
            Block::Paragraph(text) => write_paragraph(&printable(text), width, &mut out)?,
            Block::Preformatted(lines) => {
                lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?
            }
            Block::Facts(facts) => write_facts(facts, &mut out)?,
            Block::List(items) => write_list(items, &mut out)?,
            Block::Table(table) => write_table(table, width, &mut out)?,
        }
        blank_line_due = !matches!(block, Block::Heading(_));
    }
    Ok(())
}

fn write_paragraph(text: &str, width: Option<usize>, out: &mut impl Write) -> io::Result<()> {
    let width = width.unwrap_or(usize::MAX);
    let mut used = 0;
    for (index, word) in text.split(' ').enumerate() {
        if index > 0 {
            let fits = used + 1 + word.width() <= width;
            out.write_all(if fits { b" " } else { b"\n" })?;
            used = if fits { used + 1 } else { 0 };
        }
        out.write_all(word.as_bytes())?;
        used += word.width();
    }
    writeln!(out)
}

fn write_list(items: &[Item], out: &mut impl Write) -> io::Result<()> {
    for (number, item) in (1..).zip(items) {
        writeln!(out, "{number}. {}", printable(&item.headline))?;
        for line in &item.details {
            writeln!(out, "   {}", printable(line))?;
        }
    }
    Ok(())
}

fn write_facts(facts: &[(String, String)], out: &mut impl Write) -> io::Result<()> {
    let widest = facts.iter().map(|(name, _)| printable(name).width()).max().unwrap_or(0);
    for (name, value) in facts {
        let name = printable(name);
        let padding = widest.min(WIDEST_PADDING).saturating_sub(name.width());
        writeln!(out, "{name}: {:padding$}{}", "", printable(value))?;
    }
    Ok(())
}

fn write_table(table: &Table, width: Option<usize>, out: &mut impl Write) -> io::Result<()> {
    let widths = column_widths(table, width);
    let headings: Vec<Cell> = table.columns().iter().map(|c| Cell::text(c.heading())).collect();
    let mut line = String::new();
    for row in iter::once(&headings).chain(table.rows()) {
        line.clear();
        for ((cell, column), &room) in row.iter().zip(table.columns()).zip(&widths) {
            let mut text = printable(cell.shown());
            if width.is_some() && matches!(cell, Cell::Text(_)) {
                text = shorten(text, room, column.shorten());
            }
            let padding = iter::repeat_n(' ', room.saturating_sub(text.width()));
            match column.align() {
                Align::Left => line.extend(text.chars().chain(padding)),
                Align::Right => line.extend(padding.chain(text.chars())),
            }
            line.push_str(GAP);
        }
        writeln!(out, "{}", line.trim_end_matches(' '))?;
    }
    Ok(())
}

/// Gives each column the width of its widest cell, then narrows the widest text columns until
/// the table fits.
fn column_widths(table: &Table, limit: Option<usize>) -> Vec<usize> {
    let columns = table.columns();
    let mut widths: Vec<usize> = columns.iter().map(|c| printable(c.heading()).width()).collect();
    let mut floors: Vec<usize> = widths.iter().map(|&w| w.max(NARROWEST_TEXT_COLUMN)).collect();
    let ceiling = limit.map_or(WIDEST_PADDING, |limit| limit.max(NARROWEST_TEXT_COLUMN));
    for row in table.rows() {
        for (index, cell) in row.iter().enumerate() {
            let width = printable(cell.shown()).width().min(ceiling);
            widths[index] = widths[index].max(width);
            if columns[index].shorten() == Shorten::Never || !matches!(cell, Cell::Text(_)) {
                floors[index] = floors[index].max(width);
            }
        }
    }
    let Some(limit) = limit else { return widths };
    let gaps = GAP.len() * columns.len().saturating_sub(1);
    for _ in limit..widths.iter().sum::<usize>() + gaps {
        let can_give = (0..widths.len()).filter(|&index| widths[index] > floors[index]);
        let Some(widest) = can_give.max_by_key(|&index| widths[index]) else { break };
        widths[widest] -= 1;
    }
    widths
}

/// Cuts text that is wider than `room` columns of a terminal, and marks the cut.
pub fn shorten(text: Cow<'_, str>, room: usize, side: Shorten) -> Cow<'_, str> {
    if side == Shorten::Never || text.width() <= room {
        return text;
    }
    if side == Shorten::Name {
        return Cow::Owned(shorten_name(&text, room));
    }
    // Whole pieces are measured, since a character's width can depend on its neighbours.
    let fits = |piece: &str| piece.width() + ELLIPSIS.width() <= room;
    let cuts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    Cow::Owned(if side == Shorten::Start {
        let first_fit = cuts.partition_point(|&at| !fits(&text[at..]));
        format!("{ELLIPSIS}{}", cuts.get(first_fit).map_or("", |&at| &text[at..]))
    } else {
        let last_fit = cuts.partition_point(|&at| fits(&text[..at])).saturating_sub(1);
        format!("{}{ELLIPSIS}", &text[..cuts[last_fit]])
    })
}

/// Cuts a function's name, and keeps the lines of a tree that lead up to it.
fn shorten_name(text: &str, room: usize) -> String {
    let name = text.trim_start_matches([' ', '│', '├', '└', '…']);
    let indent = &text[..text.len() - name.len()];
    let Some(left) = room.checked_sub(indent.width()).filter(|&left| left > 1) else {
        return shorten(text.into(), room, Shorten::End).into_owned();
    };
    let short = short_name(name);
    // A place in brackets is not worth more than the name before it.
    let before_place = short.split(" (").next().unwrap_or_default();
    let is_qualified = before_place.contains(['.', ':', '\\']);
    let side = if is_qualified { Shorten::Start } else { Shorten::End };
    format!("{indent}{}", shorten(short, left, side))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Column;

    fn text_of(report: &Report, width: Option<usize>) -> String {
        let mut out = Vec::new();
        write_text(report, width, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    fn functions(name: &str) -> Report {
        let file = Column::text("File").shortened(Shorten::Start);
        let mut table = Table::new([Column::number("Self"), Column::text("Function"), file]);
        let path = Cell::text("/usr/lib/python3/json/decoder.py");
        table.push([Cell::number("~1.25 s", 1.25), Cell::text(name), path]);
        table.push([Cell::Empty, Cell::text("main")]);
        let mut report = Report::new("");
        report.table(table);
        report
    }

    #[test]
    fn narrows_only_text_columns() {
        let expected = [
            "   Self  Function       File",
            "~1.25 s  a_rather_lon…  …n/decoder.py",
            "         main",
        ];
        let text = text_of(&functions("a_rather_long_function_name"), Some(37));
        assert_eq!(text.lines().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_name_is_cut_around_its_function() {
        let cut = |name: &'static str| shorten(name.into(), 20, Shorten::Name);
        assert_eq!(cut("void a::Map<int, long>::at<int>(int) const"), "a::Map::at");
        assert_eq!(cut("│ └ serde_json::de::Deserializer::parse"), "│ └ …rializer::parse");
        assert_eq!(cut("a_rather_long_function_name"), "a_rather_long_funct…");
    }

    #[test]
    fn fits_wide_characters_at_every_width() {
        let report = functions(&"関数❤\u{fe0f}".repeat(30));
        for width in 0..100 {
            let text = text_of(&report, Some(width));
            assert!(text.contains("~1.25 s"));
            assert!(text.lines().all(|line| line.width() <= width.max(35)), "{width}:\n{text}");
        }
    }

    #[test]
    fn keeps_everything_without_a_width() {
        let name = "x".repeat(5000);
        let text = text_of(&functions(&name), None);
        assert!(text.contains(&name));
        assert!(text.len() < 5000 + 3 * 200, "other rows are not padded to the long one");
    }

    #[test]
    fn lays_out_blocks_and_disarms_escapes() {
        let mut report = Report::new("Run\x1b[2J");
        report.heading("Totals").facts([("Time", "1 s"), ("Memory", "2 MB")]);
        report.paragraph("one two three four").preformatted(["a  b\x07"]);
        assert_eq!(
            text_of(&report, Some(9)),
            "Run\\u{1b}[2J\n\nTotals\nTime:   1 s\nMemory: 2 MB\n\n\
             one two\nthree\nfour\n\na  b\\u{7}\n"
        );
    }
}
