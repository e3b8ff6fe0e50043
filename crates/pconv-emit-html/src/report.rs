//! A report and its charts as HTML.

use std::fmt::{self, Display, Formatter};

use pconv_emit_svg::chart::Chart;
use pconv_emit_svg::xml::Escaped;
use pconv_report::document::{Align, Block, Cell, Column, Report, Table};
use pconv_style::printable;

use crate::page::Page;

/// A page of a report's text and sortable tables. `charts` has each chart in its wide and its narrow
/// size, of which the style sheet shows one. They stand before the first heading or table.
pub fn report_page(report: &Report, charts: &[(Chart, Chart)]) -> Page {
    let theme = r#"<button id="theme" type="button" title="Light or dark">Theme</button>"#;
    Page::report(report.title(), format!("{theme}\n{}", ReportHtml { report, charts }))
}

pub(crate) struct ReportHtml<'a> {
    pub(crate) report: &'a Report,
    pub(crate) charts: &'a [(Chart, Chart)],
}

impl Display for ReportHtml<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "<main id=\"report\">\n<h1>{}</h1>", Text(self.report.title()))?;
        let blocks = self.report.blocks();
        let is_opening = |block: &&Block| !matches!(block, Block::Heading(_) | Block::Table(_));
        let (opening, rest) = blocks.split_at(blocks.iter().take_while(is_opening).count());
        opening.iter().try_for_each(|block| write_block(block, out))?;
        for (wide, narrow) in self.charts {
            writeln!(out, "<figure class=\"wide\">{}</figure>", wide.to_svg())?;
            writeln!(out, "<figure class=\"narrow\">{}</figure>", narrow.to_svg())?;
        }
        rest.iter().try_for_each(|block| write_block(block, out))?;
        writeln!(out, "</main>")
    }
}

fn write_block(block: &Block, out: &mut Formatter<'_>) -> fmt::Result {
    match block {
        Block::Heading(text) => writeln!(out, "<h2>{}</h2>", Text(text)),
        Block::Paragraph(text) => writeln!(out, "<p>{}</p>", Text(text)),
        Block::Preformatted(lines) => {
            writeln!(out, "<pre>")?;
            lines.iter().try_for_each(|line| writeln!(out, "{}", Text(line)))?;
            writeln!(out, "</pre>")
        }
        Block::Facts(facts) => {
            writeln!(out, "<dl>")?;
            for (name, value) in facts {
                writeln!(out, "<dt>{}</dt><dd>{}</dd>", Text(name), Text(value))?;
            }
            writeln!(out, "</dl>")
        }
        Block::Table(table) => write_table(table, out),
        Block::List(items) => {
            writeln!(out, "<ol>")?;
            for item in items {
                write!(out, "<li><strong>{}</strong>", Text(&item.headline))?;
                for line in &item.details {
                    write!(out, "<br>{}", Text(line))?;
                }
                writeln!(out, "</li>")?;
            }
            writeln!(out, "</ol>")
        }
    }
}

fn write_table(table: &Table, out: &mut Formatter<'_>) -> fmt::Result {
    let class = |column: &Column| match column.align() {
        Align::Left => "",
        Align::Right => r#" class="number""#,
    };
    write!(out, r#"<div class="table"><table><thead><tr>"#)?;
    for column in table.columns() {
        write!(out, "<th{}>{}</th>", class(column), Text(column.heading()))?;
    }
    writeln!(out, "</tr></thead><tbody>")?;
    for row in table.rows() {
        write!(out, "<tr>")?;
        for (column, cell) in table.columns().iter().zip(row) {
            write!(out, "<td{}", class(column))?;
            if let Cell::Number { raw, .. } = cell {
                write!(out, r#" data-value="{raw}""#)?;
            }
            write!(out, ">{}</td>", Text(cell.shown()))?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</tbody></table></div>")
}

struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Escaped(&printable(self.0)).fmt(out)
    }
}
