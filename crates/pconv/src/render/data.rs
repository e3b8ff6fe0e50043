//! Profiles in other tools' formats.

use std::io::Write;

use anyhow::{Result, bail};
use pconv_emit_data::{write_collapsed, write_pprof, write_pstats, write_speedscope};
use pconv_model::{Body, Profile, Stacks};

use super::{Subject, keeps};
use crate::output::{OutputFormat, Target};

pub(super) fn write(subject: &Subject<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let (profile, event) = (subject.data()?, subject.event);
    keeps::note_losses(subject, profile, target.format);
    match target.format {
        OutputFormat::Json => super::json::write(subject, out)?,
        OutputFormat::Callgrind => pconv_emit_callgrind::write_callgrind(profile, out)?,
        OutputFormat::Pstats => write_pstats(profile, event, out)?,
        OutputFormat::Collapsed => {
            let (unfolded, event) = profile.unfolded_event(event)?;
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

fn stacks(unfolded: &Profile) -> Result<&Stacks> {
    let Body::Stacks(stacks) = unfolded.body() else { bail!("the profile has no stacks") };
    Ok(stacks)
}
