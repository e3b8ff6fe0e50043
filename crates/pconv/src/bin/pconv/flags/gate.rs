//! The flags of a comparison and its gate, which `diff` and `run` share.

use pconv::CompareOptions;

use super::values::{percentage, row_limit};

const GATE: &str = "Gate";
const COMPARING: &str = "Comparing";

#[derive(clap::Args)]
pub(crate) struct GateArgs {
    /// Exit with 3 if the total, or a function's cost, grows by more than this. With --event
    /// calls, call counts are compared
    #[arg(long, value_name = "PERCENT", value_parser = percentage, help_heading = GATE)]
    fail_over: Option<f64>,
    /// Also exit with 3 if the verdict is inconclusive, which means that noise or a slower machine
    /// may explain the growth
    #[arg(long, requires = "fail_over", help_heading = GATE)]
    fail_inconclusive: bool,
    /// A function fails the gate only if it grows by at least this share of the base total
    #[arg(long, value_name = "PERCENT", value_parser = percentage, default_value_t = CompareOptions::MIN_CHANGE)]
    #[arg(requires = "fail_over", help_heading = GATE)]
    min_change: f64,
    /// With repeated runs, how sure the gate must be that growth is not noise
    #[arg(long, value_name = "PERCENT", value_parser = confidence, default_value_t = CompareOptions::CONFIDENCE)]
    #[arg(requires = "fail_over", help_heading = GATE)]
    pub(crate) confidence: f64,
    /// With repeated runs, blame the code and not the machine if every function got slower
    #[arg(long, help_heading = COMPARING)]
    same_machine: bool,
    /// Do not list or colour differences of up to this share of the base total [default: 0.1, and 0
    /// for exact counts]
    #[arg(long, value_name = "PERCENT", value_parser = percentage, help_heading = COMPARING)]
    tolerance: Option<f64>,
    /// Show the first N functions of each table; -1 shows all [default: 20, and 10 in Markdown]
    #[arg(short, long, value_name = "N", allow_negative_numbers = true, help_heading = COMPARING)]
    restrict: Option<i64>,
}

fn confidence(text: &str) -> Result<f64, &'static str> {
    let percent = percentage(text).ok().filter(|percent| (50.0..100.0).contains(percent));
    percent.ok_or("expected a percentage from 50 to under 100")
}

impl GateArgs {
    pub(crate) fn options(&self) -> CompareOptions {
        let mut options = CompareOptions::new()
            .min_change(self.min_change)
            .confidence(self.confidence)
            .fail_inconclusive(self.fail_inconclusive)
            .same_machine(self.same_machine);
        if let Some(percent) = self.fail_over {
            options = options.fail_over(percent);
        }
        if let Some(percent) = self.tolerance {
            options = options.tolerance(percent);
        }
        options
    }

    /// The most rows of a table.
    pub(crate) fn rows(&self) -> Option<usize> {
        self.restrict.map(row_limit)
    }
}
