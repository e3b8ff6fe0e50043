//! Flame graphs.

use std::io::Write;

use anyhow::Result;

use super::Subject;
use crate::output::Target;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Flame graph")]
pub(crate) struct FlameArgs {}

pub(super) fn write(
    _subject: &Subject<'_>,
    _target: &Target<'_>,
    _out: &mut dyn Write,
) -> Result<()> {
    anyhow::bail!("PLACEHOLDER: subject.data(), subject.args.flame, target.write_picture")
}
