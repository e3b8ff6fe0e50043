//! The call graph as SVG or PNG.

use std::io::Write;

use anyhow::Result;

use super::Subject;
use crate::output::Target;

pub(super) fn write(
    _subject: &Subject<'_>,
    _target: &Target<'_>,
    _out: &mut dyn Write,
) -> Result<()> {
    anyhow::bail!(
        "PLACEHOLDER: subject.drawn_graph(Some(500)), subject.args.graph.style(), target.write_picture"
    )
}
