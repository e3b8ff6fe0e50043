//! The remarks on what a recording cannot show, as reports give them.

use pconv_model::Remark;
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Entry<'a> {
    kind: &'static str,
    share: f64,
    message: &'a str,
}

/// The field `health`.
pub(crate) fn entries(remarks: &[Remark]) -> Vec<Entry<'_>> {
    let entries = remarks.iter().map(|remark| Entry {
        kind: remark.kind.name(),
        share: remark.share,
        message: &remark.message,
    });
    entries.collect()
}
