//! Writes a profile in the callgrind format, for KCachegrind and callgrind_annotate.
//!
//! What the format has no field for goes into `desc:` lines and comments, which pconv reads back.

mod body;
mod digits;
mod header;
mod sharing;
mod untraced;

use std::io::{self, Write};

use pconv_model::Profile;

use crate::header::Columns;

/// Writes a profile, which must be [sorted](Profile::sorted).
pub fn write_callgrind(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let edges = profile.edges();
    let (shares, qualifiers) = rayon::join(
        || (!edges.is_nested()).then(|| sharing::share_totals(profile, &edges)),
        || body::qualifiers(profile.symbols()),
    );
    let columns = Columns::new(profile, &edges);
    columns.write_header(profile, &edges, shares.as_ref(), out)?;
    body::write(profile, &edges, shares.as_ref(), &columns, &qualifiers, out)?;
    columns.write_sums("\ntotals:", &edges, out)
}
