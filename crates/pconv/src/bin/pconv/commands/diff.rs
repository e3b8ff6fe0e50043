//! `pconv diff`: what changed between two versions, and whether that fails the build.

use std::path::PathBuf;

use anyhow::Result;
use pconv::{CompareOptions, Format};

use super::comparing::Job;
use crate::console::Console;
use crate::flags::input::InputArgs;
use crate::flags::output::OutputArgs;
use crate::flags::render::RenderArgs;
use crate::flags::samples::SideArgs;
use crate::flags::values::{percentage, row_limit};
use crate::status::Status;

const GATE: &str = "Gate";
const COMPARING: &str = "Comparing";
const EXAMPLES: &str = "\
Examples:
  pconv diff base.pstats new.pstats
  pconv diff base-runs/ new-runs/ --fail-over 10 -o comment.md -o diff.flame.svg
  pconv diff base.pstats new.pstats --event calls --fail-over 5
  pconv diff perf.data --base-time 1s..2s --new-time 5s..6s
  pconv diff callgrind.out.1 callgrind.out.2 --fail-over 1 -o diff.svg";

/// Compare two profiles, or two folders of repeated runs, and fail on a regression
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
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
    #[arg(long, value_name = "PERCENT", value_parser = percentage, default_value_t = CompareOptions::MIN_CHANGE)]
    #[arg(requires = "fail_over", help_heading = GATE)]
    min_change: f64,
    /// With repeated runs, how sure the gate must be that growth is not noise
    #[arg(long, value_name = "PERCENT", value_parser = confidence, default_value_t = CompareOptions::CONFIDENCE)]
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

fn confidence(text: &str) -> Result<f64, &'static str> {
    let percent = percentage(text).ok().filter(|percent| (50.0..100.0).contains(percent));
    percent.ok_or("expected a percentage from 50 to under 100")
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let mut options = CompareOptions::new()
        .min_change(args.min_change)
        .confidence(args.confidence)
        .fail_inconclusive(args.fail_inconclusive)
        .same_machine(args.same_machine);
    if let Some(percent) = args.fail_over {
        options = options.fail_over(percent);
    }
    if let Some(percent) = args.tolerance {
        options = options.tolerance(percent);
    }
    let job = Job {
        base: (&args.base, &args.parts.base()?),
        new: (args.new.as_ref().unwrap_or(&args.base), &args.parts.new_side()?),
        input: &args.input,
        options,
        draw: args.render.options()?,
        is_colored_by_cost: false,
        rows: args.restrict.map(row_limit),
    };
    job.run(&args.output, Format::Text, console)
}
