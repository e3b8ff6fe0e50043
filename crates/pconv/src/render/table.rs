//! The whole function table as CSV, text or Markdown.

use std::io::Write;

use anyhow::Result;

use super::Subject;
use crate::output::Target;

pub(super) fn write(
    _subject: &Subject<'_>,
    _target: &Target<'_>,
    _out: &mut dyn Write,
) -> Result<()> {
    anyhow::bail!("PLACEHOLDER: target.write_report")
}
