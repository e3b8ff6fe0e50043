//! The flags of `pconv serve`.

use std::path::PathBuf;

use pconv::CompareOptions;

use super::served::Served;
use crate::flags::graph::GraphArgs;
use crate::flags::input::InputArgs;
use crate::flags::render::HtmlArgs;
use crate::flags::values::{percentage, row_limit};

const EXAMPLES: &str = "\
Examples:
  pconv serve stats.pstats --open
  pconv serve callgrind.out.* --port 8080 --source-root src
  pconv serve new.pstats --base old.pstats
  pconv serve node_data.csv cycle_data.csv --lenient
  curl 'http://127.0.0.1:8080/?format=json'";

/// Serve the explorer on this machine, following the files as they change
///
/// The address goes to standard output. Ctrl-C stops the server.
#[derive(Clone, clap::Args)]
#[command(before_help = EXAMPLES)]
pub(crate) struct Args {
    /// Profiles, which are added up, or the records of durations, timings or usage
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Show the comparison of the one INPUT with this profile, or folder of repeated runs
    #[arg(long, value_name = "PATH", help_heading = "Comparing", conflicts_with = "source_root")]
    base: Option<PathBuf>,
    /// Do not list or colour differences of up to this share of the base total [default: 0.1, and 0
    /// for exact counts]
    #[arg(long, value_name = "PERCENT", value_parser = percentage, help_heading = "Comparing", requires = "base")]
    tolerance: Option<f64>,
    /// With repeated runs, blame the code and not the machine if every function got slower
    #[arg(long, help_heading = "Comparing", requires = "base")]
    same_machine: bool,
    /// Show N rows of each table in a comparison or a record's report; -1 shows all
    #[arg(short, long, value_name = "N", allow_negative_numbers = true, help_heading = "Server")]
    restrict: Option<i64>,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N", help_heading = "Server")]
    pub(super) port: Option<u16>,
    /// Open the page in the browser
    #[arg(long, help_heading = "Server")]
    pub(super) open: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    html: HtmlArgs,
}

impl Args {
    pub(super) fn served(&self) -> pconv::Result<Served> {
        let mut comparing = CompareOptions::new().same_machine(self.same_machine);
        if let Some(percent) = self.tolerance {
            comparing = comparing.tolerance(percent);
        }
        Ok(Served {
            inputs: self.inputs.clone(),
            base: self.base.clone(),
            input: self.input.clone(),
            draw: self.html.add_to(self.graph.options()?),
            comparing,
            rows: self.restrict.map(row_limit),
        })
    }
}
