//! One output, and the ways of writing that all commands share.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pconv_emit_svg::png;
use pconv_emit_text::{Report, write_csv, write_markdown, write_text};
use serde::Serialize;

use super::OutputFormat;
use crate::messages::Messages;

pub(crate) struct Target<'a> {
    /// `None` for standard output.
    pub(crate) path: Option<PathBuf>,
    pub(crate) format: OutputFormat,
    scale: f64,
    messages: &'a Messages,
}

impl<'a> Target<'a> {
    pub(super) const DEFAULT_SCALE: f64 = 1.5;

    pub(crate) fn new(path: Option<&Path>, format: OutputFormat, messages: &'a Messages) -> Self {
        Self { path: path.map(Path::to_owned), format, scale: Self::DEFAULT_SCALE, messages }
    }

    pub(super) fn with_scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    fn has_extension(&self, wanted: &str) -> bool {
        let extension = self.path.as_deref().and_then(Path::extension);
        extension.is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
    }

    /// The file's extension in lower case, looking past a last `.gz`.
    pub(super) fn ending(&self) -> Option<String> {
        let path = self.path.as_deref()?;
        let plain = if self.has_extension("gz") { Path::new(path.file_stem()?) } else { path };
        Some(plain.extension()?.to_string_lossy().to_ascii_lowercase())
    }

    /// pprof's own format is compressed already.
    pub(super) fn is_gzip(&self) -> bool {
        self.has_extension("gz") && self.format != OutputFormat::Pprof
    }

    /// Whether a picture is written as PNG rather than SVG.
    pub(crate) fn is_png(&self) -> bool {
        self.format == OutputFormat::Png
            || (self.format == OutputFormat::Flamegraph
                && self.ending().is_some_and(|it| it == "png"))
    }

    /// The width of the terminal, if the output is one.
    pub(crate) fn terminal_width(&self) -> Option<usize> {
        let is_terminal = self.path.is_none() && io::stdout().is_terminal();
        let size = is_terminal.then(|| terminal_size::terminal_size_of(io::stdout()));
        size.flatten().map(|(width, _)| width.0.into())
    }

    /// Writes a picture as it is, or as PNG.
    pub(crate) fn write_picture(&self, svg: &str, out: &mut dyn Write) -> Result<()> {
        if !self.is_png() {
            return Ok(out.write_all(svg.as_bytes())?);
        }
        let png = png::render(svg, self.scale)?;
        if let Some(scale) = png.reduced_scale {
            self.messages.note(format!(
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

    /// Writes a report as text, Markdown or HTML, or its first table as CSV. Only HTML shows the
    /// `charts`, which are SVG.
    pub(crate) fn write_report(
        &self,
        report: &Report,
        charts: &[String],
        out: &mut dyn Write,
    ) -> Result<()> {
        match (self.format, report.tables().next()) {
            (OutputFormat::Csv, Some(table)) => write_csv(table, out)?,
            (OutputFormat::Csv, None) => bail!("there is no table to write as CSV"),
            (OutputFormat::Markdown, _) => write_markdown(report, out)?,
            (OutputFormat::Html, _) => crate::render::html::write_report(report, charts, out)?,
            _ => write_text(report, self.terminal_width(), out)?,
        }
        Ok(())
    }

    /// Writes a value as indented JSON.
    pub(crate) fn write_json(&self, value: &impl Serialize, out: &mut dyn Write) -> Result<()> {
        serde_json::to_writer_pretty(&mut *out, value)?;
        Ok(writeln!(out)?)
    }
}
