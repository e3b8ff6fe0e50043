//! gprof2dot's `--compare` flags.

use pconv::DrawOptions;

use super::values::percentage;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Comparing, as in gprof2dot")]
pub(crate) struct CompareArgs {
    /// Draw the changes from the first input to the second; `pconv diff` does more
    #[arg(long)]
    pub(crate) compare: bool,
    /// Take differences of up to this share of the first total for no change [default: 0.1, and 0
    /// for counts]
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
    pub(crate) compare_color_by_difference: bool,
}

impl CompareArgs {
    /// Adds what the call graph marks, and how it is coloured.
    pub(crate) fn marking(&self, draw: DrawOptions) -> DrawOptions {
        let draw = draw.mark_changes(!self.compare_only_faster, !self.compare_only_slower);
        if self.compare_color_by_difference { draw } else { draw.color_by_cost() }
    }
}
