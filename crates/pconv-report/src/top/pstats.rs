//! A listing in the columns of Python's pstats. As text it is laid out the same to the byte, since
//! scripts cut such reports apart.

use std::io::{self, Write};

use pconv_model::Figure;
use pconv_style::printable;
use unicode_width::UnicodeWidthStr;

use super::listing::{Listing, Side};
use super::row::Row;
use crate::document::{Cell, Column, Report, Shorten, Table, shorten};

const FUNCTION_HEADINGS: [&str; 5] = ["ncalls", "tottime", "percall", "cumtime", "percall"];
const NAME_HEADING: &str = "filename:lineno(function)";
const CALL_HEADINGS: [&str; 3] = ["ncalls", "tottime", "cumtime"];
/// What stands between the two names of a call: the arrow and three figures.
const CALL_WIDTH: usize = 30;
/// Below this a name says nothing, and a line that wraps is the lesser evil.
const NARROWEST_NAME: usize = 12;
/// One huge name must not pad every other line to its length.
const WIDEST_PADDING: usize = 1000;

impl<'g> Listing<'g> {
    /// Writes the function table and then one for each of `sides`, for a terminal `width` wide.
    pub(crate) fn write_as_pstats(
        &self,
        title: &str,
        sides: &[Side],
        width: Option<usize>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut page = Page { width, out };
        page.line("", title)?;
        writeln!(page.out, "\n         {}\n", self.summary())?;
        if self.rows.is_empty() {
            return Ok(());
        }
        self.write_captions(&mut page)?;
        page.line(&columns(&FUNCTION_HEADINGS, 9), NAME_HEADING)?;
        for row in &self.rows {
            page.line(&columns(&self.function_figures(row), 9), &row.standard_name())?;
        }
        writeln!(page.out, "\n")?;
        for &side in sides {
            self.write_captions(&mut page)?;
            self.write_calls(side, &mut page)?;
            writeln!(page.out, "\n")?;
        }
        Ok(())
    }

    /// The same as a report with tables.
    pub(crate) fn report_as_pstats(&self, title: &str, sides: &[Side]) -> Report {
        let mut report = Report::new(title);
        report.paragraph(self.summary());
        if self.rows.is_empty() {
            return report;
        }
        report.paragraph(self.captions().join(". ") + ".");
        let columns = FUNCTION_HEADINGS.map(Column::number);
        let mut functions = Table::new(columns.into_iter().chain([Column::text(NAME_HEADING)]));
        for row in &self.rows {
            let texts = self.function_figures(row).into_iter().chain([row.readable_name()]);
            functions.push(texts.map(Cell::Text));
        }
        report.table(functions);
        for &side in sides {
            let names = [Column::text("Function"), Column::text(side.verb())];
            let mut calls = Table::new(names.into_iter().chain(CALL_HEADINGS.map(Column::number)));
            for row in &self.rows {
                for end in self.neighbours_by_place(row, side) {
                    let names = [row.readable_name(), end.readable_name()];
                    calls.push(names.into_iter().chain(self.call_figures(&end)).map(Cell::Text));
                }
            }
            report.heading(format!("{side:?}")).table(calls);
        }
        report
    }

    fn summary(&self) -> String {
        let (mut calls, mut primitive_calls, mut self_cost) = (0_u128, 0_u128, 0);
        for node in self.graph.nodes() {
            calls += u128::from(node.calls.unwrap_or(0));
            primitive_calls += u128::from(node.primitive_calls.or(node.calls).unwrap_or(0));
            self_cost += node.self_cost;
        }
        let primitive =
            (primitive_calls != calls).then(|| format!(" ({primitive_calls} primitive calls)"));
        let seconds = self.seconds(Figure::exact(self_cost), 1);
        format!("{calls} function calls{} in {seconds} seconds", primitive.unwrap_or_default())
    }

    fn captions(&self) -> Vec<String> {
        let order = match self.order.caption(true) {
            Some(keys) => format!("Ordered by: {keys}"),
            None => "Random listing order was used".to_owned(),
        };
        let cuts = self.cuts.iter().map(|cut| {
            format!("List reduced from {} to {} due to restriction <{}>", cut.from, cut.to, cut.by)
        });
        std::iter::once(order).chain(cuts).collect()
    }

    fn write_captions(&self, page: &mut Page<'_>) -> io::Result<()> {
        self.captions().iter().try_for_each(|caption| page.line("   ", caption))?;
        writeln!(page.out)
    }

