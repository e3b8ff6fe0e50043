//! The steps, the total and some functions through a series of runs.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use pconv_diff::{Runs, Sides, Step};
use pconv_model::Profile;
use pconv_report::trend::{Explanation, FollowedCost, TrendReport};
use pconv_report::words::short_names;
use rayon::prelude::*;

use crate::api::figures::TrendFigures;
use crate::api::report::{CHART_FORMATS, Report, figures_of};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::idle::Purpose;
use crate::input::load::{Loader, Side};
use crate::input::options::ReadOptions;
use crate::needs::Needs;
use crate::output::plan::Outputs;

/// The steps, the total and some functions through a series of runs, as `pconv trend` gives them.
pub struct Trend {
    series: pconv_diff::Trend,
    names: Vec<String>,
    /// By run.
    paths: Vec<String>,
    steps: Vec<Step<Explanation>>,
    flags: Option<Vec<String>>,
    limit: usize,
    cost: FollowedCost,
}

impl ReadOptions {
    /// Like [`Trend::open`], with these options.
    pub fn open_trend(&self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Trend> {
        let loader = Loader::new(self, Purpose::Report.needing(Needs::TOTALS));
        let side = Side::of(paths, self.selection.clone(), &loader.session).map_err(Error::new)?;
        let mut names = Vec::new();
        let mut stored = Vec::new();
        let series = loader.stream_runs(&[side], |runs| {
            let runs = runs.map(|run| {
                names.push(run.name);
                // A pipe cannot be read again, so its run is kept.
                let kept = (!run.path.is_file() && !run.path.is_dir()).then(|| run.profile.clone());
                stored.push(Stored { path: run.path, kept });
                run.profile
            });
            Ok(pconv_diff::Trend::new(runs, self.event.as_deref())?)
        });
        let series = series.map_err(Error::new)?;
        for warning in series.warnings() {
            loader.session.warn(warning);
        }
        let explain = |windows: Sides<Range<usize>>| -> anyhow::Result<_> {
            let Sides { base, new } = windows.map(|window| read_again(&stored[window], &loader));
            // Runs that were recorded in unlike ways can be followed, but not compared.
            let runs = Runs::of_history(base?, new?, self.event.as_deref());
            Ok(runs.ok().map(Explanation::new).transpose()?.flatten())
        };
        let steps = series.steps(explain).map_err(Error::new)?;
        let paths = stored.iter().map(|run| run.path.display().to_string()).collect();
        let names = short_names(&names);
        Ok(Trend {
            series,
            names,
            paths,
            steps,
            flags: None,
            limit: Trend::USUAL_LIMIT,
            cost: FollowedCost::Own,
        })
    }
}

/// Where a run can be had again.
struct Stored {
    path: PathBuf,
    kept: Option<Profile>,
}

fn read_again(runs: &[Stored], loader: &Loader<'_>) -> anyhow::Result<Vec<Profile>> {
    let read = |run: &Stored| run.kept.clone().map_or_else(|| loader.run_again(&run.path), Ok);
    runs.par_iter().map(read).collect()
}

impl Trend {
    /// Its formats, the default first.
    pub const FORMATS: &'static [Format] = CHART_FORMATS;
    /// How many functions are followed, unless [`limit`](Self::limit) is set.
    pub const USUAL_LIMIT: usize = 6;

    /// Reads runs, the oldest first. A folder stands for its files in the order of their names.
    pub fn open(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self> {
        ReadOptions::default().open_trend(paths)
    }

    /// Follows this many functions: those behind the steps, and then the hottest. `usize::MAX` follows all.
    pub fn limit(mut self, functions: usize) -> Self {
        self.limit = functions;
        self
    }

    /// Follows each function's total rather than its self cost.
    pub fn by_total(mut self, yes: bool) -> Self {
        self.cost = if yes { FollowedCost::Total } else { FollowedCost::Own };
        self
    }

    /// Ends each step with the `pconv diff` that shows it. `flags` are those with which the command
    /// reads these runs.
    pub fn with_commands(mut self, flags: Vec<String>) -> Self {
        self.flags = Some(flags);
        self
    }

    /// Its figures.
    pub fn figures(&self) -> Result<TrendFigures> {
        figures_of(self)
    }
}

impl Report for Trend {
    fn formats(&self) -> &'static [Format] {
        Self::FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        let names = self.names.clone();
        let mut report = TrendReport::new(&self.series, names, &self.steps, self.limit, self.cost);
        if let Some(flags) = &self.flags {
            report = report.with_commands(&self.paths, flags);
        }
        outputs.write_report(&report)
    }
}

impl fmt::Debug for Trend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trend").field("runs", &self.names).finish_non_exhaustive()
    }
}
