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

/// Writes a comparison as the explorer. `names` are those of its sides.
pub(crate) fn write_diff(
    _comparison: &pconv_diff::Comparison<'_>,
    _names: &pconv_diff::Sides<String>,
    _out: &mut dyn Write,
) -> Result<()> {
    anyhow::bail!("PLACEHOLDER: Comparison::union, union_of_stacks, color_scale; change_color")
}
