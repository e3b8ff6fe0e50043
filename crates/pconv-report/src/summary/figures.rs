//! The figures of a summary.

use pconv_model::{
    Attribution, CallGraph, Error, Figure, Figures, FunctionId, Hot, HotLine, HotLines, HotPath,
    Imports, Location, LocationId, Names, PackageCost, Remark, TestCost,
};

use crate::SourceFile;

/// Functions in the list by self cost.
const HOTTEST: usize = 5;

/// Where the cost of a profile goes.
pub struct Summary<'a> {
    /// The stacks that the figures were read off.
    pub attribution: Attribution<'a>,
    pub(super) graph: &'a CallGraph<'a>,
    pub(super) names: Names<'a>,
    pub(super) title: &'a str,
    /// What the recording cannot show.
    pub health: Vec<Remark>,
    pub(super) imports: Option<Imports>,
    pub(super) tests: Vec<TestCost>,
    /// By falling self cost.
    pub packages: Vec<PackageCost>,
    /// The own functions, each with its charged cost, most charged first.
    pub own: Vec<(FunctionId, Figure)>,
    /// The line of each function that is charged with the most.
    pub hot_lines: HotLines<'a>,
    /// The text of the first own function's hottest line.
    pub(super) hot_text: Option<String>,
    /// The path that the most cost takes.
    pub hot_path: HotPath,
    pub(super) hottest: Vec<Hot>,
    /// What names the same profile on a command line.
    pub(super) arguments: Option<Vec<String>>,
}

impl<'a> Summary<'a> {
    /// Works out the summary. `title` is the inputs' name.
    pub fn new(figures: &'a Figures<'_>, title: &'a str) -> Result<Self, Error> {
        // With stacks to estimate, all that does not need them is done in the meantime.
        let mut health = Vec::new();
        let attribution = rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                health = figures.profile().health(figures.event_index());
                figures.names();
            });
            figures.attribution()
        })?;
        let (mut imports, mut lists) = Default::default();
        let hot_path = rayon::in_place_scope(|scope| {
            scope.spawn(|_| imports = attribution.imports());
            scope.spawn(|_| {
                lists = (
                    attribution.tests(),
                    attribution.package_costs(),
                    attribution.hottest(HOTTEST),
                );
            });
            HotPath::new(&attribution, figures.graph())
        })?;
        let (tests, packages, hottest) = lists;
        Ok(Self {
            graph: figures.graph(),
            names: attribution.names(),
            title,
            health,
            imports,
            tests,
            packages,
            own: attribution.own_functions(),
            hot_lines: HotLines::new(figures)?,
            hot_text: None,
            hot_path,
            hottest,
            attribution,
            arguments: None,
        })
    }

    /// The first own function and its hottest line.
    pub(super) fn first_hot_line(&self) -> Option<(FunctionId, HotLine<'a>)> {
        let &(function, _) = self.own.first()?;
        Some((function, self.hot_lines.of(function)?))
    }

    /// Quotes the first own function's hottest line, if `read` finds the file at its recorded path
    /// and that fits the profile. This replaces any earlier text.
    pub fn quote_source(&mut self, read: impl FnOnce(&str) -> Option<SourceFile>) {
        self.hot_text = self.first_hot_line().and_then(|(function, hot_line)| {
            let source = read(hot_line.file?)?;
            let symbols = self.graph.profile().symbols();
            let is_past_end = |(index, at): (usize, &Location)| {
                at.line.is_some_and(|line| source.ends_before(line))
                    && symbols.file_at(LocationId::from_index(index)) == hot_line.file
            };
            let is_short = symbols.locations().iter().enumerate().any(is_past_end);
            if is_short || source.contradicts(symbols.identity(function), hot_line) {
                return None;
            }
            Some(source.line(hot_line.line)?.trim().replace('\t', " "))
        });
    }

    /// Ends the report with commands that look closer. `arguments` are the inputs and the flags that
    /// give this profile, not yet quoted.
    pub fn with_commands(self, arguments: Vec<String>) -> Self {
        Self { arguments: Some(arguments), ..self }
    }
}
