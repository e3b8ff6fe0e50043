//! The figures of a summary.

use std::cmp::Reverse;

use pconv_model::{Attribution, CallGraph, Error, Figure, FunctionId, Names, PackageCost};

use super::hot_path::HotPath;
use super::hottest::{Hot, hottest};

/// Functions in the list by self cost.
const HOTTEST: usize = 5;

/// Where the cost of a profile goes.
pub struct Summary<'a> {
    pub(super) attribution: &'a Attribution<'a>,
    pub(super) graph: CallGraph<'a>,
    pub(super) names: Names<'a>,
    pub(super) title: &'a str,
    pub(super) packages: Vec<PackageCost>,
    /// Each with its charged cost, most charged first.
    pub(super) own: Vec<(FunctionId, Figure)>,
    pub(super) hot_path: HotPath,
    pub(super) hottest: Vec<Hot>,
    /// What names the same profile on a command line.
    pub(super) arguments: Option<Vec<String>>,
}

impl<'a> Summary<'a> {
    /// Works out the summary. `title` is the inputs' name.
    pub fn new(attribution: &'a Attribution<'a>, title: &'a str) -> Result<Self, Error> {
        let (profile, event) = attribution.source();
        let graph = CallGraph::new(profile, event);
        Ok(Self {
            attribution,
            names: Names::new(attribution.unfolded().0),
            title,
            packages: attribution.package_costs(),
            own: own_functions(attribution, &graph),
            hot_path: HotPath::new(attribution, &graph)?,
            hottest: hottest(attribution, HOTTEST),
            graph,
            arguments: None,
        })
    }

    /// Ends the report with commands that look closer. `arguments` are the inputs and the flags that
    /// give this profile, not yet quoted.
    pub fn with_commands(self, arguments: Vec<String>) -> Self {
        Self { arguments: Some(arguments), ..self }
    }
}

/// The charged costs. An estimate gives way to a stated total that is smaller, as in the overview.
fn own_functions(
    attribution: &Attribution<'_>,
    graph: &CallGraph<'_>,
) -> Vec<(FunctionId, Figure)> {
    let mut own = attribution.own_functions();
    for (function, charged) in &mut own {
        if let Some(stated) = graph.stated(*function)
            && !charged.exact
            && stated.total.cost >= 0
        {
            charged.cost = charged.cost.min(stated.total.cost);
        }
    }
    own.sort_by_key(|(_, charged)| Reverse(charged.cost.abs()));
    own
}
