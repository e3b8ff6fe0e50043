//! The formats that pconv writes. `render/formats.rs` has a row for each.

/// A format to write a profile in, as the command's `-t` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// The call graph, for Graphviz.
    Dot,
    /// The call graph as SVG.
    Svg,
    /// The call graph as PNG.
    Png,
    /// A flame graph as SVG.
    Flamegraph,
    /// The explorer: one page that needs no network.
    Html,
    /// For KCachegrind and callgrind_annotate.
    Callgrind,
    /// For Python's `pstats` and SnakeViz.
    Pstats,
    /// One stack a line, for FlameGraph and inferno.
    Collapsed,
    /// For `go tool pprof`.
    Pprof,
    /// For speedscope.
    Speedscope,
    /// pconv's own, for scripts and archives.
    Json,
    /// The table of functions as CSV.
    Csv,
    /// The table of functions as text.
    Text,
    /// The table of functions as Markdown.
    Markdown,
    /// A flame chart as SVG: stacks in the order of time, with a lane for each thread.
    Flamechart,
    /// Chrome's trace events, for Perfetto.
    Trace,
    /// For the Firefox Profiler.
    Firefox,
}

impl Format {
    /// Every format. The first is the default of plain `pconv`.
    pub const ALL: &'static [Self] = &[
        Self::Dot,
        Self::Svg,
        Self::Png,
        Self::Flamegraph,
        Self::Html,
        Self::Callgrind,
        Self::Pstats,
        Self::Collapsed,
        Self::Pprof,
        Self::Speedscope,
        Self::Json,
        Self::Csv,
        Self::Text,
        Self::Markdown,
        Self::Flamechart,
        Self::Trace,
        Self::Firefox,
    ];
}
