//! What was done to a profile since it was read, so that a page can give the same as flags.

use std::path::Path;

use pconv_emit_html::Recipe;
use pconv_model::{Pattern, Selection, TimeRange};
use pconv_report::words::short_names;

use super::opener::is_stdin;
use super::options::ReadOptions;
use crate::transform::{Filter, GroupBy, Transform};

/// What stands in a command for inputs that cannot be named, or that are too many to list.
const PLACEHOLDER: &str = "FILE";
const MOST_INPUTS: usize = 8;

/// How a profile was read, and the transforms that it has been through.
#[derive(Clone, Debug, Default)]
pub(crate) struct Steps {
    /// Empty if the profile was not read from files.
    inputs: Vec<String>,
    /// The flags that say how to read the input.
    reading: Vec<(&'static str, Option<String>)>,
    selection: Selection,
    transforms: Vec<Transform>,
    takes_several_commands: bool,
}

impl Steps {
    /// The options that name folders are left out, since pages are passed on to other people.
    pub(crate) fn of(options: &ReadOptions, inputs: &[impl AsRef<Path>]) -> Self {
        let switches = [
            ("lenient", options.lenient),
            ("keep-threads", options.keep_threads),
            ("separate-recursion", options.separate_recursion),
            ("separate-callers", options.separate_callers),
            ("no-demangle", options.keep_mangled),
            ("no-source-maps", options.ignores_source_maps),
            ("normalize", options.normalize),
            ("mean", options.mean),
            ("keep-idle", options.keep_idle),
        ];
        let mut reading = Vec::from_iter(options.format.map(|it| ("format", Some(it.name.into()))));
        reading.extend(switches.into_iter().filter(|it| it.1).map(|(name, _)| (name, None)));
        Self {
            inputs: names_in_command(inputs),
            reading,
            selection: options.selection.clone(),
            transforms: options.transforms(),
            takes_several_commands: false,
        }
    }

