//! gprof2dot's list of function names.

use pconv_model::{CallGraph, Pattern};

use crate::api::profile::Profile;
use crate::api::report::Report;
use crate::error::{Error, Result, pattern};
use crate::format::Format;
use crate::idle::Purpose;
use crate::needs::Needs;
use crate::output::plan::Outputs;

/// The list names what the DOT output would have.
const PURPOSE: Purpose = Purpose::Output(Format::Dot);

/// The names of the functions that a call graph would show, as `--list-functions` gives them.
#[derive(Clone, Debug)]
pub struct FunctionList<'a> {
    profile: &'a Profile,
    pattern: Pattern,
    with_figures: bool,
}

impl Profile {
    /// Lists the functions that match `glob` and that the profile's pruning keeps.
    pub fn function_list(&self, glob: &str) -> Result<FunctionList<'_>> {
        let pattern = pattern(glob)?;
        let profile = &self.loaded_for(PURPOSE).profile;
        Pattern::select(std::slice::from_ref(&pattern), profile).map_err(Error::new)?;
        Ok(FunctionList { profile: self, pattern, with_figures: false })
    }
}

impl FunctionList<'_> {
    /// Its only format.
    pub const FORMATS: &'static [Format] = &[Format::Text];
    /// What it needs of a profile.
    pub const NEEDS: Needs = PURPOSE.needing(Needs::TOTALS);

    /// Puts each function's figures below its name.
    pub fn with_figures(mut self, yes: bool) -> Self {
        self.with_figures = yes;
        self
    }
}

impl Report for FunctionList<'_> {
    fn formats(&self) -> &'static [Format] {
        Self::FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        let loaded = self.profile.loaded_for(PURPOSE);
        let whole = CallGraph::new(&loaded.profile, loaded.event);
        let (graph, _) = whole.pruned(&self.profile.draw.graph.pruning()).map_err(Error::new)?;
        let list = pconv_report::function_list::FunctionList::new(&graph, &self.pattern);
        if list.is_empty() {
            outputs.session.note("every match is under the threshold; -n 0 lists them");
        }
        outputs.write(|_, out| Ok(list.write(self.with_figures, out)?))
    }
}
