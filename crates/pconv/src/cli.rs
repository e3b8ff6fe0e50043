//! The command line. It is public only for the binary and for `cargo xtask dist`.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use crate::commands::*;
use crate::messages::Messages;
use crate::output::OutputFormat;
use crate::status::{Status, WrongUsage};

const ABOUT: &str = "\
Converts, draws and compares performance profiles.

Examples:
  pconv stats.pstats -o graph.svg -o cpu.flame.svg -o report.html
  pconv stats.pstats --node-thres 5 | dot -Tpng -o graph.png
  perf script | pconv -o cpu.speedscope.json
  pconv top callgrind.out.1234
  pconv diff base.pstats new.pstats --fail-over 10";

const EXIT_STATUS: &str =
    "Exit status: 0 done, 1 bad input or I/O, 2 wrong usage, 3 a gate or budget failed.";

#[derive(Parser)]
#[command(name = "pconv", version, about = ABOUT, after_help = EXIT_STATUS, max_term_width = 100)]
#[command(args_conflicts_with_subcommands = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    convert: convert::Args,
    /// Print no warnings, notes or progress
    #[arg(short, long, global = true, help_heading = None::<&str>)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Top(Box<top::Args>),
    Annotate(Box<annotate::Args>),
    Diff(Box<diff::Args>),
    Check(Box<check::Args>),
    Trend(Box<trend::Args>),
    Serve(Box<serve::Args>),
    Durations(Box<durations::Args>),
    Timings(Box<timings::Args>),
    Monitor(Box<monitor::Args>),
    Usage(Box<usage::Args>),
    Formats(formats::Args),
    Completions(completions::Args),
}

/// The definition of every flag and subcommand, as help and completions show it.
pub fn command() -> clap::Command {
    Cli::command().mut_subcommands(|subcommand| {
        let written = formats_of(subcommand.get_name());
        let values = OutputFormat::ALL
            .iter()
            .filter_map(|format| Some(format.to_possible_value()?.hide(!written.contains(format))));
        let parser = PossibleValuesParser::new(values);
        subcommand.mut_args(|arg| match arg.get_long() {
            Some("to") => arg.value_parser(parser.clone()),
            _ => arg,
        })
    })
}

/// What a subcommand's `-t` offers.
fn formats_of(subcommand: &str) -> &'static [OutputFormat] {
    use OutputFormat::*;
    match subcommand {
        "top" | "annotate" | "check" | "formats" => &[Text, Markdown, Csv, Json],
        "diff" => &[Text, Markdown, Csv, Json, Html, Dot, Svg, Png, Flamegraph],
        "trend" | "durations" | "timings" | "monitor" | "usage" => crate::records::FORMATS,
        "completions" => &[Text],
        _ => OutputFormat::ALL,
    }
}

/// A group of flags with none given.
pub(crate) fn defaults<T: clap::Args>() -> Result<T, clap::Error> {
    T::from_arg_matches(
        &T::augment_args(clap::Command::new("pconv")).try_get_matches_from(["pconv"])?,
    )
}

static IS_THE_BINARY: AtomicBool = AtomicBool::new(false);

/// Whether pconv may handle signals, which it must leave alone inside another program.
pub(crate) fn owns_the_process() -> bool {
    IS_THE_BINARY.load(Ordering::Relaxed)
}

/// Runs pconv with the arguments of this process.
pub fn main() -> ExitCode {
    IS_THE_BINARY.store(true, Ordering::Relaxed);
    let mut definition = Cli::command();
    let arguments = quiet_after_subcommand(std::env::args_os().collect(), &definition);
    let matches = definition.try_get_matches_from_mut(&arguments).map_err(|error| {
        // Only help pays for the longer definition.
        let is_help = error.kind() == ErrorKind::DisplayHelp;
        is_help.then(|| command().try_get_matches_from(&arguments).err()).flatten().unwrap_or(error)
    });
    let cli = matches.and_then(|m| Cli::from_arg_matches(&m)).unwrap_or_else(|error| error.exit());
    let status = run(cli).unwrap_or_else(|error| {
        Messages::error(&error);
        if error.is::<WrongUsage>() { Status::WrongUsage } else { Status::Failed }
    });
    status.into()
}

/// Lets `pconv -q top …` work, although any other flag before `top` makes it a file name.
fn quiet_after_subcommand(mut arguments: Vec<OsString>, cli: &clap::Command) -> Vec<OsString> {
    if let [_, flag, next, ..] = &mut arguments[..]
        && (flag == "-q" || flag == "--quiet")
        && cli.find_subcommand(&*next).is_some()
    {
        std::mem::swap(flag, next);
    }
    arguments
}

fn run(cli: Cli) -> anyhow::Result<Status> {
    let messages = &Messages::on_stderr(cli.quiet);
    match cli.command {
        None => convert::run(&cli.convert, messages),
        Some(Command::Top(args)) => top::run(&args, messages),
        Some(Command::Annotate(args)) => annotate::run(&args, messages),
        Some(Command::Diff(args)) => diff::run(&args, messages),
        Some(Command::Check(args)) => check::run(&args, messages),
        Some(Command::Trend(args)) => trend::run(&args, messages),
        Some(Command::Serve(args)) => serve::run(&args, messages),
        Some(Command::Durations(args)) => durations::run(&args, messages),
        Some(Command::Timings(args)) => timings::run(&args, messages),
        Some(Command::Monitor(args)) => monitor::run(&args, messages),
        Some(Command::Usage(args)) => usage::run(&args, messages),
        Some(Command::Formats(args)) => formats::run(&args, messages),
        Some(Command::Completions(args)) => completions::run(&args, messages),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn flags_do_not_clash() {
        super::command().debug_assert();
    }
}
