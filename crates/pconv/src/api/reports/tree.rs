//! The call tree, or the callers of a function.

use pconv_model::{Figures, Pattern};
use pconv_report::tree::Options;

use crate::api::figures::TreeFigures;
use crate::api::profile::Profile;
use crate::api::report::{Report, TABLE_FORMATS, figures_of};
use crate::error::{Error, Result, pattern};
use crate::format::Format;
use crate::idle::Purpose;
use crate::needs::Needs;
use crate::output::plan::Outputs;

/// Which tree to show. The default is that of `pconv tree` with no flags.
#[derive(Clone, Debug, Default)]
pub struct TreeOptions {
    callers_of: Vec<Pattern>,
    threshold: Option<f64>,
    unfold: bool,
    collapse_recursion: bool,
}

impl TreeOptions {
    /// The options of the command with no flags.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts at the functions that match, and leads up through their callers. It may be repeated.
    pub fn callers_of(mut self, glob: &str) -> Result<Self> {
        self.callers_of.push(pattern(glob)?);
        Ok(self)
    }

    /// Drops paths under this share. The default is 2, and 0 in CSV, JSON and the figures.
    pub fn threshold(mut self, percent: f64) -> Self {
        self.threshold = Some(percent.max(0.0));
        self
    }

    /// Shows every library frame, and every round of an estimated recursion.
    pub fn unfold(mut self, yes: bool) -> Self {
        self.unfold = yes;
        self
    }

    /// Shows each recursion only once.
    pub fn collapse_recursion(mut self, yes: bool) -> Self {
        self.collapse_recursion = yes;
        self
    }
}

/// The call tree, as `pconv tree` gives it.
#[derive(Clone, Debug)]
pub struct Tree<'a> {
    profile: &'a Profile,
    options: TreeOptions,
}

impl Profile {
    /// The call tree. It is worked out when it is written or asked for its figures.
    pub fn tree(&self, options: &TreeOptions) -> Tree<'_> {
        Tree { profile: self, options: options.clone() }
    }
}

impl Tree<'_> {
    /// Its formats, the default first.
    pub const FORMATS: &'static [Format] = TABLE_FORMATS;
    /// What it needs of a profile.
    pub const NEEDS: Needs = Purpose::Report.needing(Needs::STACKS);

    /// Its figures.
    pub fn figures(&self) -> Result<TreeFigures> {
        figures_of(self)
    }
}

impl Report for Tree<'_> {
    fn formats(&self) -> &'static [Format] {
        Self::FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        let loaded = self.profile.loaded_for(Purpose::Report);
        let TreeOptions { ref callers_of, threshold, unfold, collapse_recursion } = self.options;
        let callers_of = (!callers_of.is_empty())
            .then(|| Pattern::select(callers_of, &loaded.profile).map_err(Error::new))
            .transpose()?;
        let figures = Figures::new(&loaded.profile, loaded.event);
        outputs.write(|target, out| {
            let options = Options {
                callers_of: callers_of.clone(),
                threshold,
                unfold,
                collapse_recursion,
                for_programs: target.is_for_programs(),
            };
            target
                .write_report(&pconv_report::tree::Tree::new(&figures, &loaded.name, options)?, out)
        })
    }
}
