//! Makes profiles fit to archive: no machine paths, addresses or thread ids.

use anyhow::Result;
use pconv_diff::{PathRule, normalized, with_paths_mapped};
use pconv_model::Profile;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Archiving")]
pub(crate) struct ArchiveArgs {
    /// Make paths under the folder PREFIX relative to it
    #[arg(long, value_name = "PREFIX", value_parser = prefix)]
    strip_prefix: Vec<PathRule>,
    /// Replace the folder OLD at the start of paths; the longest match wins
    #[arg(long, value_name = "OLD=NEW", value_parser = mapping)]
    path_map: Vec<PathRule>,
    /// Take machine paths, memory addresses, build hashes and thread ids out of the output
    #[arg(long)]
    normalize: bool,
    /// Average several inputs rather than add them up
    #[arg(long)]
    mean: bool,
}

fn prefix(text: &str) -> Result<PathRule, &'static str> {
    if text.is_empty() { Err("expected a folder") } else { Ok(PathRule::new(text, "")) }
}

fn mapping(text: &str) -> Result<PathRule, &'static str> {
    let halves = text.split_once('=').filter(|(old, _)| !old.is_empty());
    halves.map(|(old, new)| PathRule::new(old, new)).ok_or("expected OLD=NEW, as in /build=src")
}

impl ArchiveArgs {
    /// Called for each input, before merging, so that runs from different folders add up.
    pub(crate) fn prepare(&self, mut profile: Profile) -> Result<Profile> {
        let rules = [&self.strip_prefix[..], &self.path_map].concat();
        if !rules.is_empty() {
            profile = with_paths_mapped(&profile, &rules)?;
        }
        if self.normalize {
            // A mangled Rust name has its hash inside it.
            profile = normalized(&profile.demangled()?)?;
        }
        Ok(profile)
    }

    /// Called for the sum of `runs` inputs.
    pub(crate) fn finish(&self, sum: Profile, runs: usize) -> Result<Profile> {
        Ok(if self.mean { sum.mean(runs) } else { sum })
    }
}
