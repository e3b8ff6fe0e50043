//! The command line. It is public only for the binary and for `cargo xtask dist`.

mod commands;
mod console;
mod flags;
mod help;
mod hints;
mod interrupt;
mod opened;
mod progress;
mod status;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::commands::*;
use self::console::Console;
use self::flags::output::{CHART_FORMATS, SUMMARY_FORMATS, TABLE_FORMATS, format_parser};
use self::status::Status;
use crate::error::{is_wrong_usage, unwrapped};
use crate::format::Format;
use crate::render::comparison;
use crate::render::formats::all_formats;

const ABOUT: &str =
    "Shows where a program's time or memory goes, and converts and compares profiles";

const EXAMPLES: &str = "\
Record a profile with your language's own profiler:
  python3 -m cProfile -o app.pstats app.py
  node --cpu-prof app.js
  go test -bench . -cpuprofile cpu.pb.gz
  java -XX:StartFlightRecording=filename=app.jfr,settings=profile App
  perf record --call-graph dwarf ./app

Then:
  pconv summary app.pstats
  pconv app.pstats -o graph.png -o cpu.flame.svg -o report.html
  pconv app.pstats -o app.speedscope.json
  pconv diff base.pstats new.pstats --fail-over 10";

const EXIT_STATUS: &str =
    "Exit status: 0 done, 1 bad input or I/O, 2 wrong usage, 3 a gate or budget failed.";

#[derive(Parser)]
#[command(name = "pconv", version, about = ABOUT, max_term_width = 100)]
#[command(before_help = EXAMPLES, after_long_help = EXIT_STATUS)]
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
    Summary(Box<summary::Args>),
    Tree(Box<tree::Args>),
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
    help::arranged(Cli::command()).mut_subcommands(|subcommand| {
        let parser = format_parser(&formats_of(subcommand.get_name()));
        subcommand.mut_args(|arg| match arg.get_long() {
            Some("to") => arg.value_parser(parser.clone()),
            _ => arg,
        })
    })
}

/// What a subcommand's `-t` offers.
fn formats_of(subcommand: &str) -> Vec<Format> {
    match subcommand {
        "summary" => SUMMARY_FORMATS.to_vec(),
        "tree" | "top" | "annotate" | "check" | "formats" => TABLE_FORMATS.to_vec(),
        "diff" => comparison::FORMATS.to_vec(),
        "trend" | "durations" | "timings" | "monitor" | "usage" => CHART_FORMATS.to_vec(),
        "completions" => vec![Format::Text],
        _ => all_formats(),
    }
}

/// Runs pconv with the arguments of this process.
pub fn main() -> ExitCode {
    let mut definition = Cli::command();
    let arguments = quiet_after_subcommand(std::env::args_os().collect(), &definition);
    let matches = definition.try_get_matches_from_mut(&arguments).map_err(|error| {
        // Only help pays for the longer definition.
        if error.kind() == ErrorKind::DisplayHelp {
            command().try_get_matches_from(&arguments).err().unwrap_or(error)
        } else {
            hints::for_flag(error, &definition, &arguments)
        }
    });
    let matches = matches.unwrap_or_else(|error| error.exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let console = Console::new(cli.quiet, given_flags(&definition, &matches));
    let status = run(cli, &console).unwrap_or_else(|error| {
        let error = hints::for_input(unwrapped(error), &definition, &arguments);
        console.error(&error);
        if is_wrong_usage(&error) { Status::WrongUsage } else { Status::Failed }
    });
    status.into()
}

/// The flags on the command line, as `name` or `name=value`, in the order of the help.
fn given_flags(definition: &clap::Command, matches: &ArgMatches) -> Vec<String> {
    if let Some((name, matches)) = matches.subcommand()
        && let Some(subcommand) = definition.find_subcommand(name)
    {
        return given_flags(subcommand, matches);
    }
    let mut given = Vec::new();
    for flag in definition.get_arguments() {
        let id = flag.get_id().as_str();
        let is_given = matches.value_source(id) == Some(ValueSource::CommandLine);
        let Some(name) = flag.get_long().filter(|_| is_given) else { continue };
        if flag.get_action().takes_values() {
            let values = matches.get_raw(id).into_iter().flatten();
            given.extend(values.map(|value| format!("{name}={}", value.display())));
        } else {
            given.push(name.to_owned());
        }
    }
    given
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

fn run(cli: Cli, console: &Console) -> anyhow::Result<Status> {
    match cli.command {
        None => convert::run(&cli.convert, console),
        Some(Command::Summary(args)) => summary::run(&args, console),
        Some(Command::Tree(args)) => tree::run(&args, console),
        Some(Command::Top(args)) => top::run(&args, console),
        Some(Command::Annotate(args)) => annotate::run(&args, console),
        Some(Command::Diff(args)) => diff::run(&args, console),
        Some(Command::Check(args)) => check::run(&args, console),
        Some(Command::Trend(args)) => trend::run(&args, console),
        Some(Command::Serve(args)) => serve::run(&args, console),
        Some(Command::Durations(args)) => durations::run(&args, console),
        Some(Command::Timings(args)) => timings::run(&args, console),
        Some(Command::Monitor(args)) => monitor::run(&args, console),
        Some(Command::Usage(args)) => usage::run(&args, console),
        Some(Command::Formats(args)) => formats::run(&args, console),
        Some(Command::Completions(args)) => completions::run(&args, command(), console),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn flags_do_not_clash() {
        super::command().debug_assert();
    }
}
