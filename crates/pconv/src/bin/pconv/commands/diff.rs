//! `pconv diff`: what changed between two versions, and whether that fails the build.

use std::path::PathBuf;

use anyhow::Result;
use pconv::Format;

use super::comparing::Job;
use crate::console::Console;
use crate::flags::gate::GateArgs;
use crate::flags::input::InputArgs;
use crate::flags::output::OutputArgs;
use crate::flags::render::RenderArgs;
use crate::flags::samples::SideArgs;
use crate::status::Status;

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
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    parts: SideArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    render: RenderArgs,
}

pub(crate) fn run(args: &Args, console: &Console) -> Result<Status> {
    let job = Job {
        base: (&args.base, &args.parts.base()?),
        new: (args.new.as_ref().unwrap_or(&args.base), &args.parts.new_side()?),
        input: &args.input,
        options: args.gate.options(),
        draw: args.render.options()?,
        is_colored_by_cost: false,
        rows: args.gate.rows(),
    };
    job.run(&args.output, Format::Text, console)
}
