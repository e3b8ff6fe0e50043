//! Takes runs a few at a time, so that only those few are in memory whole.

use pconv_model::Profile;
use rayon::prelude::*;

use super::events::Choice;
use crate::Error;
use crate::snapshot::Snapshot;

/// How many runs are prepared at once. The first batch also decides the event, so this must not
/// depend on the number of threads.
const BATCH: usize = 4;

/// Hands each run, with its tag, to `keep`, in order. Gives the warnings about their events.
pub(crate) fn take<T: Send>(
    mut runs: impl Iterator<Item = (T, Profile)>,
    event: Option<&str>,
    mut keep: impl FnMut(T, Snapshot) -> Result<(), Error>,
) -> Result<Vec<String>, Error> {
    let mut batch: Vec<(T, Profile)> = runs.by_ref().take(BATCH).collect();
    let first: Vec<&Profile> = batch.iter().map(|(_, profile)| profile).collect();
    let mut choice = Choice::new(&first, event)?;
    while !batch.is_empty() {
        let mut columns = Vec::new();
        for (_, profile) in &batch {
            columns.push(choice.column_in(profile.header())?);
        }
        let prepare = |((tag, profile), column)| (tag, Snapshot::new(profile, column));
        let snapshots: Vec<_> = batch.into_par_iter().zip(columns).map(prepare).collect();
        for (tag, snapshot) in snapshots {
            keep(tag, snapshot)?;
        }
        batch = runs.by_ref().take(BATCH).collect();
    }
    Ok(choice.warnings)
}
