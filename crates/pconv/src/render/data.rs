//! Profiles in other tools' formats, and what each cannot hold.

use std::io::Write;

use anyhow::Result;

use super::Subject;
use crate::output::Target;

pub(super) fn write(
    _subject: &Subject<'_>,
    _target: &Target<'_>,
    _out: &mut dyn Write,
) -> Result<()> {
    anyhow::bail!("PLACEHOLDER: write subject.data() as target.format")
}
