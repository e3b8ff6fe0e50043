//! Reads the inputs and makes what the server hands out.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::Result;
use pconv_diff::{Options, Sides};
use pconv_emit_html::{Page, report_page};
use pconv_parse::RecordKind;
use pconv_report::diff::Marking;
use pconv_report::document::Report;

use crate::cli::commands::diff::Job;
use crate::cli::console::Console;
use crate::format::Format;
use crate::input::load::Loader;
use crate::input::opener::Opener;
use crate::input::options::{Detail, ReadOptions};
use crate::input::record_reader::RecordReader;
use crate::input::records;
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
}

impl Served {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().chain(&self.base)
    }

    /// The kind of record that the inputs are, unless a flag shows that they are wanted as a profile.
    fn record_to_report(&self, opener: &Opener<'_>) -> Option<RecordKind> {
        let kind = records::kind_of_all(&self.inputs, opener)?;
        let is_filtered = self.read.has_filters() && records::can_be_a_profile(kind);
        (self.read.format.is_none() && !is_filtered).then_some(kind)
    }
}

/// The inputs at one moment.
pub(super) struct View {
    /// Differs when the page does, also between two runs of the server.
    pub(super) version: String,
    pub(super) html: String,
    /// As `-t json` writes it. `None` until the inputs could be read.
    pub(super) json: Option<String>,
}

impl View {
    pub(super) fn read(served: &Served, console: &Console) -> Result<Self> {
        let Served { inputs, read, render, .. } = served;
        let mut json = Vec::new();
        let target = Target::new(Format::Json, console);
        let opener = Opener::new(console);
        let page = if let (Some(base), [new]) = (served.base.as_deref(), &inputs[..]) {
            let job = Job {
                sides: Sides { base, new },
                read,
                render,
                options: Options::default(),
                gate: None,
                rows: None,
                marking: Marking::default(),
            };
            job.warn_of_unused_flags(console);
            let runs = job.load(&job.files(&opener)?, Detail::Functions, &opener)?;
            let outcome = job.compare(&runs)?;
            target.write_report(&outcome, &mut json)?;
            job.view(&outcome).page()?
        } else if let Some(kind) = served.record_to_report(&opener) {
            records::with_report(
                kind,
                inputs,
                RecordReader::new(&opener, read.lenient),
                |report| {
                    target.write_report(report, &mut json)?;
                    Ok(target.report_page(report))
                },
            )?
        } else {
            let loaded = Loader::new(read, Detail::Everything, &opener).load(inputs)?;
            let view = view::View::new(&loaded, render, console);
            write_profile(&view, &target, &mut json)?;
            html::page(&view)?
        };
        Self::new(&page, Some(String::from_utf8(json)?))
    }

    /// Stands in until the inputs are whole.
    pub(super) fn waiting() -> Result<Self> {
        Self::new(&report_page(&Report::new("Waiting for the files"), &[]), None)
    }

    fn new(page: &Page, json: Option<String>) -> Result<Self> {
        let mut hasher = DefaultHasher::new();
        page.hash(&mut hasher);
        let version = format!("{:x}", hasher.finish());
        let mut html = Vec::new();
        page.write_live(&version, &mut html)?;
        Ok(Self { version, html: String::from_utf8(html)?, json })
    }
}
