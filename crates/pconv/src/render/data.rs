//! Profiles in other tools' formats.

use std::io::Write;

use anyhow::{Result, bail, ensure};
use pconv_emit_data::{
    write_collapsed, write_differential, write_pprof, write_pstats, write_speedscope,
};
use pconv_model::{Body, Profile, Stacks, with_separators};

use super::{Subject, keeps};
use crate::output::{OutputFormat, Target};

/// Formats that spell out each stack grow with the square of a chain's length. This is gigabytes.
const MAX_FRAMES_WRITTEN: u64 = 250_000_000;

pub(super) fn write(subject: &Subject<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let (profile, event) = (subject.data()?, subject.event);
    keeps::note_losses(subject, profile, target.format);
    match target.format {
        OutputFormat::Json => super::json::write(subject, out)?,
        OutputFormat::Callgrind => pconv_emit_callgrind::write_callgrind(profile, out)?,
        OutputFormat::Pstats => write_pstats(profile, event, out)?,
        OutputFormat::Collapsed if subject.keeps_both_weights() => {
            write_differential(profile, out)?
        }
        OutputFormat::Collapsed => {
            let (unfolded, event) = profile.unfolded_event(event)?;
            stacks(&unfolded)?;
            write_collapsed(&unfolded, event, out)?;
        }
        OutputFormat::Pprof => {
            let unfolded = profile.unfolded()?;
            write_pprof(&unfolded, stacks(&unfolded)?, event, out)?;
        }
        OutputFormat::Speedscope => {
            let (unfolded, event) = profile.unfolded_event(event)?;
            write_speedscope(&unfolded, stacks(&unfolded)?, event, subject.name, out)?;
        }
        format => bail!("{format} is not a format of profiles"),
    }
    Ok(())
}

/// The stacks to write, unless they are too many and too deep.
fn stacks(unfolded: &Profile) -> Result<&Stacks> {
    let Body::Stacks(stacks) = unfolded.body() else { bail!("the profile has no stacks") };
    let frames = stacks.frames_written_out();
    ensure!(
        frames <= MAX_FRAMES_WRITTEN,
        "this format spells out every stack, which takes {} frames, over the limit of {}; write \
         json or callgrind, or leave functions out with --hide or --max-nodes",
        with_separators(frames),
        with_separators(MAX_FRAMES_WRITTEN)
    );
    Ok(stacks)
}
