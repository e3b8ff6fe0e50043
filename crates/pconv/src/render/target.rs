//! What an output is written as, and the ways of writing that all commands share.

use std::io::Write;

use anyhow::Result;
use pconv_emit_html::{Page, report_page};
use pconv_emit_svg::chart::Chart;
use pconv_emit_svg::png;
use pconv_report::document::{write_csv, write_markdown};
use pconv_report::{Reportable, Request};

use crate::format::Format;
use crate::host::Host;

/// Pixels of a PNG for each point of the picture.
pub(crate) const DEFAULT_SCALE: f64 = 1.5;

#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) format: Format,
    /// Whether a picture is written as PNG rather than SVG.
    pub(crate) is_png: bool,
    pub(crate) scale: f64,
    /// The width of the terminal, if the output is one.
    pub(crate) width: Option<usize>,
    /// The most rows of a report's tables, if the user chose that.
    pub(crate) rows: Option<usize>,
    pub(crate) host: &'a dyn Host,
}

impl<'a> Target<'a> {
    pub(crate) fn new(format: Format, host: &'a dyn Host) -> Self {
        let is_png = format == Format::Png;
        Self { format, is_png, scale: DEFAULT_SCALE, width: None, rows: None, host }
    }

    /// Writes a picture as it is, or as PNG.
    pub(crate) fn write_picture(&self, svg: &str, out: &mut dyn Write) -> Result<()> {
        if !self.is_png {
            return Ok(out.write_all(svg.as_bytes())?);
        }
        let png = png::render(svg, self.scale)?;
        if let Some(scale) = png.reduced_scale {
            self.host.note(format!(
                "the PNG is scaled down to {} by {} pixels (--scale {scale:.2}), within the limit \
                 of {} million pixels and {} a side; SVG has no such limit",
                png.width,
                png.height,
                png::MAX_PIXELS / 1_000_000,
                png::MAX_SIDE
            ));
        }
        Ok(out.write_all(&png.bytes)?)
    }

    /// Writes a report in the target's format.
    pub(crate) fn write_report(&self, source: &dyn Reportable, out: &mut dyn Write) -> Result<()> {
        let request = self.request();
        match self.format {
            Format::Json => source.write_json(request, out)?,
            Format::Csv => write_csv(&source.table(request), out)?,
            Format::Markdown => write_markdown(&source.report(request), out)?,
            Format::Html => self.report_page(source).write(out)?,
            Format::Svg | Format::Png => self.write_picture(&source.picture().to_svg(), out)?,
            _ => source.write_text(request, out)?,
        }
        Ok(())
    }

    /// A report and its charts as one page.
    pub(crate) fn report_page(&self, source: &dyn Reportable) -> Page {
        let charts: Vec<String> = source.charts().iter().map(Chart::to_svg).collect();
        report_page(&source.report(self.request()), &charts)
            .with_notices(&self.host.messages().all())
    }

    pub(crate) fn request(&self) -> Request {
        Request { rows: self.rows, is_markdown: self.format == Format::Markdown, width: self.width }
    }
}
