//! Writes a profile in each output format.

mod data;
pub(crate) mod flame;
mod graph_args;
pub(crate) mod graph_picture;
pub(crate) mod html;
mod json;
pub(crate) mod keeps;
mod subject;
mod table;

use std::io::Write;

use anyhow::Result;

pub(crate) use self::graph_args::{GraphArgs, percentage};
pub(crate) use self::subject::Subject;
use crate::output::{OutputFormat, Target};

/// The flags of every kind of picture and page.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct RenderArgs {
    #[command(flatten)]
    pub(crate) graph: GraphArgs,
    #[command(flatten)]
    pub(crate) flame: flame::FlameArgs,
    #[command(flatten)]
    pub(crate) html: html::HtmlArgs,
}

pub(crate) fn write(subject: &Subject<'_>, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
    use OutputFormat::*;
    match target.format {
        Dot => {
            let (graph, _) = subject.drawn_graph(None)?;
            Ok(pconv_emit_dot::write_dot(&subject.args.graph.style().apply(&graph), out)?)
        }
        Svg | Png => graph_picture::write(subject, target, out),
        Flamegraph => flame::write(subject, target, out),
        Html => html::write(subject, out),
        Callgrind | Pstats | Collapsed | Pprof | Speedscope | Json => {
            data::write(subject, target, out)
        }
        Csv | Text | Markdown => table::write(subject, target, out),
    }
}
