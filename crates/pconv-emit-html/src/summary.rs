//! The lists of the first screen, which are those of `pconv summary`.

use std::collections::BTreeMap;

use pconv_model::{Cost, FunctionId, SMALLER};
use pconv_report::document::{Align, Table};
use pconv_report::summary::Summary;
use pconv_style::palette::PackageColors;
use pconv_style::printable;
use serde::Serialize;

use crate::costs::Costs;
use crate::functions::{Paths, packed};

const HOT_PATH_STEPS: usize = 10;
/// How many of the most charged own functions have their hottest line in the page.
const HOT_LINES: usize = 200;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SummaryData {
    /// What the recording cannot show, a sentence each.
    health: Vec<String>,
    /// The slowest tests or imports, where they are what the profile is about.
    slowest: Option<Slowest>,
    /// Charged costs. Empty where the stacks do not show own code.
    own: Ranking,
    /// By own function.
    hot_lines: BTreeMap<usize, HotLine>,
    hot_path: Ranking,
    packages: Vec<PackageRow>,
}

/// The line of a function that is charged with the most.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct HotLine {
    file: Option<usize>,
    line: u32,
    charged: Cost,
    exact: bool,
}

/// The table of tests or imports, worded as `pconv summary` prints it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Slowest {
    heading: String,
    /// The heading of each column, and whether it holds figures.
    columns: Vec<(String, bool)>,
    rows: Vec<Vec<String>>,
}

impl Slowest {
    fn new(heading: String, table: &Table) -> Self {
        let mut columns = Vec::new();
        for column in table.columns() {
            columns.push((column.heading().to_owned(), column.align() == Align::Right));
        }
        let mut rows = Vec::new();
        for row in table.rows() {
            rows.push(row.iter().map(|cell| printable(cell.shown()).into_owned()).collect());
        }
        Self { heading, columns, rows }
    }
}

/// A list of functions, each with a cost.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Ranking {
    function: Vec<usize>,
    costs: Costs,
    /// The rows before which frames are left out.
    after_gap: Vec<usize>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct PackageRow {
    index: usize,
    color: u32,
    #[serde(rename = "self")]
    self_cost: Cost,
    total: Cost,
}

impl SummaryData {
    /// Unfolding may add a function for untraced time, which is not among the page's `functions`,
    /// and a package for it, which is not among those of `colors`. Both are left out.
    pub(crate) fn new(
        summary: &Summary<'_>,
        functions: usize,
        colors: &PackageColors<'_>,
        paths: &Paths<'_>,
    ) -> Self {
        // The hot path ends before the functions that had no room in the page.
        let is_listed = |function: FunctionId| {
            function.index() < functions && summary.attribution.symbols().name(function) != SMALLER
        };
        let mut own = Ranking::default();
        let mut hot_lines = BTreeMap::new();
        if summary.attribution.shows_own_code() {
            for &(function, charged) in summary.own.iter().filter(|it| is_listed(it.0)) {
                own.function.push(function.index());
                own.costs.push(Some(charged));
                if let Some(hot) =
                    summary.hot_lines.of(function).filter(|_| hot_lines.len() < HOT_LINES)
                {
                    let (file, line) = (paths.find(hot.file), hot.line);
                    let (charged, exact) = (hot.charged.cost, hot.charged.exact);
                    hot_lines.insert(function.index(), HotLine { file, line, charged, exact });
                }
            }
        }
        let mut hot_path = Ranking::default();
        for step in summary.hot_path.steps(HOT_PATH_STEPS) {
            if is_listed(step.node.function) {
                hot_path.after_gap.extend(step.skips.then_some(hot_path.function.len()));
                hot_path.function.push(step.node.function.index());
                hot_path.costs.push(Some(step.node.total));
            }
        }
        let mut packages = Vec::new();
        for cost in &summary.packages {
            let package = &summary.attribution.packages().all()[cost.package];
            if let Some(index) = colors.packages().all().iter().position(|it| it == package) {
                let color = packed(colors.typical_of_package(index));
                let (self_cost, total) = (cost.self_cost.cost, cost.total.cost);
                packages.push(PackageRow { index, color, self_cost, total });
            }
        }
        let health = summary.health.iter().map(|it| printable(&it.message).into_owned()).collect();
        let slowest = summary
            .question()
            .map(|(heading, table)| Slowest::new(heading, &table.without_empty_columns()));
        Self { health, slowest, own, hot_lines, hot_path, packages }
    }
}
