//! The hottest functions, with their callers and callees.

use pconv_report::top::{Options, with_top};

use crate::api::figures::TopFigures;
use crate::api::profile::Profile;
use crate::api::report::{Report, TABLE_FORMATS, figures_of};
use crate::error::{Result, invalid_argument, pattern};
use crate::format::Format;
use crate::idle::Purpose;
use crate::needs::Needs;
use crate::output::plan::Outputs;

/// Which functions to list. The default is that of `pconv top` with no flags.
#[derive(Clone, Debug)]
pub struct TopOptions(Options);

impl Default for TopOptions {
    fn default() -> Self {
        Self(Options { limit: Some(Self::USUAL_LIMIT), ..Options::default() })
    }
}

impl TopOptions {
    /// How many functions are listed, unless [`limit`](Self::limit) is set.
    pub const USUAL_LIMIT: usize = 20;

    /// The options of the command with no flags.
    pub fn new() -> Self {
        Self::default()
    }

    /// The keys to sort by, as `--sort` takes them, such as `cumtime,name`.
    pub fn sort(mut self, keys: &str) -> Result<Self> {
        self.0.order = keys.parse().map_err(invalid_argument)?;
        Ok(self)
    }

    /// Lists only the first functions. `usize::MAX` lists all.
    pub fn limit(mut self, functions: usize) -> Self {
        self.0.limit = (functions < usize::MAX).then_some(functions);
        self
    }

    /// Cuts paths to their last part, and adds up functions that then look the same.
    pub fn compact(mut self, yes: bool) -> Self {
        self.0.compact = yes;
        self
    }

    /// Lists only the functions that match; their figures stay as they are. It may be repeated.
    pub fn filter(mut self, glob: &str) -> Result<Self> {
        self.0.filter.push(pattern(glob)?);
        Ok(self)
    }

    /// Adds each function's callers. By default, only the table that is laid out as Python's has them.
    pub fn callers(mut self, yes: bool) -> Self {
        self.0.callers = Some(yes);
        self
    }

    /// Adds each function's callees.
    pub fn callees(mut self, yes: bool) -> Self {
        self.0.callees = yes;
        self
    }
}

/// A table of functions, as `pconv top` gives it.
#[derive(Clone, Debug)]
pub struct Top<'a> {
    profile: &'a Profile,
    options: Options,
}

impl Profile {
    /// The hottest functions. They are worked out when they are written or asked for their figures.
    pub fn top(&self, options: &TopOptions) -> Top<'_> {
        Top { profile: self, options: Options { is_grouped: self.is_grouped, ..options.0.clone() } }
    }
}

impl Top<'_> {
    /// Its formats, the default first.
    pub const FORMATS: &'static [Format] = TABLE_FORMATS;
    /// What it needs of a profile.
    pub const NEEDS: Needs = Purpose::Report.needing(Needs::FUNCTIONS);

    /// Its figures.
    pub fn figures(&self) -> Result<TopFigures> {
        figures_of(self)
    }
}

impl Report for Top<'_> {
    fn formats(&self) -> &'static [Format] {
        Self::FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        let whole = self.profile.loaded_for(Purpose::PythonTable);
        if self.options.order.needs_calls() && !whole.profile.has_calls() {
            outputs.session.note("this profile has no call counts to sort by");
        }
        outputs.write(|target, out| {
            let options =
                Options { for_programs: target.is_for_programs(), ..self.options.clone() };
            let loaded = if options.is_laid_out_as_pstats(&whole.profile, whole.event) {
                whole
            } else {
                self.profile.loaded_for(Purpose::Report)
            };
            with_top(&loaded.profile, loaded.event, &loaded.name, &options, |top| {
                target.write_report(top, out)
            })?
        })
    }
}
