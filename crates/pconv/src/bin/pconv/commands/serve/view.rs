//! Reads the inputs and makes what the server hands out.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::Result;
use hyper::body::Bytes;
use pconv_diff::{Options, Sides};
use pconv_emit_html::{Page, report_page};
use pconv_model::{Keep, Profile};
use pconv_report::diff::Marking;
use pconv_report::document::Report;

use super::lineage::Lineage;
use crate::cli::commands::diff_job::Job;
use crate::cli::console::Console;
use crate::error::{ErrorKind, unwrapped};
use crate::format::Format;
use crate::host::Host;
use crate::input::load::Loader;
use crate::input::opener::Opener;
use crate::input::options::{Detail, ReadOptions};
use crate::records::{Record, Records};
use crate::render::formats::write_profile;
use crate::render::html;
use crate::render::options::RenderOptions;
use crate::render::target::Target;
use crate::render::view;

/// What to serve: the flags, resolved.
pub(super) struct Served {
    pub(super) inputs: Vec<PathBuf>,
    /// What to compare the one input with.
    pub(super) base: Option<PathBuf>,
    pub(super) read: ReadOptions,
    pub(super) render: RenderOptions,
    pub(super) comparing: Options,
    /// The most rows of a report's tables.
    pub(super) rows: Option<usize>,
}

impl Served {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().chain(&self.base)
    }

    /// The record that the inputs are, unless a flag shows that they are wanted as a profile.
    /// Empty files are left out of it, since csp writes its two files at different times.
    fn record_to_report(&self, opener: &Opener<'_>) -> Option<Record> {
        let is_empty =
            |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.len() == 0);
        let (empty, written): (Vec<_>, Vec<_>) = self.inputs.iter().cloned().partition(is_empty);
        let record = Records::new(opener).find(&written)?;
        let is_filtered = self.read.has_filters() && record.has_functions();
        if self.read.format.is_some() || is_filtered {
            return None;
        }
        for path in empty {
            opener.host.note(format!("{} is still empty", path.display()));
        }
        Some(record)
    }

    /// Reads the inputs as they are now. Their messages go to `host`, and so into the page.
    pub(super) fn read(&self, console: &Console, host: &dyn Host) -> Result<Content> {
        let Self { inputs, read, render, .. } = self;
        let mut json = Vec::new();
        let as_json = Target::new(Format::Json, host);
        let as_page = Target { rows: self.rows, ..Target::new(Format::Html, host) };
        let opener = Opener::new(host);
        if let (Some(base), [new]) = (self.base.as_deref(), &inputs[..]) {
            let job = Job {
                sides: Sides { base, new },
                parts: None,
                read,
                render,
                options: self.comparing.clone(),
                gate: None,
                rows: self.rows,
                marking: Marking::default(),
            };
            job.warn_of_unused_flags(console);
            let runs = job.load(&job.files(&opener)?, Detail::Functions, &opener)?;
            let outcome = job.compare(&runs)?;
            as_json.write_report(&outcome, &mut json)?;
            let page = job.view(&outcome).page(&as_page)?;
            return Ok(Content { page, json, functions: Some(outcome.comparison.union()?) });
        }
        if let Some(record) = self.record_to_report(&opener) {
            let report = |lenient| Records::new(&opener).lenient(lenient).report(&record);
            // A running program writes its log in blocks, which seldom end with a row.
            let report = match report(read.lenient) {
                Err(error) if error.kind() == ErrorKind::Truncated => report(true).or(Err(error)),
                report => report,
            };
            let report = report.map_err(|error| unwrapped(error.into()))?;
            as_json.write_report(report.reportable(), &mut json)?;
            let page = as_page.report_page(report.reportable());
            return Ok(Content { page, json, functions: None });
        }
        console.warn_of_unused(&["restrict"], "the explorer, which lists every function");
        let loaded =
            Loader::new(read, Detail::Everything, &opener).keeping(Keep::Times).load(inputs)?;
        let view = view::View::new(&loaded, render, host);
        write_profile(&view, &as_json, &mut json)?;
        Ok(Content { page: html::page(&view)?, json, functions: Some(view.profile.clone()) })
    }
}

/// What was read of the inputs.
pub(super) struct Content {
    page: Page,
    json: Vec<u8>,
    /// A profile whose functions are numbered as in the page.
    functions: Option<Profile>,
}

/// The inputs at one moment. All answers share its bytes.
pub(super) struct View {
    /// Differs when the page does, also between two runs of the server.
    pub(super) version: String,
    pub(super) html: Bytes,
    /// As `-t json` writes it. `None` until the inputs could be read.
    pub(super) json: Option<Bytes>,
}

impl View {
    pub(super) fn new(content: Content, lineage: &mut Lineage) -> Result<Self> {
        let mut hasher = DefaultHasher::new();
        content.page.hash(&mut hasher);
        let version = format!("{:x}", hasher.finish());
        if let Some(profile) = content.functions {
            lineage.advance(&version, profile);
        }
        let mut html = Vec::new();
        content.page.write_live(&version, &lineage.successors().collect(), &mut html)?;
        Ok(Self { version, html: html.into(), json: Some(content.json.into()) })
    }

    /// Stands in until the inputs are whole.
    pub(super) fn waiting() -> Result<Self> {
        let page = report_page(&Report::new("Waiting for the files"), &[]);
        let content = Content { page, json: Vec::new(), functions: None };
        Ok(Self { json: None, ..Self::new(content, &mut Lineage::default())? })
    }
}
