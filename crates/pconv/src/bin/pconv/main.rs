//! The `pconv` command: flags, messages, exit statuses, the server and child processes.
//!
//! All the rest is done by the public `pconv` library. [`definition`] lists the subcommands, each of
//! which has a module in [`commands`]. The groups of [`flags`] that they share resolve into the
//! library's options, and the [`console`] prints what the library has to say.

mod child;
mod commands;
mod console;
mod definition;
mod errors;
mod flags;
mod given;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod help;
mod hints;
mod interrupt;
mod progress;
mod status;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};

use crate::console::Console;
use crate::definition::Cli;
use crate::given::GivenFlags;
use crate::status::Status;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::use_huge_pages();

    let mut parser = Cli::command();
    let arguments = quiet_after_subcommand(std::env::args_os().collect(), &parser);
    let matches = parser.try_get_matches_from_mut(&arguments).map_err(|error| {
        // Only help pays for the longer definition.
        if error.kind() == ErrorKind::DisplayHelp {
            definition::command().try_get_matches_from(&arguments).err().unwrap_or(error)
        } else {
            hints::for_flag(error, &parser, &arguments)
        }
    });
    let matches = matches.unwrap_or_else(|error| error.exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let console = Console::new(cli.quiet, GivenFlags::new(&parser, &matches));
    let status = definition::run(cli, &console).unwrap_or_else(|error| {
        let error = hints::for_input(error, &parser, &arguments);
        console.error(errors::describe(&error));
        if errors::is_wrong_usage(&error) { Status::WrongUsage } else { Status::Failed }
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
