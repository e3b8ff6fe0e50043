//! The explorer and HTML reports.

use std::io::Write;

use anyhow::Result;
use pconv_emit_text::Report;

use super::Subject;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "HTML explorer")]
pub(crate) struct HtmlArgs {}

pub(crate) fn write(_subject: &Subject<'_>, _out: &mut dyn Write) -> Result<()> {
    anyhow::bail!("PLACEHOLDER")
}

/// Writes a report and its SVG charts as one page.
pub(crate) fn write_report(
    _report: &Report,
    _charts: &[String],
    _out: &mut dyn Write,
) -> Result<()> {
    anyhow::bail!("PLACEHOLDER")
}
