//! The flags that say how to read profiles and what to keep of them.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pconv_model::{PathRule, Pattern};
use pconv_parse::Format;

use super::grouping::{Grouping, GroupingParser};
use super::samples::SampleArgs;
use crate::error::wrong_usage;
use crate::input::opener::is_stdin;
use crate::input::options::ReadOptions;
use crate::transform::{Filter, Transform};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputArgs {
    /// The input format [default: found from the content]
    #[arg(short, long, value_parser = format_parser())]
    format: Option<&'static Format>,
    /// What to measure, if the profile has a choice, such as calls, cycles or alloc_space
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Read what is whole of a damaged or cut-off input
    #[arg(long)]
    lenient: bool,
    /// Put the stacks of each thread under a frame that names it
    #[arg(long)]
    keep_threads: bool,
    /// Keep Valgrind's recursion levels (f'2) as functions of their own
    #[arg(long)]
    separate_recursion: bool,
    /// Keep Valgrind's caller chains (f'a'b) as functions of their own
    #[arg(long)]
    separate_callers: bool,
    /// Leave Rust and C++ names mangled
    #[arg(long)]
    no_demangle: bool,

    /// Keep only the cost under matching functions, as the new 100%
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = FILTERS)]
    focus: Vec<Pattern>,
    /// Drop all cost under matching functions
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = FILTERS)]
    ignore: Vec<Pattern>,
    /// Give the cost of matching functions to their callers
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = FILTERS)]
    hide: Vec<Pattern>,
    /// Keep only your own functions, each with the cost of the library code that it calls
    #[arg(long, help_heading = FILTERS)]
    mine: bool,
    /// Count matching packages or functions as your own code
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = FILTERS)]
    own: Vec<Pattern>,
    /// Count matching packages or functions as library code
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = FILTERS)]
    library: Vec<Pattern>,
    /// What to add costs up by
    #[arg(long, value_name = "WHAT", default_value = "function", help_heading = FILTERS)]
    #[arg(value_parser = GroupingParser)]
    group_by: Grouping,

    #[command(flatten)]
    samples: SampleArgs,
    #[command(flatten)]
    archive: ArchiveArgs,
}

const FILTERS: &str = "Filters";

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Archiving")]
struct ArchiveArgs {
    /// Make paths under the folder PREFIX relative to it
    #[arg(long, value_name = "PREFIX", value_parser = prefix)]
    strip_prefix: Vec<PathRule>,
    /// Replace the folder OLD at the start of paths; the longest match wins
    #[arg(long, value_name = "OLD=NEW", value_parser = mapping)]
    path_map: Vec<PathRule>,
    /// Take machine paths, memory addresses, build hashes and thread ids out of the output
    #[arg(long)]
    normalize: bool,
    /// Average several inputs rather than add them up
    #[arg(long)]
    mean: bool,
}

fn prefix(text: &str) -> Result<PathRule, &'static str> {
    if text.is_empty() { Err("expected a folder") } else { Ok(PathRule::new(text, "")) }
}

fn mapping(text: &str) -> Result<PathRule, &'static str> {
    let halves = text.split_once('=').filter(|(old, _)| !old.is_empty());
    halves.map(|(old, new)| PathRule::new(old, new)).ok_or("expected OLD=NEW, as in /build=src")
}

fn format_parser() -> impl TypedValueParser<Value = &'static Format> {
    let names =
        Format::profiles().map(|f| PossibleValue::new(f.name).aliases(f.aliases.iter().copied()));
    PossibleValuesParser::new(names).try_map(|name| Format::named(&name).ok_or("unknown format"))
}

impl InputArgs {
    pub(crate) fn options(&self) -> ReadOptions {
        let archive = &self.archive;
        ReadOptions {
            format: self.format,
            event: self.event.clone(),
            lenient: self.lenient,
            keep_threads: self.keep_threads,
            separate_recursion: self.separate_recursion,
            separate_callers: self.separate_callers,
            keep_mangled: self.no_demangle,
            path_rules: [&archive.strip_prefix[..], &archive.path_map].concat(),
            normalize: archive.normalize,
            mean: archive.mean,
            selection: self.samples.selection(),
            transforms: self.transforms(),
        }
    }

    /// The filters in a fixed order, wherever they stood on the command line, and then the groups.
    fn transforms(&self) -> Vec<Transform> {
        let mut transforms = Vec::new();
        if !(self.own.is_empty() && self.library.is_empty()) {
            transforms
                .push(Transform::Origins { own: self.own.clone(), library: self.library.clone() });
        }
        let filters = [
            (Filter::Focus, &self.focus),
            (Filter::Ignore, &self.ignore),
            (Filter::Hide, &self.hide),
        ];
        for (filter, patterns) in filters {
            if !patterns.is_empty() {
                transforms.push(Transform::Filter(filter, patterns.clone()));
            }
        }
        if self.mine {
            transforms.push(Transform::Mine);
        }
        transforms.extend(self.group_by.0.clone());
        transforms
    }
}

/// The paths as given, or standard input if there are none.
pub(crate) fn or_stdin(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    match paths.iter().filter(|path| is_stdin(path)).count() {
        2.. => Err(wrong_usage("standard input (-) can be read only once; give - once")),
        _ if !paths.is_empty() => Ok(paths.to_vec()),
        _ if io::stdin().is_terminal() => {
            Err(wrong_usage("no input; name a profile, pipe one in, or see `pconv -h`"))
        }
        _ => Ok(vec!["-".into()]),
    }
}
