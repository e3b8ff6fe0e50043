//! Reports as GitHub-flavoured Markdown, fit for a comment on a pull request.

use std::io::{self, Write};

use pconv_style::printable;

use super::{Align, Block, Item, Report, Table};

/// Forges find mentions, issue numbers, emoji and addresses after Markdown's escapes are
/// resolved, so only a character inside them (a word joiner, which is invisible) stops that.
const LINK_BREAKER: &str = "&#8288;";

/// Writes a report as Markdown in which no text can become markup, a link or a mention.
pub fn write_markdown(report: &Report, mut out: impl Write) -> io::Result<()> {
    let has_title = !report.title().is_empty();
    if has_title {
        writeln!(out, "## {}", escape(report.title()))?;
    }
    let fold = report.folded().filter(|&(start, _)| start < report.blocks().len());
    for (index, block) in report.blocks().iter().enumerate() {
        if has_title || index > 0 {
            writeln!(out)?;
        }
        if let Some((_, summary)) = fold.filter(|&(start, _)| start == index) {
            writeln!(out, "<details>\n<summary>{}</summary>\n", escape(summary))?;
        }
        match block {
            Block::Heading(text) => writeln!(out, "### {}", escape(text))?,
            Block::Paragraph(text) => writeln!(out, "{}", escape_line(text))?,
            Block::Preformatted(lines) => write_fenced(lines, &mut out)?,
            Block::Facts(facts) => facts.iter().try_for_each(|(name, value)| {
                writeln!(out, "- {}: {}", escape_line(name), escape(value))
            })?,
            Block::Table(table) => write_table(table, &mut out)?,
            Block::List(items) => write_list(items, &mut out)?,
        }
    }
    if fold.is_some() {
        writeln!(out, "\n</details>")?;
    }
    Ok(())
}

fn write_list(items: &[Item], out: &mut impl Write) -> io::Result<()> {
    for (number, item) in (1..).zip(items) {
        writeln!(out, "{number}. **{}**", escape(item.headline.trim()))?;
        for line in &item.details {
            writeln!(out, "   - {}", escape_line(line))?;
        }
    }
    Ok(())
}

fn write_fenced(lines: &[String], out: &mut impl Write) -> io::Result<()> {
    let backtick_runs = lines.iter().flat_map(|line| line.split(|c| c != '`'));
    let longest_run = backtick_runs.map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    writeln!(out, "{fence}text")?;
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    writeln!(out, "{fence}")
}

fn write_table(table: &Table, out: &mut impl Write) -> io::Result<()> {
    write_row(table.columns().iter().map(|column| escape(column.heading())), out)?;
    let rules = table.columns().iter().map(|column| match column.align() {
        Align::Left => ":--".to_owned(),
        Align::Right => "--:".to_owned(),
    });
    write_row(rules, out)?;
    table.rows().iter().try_for_each(|row| write_row(row.iter().map(|c| escape(c.shown())), out))
}

fn write_row(mut cells: impl Iterator<Item = String>, out: &mut impl Write) -> io::Result<()> {
    cells.try_for_each(|cell| write!(out, "| {cell} "))?;
    writeln!(out, "|")
}

/// Escapes text that opens a line, where it could also start a list or a rule.
fn escape_line(text: &str) -> String {
    let mut escaped = escape(text);
    let after_digits = escaped.trim_start_matches(|c: char| c.is_ascii_digit());
    let marker_at = escaped.len() - after_digits.len();
    let is_marker = match marker_at {
        0 => after_digits.starts_with(['-', '+']),
        _ => matches!(after_digits.split(' ').next(), Some("." | ")")),
    };
    if is_marker {
        escaped.insert(marker_at, '\\');
    }
    escaped
}

fn escape(text: &str) -> String {
    let text = printable(text);
    let body = text.trim_start_matches(' ');
    // Markdown drops indentation, which shows depth in a tree.
    let mut escaped = "&nbsp;".repeat(text.len() - body.len());
    for (at, character) in body.char_indices() {
        let (before, after) = (&body[..at], &body[at + character.len_utf8()..]);
        let inside_word =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '_' if inside_word => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
        if could_link(before, character, after) {
            escaped.push_str(LINK_BREAKER);
        }
    }
    escaped
}

fn could_link(before: &str, character: char, after: &str) -> bool {
    let follows = |word: &str| {
        let tail = before.get(before.len().saturating_sub(word.len())..);
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(word))
    };
    let number_follows = after.starts_with(|c: char| c.is_ascii_digit());
    match character {
        '@' => true,
        '#' => number_follows,
        '-' => number_follows && follows("gh"),
        '.' => follows("www"),
        ':' => after.starts_with("//") || (!follows(":") && opens_emoji(after)),
        _ => false,
    }
}

/// Whether `name:` follows, as in `:smile:`. The `::` of C++ and Rust paths does not count.
fn opens_emoji(after: &str) -> bool {
    let rest = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_+-".contains(c));
    rest.len() < after.len() && rest.starts_with(':')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Cell, Column};

    #[test]
    fn escapes_markup() {
        assert_eq!(escape("<b>*a*|`c`&"), r"&lt;b&gt;\*a\*\|\`c\`&amp;");
        assert_eq!(escape("![x](y) __init__ read_row"), r"!\[x\](y) \_\_init\_\_ read_row");
        assert_eq!(escape("a\nb"), r"a\\nb");
        assert_eq!(escape("  std::vec::Vec"), "&nbsp;&nbsp;std::vec::Vec");
    }

    #[test]
    fn breaks_mentions_and_links() {
        for live in ["@team", "a@b.example", "#12", "GH-12", "https://x", "WWW.x", ":smile:"] {
            let escaped = escape(live).replace('\\', "");
            assert!(!escaped.contains(live), "{escaped}");
            assert_eq!(escaped.replace(LINK_BREAKER, ""), live);
        }
    }

    #[test]
    fn text_opens_no_list() {
        assert_eq!(escape_line("- a"), r"\- a");
        assert_eq!(escape_line("12. a"), r"12\. a");
        assert_eq!(escape_line("1.5 s"), "1.5 s");
    }

    #[test]
    fn writes_every_block() {
        let mut table = Table::new([Column::text("Name"), Column::number("Total")]);
        table.push([Cell::text("a|b"), Cell::number("~2 s", 2.0)]);
        let mut report = Report::new("Run");
        report.heading("Part").facts([("Time", "1 s")]).preformatted(["```"]).table(table);
        let mut out = Vec::new();
        write_markdown(&report, &mut out).unwrap();
        assert_eq!(
            String::from_utf8(out).unwrap(),
            "## Run\n\n### Part\n\n- Time: 1 s\n\n````text\n```\n````\n\n\
             | Name | Total |\n| :-- | --: |\n| a\\|b | \\~2 s |\n"
        );
    }
}
