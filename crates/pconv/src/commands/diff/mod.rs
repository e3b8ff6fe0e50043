//! `pconv diff`: what changed between two versions, and whether that fails the build.

mod flame;
mod graph;
pub(crate) mod json;
mod report;
pub(crate) mod runs;
pub(crate) mod words;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use pconv_diff::{Basis, Comparison, Gate, Options, Sides, Verdict};
use pconv_emit_html::Page;
use pconv_emit_text::write_csv;
use pconv_model::Profile;

use crate::input::{self, Detail, InputArgs};
use crate::messages::Messages;
use crate::output::{OutputArgs, OutputFormat, Target};
use crate::render::{RenderArgs, percentage};
use crate::status::Status;

const GATE: &str = "Gate";
const COMPARING: &str = "Comparing";
const EXAMPLES: &str = "\
Examples:
  pconv diff base.pstats new.pstats
  pconv diff base-runs/ new-runs/ --fail-over 10 -o comment.md -o diff.flame.svg
  pconv diff base.pstats new.pstats --event calls --fail-over 5
  pconv diff callgrind.out.1 callgrind.out.2 --fail-over 1 -o diff.svg";

/// Shared flags that have no meaning in a comparison.
const UNUSED_FLAGS: [&str; 10] = [
    "colormap",
    "skew",
    "color_nodes_by_selftime",
    "absolute",
    "show_samples",
    "node_label",
    "time_format",
    "total",
    "mean",
    "source_root",
];
/// The most regressions that standard error names. The outputs have them all.
const NAMED_REGRESSIONS: usize = 5;

/// Compare two profiles, or two folders of repeated runs, and fail on a regression
#[derive(clap::Args)]
#[command(before_help = EXAMPLES, mut_args = hide_unused)]
pub(crate) struct Args {
    /// The profile before the change, or a folder of repeated runs
    base: PathBuf,
    /// The profile after it, or a folder of repeated runs
    new: PathBuf,
    /// Exit with 3 if the total, or a function's self cost, grows by more than this. With --event
    /// calls, call counts are compared
    #[arg(long, value_name = "PERCENT", value_parser = percentage, help_heading = GATE)]
    fail_over: Option<f64>,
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
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    render: RenderArgs,
}

fn hide_unused(flag: clap::Arg) -> clap::Arg {
    if UNUSED_FLAGS.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }
}

fn confidence(text: &str) -> Result<f64, &'static str> {
    let percent = percentage(text).ok().filter(|percent| (50.0..100.0).contains(percent));
    percent.ok_or("expected a percentage from 50 to under 100")
}

pub(crate) fn run(args: &Args, messages: &Messages) -> Result<Status> {
    let Args { min_change, confidence, tolerance, same_machine, .. } = *args;
    let job = Job {
        sides: Sides { base: &args.base, new: &args.new },
        input: &args.input,
        render: &args.render,
        options: Options { event: None, tolerance, same_machine },
        gate: args.fail_over.map(|fail_over| Gate { fail_over, min_change, confidence }),
        rows: args.restrict.map(|rows| usize::try_from(rows).unwrap_or(usize::MAX)),
        marking: Marking::ALL,
    };
    job.run(&args.output, OutputFormat::Text, messages)
}

/// For `serve`: makes the page of a comparison with no gate, and writes its JSON.
pub(crate) fn page_and_json(
    sides: Sides<&Path>,
    (input, render): (&InputArgs, &RenderArgs),
    json: &mut dyn Write,
    messages: &Messages,
) -> Result<Page> {
    let (options, marking) = (Options::default(), Marking::ALL);
    let job = &Job { sides, input, render, options, gate: None, rows: None, marking };
    let (base, new) = (runs::files_of(sides.base)?, runs::files_of(sides.new)?);
    let profiles = job.load(&base, &new, Detail::Functions, messages)?;
    let (comparison, names) = (&job.compare(&profiles)?, words::names(sides));
    let outcome = Outcome { job, comparison, verdict: None, names, messages };
    outcome.write(&Target::new(None, OutputFormat::Json, messages), json)?;
    graph::page(&outcome)
}

/// Which changes a call graph shows, and how.
#[derive(Clone, Copy)]
pub(crate) struct Marking {
    pub(crate) slower: bool,
    pub(crate) faster: bool,
    /// Colours stand for cost, as in an ordinary graph, and only labels show change.
    pub(crate) by_cost: bool,
}

impl Marking {
    const ALL: Self = Self { slower: true, faster: true, by_cost: false };
}

