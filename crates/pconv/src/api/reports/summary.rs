//! Where the cost goes, on one screen.

use std::path::{Path, PathBuf};

use pconv_model::{Figures, Keep};

use crate::api::figures::SummaryFigures;
use crate::api::profile::Profile;
use crate::api::report::{Report, figures_of};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::idle::Purpose;
use crate::input::source_files::SourceFiles;
use crate::needs::Needs;
use crate::output::plan::Outputs;

/// The packages, own functions, hot path and hottest functions, as `pconv summary` gives them.
#[derive(Clone, Debug)]
pub struct Summary<'a> {
    profile: &'a Profile,
    arguments: Option<Vec<String>>,
    source_roots: Vec<PathBuf>,
}

impl Profile {
    /// Where the cost goes. It is worked out when it is written or asked for its figures.
    pub fn summary(&self) -> Summary<'_> {
        Summary { profile: self, arguments: None, source_roots: Vec::new() }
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

    /// Looks for the hottest line's file under a folder, before its recorded path. It may be
    /// repeated. Markdown, which gets passed on, quotes only a file under such a folder.
    pub fn source_root(mut self, folder: impl AsRef<Path>) -> Self {
        self.source_roots.push(folder.as_ref().to_owned());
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
        outputs.write(|target, out| {
            if !target.is_for_programs() {
                let files = match target.format {
                    Format::Text => SourceFiles::anywhere(&self.source_roots)?,
                    _ => SourceFiles::under(&self.source_roots)?,
                };
                let symbols = loaded.profile.symbols();
                summary.quote_source(|file| files.of(symbols).read(file, outputs.session).ok());
            }
            target.write_report(&summary, out)
        })
    }
}
