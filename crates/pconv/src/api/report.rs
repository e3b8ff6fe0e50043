//! What everything that can be written has in common.

use std::io::{BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result};
use crate::format::Format::{self, Csv, Html, Json, Markdown, Png, Svg, Text};
use crate::output::plan::{OutputOptions, Outputs, check_format};
use crate::session::Session;

/// The formats of a report that has only tables.
pub(crate) const TABLE_FORMATS: &[Format] = &[Text, Markdown, Csv, Json];
/// The formats of a report that has charts too.
pub(crate) const CHART_FORMATS: &[Format] = &[Text, Markdown, Csv, Json, Html, Svg, Png];

/// Something that can be written: a profile, a comparison, or a report such as the summary.
///
/// ```
/// use pconv::Report;
///
/// let profile = pconv::Profile::read("main;parse 30\nmain;draw 70\n".as_bytes())?;
/// assert!(profile.summary().text()?.contains("draw"));
/// # Ok::<(), pconv::Error>(())
/// ```
pub trait Report {
    /// The formats that it can be written in, the default first.
    fn formats(&self) -> &'static [Format];

    /// Works the report out once, and writes it to each of `outputs`. They must have been planned
    /// for its [`formats`](Self::formats).
    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()>;

    /// Writes it in one format.
    fn write(&self, format: Format, out: impl Write) -> Result<()>
    where
        Self: Sized,
    {
        check_format(format, self.formats()).map_err(Error::new)?;
        let mut out = BufWriter::new(out);
        self.write_to(&Outputs::into_writer(format, &mut out, &Session::new()))?;
        out.flush().map_err(Error::new)
    }

    /// Writes a file, whole or not at all, in the format that its ending names, as `-o` does.
    fn save(&self, path: impl AsRef<Path>) -> Result<()>
    where
        Self: Sized,
    {
        let session = Session::new();
        self.write_to(&OutputOptions::new().path(path).plan(self.formats(), &[], &session)?)
    }

    /// Its text, as the command prints it.
    fn text(&self) -> Result<String>
    where
        Self: Sized,
    {
        let mut bytes = Vec::new();
        self.write(Text, &mut bytes)?;
        String::from_utf8(bytes).map_err(Error::new)
    }
}

/// The figures of a report. They are read from its JSON, so the two cannot differ.
pub(crate) fn figures_of<T: serde::de::DeserializeOwned>(report: &impl Report) -> Result<T> {
    let mut json = Vec::new();
    report.write(Json, &mut json)?;
    serde_json::from_slice(&json).map_err(Error::new)
}
