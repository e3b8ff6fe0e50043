//! The flags that say how to read profiles and what to keep of them.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use pconv::records::{Record, Records};
use pconv::{FormatList, Needs, Profile, ReadOptions, Session};

use super::grouping::{Grouping, GroupingParser};
use super::samples::SampleArgs;
use super::values::{glob, with_each};
use crate::errors::wrong_usage;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputArgs {
    #[command(flatten)]
    named: FormatArgs,
    /// What to measure, if the profile has a choice, such as calls, cycles or alloc_space
    #[arg(long, value_name = "NAME")]
    pub(crate) event: Option<String>,
    #[command(flatten)]
    pub(crate) damage: LenientArgs,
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
    /// Look for JavaScript's source maps in this folder first
    #[arg(long, value_name = "DIR")]
    source_maps: Vec<PathBuf>,
    /// Keep the compiled names and files of JavaScript's functions
    #[arg(long, conflicts_with = "source_maps")]
    no_source_maps: bool,

    /// Keep only the cost under matching functions, as the new 100%
    #[arg(long, value_name = "GLOB", value_parser = glob, help_heading = FILTERS)]
    focus: Vec<String>,
    /// Drop all cost under matching functions
    #[arg(long, value_name = "GLOB", value_parser = glob, help_heading = FILTERS)]
    ignore: Vec<String>,
    /// Leave out matching functions, and give their cost to their callers
    #[arg(long, value_name = "GLOB", value_parser = glob, help_heading = FILTERS)]
    hide: Vec<String>,
    /// Keep only your own functions, each with the cost of the library code that it calls
    #[arg(long, help_heading = FILTERS)]
    mine: bool,
    /// Count matching packages or functions as your own code
    #[arg(long, value_name = "GLOB", value_parser = glob, help_heading = FILTERS)]
    own: Vec<String>,
    /// Count matching packages or functions as library code
    #[arg(long, value_name = "GLOB", value_parser = glob, help_heading = FILTERS)]
    library: Vec<String>,
    /// Add up costs by line, file, package and so on, in place of functions
    #[arg(long, value_name = "WHAT", default_value = "function", help_heading = FILTERS)]
    #[arg(value_parser = GroupingParser)]
    group_by: Grouping,

    #[command(flatten)]
    idle: IdleArgs,
    #[command(flatten)]
    samples: SampleArgs,
    #[command(flatten)]
    archive: ArchiveArgs,
}

const FILTERS: &str = "Filters";

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct FormatArgs {
    /// The input format [default: found from the content]
    #[arg(short, long, value_parser = format_parser(), help_heading = "Input")]
    format: Option<String>,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct LenientArgs {
    /// Read the intact parts of a damaged or cut-off input
    #[arg(long, help_heading = "Input")]
    pub(crate) lenient: bool,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct IdleArgs {
    /// Count the time in which the program had nothing to do, such as that of an idle event loop
    #[arg(long, help_heading = FILTERS)]
    keep_idle: bool,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct MeanArgs {
    /// Average several inputs rather than add them up
    #[arg(long)]
    mean: bool,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Archiving")]
struct ArchiveArgs {
    /// Make paths under the folder PREFIX relative to it
    #[arg(long, value_name = "PREFIX", value_parser = prefix)]
    strip_prefix: Vec<String>,
    /// Replace the folder OLD at the start of paths; the longest match wins
    #[arg(long, value_name = "OLD=NEW", value_parser = mapping)]
    path_map: Vec<(String, String)>,
    /// Take machine paths, memory addresses, build hashes and thread ids out of the output
    #[arg(long)]
    normalize: bool,
    #[command(flatten)]
    averaging: MeanArgs,
}

fn prefix(text: &str) -> Result<String, &'static str> {
    if text.is_empty() { Err("expected a folder") } else { Ok(text.to_owned()) }
}

fn mapping(text: &str) -> Result<(String, String), &'static str> {
    let halves = text.split_once('=').filter(|(old, _)| !old.is_empty());
    halves.map(|(old, new)| (old.into(), new.into())).ok_or("expected OLD=NEW, as in /build=src")
}

fn format_parser() -> PossibleValuesParser {
    let value = |(name, aliases): (&'static str, &'static [&'static str])| {
        PossibleValue::new(name).aliases(aliases)
    };
    PossibleValuesParser::new(FormatList::inputs().map(value))
}

impl InputArgs {
    /// Only the options that say how to read a profiler's file, and no filter.
    pub(crate) fn of_recorder(&self) -> pconv::Result<ReadOptions> {
        let mut read = ReadOptions::new()
            .lenient(self.damage.lenient)
            .keep_threads(self.keep_threads)
            .separate_recursion(self.separate_recursion)
            .separate_callers(self.separate_callers)
            .demangle(!self.no_demangle)
            .use_source_maps(!self.no_source_maps);
        for folder in &self.source_maps {
            read = read.source_maps(folder);
        }
        match &self.named.format {
            Some(name) => read.format(name),
            None => Ok(read),
        }
    }

    /// The same flags for the archives that `run` made of a profiler's files.
    pub(crate) fn of_archives(&self) -> Self {
        Self { named: FormatArgs { format: None }, ..self.clone() }
    }

    /// The same flags with more filters. A further `--focus` would widen what is kept, so any that
    /// `focus` has takes the place of those that were given.
    pub(crate) fn with_filters(
        &self,
        focus: &[String],
        ignore: &[String],
        hide: &[String],
    ) -> Self {
        Self {
            focus: if focus.is_empty() { self.focus.clone() } else { focus.to_vec() },
            ignore: [&self.ignore, ignore].concat(),
            hide: [&self.hide, hide].concat(),
            ..self.clone()
        }
    }

    pub(crate) fn options(&self, session: &Session) -> pconv::Result<ReadOptions> {
        let mut read = self
            .of_recorder()?
            .session(session)
            .mine(self.mine)
            .keep_idle(self.idle.keep_idle)
            .part(self.samples.part()?)
            .normalize(self.archive.normalize)
            .mean(self.archive.averaging.mean);
        if let Some(name) = &self.event {
            read = read.event(name);
        }
        for folder in &self.archive.strip_prefix {
            read = read.map_path(folder, "");
        }
        for (old, new) in &self.archive.path_map {
            read = read.map_path(old, new);
        }
        read = with_each(read, &self.own, ReadOptions::own)?;
        read = with_each(read, &self.library, ReadOptions::library)?;
        read = with_each(read, &self.focus, ReadOptions::focus)?;
        read = with_each(read, &self.ignore, ReadOptions::ignore)?;
        read = with_each(read, &self.hide, ReadOptions::hide)?;
        Ok(match &self.group_by {
            Grouping::Function => read,
            Grouping::By(grouping) => read.group_by(*grouping),
            Grouping::Label(key) => read.group_by_label(key),
        })
    }

    /// Reads and adds up `inputs`, as far as the outputs need them.
    pub(crate) fn read(
        &self,
        inputs: &[PathBuf],
        needs: Needs,
        session: &Session,
    ) -> pconv::Result<Profile> {
        self.options(session)?.only_for(needs).open_all(inputs)
    }

    /// The run record that `inputs` are, unless `-f` says that they are profiles.
    pub(crate) fn record(&self, inputs: &[PathBuf], session: &Session) -> Option<Record> {
        if self.named.format.is_some() { None } else { Records::new(session).find(inputs) }
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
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
