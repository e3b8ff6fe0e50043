//! The command line as a whole: its subcommands, and what each one runs.

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use pconv::recorders::{RUN, Runtime};
use pconv::{Comparison, Format, Summary, Top, Trend};

use crate::commands::*;
use crate::console::Console;
use crate::flags::output::format_parser;
use crate::flags::unused::hide_in_diff;
use crate::help;
use crate::status::Status;

const ABOUT: &str =
    "Shows where a program's time or memory goes, and converts and compares profiles";

const EXAMPLES: &str = "\
Or read what your own profiler wrote:
  pconv summary app.pstats
  pconv app.pstats -o graph.png -o cpu.flame.svg -o report.html
  pconv app.pstats -o app.speedscope.json
  pconv diff base.pstats new.pstats --fail-over 10";

const EXIT_STATUS: &str =
    "Exit status: 0 done, 1 bad input or I/O, 2 wrong usage, 3 a gate or budget failed.";

#[derive(Parser)]
#[command(name = "pconv", version, about = ABOUT, max_term_width = 100)]
#[command(before_help = examples(), after_long_help = EXIT_STATUS)]
#[command(args_conflicts_with_subcommands = true, args_override_self = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    convert: convert::Args,
    /// Print no warnings, notes or progress
    #[arg(short, long, global = true, help_heading = None::<&str>)]
    pub(crate) quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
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
    /// Write a man page for pconv and for each subcommand into the current folder
    #[command(hide = true)]
    ManPages,
}

fn examples() -> String {
    let runs = Runtime::ALL.map(|runtime| format!("  {}\n", RUN.recording(runtime.example())));
    format!("Profile a command:\n{}\n{EXAMPLES}", runs.concat())
}

/// The definition of every flag and subcommand, as help and completions show it.
pub(crate) fn command() -> clap::Command {
    help::arranged(Cli::command()).mut_subcommands(|mut subcommand| {
        if subcommand.get_name() == "diff" {
            subcommand = hide_in_diff(subcommand);
        }
        let parser = format_parser(formats_of(subcommand.get_name()));
        subcommand.mut_args(|arg| match arg.get_long() {
            Some("to") => arg.value_parser(parser.clone()),
            _ => arg,
        })
    })
}

/// What a subcommand's `-t` offers.
fn formats_of(subcommand: &str) -> &'static [Format] {
    match subcommand {
        "summary" => Summary::FORMATS,
        "tree" | "top" | "annotate" | "check" | "formats" => Top::FORMATS,
        "diff" => Comparison::FORMATS,
        "trend" => Trend::FORMATS,
        "durations" | "timings" | "monitor" | "usage" => pconv::records::FORMATS,
        "completions" => &[Format::Text],
        _ => Format::ALL,
    }
}

pub(crate) fn run(cli: Cli, console: &Console) -> Result<Status> {
    match cli.command {
        None => convert::run(&cli.convert, console),
        Some(Command::Run(args)) => run::run(&args, console),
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
        Some(Command::ManPages) => {
            clap_mangen::generate_to(command(), ".")?;
            Ok(Status::Done)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::command;

    const RELEASED_FLAGS: &str =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/released/flags.txt");

    #[test]
    fn flags_do_not_clash() {
        command().debug_assert();
    }

    #[test]
    fn every_common_flag_exists() {
        let cli = command();
        for command in cli.get_subcommands().filter(|it| !it.is_hide_set()).chain([&cli]) {
            for &name in crate::help::common_flags(command.get_name()) {
                let exists = command.get_arguments().any(|arg| arg.get_long() == Some(name));
                assert!(exists, "{} has no --{name}", command.get_name());
            }
        }
    }

    /// What stands before and after a flag in the shortest use of each command.
    fn shortest_use(command: &str) -> (&str, &str) {
        match command {
            "convert" => ("", "input"),
            "diff" => (command, "base new"),
            "check" => (command, "input --budget budget.toml"),
            "monitor" | "run" => (command, "-- program --its-flag"),
            "formats" => (command, ""),
            "completions" => (command, "bash"),
            _ => (command, "input"),
        }
    }

    #[test]
    fn every_released_flag_and_value_is_accepted() {
        let mut definition = command();
        let mut refused = Vec::new();
        let mut tried = 0;
        let released = std::fs::read_to_string(RELEASED_FLAGS).unwrap();
        for line in released.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let columns: Vec<&str> = line.split('|').map(str::trim).collect();
            let [spellings, values, needs, commands] = columns[..] else { panic!("{line}") };
            for command in commands.split(' ') {
                let (before, after) = shortest_use(command);
                for spelling in spellings.split(' ') {
                    for value in values.split(' ') {
                        let words = format!("pconv {before} {needs} {spelling} {value} {after}");
                        tried += 1;
                        if let Err(error) =
                            definition.try_get_matches_from_mut(words.split_whitespace())
                        {
                            refused.push(format!("{words}: {}", error.kind()));
                        }
                    }
                }
            }
        }
        assert!(refused.is_empty(), "{}", refused.join("\n"));
        assert!(tried > 1_000);
    }

    #[test]
    fn commands_take_their_arguments() {
        let mut definition = command();
        for command in ["", "top", "annotate", "trend", "serve", "durations", "timings", "usage"] {
            let words = format!("pconv {command} first second third");
            let parsed = definition.try_get_matches_from_mut(words.split_whitespace()).unwrap();
            assert_eq!(parsed.subcommand_name().unwrap_or(""), command);
        }
    }
}
