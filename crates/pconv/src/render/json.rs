//! The profile as JSON.

use std::io::Write;

use anyhow::Result;
use pconv_model::Pruning;

use super::Subject;

pub(super) fn write(subject: &Subject<'_>, out: &mut dyn Write) -> Result<()> {
    let Some(Pruning { edge_threshold, .. }) = subject.args.graph.data_pruning() else {
        return Ok(pconv_schemas::archive::write(subject.graph(), true, out)?);
    };
    let only_edges = Pruning { edge_threshold, ..Pruning::default() };
    let (graph, _) = subject.graph_of(subject.data()?).pruned(&only_edges)?;
    Ok(pconv_schemas::archive::write(&graph, false, out)?)
}
