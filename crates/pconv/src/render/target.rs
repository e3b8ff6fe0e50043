//! What an output is written as, and the ways of writing that all commands share.

use std::cell::Cell;
use std::io::Write;

use anyhow::Result;
use pconv_emit_html::{Page, report_page};
use pconv_emit_svg::chart::Size;
use pconv_emit_svg::png;
use pconv_model::Profile;
use pconv_report::document::write_markdown;
use pconv_report::{Reportable, Request};

use crate::format::Format;
use crate::session::Session;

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
    pub(crate) session: &'a Session,
    /// Where a page is put, if it is to be served rather than written.
    pub(crate) live: Option<&'a Cell<Option<KeptPage>>>,
}

/// A page that is to be served.
pub(crate) struct KeptPage {
    pub(crate) page: Page,
    /// A profile whose functions are numbered as in the page.
    pub(crate) functions: Option<Profile>,
}

impl<'a> Target<'a> {
    pub(crate) fn new(format: Format, session: &'a Session) -> Self {
        let is_png = format == Format::Png;
        Self { format, is_png, scale: DEFAULT_SCALE, width: None, rows: None, session, live: None }
    }

    /// Writes a picture as it is, or as PNG.
    pub(crate) fn write_picture(&self, svg: &str, out: &mut dyn Write) -> Result<()> {
        if !self.is_png {
            return Ok(out.write_all(svg.as_bytes())?);
        }
        let png = png::render(svg, self.scale)?;
        if let Some(scale) = png.reduced_scale {
            self.session.note(format!(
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
            Format::Csv => source.write_csv(request, out)?,
            Format::Markdown => write_markdown(&source.report(request), out)?,
            Format::Html => {
                let [wide, narrow] = [Size::Wide, Size::Narrow].map(|size| source.charts(size));
                let charts: Vec<_> = wide.into_iter().zip(narrow).collect();
                self.write_page(report_page(&source.report(request), &charts), None, out)?;
            }
            Format::Svg | Format::Png => self.write_picture(&source.picture().to_svg(), out)?,
            _ => source.write_text(request, out)?,
        }
        Ok(())
    }

    /// Writes a page with the messages so far. `functions` has them numbered as in the page.
    pub(crate) fn write_page(
        &self,
        page: Page,
        functions: Option<&Profile>,
        out: &mut dyn Write,
    ) -> Result<()> {
        let page = page.with_notices(&self.session.messages());
        match self.live {
            Some(place) => place.set(Some(KeptPage { page, functions: functions.cloned() })),
            None => page.write(out)?,
        }
        Ok(())
    }

    /// Whether a report is to be read by programs, and so is whole and in no special layout.
    pub(crate) fn is_for_programs(&self) -> bool {
        matches!(self.format, Format::Csv | Format::Json)
    }

    pub(crate) fn request(&self) -> Request {
        Request {
            rows: self.rows,
            is_markdown: self.format == Format::Markdown,
            is_page: self.format == Format::Html,
            width: self.width,
        }
    }
}
