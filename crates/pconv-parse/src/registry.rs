//! The table of input formats, and detection.

use pconv_model::Profile;

use crate::{
    Context, Error, Result, Source, archive, callgrind, collapsed, cpuprofile, dtrace, gprof, json,
    mistakes, perf, pprof, pstats, sleepy, speedscope, ystat,
};

/// An input format.
#[derive(Debug)]
pub struct Format {
    /// The name that `-f` takes.
    pub name: &'static str,
    /// Other names that `-f` takes, such as gprof2dot's.
    pub aliases: &'static [&'static str],
    /// What writes it.
    pub written_by: &'static str,
    /// Whether the start of an input looks like this format. It does not check for damage.
    sniff: fn(&Source<'_>) -> bool,
    parse: fn(Source<'_>, &mut Context) -> Result<Profile>,
}

/// Every input format. Detection takes the first that fits, so the loosest comes last.
pub static FORMATS: &[Format] = &[
    Format {
        name: "ystat",
        aliases: &["yappi"],
        written_by: "yappi",
        sniff: ystat::sniff,
        parse: ystat::parse,
    },
    Format {
        name: "pstats",
        aliases: &["pstat", "cprofile"],
        written_by: "cProfile, profile, Python 3.15's sampler, yappi",
        sniff: pstats::sniff,
        parse: pstats::parse,
    },
    Format {
        name: "json",
        aliases: &[],
        written_by: "pconv",
        sniff: archive::sniff,
        parse: json::parse_any,
    },
    Format {
        name: "sleepy",
        aliases: &[],
        written_by: "Very Sleepy",
        sniff: sleepy::sniff,
        parse: sleepy::parse,
    },
    Format {
        name: "speedscope",
        aliases: &[],
        written_by: "speedscope, py-spy, rbspy, pyinstrument, dotnet-trace",
        sniff: speedscope::sniff,
        parse: speedscope::parse,
    },
    Format {
        name: "cpuprofile",
        aliases: &["v8"],
        written_by: "node --cpu-prof, Deno, Chrome",
        sniff: cpuprofile::sniff,
        parse: cpuprofile::parse,
    },
    Format {
        name: "gprof2dot-json",
        aliases: &[],
        written_by: "memtrail, scripts written for gprof2dot",
        sniff: json::sniff_any,
        parse: json::parse_any,
    },
    Format {
        name: "callgrind",
        aliases: &["cachegrind"],
        written_by: "Callgrind, Cachegrind, Xdebug, yappi, pyprof2calltree",
        sniff: callgrind::sniff,
        parse: callgrind::parse,
    },
    Format {
        name: "pprof",
        aliases: &[],
        written_by: "Go, pprof, gperftools and tcmalloc through pprof, continuous profilers",
        sniff: pprof::sniff,
        parse: pprof::parse,
    },
    Format {
        name: "axe",
        aliases: &["vtune"],
        written_by: "vtune -report gprof-cc",
        sniff: gprof::sniff_vtune,
        parse: gprof::parse_vtune,
    },
    Format {
        name: "prof",
        aliases: &["gprof"],
        written_by: "gprof",
        sniff: gprof::sniff,
        parse: gprof::parse,
    },
    Format {
        name: "dtrace",
        aliases: &[],
        written_by: "DTrace",
        sniff: dtrace::sniff,
        parse: dtrace::parse,
    },
    Format {
        name: "perf",
        aliases: &["perf-script"],
        written_by: "perf script",
        sniff: perf::sniff,
        parse: perf::parse,
    },
    Format {
        name: "collapsed",
        aliases: &["collapse", "folded"],
        written_by: "FlameGraph, inferno, py-spy, Austin, Python 3.15's sampler",
        sniff: collapsed::sniff,
        parse: collapsed::parse,
    },
];

impl Format {
    /// The format with this name or alias.
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name || format.aliases.contains(&name))
    }

    /// The format that an input's content has.
    pub fn detect(source: &Source<'_>) -> Option<&'static Self> {
        FORMATS.iter().find(|format| (format.sniff)(source))
    }
}

/// Reads a profile in the given format, or else in the one that its content has.
///
/// A profile with neither cost nor calls is `None`, as an empty file is.
pub fn read(
    source: Source<'_>,
    format: Option<&Format>,
    context: &mut Context,
) -> Result<Option<Profile>> {
    if source.is_short() && source.text_head().trim_ascii().is_empty() {
        return Ok(None);
    }
    if let Some(mistake) = mistakes::recognise(&source) {
        return Err(Error::new(mistake));
    }
    let detected = Format::detect(&source);
    let format = format.or(detected).ok_or_else(|| mistakes::unknown_format(&source))?;
    let parsed = (format.parse)(source, context);
    // Where lenient reading saved nothing, the damage is the cause.
    if let Some(damage) =
        context.damage().filter(|_| parsed.as_ref().map_or(true, Profile::is_empty))
    {
        return Err(damage.clone().advise("no part of it is whole, so get the file again"));
    }
    let profile = parsed.map_err(|error| match detected {
        Some(other) if other.name != format.name => {
            error.advise(&format!("it looks like {}, so leave out -f", other.name))
        }
        _ => error,
    })?;
    if profile.symbols().has_lost_characters() {
        context.warn("some names are not UTF-8; their other bytes show as \u{fffd}");
    }
    Ok(Some(profile).filter(|profile| !profile.is_empty()))
}
