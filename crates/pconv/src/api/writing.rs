//! Writing profiles and comparisons.

use std::cell::OnceCell;
use std::io::Write;
use std::path::Path;

use pconv_model::Keep;

use super::comparison::Comparison;
use super::profile::Profile;
use super::report::Report;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::idle::Purpose;
use crate::needs::Needs;
use crate::output::plan::Outputs;
use crate::render::comparison::{self, ComparisonView};
use crate::render::formats::{OutputFormat, write_profile};
use crate::render::options::DrawOptions;
use crate::render::view::View;
use crate::session::Session;

impl Profile {
    /// What writing a profile in `format`, drawn with `options`, needs of it.
    pub fn needs(format: Format, options: &DrawOptions) -> Needs {
        OutputFormat::of(format).needs(options)
    }

    /// Writes the profile in a format.
    pub fn write(&self, format: Format, out: impl Write) -> Result<()> {
        Report::write(self, format, out)
    }

    /// Writes a file, whole or not at all, in the format that its ending names, as `-o` does.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Report::save(self, path)
    }

    /// The command's note on what a format cannot hold of this profile, or has to make up. It is
    /// `None` if nothing is lost, and for pictures and pages.
    pub fn losses(&self, format: Format) -> Result<Option<String>> {
        let session = Session::new();
        let view =
            View::new(self.loaded_for(Purpose::Output(format)), &self.steps, &self.draw, &session);
        OutputFormat::of(format).losses(&view).map_err(Error::new)
    }
}

impl Report for Profile {
    fn formats(&self) -> &'static [Format] {
        Format::ALL
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        self.messages.repeat_in(outputs.session);
        // Outputs of the same version of the profile share its call graph and stacks.
        let (whole, busy) = (OnceCell::new(), OnceCell::new());
        outputs.write(|target, out| {
            let loaded = self.loaded_for(self.draw.purpose(target.format));
            let view = if std::ptr::eq(loaded, &self.loaded) { &whole } else { &busy };
            let view =
                view.get_or_init(|| View::new(loaded, &self.steps, &self.draw, outputs.session));
            write_profile(view, target, out)
        })
    }
}

impl Comparison {
    /// The formats that a comparison can be written in, the default first.
    pub const FORMATS: &'static [Format] = comparison::FORMATS;

    /// What writing a comparison in `format` needs of each run.
    pub fn needs(format: Format) -> Needs {
        let order = matches!(format, Format::Flamegraph | Format::Html);
        Purpose::Report.needing(Needs { order, samples: Keep::Tags, ..Needs::STACKS_AND_LINES })
    }

    /// Writes what `pconv diff` does: a table, JSON, a call graph, a flame graph or a page.
    pub fn write(&self, format: Format, out: impl Write) -> Result<()> {
        Report::write(self, format, out)
    }

    /// Writes a file, whole or not at all, in the format that its ending names.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Report::save(self, path)
    }
}

impl Report for Comparison {
    fn formats(&self) -> &'static [Format] {
        Self::FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        let view =
            ComparisonView { outcome: self.outcome(), steps: &self.steps, options: &self.draw };
        outputs.write(|target, out| view.write(target, out))
    }
}
