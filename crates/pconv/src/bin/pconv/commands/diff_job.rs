//! Loads, compares and writes two sides, for `diff`, `--compare` and `serve --base`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pconv_diff::{Comparison, Gate, Options, Runs, Sides, Version};
use pconv_model::Selection;
use pconv_report::diff::{Marking, Outcome};
use pconv_report::words::short_names;

use crate::cli::console::Console;
use crate::cli::flags::input::or_stdin;
use crate::cli::flags::output::OutputArgs;
use crate::cli::status::Status;
use crate::format::Format;
use crate::input::load::Loader;
use crate::input::opener::{Opener, name_of};
use crate::input::options::{Detail, ReadOptions};
use crate::input::runs::files_of;
use crate::render::comparison::{ComparisonView, FORMATS, detail_for};
use crate::render::options::RenderOptions;

/// Shared flags that have no meaning in a comparison.
const UNUSED_FLAGS: [&str; 7] =
    ["absolute", "show-samples", "node-label", "time-format", "total", "mean", "source-root"];
/// These have one only where colours stand for cost, as with gprof2dot's `--compare`.
const COST_COLOR_FLAGS: [&str; 3] = ["colormap", "skew", "color-nodes-by-selftime"];

/// Keeps those flags out of the help.
pub(super) fn hide_unused(flag: clap::Arg) -> clap::Arg {
    let is_unused = |name| UNUSED_FLAGS.contains(&name) || COST_COLOR_FLAGS.contains(&name);
    if flag.get_long().is_some_and(is_unused) { flag.hide(true) } else { flag }
}

/// A comparison to make and write.
pub(super) struct Job<'a> {
    pub(super) sides: Sides<&'a Path>,
    /// What each side selects by itself.
    pub(super) parts: Option<Sides<Selection>>,
    pub(super) read: &'a ReadOptions,
    pub(super) render: &'a RenderOptions,
    pub(super) options: Options,
    pub(super) gate: Option<Gate>,
    /// The most rows of a table.
    pub(super) rows: Option<usize>,
    pub(super) marking: Marking,
}

impl Job<'_> {
    pub(super) fn run(
        &self,
        output: &OutputArgs,
        default: Format,
        console: &Console,
    ) -> Result<Status> {
        self.warn_of_unused_flags(console);
        let opener = Opener::new(console);
        let files = self.files(&opener)?;
        let inputs = or_stdin(&[&files.base[..], &files.new].concat())?;
        let mut formats = FORMATS.to_vec();
        formats.sort_by_key(|&format| format != default);
        let outputs = output.plan_with_rows(self.rows, &formats, &inputs, console)?;

        let detail = outputs.formats().map(detail_for).max().unwrap_or(Detail::Totals);
        let runs = self.load(&files, detail, &opener)?;
        let outcome = self.compare(&runs)?;
        outputs.write(|target, out| self.view(&outcome).write(target, out))?;
        let status = announce(&outcome, console);
        // Freeing large profiles takes time, and the process is about to end.
        std::mem::forget(outcome);
        std::mem::forget(runs);
        Ok(status)
    }

    pub(super) fn warn_of_unused_flags(&self, console: &Console) {
        console.warn_of_unused(&UNUSED_FLAGS, "a comparison");
        if !self.marking.by_cost {
            console.warn_of_unused(&COST_COLOR_FLAGS, "a comparison that is coloured by change");
        }
    }

    /// The runs of each side.
    pub(super) fn files(&self, opener: &Opener<'_>) -> Result<Sides<Vec<PathBuf>>> {
        Ok(Sides {
            base: files_of(self.sides.base, opener)?,
            new: files_of(self.sides.new, opener)?,
        })
    }

    pub(super) fn load(
        &self,
        files: &Sides<Vec<PathBuf>>,
        detail: Detail,
        opener: &Opener<'_>,
    ) -> Result<Runs> {
        // The sides take turns, since the first few runs decide which event is compared.
        let mut paths = Vec::new();
        let mut versions = Vec::new();
        for turn in 0..files.base.len().max(files.new.len()) {
            for (version, side) in [(Version::Base, &files.base), (Version::New, &files.new)] {
                if let Some(path) = side.get(turn) {
                    paths.push(path.clone());
                    versions.push(version);
                }
            }
        }
        let is_base = |index: usize| versions[index] == Version::Base;
        let is_new = |index: usize| versions[index] == Version::New;
        let names = self.names();
        let selected = self
            .parts
            .as_ref()
            .map(|parts| [&parts.base, &parts.new].map(|it| it.or(&self.read.selection)));
        let mut selections = Vec::new();
        if let Some([base, new]) = &selected {
            selections
                .extend((0..paths.len()).map(|index| if is_base(index) { base } else { new }));
        }
        let loader = Loader::new(self.read, detail, opener).selecting(&selections);
        loader.stream_runs(&paths, &[&is_base, &is_new], |runs| {
            let runs = runs.map(|(index, run)| (versions[index], run));
            Runs::of_stream(runs, self.read.event.as_deref())
                .with_context(|| format!("{} against {}", names.base, names.new))
        })
    }

    fn names(&self) -> Sides<String> {
        let mut names =
            short_names(&[name_of(self.sides.base), name_of(self.sides.new)]).into_iter();
        let mut names = self.sides.map(|_| names.next().unwrap_or_default());
        if let Some(parts) = &self.parts {
            for (name, part) in [(&mut names.base, &parts.base), (&mut names.new, &parts.new)] {
                if !part.is_all() {
                    *name = format!("{name} {part}");
                }
            }
        }
        names
    }

    pub(super) fn compare<'p>(&self, runs: &'p Runs) -> Result<Outcome<'p>> {
        Ok(Outcome::new(Comparison::new(runs, &self.options), self.gate, self.names())?)
    }

    pub(super) fn view<'v>(&'v self, outcome: &'v Outcome<'v>) -> ComparisonView<'v> {
        ComparisonView { outcome, options: self.render, marking: self.marking }
    }
}

/// Says on standard error how the gate went, since the outputs may all be files.
fn announce(outcome: &Outcome<'_>, console: &Console) -> Status {
    for warning in outcome.warnings() {
        console.warn(warning);
    }
    if outcome.verdict.as_ref().is_some_and(|verdict| !verdict.passed()) {
        return Status::of_gate(&outcome.announcements(), console);
    }
    let is_inconclusive = outcome.verdict.as_ref().is_some_and(|verdict| verdict.doubt.is_some());
    for sentence in outcome.announcements() {
        if is_inconclusive {
            console.warn(sentence);
        } else {
            console.note(sentence);
        }
    }
    Status::Done
}
