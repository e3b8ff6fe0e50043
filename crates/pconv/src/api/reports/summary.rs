//! Where the cost goes, on one screen.

use pconv_model::{Figures, Keep};

use crate::api::figures::SummaryFigures;
use crate::api::profile::Profile;
use crate::api::report::{Report, figures_of};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::idle::Purpose;
use crate::needs::Needs;
use crate::output::plan::Outputs;

/// The packages, own functions, hot path and hottest functions, as `pconv summary` gives them.
#[derive(Clone, Debug)]
pub struct Summary<'a> {
    profile: &'a Profile,
    arguments: Option<Vec<String>>,
}

impl Profile {
    /// Where the cost goes. It is worked out when it is written or asked for its figures.
    pub fn summary(&self) -> Summary<'_> {
        Summary { profile: self, arguments: None }
    }
}

impl Summary<'_> {
    /// Its formats. It has no one table for CSV.
    pub const FORMATS: &'static [Format] = &[Format::Text, Format::Markdown, Format::Json];
    /// What it needs of a profile.
    pub const NEEDS: Needs =
        Purpose::Report.needing(Needs { samples: Keep::Tags, ..Needs::STACKS_AND_LINES });

    /// Ends the text with commands that look closer. `arguments` are the inputs and flags with which
    /// the command reads this profile.
    pub fn with_commands(mut self, arguments: Vec<String>) -> Self {
        self.arguments = Some(arguments);
        self
    }

    /// Its figures.
    pub fn figures(&self) -> Result<SummaryFigures> {
        figures_of(self)
    }
}

impl Report for Summary<'_> {
    fn formats(&self) -> &'static [Format] {
        Self::FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        let loaded = self.profile.loaded_for(Purpose::Report);
        let figures = Figures::new(&loaded.profile, loaded.event);
        let mut summary =
            pconv_report::summary::Summary::new(&figures, &loaded.name).map_err(Error::new)?;
        if let Some(arguments) = &self.arguments {
            summary = summary.with_commands(arguments.clone());
        }
        outputs.write_report(&summary)
    }
}
