//! A page that is made again whenever its inputs change.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use pconv_emit_html::{Page, report_page};

use super::lineage::Lineage;
use super::report::Report;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::output::plan::{Outputs, check_format};
use crate::render::target::KeptPage;
use crate::session::Session;

/// The successive versions of a page, as `pconv serve` hands them out.
///
/// Such a page asks its server's `/status` for the current version, and reloads when that changes.
/// It follows functions from one version to the next, so that a selection outlasts an edit.
#[derive(Default)]
pub struct LivePage {
    rows: Option<usize>,
    lineage: Lineage,
}

/// One version of a [`LivePage`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// It differs when the page does, also between two runs of a program.
    pub version: String,
    /// The page.
    pub html: Vec<u8>,
    /// The same report as JSON. A [placeholder](LivePage::placeholder) has none.
    pub json: Option<Vec<u8>>,
}

impl LivePage {
    /// Starts a page whose tables have at most `rows` rows, or else their usual number.
    pub fn new(rows: Option<usize>) -> Self {
        Self { rows, lineage: Lineage::default() }
    }

    /// A page that has only a heading, to stand in until there is something to show.
    pub fn placeholder(heading: &str) -> Result<Snapshot> {
        let page = report_page(&pconv_report::document::Report::new(heading), &[]);
        Self::default().advance(&page, None, None)
    }

    /// The next version, which shows `report` and the messages of `session`.
    pub fn update(&mut self, report: &dyn Report, session: &Session) -> Result<Snapshot> {
        let (kept, json) = self.render(report, &[Format::Json, Format::Html], session)?;
        let kept = kept.ok_or_else(|| Error::new(anyhow::anyhow!("no page was made")))?;
        self.advance(&kept.page, kept.functions, Some(json))
    }

    /// Another report of the same inputs, such as a filtered one, as HTML or JSON. Its page passes
    /// for `version`, so that it reloads when that version is out of date.
    pub fn variant(
        &self,
        report: &dyn Report,
        format: Format,
        version: &str,
        session: &Session,
    ) -> Result<Vec<u8>> {
        let (kept, mut bytes) = self.render(report, &[format], session)?;
        if let Some(kept) = kept {
            kept.page.write_live(version, &BTreeMap::new(), &mut bytes).map_err(Error::new)?;
        }
        Ok(bytes)
    }

    /// The page, if HTML is among `formats`, and the bytes of the other format.
    fn render(
        &self,
        report: &dyn Report,
        formats: &[Format],
        session: &Session,
    ) -> Result<(Option<KeptPage>, Vec<u8>)> {
        for &format in formats {
            check_format(format, report.formats()).map_err(Error::new)?;
        }
        let kept = Cell::new(None);
        let mut bytes = Vec::new();
        report.write_to(&Outputs::live(formats, &kept, &mut bytes, self.rows, session))?;
        Ok((kept.take(), bytes))
    }

    fn advance(
        &mut self,
        page: &Page,
        functions: Option<pconv_model::Profile>,
        json: Option<Vec<u8>>,
    ) -> Result<Snapshot> {
        let mut hasher = DefaultHasher::new();
        page.hash(&mut hasher);
        let version = format!("{:x}", hasher.finish());
        if let Some(profile) = functions {
            self.lineage.advance(&version, profile);
        }
        let mut html = Vec::new();
        let successors = self.lineage.successors().collect();
        page.write_live(&version, &successors, &mut html).map_err(Error::new)?;
        Ok(Snapshot { version, html, json })
    }
}

impl fmt::Debug for LivePage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LivePage").finish_non_exhaustive()
    }
}
