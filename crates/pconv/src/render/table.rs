//! The whole function table as CSV, text or Markdown.

use std::io::Write;

use anyhow::Result;
use pconv_emit_text::write_csv;

use super::{Subject, keeps};
use crate::listing::{Listing, Order};
use crate::output::{OutputFormat, Target};

pub(super) fn write(subject: &Subject<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let (graph, order) = (subject.graph_of(subject.data()?), Order::by_self_cost());
    let listing = Listing::new(&graph, &order);
    if target.format == OutputFormat::Csv {
        keeps::note_losses(subject, graph.profile(), target.format);
        Ok(write_csv(&listing.functions_table(), out)?)
    } else {
        target.write_report(&listing.report(subject.name, &[]), &[], out)
    }
}
