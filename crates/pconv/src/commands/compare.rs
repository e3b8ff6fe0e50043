//! gprof2dot's `--compare` flags, on the engine of `pconv diff`.

use anyhow::Result;
use pconv_diff::{Options, Sides};

use super::convert;
use super::diff::{Job, Marking};
use crate::messages::Messages;
use crate::output::OutputFormat;
use crate::render::percentage;
use crate::status::{Status, wrong_usage};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Comparing, as in gprof2dot")]
pub(crate) struct CompareArgs {
    /// Draw the changes from the first input to the second; `pconv diff` does more
    #[arg(long)]
    pub(crate) compare: bool,
    /// A difference of at most this share of the first total is no change [default: 0.1, and 0 for
    /// counts]
    #[arg(long, value_name = "PERCENT", value_parser = percentage, requires = "compare")]
    compare_tolerance: Option<f64>,
    /// Mark only the functions that got slower
    #[arg(long, requires = "compare")]
    compare_only_slower: bool,
    /// Mark only the functions that got faster
    #[arg(long, requires = "compare")]
    compare_only_faster: bool,
    /// Colour by change rather than by cost
    #[arg(long, requires = "compare")]
    compare_color_by_difference: bool,
}

pub(crate) fn run(args: &convert::Args, messages: &Messages) -> Result<Status> {
    let [base, new] = &args.inputs[..] else {
        let count = args.inputs.len();
        return Err(wrong_usage(format!("--compare takes two inputs, and got {count}")));
    };
    let flags = &args.compare;
    let job = Job {
        sides: Sides { base, new },
        input: &args.input,
        render: &args.render,
        options: Options { tolerance: flags.compare_tolerance, ..Options::default() },
        gate: None,
        rows: None,
        marking: Marking {
            slower: !flags.compare_only_faster,
            faster: !flags.compare_only_slower,
            by_cost: !flags.compare_color_by_difference,
        },
    };
    job.run(&args.output, OutputFormat::Dot, messages)
}