    fn write_calls(&self, side: Side, page: &mut Page<'_>) -> io::Result<()> {
        let ends: Vec<_> =
            self.rows.iter().map(|row| self.neighbours_by_place(row, side)).collect();
        let name_width = |row: &Row<'_>| printable(&row.standard_name()).width();
        let padded = self.rows.iter().map(name_width).max().unwrap_or(0).min(WIDEST_PADDING) + 2;
        let widest_end = ends.iter().flatten().map(name_width).max().unwrap_or(0);
        if page.width.is_some_and(|width| padded + CALL_WIDTH + widest_end > width) {
            return self.write_calls_narrowly(side, &ends, page);
        }
        writeln!(page.out, "{:padded$}{}", "Function ", side.verb())?;
        writeln!(page.out, "{:padded$}   {}", "", columns(&CALL_HEADINGS, 7).trim_end())?;
        for (row, ends) in self.rows.iter().zip(&ends) {
            let padding = padded.saturating_sub(name_width(row));
            let name = row.standard_name();
            let mut start = format!("{}{:padding$}{} ", printable(&name), "", side.arrow());
            if ends.is_empty() {
                page.line(&start, "")?;
            }
            for (index, end) in ends.iter().enumerate() {
                // A long count may reach under the arrow.
                let figures = columns(&self.call_figures(end), if index == 0 { 7 } else { 9 });
                page.line(&format!("{start}{figures} "), &end.standard_name())?;
                start = " ".repeat(padded + 1);
            }
        }
        Ok(())
    }

    /// Puts each function above its calls, where two names would not fit side by side.
    fn write_calls_narrowly(
        &self,
        side: Side,
        ends: &[Vec<Row<'_>>],
        page: &mut Page<'_>,
    ) -> io::Result<()> {
        writeln!(page.out, "Function {}", side.verb())?;
        writeln!(page.out, "    {}", columns(&CALL_HEADINGS, 9).trim_end())?;
        for (row, ends) in self.rows.iter().zip(ends) {
            page.line("", &row.standard_name())?;
            for end in ends {
                let figures = columns(&self.call_figures(end), 9);
                page.line(&format!("  {}{figures} ", side.arrow()), &end.standard_name())?;
            }
        }
        Ok(())
    }

    fn neighbours_by_place(&self, of: &Row<'_>, side: Side) -> Vec<Row<'g>> {
        let mut ends = self.neighbours(of, side);
        ends.sort_by_key(|end| (end.function.file, end.function.line, end.function.name));
        ends
    }

    fn function_figures(&self, row: &Row<'_>) -> [String; 5] {
        let [count, own, total] = self.call_figures(row);
        let per = |figure: Figure, calls: Option<u64>| match calls {
            Some(calls @ 1..) => self.seconds(figure, calls),
            _ => String::new(),
        };
        let own_per_call = per(row.self_figure(), row.calls);
        [count, own, own_per_call, total, per(row.total, row.primitive_calls.or(row.calls))]
    }

    fn call_figures(&self, row: &Row<'_>) -> [String; 3] {
        let count = match (row.calls, row.primitive_calls) {
            (Some(calls), Some(primitive)) if calls != primitive => format!("{calls}/{primitive}"),
            (calls, _) => calls.map(|calls| calls.to_string()).unwrap_or_default(),
        };
        let own = row.self_cost.map(|cost| self.seconds(cost, 1));
        [count, own.unwrap_or_default(), self.seconds(row.total, 1)]
    }

    fn seconds(&self, figure: Figure, calls: u64) -> String {
        let seconds = self.graph.event().in_seconds(figure.cost).unwrap_or(0.0);
        format!("{}{:.3}", figure.mark(), seconds / calls as f64)
    }
}

/// A count and then times, each aligned to the right and followed by a space.
fn columns(texts: &[impl AsRef<str>], count_width: usize) -> String {
    let widths = std::iter::once(count_width).chain(std::iter::repeat(8));
    texts.iter().zip(widths).map(|(text, width)| format!("{:>width$} ", text.as_ref())).collect()
}

struct Page<'o> {
    width: Option<usize>,
    out: &'o mut dyn Write,
}

impl Page<'_> {
    /// Writes a line that ends in a name, which loses its folders first if the line is too long.
    fn line(&mut self, start: &str, name: &str) -> io::Result<()> {
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(start.width()));
        let name = shorten(printable(name), room.max(NARROWEST_NAME), Shorten::Start);
        writeln!(self.out, "{start}{name}")
    }
}
