//! Makes profiles fit to archive: no machine paths, addresses or thread ids.

use pconv_model::Profile;

/// PLACEHOLDER: --strip-prefix, --path-map, --normalize, --mean.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Archiving")]
pub(crate) struct ArchiveArgs {}

impl ArchiveArgs {
    /// Called for each input, before merging.
    pub(crate) fn prepare(&self, profile: Profile) -> anyhow::Result<Profile> {
        Ok(profile)
    }

    /// Called for the sum of `runs` inputs.
    pub(crate) fn finish(&self, sum: Profile, _runs: usize) -> anyhow::Result<Profile> {
        Ok(sum)
    }
}
