//! The table of output formats. `-t`, file endings, `pconv formats` and loading all follow from it.

use std::fmt;
use std::io::Write;

use anyhow::Result;
use pconv_emit_data::{collapsed_keeps_lines, pstats_keeps_lines, speedscope_keeps_all};
use pconv_model::{Keep, Profile};

use super::losses::{Capabilities, Shape};
use super::options::{RenderOptions, WhenOverview};
use super::target::Target;
use super::view::View;
use super::{call_graph, data, flame, html, table, timeline};
use crate::format::Format;
use crate::input::options::Detail;

/// All that there is to know of an output format.
pub(crate) struct OutputFormat {
    pub(crate) format: Format,
    /// The name that `-t` takes.
    pub(crate) name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    /// The file endings that choose it, the usual one first.
    pub(crate) endings: &'static [&'static str],
    /// It would garble a terminal.
    pub(crate) is_binary: bool,
    /// How much of the input it needs.
    pub(crate) detail: Detail,
    /// What it uses of single samples.
    pub(crate) samples: Keep,
    /// `None` for pictures and other views, which no program reads as a profile.
    pub(crate) keeps: Option<Capabilities>,
    /// What it keeps of one profile. Some formats keep more of a profile that came from them.
    keeps_of: fn(Capabilities, &View<'_>, &Profile) -> Capabilities,
    write: fn(&View<'_>, &Target<'_>, &mut dyn Write) -> Result<()>,
}

/// What a row has where it does not say otherwise.
const VIEW: OutputFormat = OutputFormat {
    format: Format::Text,
    name: "",
    aliases: &[],
    endings: &[],
    is_binary: false,
    detail: Detail::Everything,
    samples: Keep::Sums,
    keeps: None,
    keeps_of: |keeps, _, _| keeps,
    write: table::write,
};

/// Every format, in the order of [`Format`]. The first is the default of plain `pconv`.
pub(crate) static OUTPUT_FORMATS: &[OutputFormat] = &[
    OutputFormat {
        format: Format::Dot,
        name: "dot",
        endings: &[".dot", ".gv"],
        detail: Detail::Totals,
        write: call_graph::dot,
        ..VIEW
    },
    OutputFormat {
        format: Format::Svg,
        name: "svg",
        endings: &[".svg"],
        detail: Detail::Totals,
        write: call_graph::picture,
        ..VIEW
    },
    OutputFormat {
        format: Format::Png,
        name: "png",
        endings: &[".png"],
        is_binary: true,
        detail: Detail::Totals,
        write: call_graph::picture,
        ..VIEW
    },
    OutputFormat {
        format: Format::Flamegraph,
        name: "flamegraph",
        aliases: &["flame"],
        endings: &[".flame.svg", ".flame.png"],
        detail: Detail::Functions,
        write: flame::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Html,
        name: "html",
        endings: &[".html", ".htm"],
        detail: Detail::Everything,
        samples: Keep::Times,
        write: html::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Callgrind,
        name: "callgrind",
        endings: &[".callgrind", ".cachegrind"],
        detail: Detail::Everything,
        keeps: Some(Capabilities {
            stacks: false,
            times: false,
            threads: false,
            labels: false,
            shape: Shape::CountedCalls,
            ..Capabilities::EVERYTHING
        }),
        write: data::callgrind,
        ..VIEW
    },
    OutputFormat {
        format: Format::Pstats,
        name: "pstats",
        endings: &[".pstats", ".pstat"],
        is_binary: true,
        detail: Detail::Everything,
        keeps: Some(Capabilities {
            call_counts: true,
            only_seconds: true,
            shape: Shape::CountedFunctions,
            ..Capabilities::LITTLE
        }),
        keeps_of: |keeps, _, profile| Capabilities { lines: pstats_keeps_lines(profile), ..keeps },
        write: data::pstats,
        ..VIEW
    },
    OutputFormat {
        format: Format::Collapsed,
        name: "collapsed",
        aliases: &["collapse", "folded"],
        endings: &[".folded", ".collapsed"],
        detail: Detail::Everything,
        keeps: Some(Capabilities {
            stacks: true,
            objects: true,
            shape: Shape::Stacks,
            ..Capabilities::LITTLE
        }),
        keeps_of: |keeps, view, profile| Capabilities {
            lines: collapsed_keeps_lines(profile),
            events: view.keeps_both_weights(),
            ..keeps
        },
        write: data::collapsed,
        ..VIEW
    },
    OutputFormat {
        format: Format::Pprof,
        name: "pprof",
        endings: &[".pb.gz", ".pb", ".pprof"],
        is_binary: true,
        detail: Detail::Everything,
        keeps: Some(Capabilities {
            call_counts: false,
            times: false,
            shape: Shape::Stacks,
            ..Capabilities::EVERYTHING
        }),
        samples: Keep::Tags,
        write: data::pprof,
        ..VIEW
    },
    OutputFormat {
        format: Format::Speedscope,
        name: "speedscope",
        endings: &[".speedscope.json", ".speedscope"],
        detail: Detail::Everything,
        keeps: Some(Capabilities {
            stacks: true,
            negative_costs: false,
            threads: true,
            order: true,
            shape: Shape::Stacks,
            ..Capabilities::LITTLE
        }),
        keeps_of: |keeps, view, profile| {
            let all = speedscope_keeps_all(profile);
            let times = timeline::has_no_pauses(profile, view.event);
            Capabilities { call_counts: all, lines: all, objects: all, events: all, times, ..keeps }
        },
        samples: Keep::Times,
        write: data::speedscope,
        ..VIEW
    },
    OutputFormat {
        format: Format::Json,
        name: "json",
        endings: &[".json"],
        detail: Detail::Everything,
        keeps: Some(Capabilities::EVERYTHING),
        samples: Keep::Times,
        write: data::json,
        ..VIEW
    },
    OutputFormat {
        format: Format::Csv,
        name: "csv",
        endings: &[".csv"],
        detail: Detail::Functions,
        keeps: Some(Capabilities { shape: Shape::Functions, ..Capabilities::TABLE }),
        write: table::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Text,
        name: "text",
        endings: &[".txt"],
        detail: Detail::Functions,
        write: table::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Markdown,
        name: "markdown",
        aliases: &["md"],
        endings: &[".md", ".markdown"],
        detail: Detail::Functions,
        write: table::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Flamechart,
        name: "flamechart",
        endings: &[".flamechart.svg", ".flamechart.png"],
        detail: Detail::Functions,
        samples: Keep::Times,
        write: timeline::flame_chart,
        ..VIEW
    },
    OutputFormat {
        format: Format::Trace,
        name: "trace",
        endings: &[".trace.json"],
        samples: Keep::Times,
        keeps: Some(Capabilities::TIMELINE),
        write: timeline::trace,
        ..VIEW
    },
    OutputFormat {
        format: Format::Firefox,
        name: "firefox",
        endings: &[".firefox.json"],
        samples: Keep::Times,
        keeps: Some(Capabilities { lines: true, ..Capabilities::TIMELINE }),
        write: timeline::firefox,
        ..VIEW
    },
];

