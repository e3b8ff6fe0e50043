//! A comparison as a flame graph.

use std::io::Write;

use anyhow::Result;
use pconv_diff::Sides;
use pconv_emit_svg::flame::Flame;

use super::{Outcome, words};
use crate::output::Target;

pub(super) fn write(outcome: &Outcome<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let comparison = outcome.comparison;
    let event = comparison.event();
    let args = &outcome.job.render.flame;
    let look = args.look(target);
    let (name, total) = words::total(comparison);
    let total = format!("{name}: {total}.");
    let describe =
        |costs| format!("{}, {}", words::from_to(event, costs), words::delta(event, costs));
    let mut flame = Flame::of_changes(comparison, look.shape(args.reverse), total, describe)?;
    let Sides { base, new } = &outcome.names;
    flame.title = args.title.clone().unwrap_or_else(|| format!("{base} → {new}"));
    target.write_picture(&flame.draw(&look), out)
}
