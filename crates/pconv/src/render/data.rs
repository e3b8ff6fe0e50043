//! Profiles as data: in other tools' formats, and in pconv's JSON.

use std::io::Write;

use anyhow::{Result, bail, ensure};
use pconv_emit_data::{
    write_collapsed, write_differential, write_pprof, write_pstats, write_speedscope,
};
use pconv_model::{Body, Profile, Pruning, Stacks, with_separators};

use super::target::Target;
use super::view::View;

/// Formats that spell out each stack grow with the square of a chain's length. This is gigabytes.
const MAX_FRAMES_WRITTEN: u64 = 250_000_000;
/// Estimated stacks may come from a small file, where nobody expects gigabytes.
const MAX_ESTIMATED_FRAMES_WRITTEN: u64 = 20_000_000;

pub(super) fn callgrind(view: &View<'_>, _: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    Ok(pconv_emit_callgrind::write_callgrind(view.data()?, out)?)
}

pub(super) fn pstats(view: &View<'_>, _: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    Ok(write_pstats(view.data()?, view.event, out)?)
}

pub(super) fn collapsed(view: &View<'_>, _: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    if view.keeps_both_weights() {
        return Ok(write_differential(view.data()?, out)?);
    }
    let (unfolded, event) = view.unfolded()?;
    stacks(&unfolded)?;
    Ok(write_collapsed(&unfolded, event, out)?)
}

pub(super) fn pprof(view: &View<'_>, _: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let has_one_event = view.profile.events().len() == 1;
    let unfolded = if has_one_event { view.unfolded()?.0 } else { view.data()?.unfolded()? };
    Ok(write_pprof(&unfolded, stacks(&unfolded)?, view.event, out)?)
}

pub(super) fn speedscope(view: &View<'_>, _: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let (unfolded, event) = view.unfolded()?;
    Ok(write_speedscope(&unfolded, stacks(&unfolded)?, event, view.name, out)?)
}

pub(super) fn json(view: &View<'_>, _: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let Some(Pruning { edge_threshold, .. }) = view.options.graph.data_pruning() else {
        return Ok(pconv_schemas::archive::write(view.graph(), true, out)?);
    };
    let only_edges = Pruning { edge_threshold, ..Pruning::default() };
    let (graph, _) = view.graph_of(view.data()?).pruned(&only_edges)?;
    Ok(pconv_schemas::archive::write(&graph, false, out)?)
}

/// The stacks to write, unless they are too many and too deep.
fn stacks(unfolded: &Profile) -> Result<&Stacks> {
    let Body::Stacks(stacks) = unfolded.body() else { bail!("the profile has no stacks") };
    let frames = stacks.frames_written_out();
    let is_estimate = unfolded.header().estimated_paths;
    let limit = if is_estimate { MAX_ESTIMATED_FRAMES_WRITTEN } else { MAX_FRAMES_WRITTEN };
    ensure!(
        frames <= limit,
        "this format spells out every stack, which takes {} frames, over the limit of {}; write \
         json or callgrind, or leave functions out with --hide or --max-nodes, or samples with --time",
        with_separators(frames),
        with_separators(limit)
    );
    Ok(stacks)
}
