//! A summary as JSON. Its lists of packages and own functions are whole.

use pconv_model::{Cost, FunctionId};
use pconv_schemas::archive::number;
use serde::Serialize;
use serde_json::Number;

use super::figures::Summary;
use super::{questions, samples};
use crate::health;
use crate::json::{Costs, Head, HottestLine, Name};

#[derive(Serialize)]
pub(super) struct Document<'a> {
    #[serde(flatten)]
    head: Head<'a>,
    health: Vec<health::Entry<'a>>,
    #[serde(flatten)]
    samples: samples::Fields<'a>,
    #[serde(flatten)]
    questions: questions::Fields<'a>,
    packages: Vec<Package<'a>>,
    own: Vec<Own<'a>>,
    hot_path: Vec<Step<'a>>,
    hottest: Vec<Hot<'a>>,
}

#[derive(Serialize)]
struct Package<'a> {
    name: &'a str,
    origin: &'static str,
    #[serde(flatten)]
    costs: Costs,
}

#[derive(Serialize)]
struct Own<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    charged: Number,
    total: Number,
    exact: bool,
    calls: Option<u64>,
    hot_line: Option<HottestLine<'a>>,
}

#[derive(Serialize)]
struct Step<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    total: Number,
    exact: bool,
    skips_frames: bool,
    call_site: Option<CallSite<'a>>,
}

#[derive(Serialize)]
struct CallSite<'a> {
    file: Option<&'a str>,
    line: Option<u32>,
}

#[derive(Serialize)]
struct Hot<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    #[serde(rename = "self")]
    self_cost: Number,
    calls: Option<u64>,
    caller: Option<Name<'a>>,
}

pub(super) fn document<'a>(summary: &'a Summary<'a>) -> Document<'a> {
    let attribution = &summary.attribution;
    let event = summary.graph.event();
    let amount = |cost: Cost| number(event, cost);
    let name = |function: FunctionId| attribution.symbols().identity(function).into();

    let packages = summary.packages.iter().map(|cost| {
        let package = &attribution.packages().all()[cost.package];
        Package {
            name: &package.name,
            origin: package.origin.name(),
            costs: Costs::new(event, cost.self_cost, cost.total),
        }
    });
    let own = summary.own.iter().map(|&(function, charged)| {
        let stated = summary.graph.stated(function);
        let total = stated.map_or(charged, |node| node.total);
        Own {
            name: name(function),
            charged: amount(charged.cost),
            total: amount(total.cost),
            exact: charged.exact && total.exact,
            calls: stated.and_then(|node| node.calls),
            hot_line: summary.hot_lines.of(function).map(|line| HottestLine::new(event, line)),
        }
    });
    let symbols = summary.graph.profile().symbols();
    let hot_path = summary.hot_path.steps(usize::MAX).into_iter().map(|step| Step {
        name: name(step.node.function),
        total: amount(step.node.total.cost),
        exact: step.node.total.exact,
        skips_frames: step.skips,
        call_site: step.call_site.map(|site| CallSite {
            file: symbols.file_at(site),
            line: symbols.location(site).line,
        }),
    });
    let hottest = summary.hottest.iter().map(|hot| Hot {
        name: name(hot.function),
        self_cost: amount(hot.self_cost.cost),
        calls: summary.graph.stated(hot.function).and_then(|node| node.calls),
        caller: hot.caller.map(|(caller, _)| name(caller)),
    });
    Document {
        head: Head::of(summary.graph),
        health: health::entries(&summary.health),
        questions: questions::fields(summary),
        samples: samples::fields(summary.graph),
        packages: packages.collect(),
        own: own.collect(),
        hot_path: hot_path.collect(),
        hottest: hottest.collect(),
    }
}
