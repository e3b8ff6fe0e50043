//! The table of input formats.

use pconv_model::{Naming, Profile, Traits};

use crate::listings::{bcc, bpftrace, dtrace};
use crate::valgrind::{dhat, massif};
use crate::{
    Context, Result, Source, archive, callgrind, collapsed, cpuprofile, firefox, gprof,
    gprof2dot_json, heapprofile, importtime, jfr, perf, pprof, pstats, pyinstrument, sleepy,
    speedscope, trace, ystat,
};

type Sniff = fn(&Source<'_>) -> bool;
type Parse = fn(Source<'_>, &mut Context) -> Result<Profile>;

/// An input format.
#[derive(Debug)]
pub struct Format {
    /// The name that `-f` takes, and that its profiles carry in their header.
    pub name: &'static str,
    /// Other names that `-f` takes, such as gprof2dot's.
    pub aliases: &'static [&'static str],
    /// What writes it.
    pub written_by: &'static str,
    /// What holds for all its profiles, also when they come back from an archive.
    pub(crate) traits: Traits,
    /// Whether the start of an input looks like this format. It does not check for damage.
    pub(crate) sniff: Sniff,
    /// How much it says that an input was taken for this format.
    pub claim: Claim,
    /// gprof2dot's `-f json` means its own JSON, so such a name leaves the choice to the keys.
    pub(crate) means_any_json: bool,
    pub(crate) parse: Parse,
}

/// How much it says that a format's `sniff` accepts an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// Hardly anything else is accepted.
    Sure,
    /// Sure, except that every pickle is accepted.
    AnyPickle,
    /// Much else is accepted too.
    Loose,
}

const PYTHON: Traits = Traits { naming: Naming::Python, ..Traits::NONE };

