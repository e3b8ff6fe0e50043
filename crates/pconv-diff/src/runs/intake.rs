//! Takes runs a few at a time, so that only those few are in memory whole.

use pconv_model::{Profile, Remark, RemarkKind};
use rayon::prelude::*;

use super::events::Choice;
use crate::Error;
use crate::snapshot::Snapshot;

/// How many runs are prepared at once. The first batch also decides the event, so this must not
/// depend on the number of threads.
const BATCH: usize = 4;

/// What the user should know about the runs.
pub(crate) struct Notes {
    /// About their events.
    pub(crate) warnings: Vec<String>,
    /// Of each kind, the remark of the run that it concerns most.
    pub(crate) health: Vec<Remark>,
}

/// Hands each run, with its tag, to `keep`, in order.
pub(crate) fn take<T: Send>(
    mut runs: impl Iterator<Item = (T, Profile)>,
    event: Option<&str>,
    mut keep: impl FnMut(T, Snapshot) -> Result<(), Error>,
) -> Result<Notes, Error> {
    let mut batch: Vec<(T, Profile)> = runs.by_ref().take(BATCH).collect();
    let first: Vec<&Profile> = batch.iter().map(|(_, profile)| profile).collect();
    let mut choice = Choice::new(&first, event)?;
    let (mut health, mut count) = (Vec::new(), 0);
    while !batch.is_empty() {
        let mut columns = Vec::new();
        for (_, profile) in &batch {
            columns.push(choice.column_in(profile.header())?);
        }
        let prepare = |((tag, profile), column): ((T, Profile), usize)| {
            (tag, profile.health(column), Snapshot::new(profile, column))
        };
        let snapshots: Vec<_> = batch.into_par_iter().zip(columns).map(prepare).collect();
        for (tag, remarks, snapshot) in snapshots {
            health.extend(remarks);
            count += 1;
            keep(tag, snapshot)?;
        }
        batch = runs.by_ref().take(BATCH).collect();
    }
    // Several runs pool their samples, and their spread shows what is chance.
    health.retain(|remark| remark.kind != RemarkKind::FewSamples || count <= 2);
    health.sort_by(|a, b| a.kind.cmp(&b.kind).then(b.share.total_cmp(&a.share)));
    health.dedup_by_key(|remark| remark.kind);
    Ok(Notes { warnings: choice.warnings, health })
}
