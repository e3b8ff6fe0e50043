//! The forms in which a result can be written.

use std::io::{self, Write};

use pconv_emit_svg::chart::{Chart, Size};

use crate::document::{Report, Table, write_csv, write_text};

/// Rows of a table that people read, unless a report has a number of its own.
const USUAL_ROWS: usize = 100;
/// The same on a page. Its tables scroll, and a click sorts them by any column, which finds the true
/// first row only if no row was left out.
const ROWS_OF_PAGE: usize = 2_000;

/// What an output asks of a report.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// The most rows of a table, if the user chose that.
    pub rows: Option<usize>,
    /// The report will be Markdown, which is mostly read in a pull request.
    pub is_markdown: bool,
    /// The report will be an HTML page.
    pub is_page: bool,
    /// The width of the terminal, if the output is one.
    pub width: Option<usize>,
}

impl Request {
    /// The most rows of a table that people read.
    pub fn rows_for_people(self) -> usize {
        self.rows.unwrap_or(if self.is_page { ROWS_OF_PAGE } else { USUAL_ROWS })
    }

    /// The most rows in CSV and JSON, which are whole by default.
    pub fn rows_for_programs(self) -> usize {
        self.rows.unwrap_or(usize::MAX)
    }
}

/// The result of a command, in each form that can be written.
pub trait Reportable {
    /// The report for people, from which text, Markdown and HTML are made.
    fn report(&self, request: Request) -> Report;

    /// The main table, for CSV.
    fn table(&self, request: Request) -> Table;

    /// Writes the main table as CSV. It is replaced where the table may be too large to hold.
    fn write_csv(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        write_csv(&self.table(request), out)
    }

    /// Writes the JSON document.
    fn write_json(&self, request: Request, out: &mut dyn Write) -> io::Result<()>;

    /// Writes the report as text. It is replaced where text must look like another tool's.
    fn write_text(&self, request: Request, out: &mut dyn Write) -> io::Result<()> {
        write_text(&self.report(request), request.width, out)
    }

    /// The charts of the HTML page.
    fn charts(&self, _: Size) -> Vec<Chart> {
        Vec::new()
    }

    /// The charts as one picture.
    fn picture(&self) -> Chart {
        Chart::stack(self.charts(Size::Wide))
    }
}
