//! Writing profiles and comparisons.

use std::io::{BufWriter, Write};
use std::path::Path;

use pconv_report::diff::Marking;

use super::comparison::Comparison;
use super::profile::Profile;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::host::Messages;
use crate::output::plan::{OutputOptions, check_format};
use crate::render::comparison::{ComparisonView, FORMATS};
use crate::render::formats::{OutputFormat, all_formats, write_profile};
use crate::render::options::{RenderOptions, WhenOverview};
use crate::render::target::Target;
use crate::render::view::View;

type Render<'a> = &'a dyn Fn(&Target<'_>, &mut dyn Write) -> anyhow::Result<()>;

impl Profile {
    /// Writes the profile in a format.
    pub fn write(&self, format: Format, out: impl Write) -> Result<()> {
        write(format, out, &|target, out| self.render_to(target, out))
    }

    /// Writes a file, whole or not at all, in the format that its ending names, as `-o` does.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save(path.as_ref(), &all_formats(), &|target, out| self.render_to(target, out))
    }

    /// The command's note on what a format cannot hold of this profile, or has to make up. It is
    /// `None` if nothing is lost, and for pictures and pages.
    pub fn losses(&self, format: Format) -> Result<Option<String>> {
        let messages = Messages::default();
        let view = View::new(&self.loaded, &self.render, &messages);
        OutputFormat::of(format).losses(&view).map_err(Error::new)
    }

    fn render_to(&self, target: &Target<'_>, out: &mut dyn Write) -> anyhow::Result<()> {
        for warning in self.warnings() {
            target.host.warn(warning.as_str());
        }
        write_profile(&View::new(&self.loaded, &self.render, target.host), target, out)
    }
}

impl Comparison {
    /// Writes what `pconv diff` does: a table, JSON, a call graph, a flame graph or a page.
    pub fn write(&self, format: Format, out: impl Write) -> Result<()> {
        check_format(format, FORMATS).map_err(Error::new)?;
        write(format, out, &|target, out| self.render_to(target, out))
    }

    /// Writes a file, whole or not at all, in the format that its ending names.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save(path.as_ref(), FORMATS, &|target, out| self.render_to(target, out))
    }

    fn render_to(&self, target: &Target<'_>, out: &mut dyn Write) -> anyhow::Result<()> {
        let mut options = RenderOptions::default();
        options.graph.overview = WhenOverview::IfLarge;
        ComparisonView { outcome: self.outcome(), options: &options, marking: Marking::default() }
            .write(target, out)
    }
}

fn write(format: Format, out: impl Write, render: Render<'_>) -> Result<()> {
    let mut out = BufWriter::new(out);
    render(&Target::new(format, &Messages::default()), &mut out).map_err(Error::new)?;
    out.flush().map_err(Error::new)
}

fn save(path: &Path, formats: &[Format], render: Render<'_>) -> Result<()> {
    let messages = Messages::default();
    let outputs = OutputOptions::file(path.to_owned()).plan(formats, &[], &messages);
    outputs.and_then(|outputs| outputs.write(render)).map_err(Error::new)
}
