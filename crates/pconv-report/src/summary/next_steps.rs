//! The commands that look closer at what a summary found.

use pconv_model::{FunctionId, Names, Pattern, Profile, base_name};
use pconv_style::{is_unprintable, without_namespaces};
use unicode_width::UnicodeWidthStr;

use crate::shell::quoted;

/// What stands for inputs that cannot be named, or not in one line.
const PLACEHOLDER: &str = "FILE";
/// The most columns of a pattern. A longer name is given by its start.
const LONGEST_PATTERN: usize = 44;

/// Commands about `function` that fit in `width` columns, each with a comment if there is room.
pub(super) fn commands(
    arguments: &[String],
    profile: &Profile,
    names: &Names<'_>,
    function: FunctionId,
    width: usize,
) -> Vec<String> {
    let pattern = pattern(profile, names, function);
    // clap takes a value that starts with a dash for a flag.
    let with = |flag: &str| {
        format!("{flag}{}{}", if pattern.starts_with('-') { "=" } else { " " }, quoted(&pattern))
    };
    let mut steps = vec![
        ("pconv", "-o overview.png".to_owned(), "the picture"),
        ("pconv tree", with("--callers"), "who calls it"),
        ("pconv tree", with("--focus"), "what it calls"),
    ];
    // A function that has lines but no file would have no source to show.
    if profile.has_lines() && profile.symbols().identity(function).file.is_some() {
        steps[2] = ("pconv annotate", format!("-- {}", quoted(&pattern)), "its lines");
    }

    let quoted_arguments: Vec<String> = arguments.iter().map(|it| quoted(it)).collect();
    let mut inputs = quoted_arguments.join(" ");
    let longest = steps.iter().map(|(command, flags, _)| command.len() + flags.width() + 2).max();
    let is_too_long = inputs.width() + longest.unwrap_or(0) > width;
    if inputs.is_empty() || inputs.contains(is_unprintable) || is_too_long {
        inputs = PLACEHOLDER.to_owned();
    }
    let lines: Vec<String> =
        steps.iter().map(|(command, flags, _)| format!("{command} {inputs} {flags}")).collect();
    let widest = lines.iter().map(|line| line.width()).max().unwrap_or(0);
    let has_room = steps.iter().all(|(.., comment)| widest + "  # ".len() + comment.len() <= width);
    let with_comment = |(line, (.., comment)): (String, &(&str, String, &str))| {
        let padding = " ".repeat(widest - line.width());
        if has_room { format!("{line}{padding}  # {comment}") } else { line }
    };
    lines.into_iter().zip(&steps).map(with_comment).collect()
}

/// A pattern that matches the function and, where that can be said briefly, none of its namesakes.
fn pattern(profile: &Profile, names: &Names<'_>, function: FunctionId) -> String {
    let identity = profile.symbols().identity(function);
    let mut choices = vec![names.qualified(function), profile.label(function).into_owned()];
    choices.extend(identity.file.map(|file| format!("{}:{}", base_name(file), identity.name)));
    choices.push(without_namespaces(names.short(function)).to_owned());
    let mut with_namesakes = None;
    for choice in choices {
        if quoted(&choice).width() > LONGEST_PATTERN || choice.contains(is_unprintable) {
            continue;
        }
        let matched = Pattern::new(&choice).map(|it| it.functions(profile)).unwrap_or_default();
        if matched == [function] {
            return choice;
        }
        if matched.contains(&function) {
            with_namesakes.get_or_insert(choice);
        }
    }
    with_namesakes.unwrap_or_else(|| {
        let is_plain = |it: char| it.is_ascii_graphic() && !r"*?[]{}\'".contains(it) || it == ' ';
        let start = identity.name.chars().take(LONGEST_PATTERN - 3);
        start.map(|it| if is_plain(it) { it } else { '*' }).chain(['*']).collect::<String>()
    })
}
