//! Reads the inputs and makes what the server hands out.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use pconv_diff::Sides;
use pconv_emit_html::{Page, report_page};
use pconv_emit_svg::chart::Chart;
use pconv_emit_text::Report;
use pconv_parse::RecordKind as Kind;

use super::Args;
use crate::commands::diff;
use crate::input::{Detail, Loader};
use crate::messages::Messages;
use crate::output::{OutputFormat, Target};
use crate::records::{self, DEFAULT_LIMIT, RecordArgs};
use crate::render::{self, RenderArgs, Subject};

/// The inputs at one moment.
pub(super) struct View {
    /// Differs when the page does, also between two runs of the server.
    pub(super) version: String,
    pub(super) html: String,
    /// As `-t json` writes it. `None` until the inputs could be read.
    pub(super) json: Option<String>,
}

impl View {
    pub(super) fn read(args: &Args, messages: &Messages) -> Result<Self> {
        let mut json = Vec::new();
        let target = Target::new(None, OutputFormat::Json, messages);
        let kind = record_to_report(args);
        let (graph, html) = (args.graph.clone(), args.html.clone());
        let looks = RenderArgs { graph, html, flame: Default::default() };
        let page = if let (Some(base), [new]) = (args.base.as_deref(), &args.inputs[..]) {
            diff::page_and_json(Sides { base, new }, (&args.input, &looks), &mut json, messages)?
        } else if let Some(kind) = kind {
            let reader =
                RecordArgs { restrict: None, lenient: args.input.lenient }.reader(messages);
            records::with_findings(kind, &args.inputs, reader, |findings| {
                target.write_json(&findings.json(usize::MAX), &mut json)?;
                let charts: Vec<String> = findings.charts().iter().map(Chart::to_svg).collect();
                Ok(report_page(&findings.report(DEFAULT_LIMIT), &charts))
            })?
        } else {
            let loaded =
                Loader::new(&args.input, Detail::Everything, messages).load(&args.inputs)?;
            let subject = Subject::new(&loaded, &looks, messages);
            render::write(&subject, &target, &mut json)?;
            render::html::page(&subject)?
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

/// The kind of record that the inputs are, unless a flag shows that they are wanted as a profile.
fn record_to_report(args: &Args) -> Option<Kind> {
    let input = &args.input;
    let is_filtered = [&input.focus, &input.ignore, &input.hide].iter().any(|it| !it.is_empty());
    let kind = records::kind_of_all(&args.inputs).filter(|_| input.format.is_none())?;
    (!(is_filtered && matches!(kind, Kind::StateLog | Kind::NodeTimings))).then_some(kind)
}
