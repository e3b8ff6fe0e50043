//! Recognises the mistakes that newcomers make on the command line, and says what was meant.
//!
//! Only a command that has failed already is looked at, so a guess here never changes what works.

use std::ffi::OsString;
use std::path::Path;

use anyhow::anyhow;
use clap::Command;
use clap::error::{ContextKind, ContextValue};
use pconv::recorders::{RUN, Runtime};
use pconv::{ErrorKind, Format};

use crate::errors::{kind_of, wrong_usage};
use crate::given::has_flag;

/// Adds a tip to clap's error, in place of its guess at a flag that is spelt alike.
pub(super) fn for_flag(
    mut error: clap::Error,
    cli: &Command,
    arguments: &[OsString],
) -> clap::Error {
    let command = subcommand(cli, arguments).unwrap_or(cli);
    let text = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let flag = text(ContextKind::InvalidArg);
    let value = text(ContextKind::InvalidValue);
    let tip = match error.kind() {
        clap::error::ErrorKind::UnknownArgument => for_unknown_flag(&flag, command, cli),
        clap::error::ErrorKind::InvalidValue if flag.starts_with("--format") => {
            Format::named(&value)
                .map(|format| format!("-f is for the input; for the output, give `-t {format}`"))
        }
        _ => None,
    };
    if let Some(tip) = tip {
        error.remove(ContextKind::SuggestedArg);
        error.remove(ContextKind::Usage);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

fn for_unknown_flag(flag: &str, command: &Command, cli: &Command) -> Option<String> {
    if matches!(flag, "-n" | "--limit" | "--top") && has_flag(command, "restrict") {
        return Some("`-r N` sets the number of rows".to_owned());
    }
    let name = flag.strip_prefix("--")?;
    if let Some(format) = Format::named(name) {
        return Some(format!("give `-t {format}`, or `-o NAME{}`", format.endings()[0]));
    }
    if has_flag(cli, name) {
        return Some(format!("{flag} is a flag of plain `pconv`, with no subcommand"));
    }
    let owner = cli.get_subcommands().find(|other| has_flag(other, name))?;
    Some(format!("{flag} is a flag of `pconv {}`", owner.get_name()))
}

/// Replaces the error for an input that was not meant as a profile.
pub(super) fn for_input(
    error: anyhow::Error,
    cli: &Command,
    arguments: &[OsString],
) -> anyhow::Error {
    // Such an error starts with the input's name.
    let message = error.to_string();
    let is_named = |it: &OsString| message.starts_with(&format!("{}: ", it.display()));
    let Some(place) = arguments.iter().position(is_named) else { return error };
    let word = arguments[place].display().to_string();
    let path = Path::new(&word);
    if path.exists() {
        return match recording_command(path) {
            Some(command) if kind_of(&error) == Some(ErrorKind::InvalidInput) => anyhow!(
                "{word}: this is source code, not a profile; to profile it, run `{command}`"
            ),
            _ => error,
        };
    }
    let command = subcommand(cli, arguments);
    if command.is_none() && cli.find_subcommand(&word).is_some() {
        return wrong_usage(format!(
            "{word} is a subcommand and must come first; put the rest after `pconv {word}`"
        ));
    }
    let is_first_input = place == if command.is_some() { 2 } else { 1 };
    let is_picture = |it: &std::ffi::OsStr| it == "svg" || it == "png" || it == "html";
    let advice = if word.contains("://") {
        format!("pconv does not download, so run `curl -o profile '{word}'` first")
    } else if !is_first_input && path.extension().is_some_and(is_picture) {
        format!("to write it, give `-o {word}`")
    } else if word.contains(['.', '/', '\\']) {
        return error;
    } else if let Some(command) = command {
        match command.get_name() {
            "top" if !is_first_input => format!("to list a function, give `--filter '{word}'`"),
            "summary" | "tree" if !is_first_input => {
                format!("to look under a function, give `--focus '{word}'`")
            }
            _ => return error,
        }
    } else {
        return match for_unknown_subcommand(&word, cli) {
            Some(advice) => anyhow!("{word}: no such file or subcommand; {advice}"),
            None => error,
        };
    };
    anyhow!("{word}: no such file; {advice}")
}

fn for_unknown_subcommand(word: &str, cli: &Command) -> Option<String> {
    let meant = match word {
        "record" | "profile" => "run -- COMMAND".to_owned(),
        _ if Runtime::of_program(word).is_some() => format!("run -- {word} …"),
        "convert" | "draw" | "graph" => "FILE -o graph.svg".to_owned(),
        "view" | "open" | "report" => "FILE -o report.html --open".to_owned(),
        "compare" => "diff".to_owned(),
        "version" => "--version".to_owned(),
        _ => match Format::named(word) {
            Some(format) => format!("FILE -o NAME{}", format.endings()[0]),
            None => nearest_subcommand(word, cli)?.to_owned(),
        },
    };
    Some(format!("did you mean `pconv {meant}`?"))
}

fn nearest_subcommand<'c>(word: &str, cli: &'c Command) -> Option<&'c str> {
    let names = cli.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name);
    let (slips, name) = names.map(|name| (strsim::damerau_levenshtein(word, name), name)).min()?;
    (slips <= name.len() / 3).then_some(name)
}

fn subcommand<'c>(cli: &'c Command, arguments: &[OsString]) -> Option<&'c Command> {
    cli.find_subcommand(arguments.get(1)?)
}

/// How to profile the program, if this is the name of a source file.
fn recording_command(path: &Path) -> Option<String> {
    let runtime = Runtime::of_extension(path.extension()?.to_str()?)?;
    let program = match runtime {
        Runtime::Python | Runtime::Node | Runtime::Java => {
            format!("{} {}", runtime.example().split(' ').next()?, path.display())
        }
        Runtime::Go | Runtime::Native => runtime.example().to_owned(),
    };
    Some(RUN.recording(&program))
}
