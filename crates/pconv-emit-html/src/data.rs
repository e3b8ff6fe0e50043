//! The outline of the explorer's data.

use pconv_model::Event;
use pconv_report::document::Report;
use pconv_style::printable;
use serde::Serialize;

use crate::calls::{Calls, Recursion};
use crate::costs::{Costs, Scale};
use crate::error::Error;
use crate::functions::Functions;
use crate::graphs::Graphs;
use crate::lines::Lines;
use crate::page::Page;
use crate::recipe::Recipe;
use crate::report::ReportHtml;
use crate::samples::SampleData;
use crate::sources::Sources;
use crate::summary::SummaryData;
use crate::trees::{StackTrees, TreeData};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Data {
    pub(crate) title: String,
    pub(crate) facts: Vec<String>,
    pub(crate) recipe: Recipe,
    /// Files and objects, which other tables name by index.
    pub(crate) paths: Vec<String>,
    pub(crate) sources: Sources,
    pub(crate) first_measure: usize,
    #[serde(flatten)]
    pub(crate) whole: ProfileData,
    /// The profile that `--mine` gives, if there is both own code and other code.
    pub(crate) own: Option<ProfileData>,
}

impl Data {
    /// The page. Where scripts may not run, as in some CI viewers, it shows only `report`.
    pub(crate) fn page(&self, report: &Report) -> Result<Page, Error> {
        let json = serde_json::to_string(self)?;
        let mut body = String::with_capacity(2 * json.len());
        body.push_str("<script id=\"data\" type=\"application/json\">");
        // With no `<`, nothing in the data can end its element.
        for (index, piece) in json.split('<').enumerate() {
            body.extend([if index > 0 { "\\u003c" } else { "" }, piece]);
        }
        body.push_str("</script>\n");
        // As JSON strings, the drawings would be half as large again. Their text is escaped already.
        let measures = [&self.whole].into_iter().chain(&self.own).flat_map(|it| &it.measures);
        for graph in measures.flat_map(|measure| &measure.graphs.graphs) {
            body.extend([r#"<script type="image/svg+xml">"#, &graph.svg, "</script>\n"]);
        }
        body += &ReportHtml { report, charts: &[] }.to_string();
        Ok(Page::explorer(&self.title, body))
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct ProfileData {
    pub(crate) functions: Functions,
    /// The name and the origin of each package.
    pub(crate) package_names: Vec<(String, &'static str)>,
    pub(crate) calls: Calls,
    pub(crate) measures: Vec<Measure>,
    /// Only if there are times, threads or labels to pick from.
    pub(crate) samples: Option<SampleData>,
}

/// All figures of one event. In a comparison they are the new side's.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Measure {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) scale: Scale,
    /// The profile total, in words.
    pub(crate) headline: String,
    /// What stands beside that, such as the idle time that was set aside.
    pub(crate) facts: Vec<String>,
    /// A comparison has its report instead.
    pub(crate) summary: Option<SummaryData>,
    /// The cost that is 100%.
    pub(crate) whole: f64,
    #[serde(rename = "self")]
    pub(crate) self_costs: Costs,
    pub(crate) totals: Costs,
    pub(crate) call_totals: Costs,
    pub(crate) recursion: Recursion,
    #[serde(flatten)]
    pub(crate) lines: Lines,
    #[serde(flatten)]
    pub(crate) graphs: Graphs,
    #[serde(flatten)]
    pub(crate) stacks: StackTrees,
    pub(crate) packages: TreeData,
    pub(crate) change: Option<Change>,
}

/// The base's figures in a comparison, and the changes from those.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Change {
    pub(crate) base_self: Costs,
    pub(crate) base_totals: Costs,
    pub(crate) base_calls: Vec<Option<u64>>,
    #[serde(rename = "self")]
    pub(crate) self_costs: Costs,
    pub(crate) totals: Costs,
    /// The change of the total, as a share of the base's.
    pub(crate) ratio: Vec<Option<f64>>,
    pub(crate) call_totals: Costs,
    pub(crate) status: Vec<&'static str>,
    /// The function of each item in the report's list.
    pub(crate) causes: Vec<usize>,
    /// Whether the whole profile got "worse" or "better", or is the "same".
    pub(crate) trend: &'static str,
    /// The colours of changes in even steps, from a cost that is gone to one that is new. The page
    /// needs them for the frames that it merges.
    pub(crate) palette: Vec<u32>,
}

/// An event's name in the list of events.
pub(crate) fn describe(event: &Event) -> String {
    match &event.description {
        Some(longer) if *longer != event.name => {
            printable(&format!("{}: {longer}", event.name)).into_owned()
        }
        _ => printable(&event.name).into_owned(),
    }
}
