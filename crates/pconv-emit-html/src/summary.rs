//! The lists of the first screen, which are those of `pconv summary`.

use pconv_model::Cost;
use pconv_report::summary::Summary;
use pconv_style::palette::PackageColors;
use serde::Serialize;

use crate::costs::Costs;
use crate::functions::packed;

const HOT_PATH_STEPS: usize = 10;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SummaryData {
    /// Charged costs. Empty where the stacks do not show own code.
    own: Ranking,
    hot_path: Ranking,
    packages: Vec<PackageRow>,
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
    pub(crate) fn new(summary: &Summary<'_>, functions: usize, colors: &PackageColors<'_>) -> Self {
        let mut own = Ranking::default();
        if summary.attribution.shows_own_code() {
            for &(function, charged) in summary.own.iter().filter(|it| it.0.index() < functions) {
                own.function.push(function.index());
                own.costs.push(Some(charged));
            }
        }
        let mut hot_path = Ranking::default();
        for step in summary.hot_path.steps(HOT_PATH_STEPS) {
            if step.node.function.index() < functions {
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
        Self { own, hot_path, packages }
    }
}
