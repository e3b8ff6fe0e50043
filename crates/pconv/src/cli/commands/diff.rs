//! `pconv diff`: what changed between two versions, and whether that fails the build.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pconv_diff::{Comparison, Gate, Options, Runs, Sides, Version};
use pconv_model::Selection;
use pconv_report::diff::{Marking, Outcome};
use pconv_report::words::short_names;

use crate::cli::console::Console;
use crate::cli::flags::input::{InputArgs, or_stdin};
use crate::cli::flags::output::OutputArgs;
use crate::cli::flags::render::RenderArgs;
use crate::cli::flags::samples::SideArgs;
use crate::cli::flags::values::{percentage, row_limit};
use crate::cli::status::Status;
use crate::format::Format;
use crate::input::load::Loader;
use crate::input::opener::{Opener, name_of};
use crate::input::options::{Detail, ReadOptions};
use crate::input::runs::files_of;
use crate::render::comparison::{ComparisonView, FORMATS, detail_for};
use crate::render::options::RenderOptions;

const GATE: &str = "Gate";
const COMPARING: &str = "Comparing";
const EXAMPLES: &str = "\
Examples:
  pconv diff base.pstats new.pstats
  pconv diff base-runs/ new-runs/ --fail-over 10 -o comment.md -o diff.flame.svg
  pconv diff base.pstats new.pstats --event calls --fail-over 5
  pconv diff perf.data --base-time 1s..2s --new-time 5s..6s
  pconv diff callgrind.out.1 callgrind.out.2 --fail-over 1 -o diff.svg";

/// Shared flags that have no meaning in a comparison.
const UNUSED_FLAGS: [&str; 7] =
    ["absolute", "show-samples", "node-label", "time-format", "total", "mean", "source-root"];
/// These have one only where colours stand for cost, as with gprof2dot's `--compare`.
const COST_COLOR_FLAGS: [&str; 3] = ["colormap", "skew", "color-nodes-by-selftime"];

/// Compare two profiles, or two folders of repeated runs, and fail on a regression
#[derive(clap::Args)]
#[command(before_help = EXAMPLES, mut_args = hide_unused)]
pub(crate) struct Args {
    /// The profile before the change, or a folder of repeated runs
    base: PathBuf,
    /// The profile after it, or a folder of repeated runs. Leave it out to compare parts of BASE
    #[arg(required_unless_present = "parts")]
    new: Option<PathBuf>,
    /// Exit with 3 if the total, or a function's cost, grows by more than this. With --event
    /// calls, call counts are compared
    #[arg(long, value_name = "PERCENT", value_parser = percentage, help_heading = GATE)]
    fail_over: Option<f64>,
    /// Also exit with 3 if the verdict is inconclusive: over the limit, but maybe by noise or a
    /// slower machine
    #[arg(long, requires = "fail_over", help_heading = GATE)]
    fail_inconclusive: bool,
    /// A function fails the gate only if it grows by at least this share of the base total
    #[arg(long, value_name = "PERCENT", value_parser = percentage, default_value_t = Gate::MIN_CHANGE)]
    #[arg(requires = "fail_over", help_heading = GATE)]
    min_change: f64,
    /// With repeated runs, how sure the gate must be that growth is not noise
    #[arg(long, value_name = "PERCENT", value_parser = confidence, default_value_t = Gate::CONFIDENCE)]
    #[arg(requires = "fail_over", help_heading = GATE)]
    confidence: f64,
    /// With repeated runs, count a slowdown of every function as a change, not as a slower machine
    #[arg(long, help_heading = COMPARING)]
    same_machine: bool,
    /// A difference of at most this share of the base total is not listed or coloured [default:
    /// 0.1, and 0 for exact counts]
    #[arg(long, value_name = "PERCENT", value_parser = percentage, help_heading = COMPARING)]
    tolerance: Option<f64>,
    /// Show the first N functions of each table; -1 shows all [default: 20, and 10 in Markdown]
    #[arg(short, long, value_name = "N", allow_negative_numbers = true, help_heading = COMPARING)]
    restrict: Option<i64>,
    #[command(flatten)]
    parts: SideArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    render: RenderArgs,
}

fn hide_unused(flag: clap::Arg) -> clap::Arg {
    let is_unused = |name| UNUSED_FLAGS.contains(&name) || COST_COLOR_FLAGS.contains(&name);
    if flag.get_long().is_some_and(is_unused) { flag.hide(true) } else { flag }
}

fn confidence(text: &str) -> Result<f64, &'static str> {
    let percent = percentage(text).ok().filter(|percent| (50.0..100.0).contains(percent));
    percent.ok_or("expected a percentage from 50 to under 100")
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let Args { min_change, confidence, fail_inconclusive, tolerance, same_machine, .. } = *args;
    let job = Job {
        sides: Sides { base: &args.base, new: args.new.as_ref().unwrap_or(&args.base) },
        parts: Some(args.parts.selections()),
        read: &args.input.options(),
        render: &args.render.options(),
        options: Options { tolerance, same_machine },
        gate: args.fail_over.map(|fail_over| Gate {
            fail_over,
            min_change,
            confidence,
            fail_inconclusive,
        }),
        rows: args.restrict.map(row_limit),
        marking: Marking::default(),
    };
    job.run(&args.output, Format::Text, console)
}

/// A comparison to make and write, for `diff`, `--compare` and `serve --base`.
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
