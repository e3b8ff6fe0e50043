//! Why a page could not be made.

/// Why a page could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The profile could not be pruned or unfolded.
    #[error(transparent)]
    Profile(#[from] pconv_model::Error),
    /// The two sides could not be joined.
    #[error(transparent)]
    Comparison(#[from] pconv_diff::Error),
    /// The overview of a comparison could not be made.
    #[error(transparent)]
    Overview(#[from] pconv_report::diff::OverviewError),
    /// The call graph is too large to lay out.
    #[error("{0}; draw less with --max-nodes, --node-thres or --edge-thres")]
    Layout(#[from] pconv_emit_svg::call_graph::Error),
    /// The page's data could not be written.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}
