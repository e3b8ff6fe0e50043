//! The layout of the help: the flags that most people need come first, and `-h` shows only those.

use clap::Command;

/// What a command does comes before its examples, which clap would put first.
const TEMPLATE: &str =
    "{about-with-newline}\n{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}";

/// The flags that most users of a command need, in the order of its help.
pub(crate) fn common_flags(command: &str) -> &'static [&'static str] {
    match command {
        "pconv" => &["output", "to", "open", "focus", "mine", "event", "node-thres"],
        "run" => {
            &["memory", "with", "save", "output", "base", "base-command", "setup", "fail-over"]
        }
        "summary" => &["focus", "own", "library", "event", "output", "to"],
        "tree" => &["callers", "focus", "node-thres", "unfold", "event", "output", "to"],
        "top" => {
            &["sort", "restrict", "filter", "callers", "mine", "group-by", "event", "output", "to"]
        }
        "annotate" => &["source-root", "restrict", "event", "output", "to"],
        "diff" => &["fail-over", "event", "focus", "restrict", "output", "to"],
        "check" => &["budget", "mean", "output", "to"],
        "trend" => &["restrict", "cost", "event", "output", "to"],
        "serve" => &["open", "port", "base", "source-root"],
        "durations" => &["start", "end", "uid", "output", "to"],
        "timings" => &["sort", "restrict", "output", "to"],
        "monitor" => &["out-dir", "interval", "output"],
        "usage" => &["max-mem", "max-cpu", "output", "to"],
        "formats" => &["output", "to"],
        _ => &["output"],
    }
}

/// Lays out the help of a command and of its subcommands.
pub(super) fn arranged(command: Command) -> Command {
    let common = common_flags(command.get_name());
    let command = command.mut_args(|arg| {
        // clap prints what has no heading before all that has one.
        match common.iter().position(|&name| arg.get_long() == Some(name)) {
            Some(place) => arg.help_heading(None).display_order(place),
            None if arg.is_positional() => arg.help_heading(None),
            None if arg.is_global_set() => arg.display_order(100),
            None => arg.hide_short_help(true),
        }
    });
    command.help_template(TEMPLATE).mut_subcommands(arranged)
}