/// A comparison to make and write, for `diff` and for `--compare`.
pub(crate) struct Job<'a> {
    pub(crate) sides: Sides<&'a Path>,
    pub(crate) input: &'a InputArgs,
    pub(crate) render: &'a RenderArgs,
    pub(crate) options: Options,
    pub(crate) gate: Option<Gate>,
    /// The most rows of a table.
    pub(crate) rows: Option<usize>,
    pub(crate) marking: Marking,
}

/// What every output of a comparison draws on.
struct Outcome<'a> {
    job: &'a Job<'a>,
    comparison: &'a Comparison<'a>,
    verdict: Option<&'a Verdict>,
    names: Sides<String>,
    messages: &'a Messages,
}

impl Job<'_> {
    pub(crate) fn run(
        &self,
        output: &OutputArgs,
        default: OutputFormat,
        messages: &Messages,
    ) -> Result<Status> {
        use OutputFormat::*;
        let (base, new) = (runs::files_of(self.sides.base)?, runs::files_of(self.sides.new)?);
        let inputs = input::or_stdin(&[&base[..], &new].concat())?;
        let mut formats = vec![Text, Markdown, Json, Csv, Dot, Svg, Png, Flamegraph, Html];
        formats.sort_by_key(|&format| format != default);
        let outputs = output.plan(&formats, &inputs, messages)?;
        let draws_stacks = outputs.formats().any(|format| matches!(format, Flamegraph | Html));
        let detail = if draws_stacks { Detail::Functions } else { Detail::Totals };

        let profiles = self.load(&base, &new, detail, messages)?;
        let (comparison, names) = (self.compare(&profiles)?, words::names(self.sides));
        let verdict = self.gate.map(|gate| gate.apply(&comparison));

        let outcome = Outcome {
            job: self,
            comparison: &comparison,
            verdict: verdict.as_ref(),
            names,
            messages,
        };
        outputs.write(|target, out| outcome.write(target, out))?;
        let status = verdict.as_ref().map_or(Status::Done, |verdict| outcome.announce(verdict));
        // Freeing large profiles takes time, and the process is about to end.
        std::mem::forget(comparison);
        std::mem::forget(profiles);
        Ok(status)
    }

    fn load(
        &self,
        base: &[PathBuf],
        new: &[PathBuf],
        detail: Detail,
        messages: &Messages,
    ) -> Result<Sides<Vec<Profile>>> {
        let mut profiles = runs::load(&[base, new].concat(), self.input, detail, messages)?;
        let new = runs::with_samples(profiles.split_off(base.len()), new, messages)?;
        Ok(Sides { base: runs::with_samples(profiles, base, messages)?, new })
    }

    fn compare<'p>(&self, profiles: &'p Sides<Vec<Profile>>) -> Result<Comparison<'p>> {
        let options = Options { event: self.input.event.clone(), ..self.options.clone() };
        let Sides { base, new } = words::names(self.sides);
        Comparison::new(&profiles.base, &profiles.new, &options)
            .map_err(|error| anyhow!("{base} against {new}: {error}"))
    }
}

impl Outcome<'_> {
    fn write(&self, target: &Target<'_>, out: &mut dyn Write) -> Result<()> {
        use OutputFormat::*;
        match target.format {
            Json => target.write_json(&json::document(self), out),
            Csv => Ok(write_csv(&report::every_function(self.comparison), out)?),
            Dot | Svg | Png => graph::write(self, target, out),
            Flamegraph => flame::write(self, target, out),
            Html => Ok(graph::page(self)?.write(out)?),
            _ => target.write_report(&report::report(self, target.format), &[], out),
        }
    }

    /// Says on standard error how the gate went, since the outputs may all be files.
    fn announce(&self, verdict: &Verdict) -> Status {
        if verdict.basis == Basis::SingleRun {
            self.messages.warn(
                "with one run a side the noise is unknown; compare folders of five runs each, or \
                 exact counts such as --event calls",
            );
        }
        if let Some(allowance) =
            words::machine(self.comparison, true).filter(|_| verdict.is_excused)
        {
            self.messages.warn(format!(
                "the gate passes only because {allowance}; if the machine was as fast, use \
                 --same-machine"
            ));
        }
        if verdict.passed() {
            self.messages.note(format!("gate passed: {}", words::outcome(verdict)));
            return Status::Done;
        }
        let (named, rest) =
            verdict.regressions.split_at(verdict.regressions.len().min(NAMED_REGRESSIONS));
        for finding in named {
            Messages::error(&anyhow!("gate failed: {}", words::finding(self.comparison, finding)));
        }
        if !rest.is_empty() {
            Messages::error(&anyhow!("gate failed: and {} more", rest.len()));
        }
        Status::GateFailed
    }
}
