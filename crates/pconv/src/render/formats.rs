//! The table of output formats. `-t`, file endings, `pconv formats` and loading all follow from it.

use std::fmt;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use pconv_emit_data::{collapsed_keeps_lines, pstats_keeps_lines, speedscope_keeps_all};
use pconv_model::{Keep, Profile};

use super::losses::{Capabilities, Shape};
use super::options::DrawOptions;
use super::target::Target;
use super::view::View;
use super::{call_graph, data, flame, html, table, timeline};
use crate::format::Format;
use crate::needs::Needs;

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
    /// What it needs of the input, where no option asks for more.
    needs: Needs,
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
    needs: Needs::STACKS_AND_LINES,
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
        needs: Needs::TOTALS,
        write: call_graph::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Svg,
        name: "svg",
        endings: &[".svg"],
        needs: Needs::TOTALS,
        write: call_graph::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Png,
        name: "png",
        endings: &[".png"],
        is_binary: true,
        needs: Needs::TOTALS,
        write: call_graph::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Flamegraph,
        name: "flamegraph",
        aliases: &["flame"],
        endings: &[".flame.svg", ".flame.png"],
        needs: Needs::STACKS,
        write: flame::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Html,
        name: "html",
        endings: &[".html", ".htm"],
        needs: Needs::TIMELINE,
        write: html::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Callgrind,
        name: "callgrind",
        endings: &[".callgrind", ".cachegrind"],
        needs: Needs::LINES,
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
        needs: Needs::LINES,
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
        keeps: Some(Capabilities {
            call_counts: false,
            times: false,
            shape: Shape::Stacks,
            ..Capabilities::EVERYTHING
        }),
        needs: Needs { samples: Keep::Tags, ..Needs::STACKS_AND_LINES },
        write: data::pprof,
        ..VIEW
    },
    OutputFormat {
        format: Format::Speedscope,
        name: "speedscope",
        endings: &[".speedscope.json", ".speedscope"],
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
        needs: Needs::TIMELINE,
        write: data::speedscope,
        ..VIEW
    },
    OutputFormat {
        format: Format::Json,
        name: "json",
        endings: &[".json"],
        keeps: Some(Capabilities::EVERYTHING),
        needs: Needs::TIMELINE,
        write: data::json,
        ..VIEW
    },
    OutputFormat {
        format: Format::Csv,
        name: "csv",
        endings: &[".csv"],
        needs: Needs::FUNCTIONS,
        keeps: Some(Capabilities { shape: Shape::Functions, ..Capabilities::TABLE }),
        write: table::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Text,
        name: "text",
        endings: &[".txt"],
        needs: Needs::FUNCTIONS,
        write: table::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Markdown,
        name: "markdown",
        aliases: &["md"],
        endings: &[".md", ".markdown"],
        needs: Needs::FUNCTIONS,
        write: table::write,
        ..VIEW
    },
    OutputFormat {
        format: Format::Flamechart,
        name: "flamechart",
        endings: &[".flamechart.svg", ".flamechart.png"],
        needs: Needs { lines: false, ..Needs::TIMELINE },
        write: timeline::flame_chart,
        ..VIEW
    },
    OutputFormat {
        format: Format::Trace,
        name: "trace",
        endings: &[".trace.json"],
        needs: Needs::TIMELINE,
        keeps: Some(Capabilities::TIMELINE),
        write: timeline::trace,
        ..VIEW
    },
    OutputFormat {
        format: Format::Firefox,
        name: "firefox",
        endings: &[".firefox.json"],
        needs: Needs::TIMELINE,
        keeps: Some(Capabilities { lines: true, ..Capabilities::TIMELINE }),
        write: timeline::firefox,
        ..VIEW
    },
];

impl OutputFormat {
    pub(crate) fn of(format: Format) -> &'static Self {
        &OUTPUT_FORMATS[format as usize]
    }

    /// What writing it with `options` needs of the input.
    pub(crate) fn needs(&self, options: &DrawOptions) -> Needs {
        // Outside call graphs, a pruned function's cost goes to its callers, along the stacks.
        let is_graph = matches!(self.format, Format::Dot | Format::Svg | Format::Png);
        let hides_functions = !is_graph && options.graph.data_pruning().is_some();
        let mut needs = self.needs;
        // Estimated stacks must not depend on the order in which the input was read.
        if hides_functions || options.is_overview(self.format) {
            needs = needs.and(Needs::STACKS);
        }
        options.purpose(self.format).needing(needs)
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

impl Format {
    /// The name that `-t` takes.
    pub fn name(self) -> &'static str {
        OutputFormat::of(self).name
    }

    /// Other names that `-t` takes.
    pub fn aliases(self) -> &'static [&'static str] {
        OutputFormat::of(self).aliases
    }

    /// The file endings that choose it, the usual one first.
    pub fn endings(self) -> &'static [&'static str] {
        OutputFormat::of(self).endings
    }

    /// The format with this name or alias.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.name() == name || it.aliases().contains(&name))
    }

    /// The format that a file's name asks for, with or without a last `.gz`. The longest ending wins.
    pub fn of_file(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_ascii_lowercase();
        let plain = name.strip_suffix(".gz").unwrap_or(&name);
        let endings =
            OUTPUT_FORMATS.iter().flat_map(|row| row.endings.iter().map(move |it| (it, row)));
        let fitting = endings.filter(|(ending, _)| plain.ends_with(*ending));
        if let Some((_, row)) = fitting.max_by_key(|(ending, _)| ending.len()) {
            return Some(row.format);
        }
        let is_valgrinds = name.starts_with("callgrind.out") || name.starts_with("cachegrind.out");
        is_valgrinds.then_some(Self::Callgrind)
    }
}

/// Writes a profile in the target's format, and notes what that loses.
pub(crate) fn write_profile(
    view: &View<'_>,
    target: &Target<'_>,
    out: &mut dyn Write,
) -> Result<()> {
    let row = OutputFormat::of(target.format);
    let graph = &view.options.graph;
    if graph.depth.is_some() && graph.roots.is_empty() && graph.leaves.is_empty() {
        view.session.warn("--depth has no effect without --root or --leaf");
    }
    if let Some(note) = row.losses(view)? {
        view.session.note(note);
    }
    (row.write)(view, target, out)
}

/// The name that `-t` takes.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn rows_are_in_the_order_of_the_formats() {
        for (index, row) in super::OUTPUT_FORMATS.iter().enumerate() {
            assert_eq!(row.format as usize, index, "{}", row.name);
        }
        assert!(super::OUTPUT_FORMATS.iter().map(|row| &row.format).eq(super::Format::ALL));
    }
}
