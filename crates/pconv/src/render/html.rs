//! The explorer and HTML reports.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use pconv_emit_html::{Explorer, Page, ReadSource, Thresholds, report_page};
use pconv_emit_text::Report;
use rayon::prelude::*;

use super::{GraphArgs, Subject};
use crate::source_files::SourceFiles;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "HTML explorer")]
pub(crate) struct HtmlArgs {
    /// Put source text from under DIR in the page, found by the end of its recorded path. Repeat
    /// it for several folders
    #[arg(long, value_name = "DIR")]
    source_root: Vec<PathBuf>,
}

pub(crate) fn write(subject: &Subject<'_>, out: &mut dyn Write) -> Result<()> {
    Ok(page(subject)?.write(out)?)
}

/// The explorer, with every event that has cost.
pub(crate) fn page(subject: &Subject<'_>) -> Result<Page> {
    let &Subject { profile, event, name, args, .. } = subject;
    let is_offered = |&other: &usize| other == event || profile.has_cost(other);
    let events: Vec<usize> = (0..profile.events().len()).filter(is_offered).collect();
    let graphs: Vec<_> = events.par_iter().map(|&it| args.graph.call_graph(profile, it)).collect();
    let explorer = Explorer {
        title: name,
        graphs: &graphs,
        first: events.partition_point(|&other| other < event),
        style: &args.graph.style(),
        thresholds: &thresholds(&args.graph),
    };

    let roots = &args.html.source_root;
    let files = SourceFiles::under(roots)?;
    let has_found = std::cell::Cell::new(false);
    let read: ReadSource<'_> = &|path| {
        let file = files.read(path).ok()?;
        has_found.set(true);
        Some(file.lines)
    };
    let page = explorer.page((!roots.is_empty()).then_some(read))?;
    if !roots.is_empty() && !has_found.get() {
        subject.messages.warn("none of the profile's source files is under --source-root");
    }
    Ok(page)
}

pub(crate) fn thresholds(args: &GraphArgs) -> Thresholds {
    Thresholds {
        pruning: args.pruning(),
        is_chosen: args.data_pruning().is_some() || args.node_thres.is_some(),
    }
}

/// Writes a report and its SVG charts as one page.
pub(crate) fn write_report(report: &Report, charts: &[String], out: &mut dyn Write) -> Result<()> {
    Ok(report_page(report, charts).write(out)?)
}
