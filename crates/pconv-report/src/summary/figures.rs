//! The figures of a summary.

use pconv_model::{
    Attribution, CallGraph, Error, Figure, Figures, FunctionId, Hot, HotPath, Names, PackageCost,
};

/// Functions in the list by self cost.
const HOTTEST: usize = 5;

/// Where the cost of a profile goes.
pub struct Summary<'a> {
    /// The stacks that the figures were read off.
    pub attribution: Attribution<'a>,
    pub(super) graph: &'a CallGraph<'a>,
    pub(super) names: Names<'a>,
    pub(super) title: &'a str,
    /// By falling self cost.
    pub packages: Vec<PackageCost>,
    /// The own functions, each with its charged cost, most charged first.
    pub own: Vec<(FunctionId, Figure)>,
    /// The path that the most cost takes.
    pub hot_path: HotPath,
    pub(super) hottest: Vec<Hot>,
    /// What names the same profile on a command line.
    pub(super) arguments: Option<Vec<String>>,
}

impl<'a> Summary<'a> {
    /// Works out the summary. `title` is the inputs' name.
    pub fn new(figures: &'a Figures<'_>, title: &'a str) -> Result<Self, Error> {
        let attribution = figures.attribution()?;
        Ok(Self {
            graph: figures.graph(),
            names: Names::new(figures.unfolded()?.0),
            title,
            packages: attribution.package_costs(),
            own: attribution.own_functions(),
            hot_path: HotPath::new(&attribution, figures.graph())?,
            hottest: attribution.hottest(HOTTEST),
            attribution,
            arguments: None,
        })
    }

    /// Ends the report with commands that look closer. `arguments` are the inputs and the flags that
    /// give this profile, not yet quoted.
    pub fn with_commands(self, arguments: Vec<String>) -> Self {
        Self { arguments: Some(arguments), ..self }
    }
}