    /// The same with the flags of a comparison.
    pub(crate) fn comparing(
        mut self,
        sides: [&Selection; 2],
        options: Vec<(&'static str, Option<String>)>,
    ) -> Self {
        let [base, new] = sides;
        self.reading.extend(selection_flags(base, ["base-time", "base-thread", "base-label"]));
        self.reading.extend(selection_flags(new, ["new-time", "new-thread", "new-label"]));
        self.reading.extend(options);
        self
    }

    /// These steps, and then one more.
    pub(crate) fn then(&self, step: &Transform) -> Self {
        let mut steps = self.clone();
        if let Transform::Select(narrower) = step {
            let earlier = &self.selection;
            // As flags, two choices of threads or of a label would add up rather than narrow down.
            steps.takes_several_commands |=
                !(earlier.threads.is_empty() || narrower.threads.is_empty());
            steps.selection = narrower.or(earlier);
            steps.takes_several_commands |=
                steps.selection.labels.len() < earlier.labels.len() + narrower.labels.len();
            if let (Some(a), Some(b)) = (earlier.time, narrower.time) {
                let end = a.end.into_iter().chain(b.end).min();
                steps.selection.time = Some(TimeRange { start: a.start.max(b.start), end });
            }
        } else {
            steps.takes_several_commands |=
                self.transforms.last().is_some_and(|last| !may_follow(last, step));
            steps.transforms.push(step.clone());
        }
        steps
    }

    pub(crate) fn recipe(&self, names_event: bool) -> Recipe {
        let mut flags = self.reading.clone();
        flags.extend(selection_flags(&self.selection, ["time", "thread", "label"]));
        flags.extend(self.transforms.iter().flat_map(flags_of));
        let inputs =
            if self.inputs.is_empty() { vec![PLACEHOLDER.into()] } else { self.inputs.clone() };
        Recipe { inputs, flags, names_event, takes_several_commands: self.takes_several_commands }
    }
}

/// A relative path stays as it was given. An absolute one keeps only as much of its end as tells it
/// from the others, since pages are passed on to other people.
fn names_in_command(paths: &[impl AsRef<Path>]) -> Vec<String> {
    if paths.len() > MOST_INPUTS {
        return Vec::new();
    }
    let given: Vec<String> = paths.iter().map(|it| it.as_ref().display().to_string()).collect();
    let mut names = Vec::new();
    for ((path, ending), whole) in paths.iter().zip(short_names(&given)).zip(given) {
        let name = if path.as_ref().has_root() { ending } else { whole };
        names.push(match name {
            _ if is_stdin(path.as_ref()) => PLACEHOLDER.to_owned(),
            // The command would take it for a flag.
            name if name.starts_with('-') => format!("./{name}"),
            name => name,
        });
    }
    names
}

fn selection_flags(
    selection: &Selection,
    names: [&'static str; 3],
) -> Vec<(&'static str, Option<String>)> {
    let [time, thread, label] = names;
    let mut flags = Vec::from_iter(selection.time.map(|range| (time, Some(range.to_string()))));
    flags.extend(with_patterns(thread, &selection.threads));
    flags.extend(selection.labels.iter().map(|it| (label, Some(it.to_string()))));
    flags
}

/// Whether the command, which applies its filters in a fixed order, does `next` after `last`.
fn may_follow(last: &Transform, next: &Transform) -> bool {
    let turn = |step: &Transform| match step {
        Transform::Select(_) | Transform::Origins { .. } => 0,
        Transform::Filter(Filter::Focus, _) => 1,
        Transform::Filter(Filter::Ignore, _) => 2,
        Transform::Filter(Filter::Hide, _) => 3,
        Transform::Mine => 4,
        Transform::GroupBy(_) | Transform::GroupByLabel(_) => 5,
    };
    // Two `--focus` flags keep what is under either, and two steps what is under both.
    let may_repeat = !(next.is_grouping() || matches!(next, Transform::Filter(Filter::Focus, _)));
    turn(last) < turn(next) || (turn(last) == turn(next) && may_repeat)
}

fn flags_of(step: &Transform) -> Vec<(&'static str, Option<String>)> {
    let group_by = |what: &str| vec![("group-by", Some(what.to_owned()))];
    match step {
        Transform::Select(_) => Vec::new(),
        Transform::Origins { own, library } => {
            [with_patterns("own", own), with_patterns("library", library)].concat()
        }
        Transform::Filter(Filter::Focus, patterns) => with_patterns("focus", patterns),
        Transform::Filter(Filter::Ignore, patterns) => with_patterns("ignore", patterns),
        Transform::Filter(Filter::Hide, patterns) => with_patterns("hide", patterns),
        Transform::Mine => vec![("mine", None)],
        Transform::GroupBy(GroupBy::Line) => group_by("line"),
        Transform::GroupBy(GroupBy::File) => group_by("file"),
        Transform::GroupBy(GroupBy::Object) => group_by("object"),
        Transform::GroupBy(GroupBy::Package) => group_by("package"),
        Transform::GroupBy(GroupBy::Thread) => group_by("thread"),
        Transform::GroupByLabel(key) => group_by(&format!("label:{key}")),
    }
}

fn with_patterns(flag: &'static str, patterns: &[Pattern]) -> Vec<(&'static str, Option<String>)> {
    patterns.iter().map(|pattern| (flag, Some(pattern.text().to_owned()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_one_command_only_in_the_order_of_the_flags() {
        let step = |filter| Transform::Filter(filter, vec![Pattern::new("f").unwrap()]);
        let takes_several = |first, second| {
            Steps::default().then(&step(first)).then(&step(second)).takes_several_commands
        };
        assert!(!takes_several(Filter::Focus, Filter::Hide));
        assert!(!takes_several(Filter::Hide, Filter::Hide));
        assert!(takes_several(Filter::Hide, Filter::Focus));
        assert!(takes_several(Filter::Focus, Filter::Focus));
    }

    #[test]
    fn a_command_has_no_folder_of_the_machine() {
        let names = names_in_command(&["/home/me/base/run", "/home/me/new/run"]);
        assert_eq!(names, ["base/run", "new/run"]);
        assert_eq!(names_in_command(&["out/run", "-a", "-"]), ["out/run", "./-a", "FILE"]);
    }

    #[test]
    fn two_ranges_of_time_give_what_they_share() {
        let during = |range: &str| {
            Transform::Select(Selection { time: range.parse().ok(), ..Selection::default() })
        };
        let steps = Steps::default().then(&during("1s..4s")).then(&during("2s.."));
        assert_eq!(steps.recipe(false).flags, [("time", Some("2s..4s".to_owned()))]);
    }
}
