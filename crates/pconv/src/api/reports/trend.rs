//! The total and the hottest functions through a series of runs.

use std::fmt;
use std::path::Path;

use pconv_report::trend::{FollowedCost, TrendReport};
use pconv_report::words::short_names;

use crate::api::figures::TrendFigures;
use crate::api::report::{CHART_FORMATS, Report, figures_of};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::idle::Purpose;
use crate::input::load::{Loader, Side};
use crate::input::options::ReadOptions;
use crate::needs::Needs;
use crate::output::plan::Outputs;

/// The total and the hottest functions through a series of runs, as `pconv trend` gives them.
pub struct Trend {
    series: pconv_diff::Trend,
    names: Vec<String>,
    limit: usize,
    cost: FollowedCost,
}

impl ReadOptions {
    /// Like [`Trend::open`], with these options.
    pub fn open_trend(&self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Trend> {
        let loader = Loader::new(self, Purpose::Report.needing(Needs::TOTALS));
        let side = Side::of(paths, self.selection.clone(), &loader.session).map_err(Error::new)?;
        let mut names = Vec::new();
        let series = loader.stream_runs(&[side], |runs| {
            let runs = runs.map(|run| {
                names.push(run.name);
                run.profile
            });
            Ok(pconv_diff::Trend::new(runs, self.event.as_deref())?)
        });
        let series = series.map_err(Error::new)?;
        for warning in series.warnings() {
            loader.session.warn(warning);
        }
        let names = short_names(&names);
        Ok(Trend { series, names, limit: Trend::USUAL_LIMIT, cost: FollowedCost::Own })
    }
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

    /// Follows this many of the hottest functions. `usize::MAX` follows all.
    pub fn limit(mut self, functions: usize) -> Self {
        self.limit = functions;
        self
    }

    /// Follows each function's total rather than its self cost.
    pub fn by_total(mut self, yes: bool) -> Self {
        self.cost = if yes { FollowedCost::Total } else { FollowedCost::Own };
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
        outputs.write_report(&TrendReport::new(&self.series, names, self.limit, self.cost))
    }
}

impl fmt::Debug for Trend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trend").field("runs", &self.names).finish_non_exhaustive()
    }
}