impl OutputFormat {
    pub(crate) fn of(format: Format) -> &'static Self {
        &OUTPUT_FORMATS[format as usize]
    }

    /// The format that a file's name asks for, with or without a last `.gz`. The longest ending wins.
    pub(crate) fn of_file(name: &str) -> Option<&'static Self> {
        let name = name.to_ascii_lowercase();
        let plain = name.strip_suffix(".gz").unwrap_or(&name);
        let endings =
            OUTPUT_FORMATS.iter().flat_map(|row| row.endings.iter().map(move |it| (it, row)));
        let fitting = endings.filter(|(ending, _)| plain.ends_with(*ending));
        if let Some((_, row)) = fitting.max_by_key(|(ending, _)| ending.len()) {
            return Some(row);
        }
        let is_valgrinds = name.starts_with("callgrind.out") || name.starts_with("cachegrind.out");
        is_valgrinds.then(|| Self::of(Format::Callgrind))
    }

    /// The format that `-t` knows by this name.
    #[cfg(feature = "cli")]
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        OUTPUT_FORMATS.iter().find(|row| row.name == name || row.aliases.contains(&name))
    }

    /// Whether writing it may take the profile's stacks.
    pub(crate) fn needs_stacks(&self, options: &RenderOptions) -> bool {
        let graph = &options.graph;
        match self.format {
            Format::Dot => graph.overview == WhenOverview::Always,
            Format::Svg | Format::Png => graph.overview != WhenOverview::Never,
            // A pruned function's cost goes to its callers.
            Format::Callgrind | Format::Pstats | Format::Csv | Format::Text | Format::Markdown => {
                graph.data_pruning().is_some()
            }
            _ => true,
        }
    }

    /// The note on what this format loses of the profile, if it loses anything.
    pub(crate) fn losses(&self, view: &View<'_>) -> Result<Option<String>> {
        let Some(keeps) = self.keeps else { return Ok(None) };
        let profile = view.data()?;
        if self.format == Format::Json && view.options.graph.data_pruning().is_some() {
            return Ok(Capabilities::TABLE.losses("pruned json", profile, view.event));
        }
        Ok((self.keeps_of)(keeps, view, profile).losses(self.name, profile, view.event))
    }
}

/// Every format, the default first.
pub(crate) fn all_formats() -> Vec<Format> {
    OUTPUT_FORMATS.iter().map(|row| row.format).collect()
}

/// Writes a profile in the target's format, and notes what that loses.
pub(crate) fn write_profile(
    view: &View<'_>,
    target: &Target<'_>,
    out: &mut dyn Write,
) -> Result<()> {
    let row = OutputFormat::of(target.format);
    if let Some(note) = row.losses(view)? {
        view.host.note(note);
    }
    (row.write)(view, target, out)
}

/// The name that `-t` takes.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(OutputFormat::of(*self).name)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn rows_are_in_the_order_of_the_formats() {
        for (index, row) in super::OUTPUT_FORMATS.iter().enumerate() {
            assert_eq!(row.format as usize, index, "{}", row.name);
        }
    }
}