/// Every input. Detection takes the first that fits, so the loosest comes last.
///
/// A JSON format is told by its top-level keys. If they are in the head of an input, its reader gets
/// the input unread, and may stream it.
static FORMATS: &[Format] = &[
    Format {
        aliases: &["yappi"],
        written_by: "yappi",
        traits: PYTHON,
        ..profile("ystat", ystat::sniff, ystat::parse)
    },
    Format {
        aliases: &["pstat", "cprofile"],
        written_by: "cProfile, profile, Python 3.15's sampler, yappi",
        traits: PYTHON,
        claim: Claim::AnyPickle,
        ..profile("pstats", pstats::sniff, pstats::parse)
    },
    Format {
        written_by: "pconv",
        means_any_json: true,
        ..profile("json", archive::sniff, archive::parse)
    },
    Format {
        aliases: &["perf.data"],
        written_by: "perf record",
        traits: Traits { naming: Naming::Symbol, ..Traits::NONE },
        ..profile("perf-data", perf::data::sniff, perf::data::parse)
    },
    Format {
        written_by: "Java Flight Recorder, async-profiler",
        traits: Traits { naming: Naming::Symbol, ..Traits::NONE },
        ..profile("jfr", jfr::sniff, jfr::parse)
    },
    Format { written_by: "Valgrind's massif", ..profile("massif", massif::sniff, massif::parse) },
    Format {
        written_by: "Valgrind's DHAT, Rust's dhat crate",
        traits: Traits { exact_counts: true, ..Traits::NONE },
        ..profile("dhat", dhat::sniff, dhat::parse)
    },
    Format { written_by: "Very Sleepy", ..profile("sleepy", sleepy::sniff, sleepy::parse) },
    Format {
        aliases: &["chrome", "chrometrace"],
        written_by: "Chrome, Node, viztracer, py-spy, PyTorch, clang, tsc, Bazel, Hermes",
        traits: Traits { labels_are_arguments: true, ..Traits::NONE },
        ..profile("trace", trace::sniff, trace::parse)
    },
    Format {
        aliases: &["gecko", "samply"],
        written_by: "Firefox, the Firefox Profiler, samply, Vernier, Python 3.15's sampler",
        ..profile("firefox", firefox::sniff, firefox::parse)
    },
    Format {
        written_by: "speedscope, py-spy, rbspy, pyinstrument, dotnet-trace",
        traits: Traits { profile_per_event: true, ..Traits::NONE },
        ..profile("speedscope", speedscope::sniff, speedscope::parse)
    },
    Format {
        aliases: &["pyisession"],
        written_by: "pyinstrument -r session, pyinstrument -r json",
        traits: PYTHON,
        ..profile("pyinstrument", pyinstrument::sniff, pyinstrument::parse)
    },
    Format {
        written_by: "node --heap-prof, Chrome",
        ..profile("heapprofile", heapprofile::sniff, heapprofile::parse)
    },
    Format {
        aliases: &["v8"],
        written_by: "node --cpu-prof, Deno, Chrome",
        ..profile("cpuprofile", cpuprofile::sniff, cpuprofile::parse)
    },
    Format {
        written_by: "memtrail, scripts written for gprof2dot",
        claim: Claim::Loose,
        means_any_json: true,
        ..profile("gprof2dot-json", gprof2dot_json::sniff, gprof2dot_json::parse)
    },
    Format {
        written_by: "python -X importtime",
        traits: Traits { naming: Naming::Symbol, ..Traits::NONE },
        ..profile("importtime", importtime::sniff, importtime::parse)
    },
    Format {
        aliases: &["cachegrind"],
        written_by: "Callgrind, Cachegrind, Xdebug, yappi, pyprof2calltree",
        traits: Traits { exact_counts: true, ..Traits::NONE },
        ..profile("callgrind", callgrind::sniff, callgrind::parse)
    },
    Format {
        written_by: "Go, pprof, gperftools and tcmalloc through pprof, continuous profilers",
        ..profile("pprof", pprof::sniff, pprof::parse)
    },
    Format {
        aliases: &["vtune"],
        written_by: "vtune -report gprof-cc",
        ..profile("axe", gprof::sniff_vtune, gprof::parse_vtune)
    },
    Format {
        aliases: &["gprof"],
        written_by: "gprof",
        ..profile("prof", gprof::sniff, gprof::parse)
    },
    Format { written_by: "bpftrace", ..profile("bpftrace", bpftrace::sniff, bpftrace::parse) },
    Format {
        written_by: "bcc's profile, offcputime, stackcount and mallocstacks",
        ..profile("bcc", bcc::sniff, bcc::parse)
    },
    Format { written_by: "DTrace", ..profile("dtrace", dtrace::sniff, dtrace::parse) },
    Format {
        aliases: &["perf-script"],
        written_by: "perf script",
        traits: Traits { naming: Naming::Symbol, ..Traits::NONE },
        ..profile("perf", perf::sniff, perf::parse)
    },
    Format {
        aliases: &["collapse", "folded"],
        written_by: "FlameGraph, inferno, py-spy, Austin, Python 3.15's sampler",
        traits: Traits { naming: Naming::WithPlace, may_be_two_sided: true, ..Traits::NONE },
        claim: Claim::Loose,
        ..profile("collapsed", collapsed::sniff, collapsed::parse)
    },
];

const fn profile(name: &'static str, sniff: Sniff, parse: Parse) -> Format {
    Format {
        name,
        aliases: &[],
        written_by: "",
        traits: Traits::NONE,
        sniff,
        claim: Claim::Sure,
        means_any_json: false,
        parse,
    }
}

impl Format {
    /// The formats of profiles, which `-f` takes.
    pub fn profiles() -> impl Iterator<Item = &'static Self> {
        FORMATS.iter()
    }

    /// The format of profiles with this name or alias.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::profiles().find(|format| format.name == name || format.aliases.contains(&name))
    }

    /// The format that an input's content has.
    pub fn detect(source: &Source<'_>) -> Option<&'static Self> {
        FORMATS.iter().find(|format| (format.sniff)(source))
    }
}
