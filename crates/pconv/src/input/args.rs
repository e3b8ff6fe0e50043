//! The flags that say how to read profiles and what to keep of them.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pconv_model::Pattern;
use pconv_parse::Format;

use crate::archive::ArchiveArgs;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputArgs {
    /// The input format [default: found from the content]
    #[arg(short, long, value_parser = format_parser())]
    pub(crate) format: Option<&'static Format>,
    /// The cost to show, such as Ir, cycles or alloc_space [default: the format's own, or its first]
    #[arg(long, value_name = "NAME")]
    pub(crate) event: Option<String>,
    /// Read what is whole of a damaged or cut-off input
    #[arg(long)]
    pub(crate) lenient: bool,
    /// Keep threads and processes apart, where the stacks name them
    #[arg(long)]
    pub(crate) keep_threads: bool,
    /// Keep Valgrind's recursion levels (f'2) as functions of their own
    #[arg(long)]
    pub(crate) separate_recursion: bool,
    /// Keep Valgrind's caller chains (f'a'b) as functions of their own
    #[arg(long)]
    pub(crate) separate_callers: bool,
    /// Leave Rust and C++ names mangled
    #[arg(long)]
    pub(crate) no_demangle: bool,

    /// Keep only the cost under matching functions, as the new 100%
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = FILTERS)]
    pub(crate) focus: Vec<Pattern>,
    /// Drop all cost under matching functions
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = FILTERS)]
    pub(crate) ignore: Vec<Pattern>,
    /// Give the cost of matching functions to their callers
    #[arg(long, value_name = "GLOB", value_parser = Pattern::new, help_heading = FILTERS)]
    pub(crate) hide: Vec<Pattern>,
    /// What to add costs up by
    #[arg(long, value_name = "WHAT", default_value = "function", help_heading = FILTERS)]
    pub(crate) group_by: GroupBy,

    #[command(flatten)]
    pub(crate) archive: ArchiveArgs,
}

const FILTERS: &str = "Filters";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum GroupBy {
    #[default]
    Function,
    Line,
    File,
    Object,
}

fn format_parser() -> impl TypedValueParser<Value = &'static Format> {
    let names =
        Format::profiles().map(|f| PossibleValue::new(f.name).aliases(f.aliases.iter().copied()));
    PossibleValuesParser::new(names).try_map(|name| Format::named(&name).ok_or("unknown format"))
}
