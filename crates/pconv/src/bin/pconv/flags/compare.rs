//! gprof2dot's `--compare` flags.

use pconv_report::diff::Marking;

use super::values::percentage;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Comparing, as in gprof2dot")]
pub(crate) struct CompareArgs {
    /// Draw the changes from the first input to the second; `pconv diff` does more
    #[arg(long)]
    pub(crate) compare: bool,
    /// A difference of at most this share of the first total is no change [default: 0.1, and 0 for
    /// counts]
    #[arg(long, value_name = "PERCENT", value_parser = percentage, requires = "compare")]
    pub(crate) compare_tolerance: Option<f64>,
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

impl CompareArgs {
    pub(crate) fn marking(&self) -> Marking {
        Marking {
            slower: !self.compare_only_faster,
            faster: !self.compare_only_slower,
            by_cost: !self.compare_color_by_difference,
        }
    }
}
