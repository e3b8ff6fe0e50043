//! The output formats, and the file endings that choose them.

use std::fmt;

use clap::ValueEnum;

/// What `-t` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub(crate) enum OutputFormat {
    Dot,
    Svg,
    Png,
    #[value(alias = "flame")]
    Flamegraph,
    Html,
    Callgrind,
    Pstats,
    #[value(aliases = ["collapse", "folded"])]
    Collapsed,
    Pprof,
    Speedscope,
    Json,
    Csv,
    Text,
    #[value(alias = "md")]
    Markdown,
}

use OutputFormat::*;

/// Longer endings come before those that they end in. A format's first is its usual one.
const ENDINGS: &[(&str, OutputFormat)] = &[
    (".flame.svg", Flamegraph),
    (".flame.png", Flamegraph),
    (".speedscope.json", Speedscope),
    (".speedscope", Speedscope),
    (".dot", Dot),
    (".gv", Dot),
    (".svg", Svg),
    (".png", Png),
    (".html", Html),
    (".htm", Html),
    (".callgrind", Callgrind),
    (".cachegrind", Callgrind),
    (".pstats", Pstats),
    (".pstat", Pstats),
    (".folded", Collapsed),
    (".collapsed", Collapsed),
    (".pb.gz", Pprof),
    (".pb", Pprof),
    (".pprof", Pprof),
    (".json", Json),
    (".csv", Csv),
    (".txt", Text),
    (".md", Markdown),
    (".markdown", Markdown),
];

impl OutputFormat {
    /// Every format, with the default of plain `pconv` first.
    pub(crate) const ALL: &[Self] = &[
        Dot, Svg, Png, Flamegraph, Html, Callgrind, Pstats, Collapsed, Pprof, Speedscope, Json,
        Csv, Text, Markdown,
    ];

    /// The format that a file's name asks for, with or without a last `.gz`.
    pub(crate) fn of_file(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let plain = name.strip_suffix(".gz").unwrap_or(&name);
        let by_ending = ENDINGS.iter().find(|(ending, _)| plain.ends_with(ending));
        let is_valgrinds = name.starts_with("callgrind.out") || name.starts_with("cachegrind.out");
        by_ending.map(|&(_, format)| format).or(is_valgrinds.then_some(Callgrind))
    }

    /// The endings that choose the format, the usual one first.
    pub(crate) fn endings(self) -> impl Iterator<Item = &'static str> {
        ENDINGS.iter().filter(move |(_, format)| *format == self).map(|&(ending, _)| ending)
    }

    pub(super) fn is_binary(self) -> bool {
        matches!(self, Png | Pstats | Pprof)
    }
}

impl fmt::Display for OutputFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}
