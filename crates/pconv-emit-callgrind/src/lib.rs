//! Writes a profile in the callgrind format, for KCachegrind and callgrind_annotate.
//!
//! [`write_callgrind`] writes every event of a [`Profile`]: `header` makes the columns, and `body`
//! the cost lines. Viewers take a function's total from the costs of calls, so `sharing` divides
//! recorded totals among those, and `untraced` turns time that no function has into calls as well.
//!
//! What the format has no field for goes into `desc:` lines and comments, which
//! [`pconv_schemas::callgrind`] defines and pconv reads back.

mod body;
mod header;
mod sharing;
mod untraced;

use std::io::{self, Write};

use pconv_model::Profile;
use pconv_schemas::namesakes::Qualifiers;

use crate::header::Columns;

/// Writes a profile, which must be [sorted](Profile::sorted).
pub fn write_callgrind(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let edges = profile.edges();
    let mut qualifiers = Qualifiers::default();
    // The larger job stays on this thread, whose heap has fewer page faults than a new thread's.
    let shares = rayon::in_place_scope(|scope| {
        scope.spawn(|_| qualifiers = body::qualifiers(profile.symbols()));
        (!edges.is_nested()).then(|| sharing::share_totals(profile, &edges))
    });
    let columns = Columns::new(profile, &edges);
    columns.write_header(profile, &edges, shares.as_ref(), out)?;
    body::write(profile, &edges, shares.as_ref(), &columns, &qualifiers, out)?;
    columns.write_sums("\ntotals:", &edges, out)
}
