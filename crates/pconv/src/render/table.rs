//! The whole function table as CSV, text or Markdown.

use std::io::Write;

use anyhow::Result;
use pconv_report::top::{Options, Top};

use super::target::Target;
use super::view::View;

pub(super) fn write(view: &View<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    let graph = view.graph_of(view.data()?);
    target.write_report(&Top::whole(&graph, view.name, &Options::default()), out)
}
