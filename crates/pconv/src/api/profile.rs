//! A profile: its figures, and the filters on it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use pconv_diff::{Comparison, Options, Runs};
use pconv_model::{CallGraph, LineCosts, Packages, Pattern};

use super::change::Change;
use super::function::{Call, Function};
use super::line::Line;
use super::stack::Stack;
use crate::error::{Error, Result};
use crate::host::Messages;
use crate::input::loaded::{Loaded, choose_event};
use crate::render::options::{RenderOptions, WhenOverview};
use crate::transform::{self, Filter, GroupBy, Transform};

/// One or more runs of a program, with one of their events chosen.
///
/// ```no_run
/// let profile = pconv::Profile::open("stats.pstats")?;
/// for function in profile.functions().iter().take(10) {
///     println!("{:8.3} {} {}", function.self_cost(), profile.unit(), function.name());
/// }
/// profile.hide("*importlib*")?.with_thresholds(2.0, 0.5).save("graph.svg")?;
/// # Ok::<(), pconv::Error>(())
/// ```
#[derive(Clone)]
pub struct Profile {
    /// Every event that was recorded. With the event `calls`, `loaded` has only that one.
    pub(super) recorded: Arc<pconv_model::Profile>,
    pub(super) loaded: Loaded,
    pub(super) render: RenderOptions,
    warnings: Vec<String>,
    packages: OnceLock<Packages>,
}

impl Profile {
    pub(super) fn new(
        profile: pconv_model::Profile,
        name: String,
        event: Option<&str>,
        mut warnings: Vec<String>,
    ) -> Result<Self> {
        let recorded = Arc::new(profile);
        let messages = Messages::default();
        let loaded =
            choose_event(Arc::clone(&recorded), event, name, &messages).map_err(Error::new)?;
        warnings.extend(messages.texts());
        Ok(Self {
            recorded,
            loaded,
            render: RenderOptions::default(),
            warnings,
            packages: OnceLock::new(),
        })
    }

    /// The same settings with other costs or another event.
    fn with(&self, recorded: Arc<pconv_model::Profile>, event: Option<&str>) -> Result<Self> {
        let name = self.loaded.name.clone();
        let loaded = choose_event(Arc::clone(&recorded), event, name, &Messages::default());
        Ok(Self {
            recorded,
            loaded: loaded.map_err(Error::new)?,
            render: self.render.clone(),
            warnings: self.warnings.clone(),
            packages: OnceLock::new(),
        })
    }

    /// What the command would have warned of while reading.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The names of all that was measured, such as `Ir` or `alloc_space`.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.recorded.events().iter().map(|event| event.name.as_str())
    }

    /// The name of the chosen event. At first it is the format's default.
    pub fn event(&self) -> &str {
        &self.chosen().name
    }

    /// The unit of the chosen event, such as `seconds`, `bytes`, `samples` or `count`.
    pub fn unit(&self) -> String {
        self.chosen().unit.to_string()
    }

    pub(super) fn chosen(&self) -> &pconv_model::Event {
        &self.loaded.profile.events()[self.loaded.event]
    }

    /// Chooses another event. Where the profiler counted calls, `calls` is one too.
    pub fn with_event(self, name: &str) -> Result<Self> {
        self.with(Arc::clone(&self.recorded), Some(name))
    }

    /// Leaves out of what is written the functions and calls under these percentages of the total.
    ///
    /// Without this, call graphs use 0.5 and 0.1, and other formats are whole.
    pub fn with_thresholds(mut self, functions: f64, calls: f64) -> Self {
        self.render.graph.node_threshold = Some(functions.max(0.0));
        self.render.graph.edge_threshold = Some(calls.max(0.0));
        self
    }

    /// Draws call graphs as the overview: about two dozen boxes that show where the cost goes.
    pub fn with_overview(mut self) -> Self {
        self.render.graph.overview = WhenOverview::Always;
        self
    }

    /// The cost of the whole profile.
    pub fn total(&self) -> f64 {
        self.chosen().value(self.loaded.profile.total(self.loaded.event).cost)
    }

    /// Every function, the largest self cost first.
    ///
    /// ```
    /// let profile = pconv::Profile::read("main;walk;walk 3\nmain 1\n".as_bytes())?;
    /// let walk = &profile.functions()[0];
    /// assert_eq!((walk.name(), walk.total(), walk.is_exact()), ("walk", 3.0, true));
    /// # Ok::<(), pconv::Error>(())
    /// ```
    pub fn functions(&self) -> Vec<Function> {
        let graph = self.graph();
        let mut functions: Vec<Function> = (0..graph.nodes().len())
            .map(|node| Function::of_node(&graph, self.packages(), node))
            .collect();
        functions.sort_by(|a, b| b.self_cost().total_cmp(&a.self_cost()));
        functions
    }

    /// Every pair of caller and callee, the largest total first. To follow the calls of many
    /// functions, this is quicker than asking for each one's.
    pub fn calls(&self) -> Vec<Call> {
        self.calls_where(|_, _, _| true)
    }

    /// The calls to a function, the largest total first.
    pub fn callers(&self, function: &Function) -> Vec<Call> {
        self.calls_where(|graph, _, callee| graph.identity(callee) == function.identity())
    }

    /// The calls that a function makes, the largest total first.
    pub fn callees(&self, function: &Function) -> Vec<Call> {
        self.calls_where(|graph, caller, _| graph.identity(caller) == function.identity())
    }

    fn calls_where(&self, is_wanted: impl Fn(&CallGraph<'_>, usize, usize) -> bool) -> Vec<Call> {
        let graph = self.graph();
        let mut calls = Vec::new();
        for (caller, callee, call) in graph.calls() {
            if is_wanted(&graph, caller, callee) {
                calls.push(Call::new(&graph, self.packages(), caller, callee, call));
            }
        }
        calls.sort_by(|a, b| b.total().total_cmp(&a.total()));
        calls
    }

    fn packages(&self) -> &Packages {
        self.packages.get_or_init(|| Packages::of(&self.loaded.profile))
    }

    fn graph(&self) -> CallGraph<'_> {
        CallGraph::new(&self.loaded.profile, self.loaded.event)
    }

    /// Every distinct stack that has a cost. Those of a call graph are estimated.
    pub fn stacks(&self) -> Result<Vec<Stack>> {
        let unfolded = self.loaded.profile.unfolded_event(self.loaded.event);
        let (profile, event) = unfolded.map_err(Error::new)?;
        Ok(Stack::all_of(profile.into_owned(), event))
    }

    /// The lines of a function that have cost or make calls, those of its own file first. There are
    /// none if the profiler recorded no executing lines.
    pub fn lines(&self, function: &Function) -> Vec<Line> {
        let profile = &self.loaded.profile;
        let symbols = profile.symbols();
        let id = symbols.function_ids().find(|&id| symbols.identity(id) == function.identity());
        let Some(id) = id.filter(|_| profile.has_lines()) else { return Vec::new() };
        let costs = LineCosts::new(profile, self.loaded.event);
        costs.of(id).iter().map(|cost| Line::new(cost, self.chosen())).collect()
    }

    /// Only the cost under the functions that match `glob`, as `--focus` keeps it.
    ///
    /// In this and the other filters, a pattern that matches nothing is an error.
    pub fn focus(&self, glob: &str) -> Result<Self> {
        self.filter(glob, Filter::Focus)
    }

    /// All but the cost under the functions that match `glob`.
    pub fn ignore(&self, glob: &str) -> Result<Self> {
        self.filter(glob, Filter::Ignore)
    }

    /// The profile with the cost of the functions that match `glob` given to their callers.
    pub fn hide(&self, glob: &str) -> Result<Self> {
        self.filter(glob, Filter::Hide)
    }

    /// Only the program's own functions, as `--mine` keeps them. The self cost of each is its
    /// charged cost, which includes the library code that it calls.
    ///
    /// ```
    /// let stacks = "view (shop/views.py:3);render (django/shortcuts.py:9) 5\n";
    /// let own = pconv::Profile::read(stacks.as_bytes())?.mine()?.functions();
    /// assert_eq!((own.len(), own[0].package(), own[0].self_cost()), (1, "shop", 5.0));
    /// # Ok::<(), pconv::Error>(())
    /// ```
    pub fn mine(&self) -> Result<Self> {
        self.transformed(Transform::Mine)
    }

    /// Counts the packages or functions that match `glob` as own code, as `--own` does.
    pub fn with_own(&self, glob: &str) -> Result<Self> {
        let own = vec![Pattern::new(glob).map_err(Error::new)?];
        self.transformed(Transform::Origins { own, library: Vec::new() })
    }

    /// Counts the packages or functions that match `glob` as library code, as `--library` does.
    pub fn with_library(&self, glob: &str) -> Result<Self> {
        let library = vec![Pattern::new(glob).map_err(Error::new)?];
        self.transformed(Transform::Origins { own: Vec::new(), library })
    }

    /// The profile with its costs added up by line, file, object or package, as `--group-by` does.
    pub fn group_by(&self, grouping: GroupBy) -> Result<Self> {
        self.transformed(Transform::GroupBy(grouping))
    }

    fn filter(&self, glob: &str, filter: Filter) -> Result<Self> {
        self.transformed(Transform::Filter(filter, vec![Pattern::new(glob).map_err(Error::new)?]))
    }

    pub(super) fn transformed(&self, transform: Transform) -> Result<Self> {
        let steps = [transform];
        transform::check_patterns(&steps, &self.recorded).map_err(Error::new)?;
        let profile = transform::apply(&steps, (*self.recorded).clone(), &Messages::default());
        let event = self.loaded.is_event_named.then(|| self.event());
        self.with(Arc::new(profile.map_err(Error::new)?.sorted()), event)
    }

    /// What changed from this profile to `new`, the largest change of self cost first.
    ///
    /// Functions are matched as by `pconv diff`: across shifted lines, checkouts and addresses.
    pub fn compare(&self, new: &Self) -> Result<Vec<Change>> {
        let [before, after] = [self, new].map(|side| [(*side.loaded.profile).clone()]);
        let runs = Runs::new(before, after, Some(self.event())).map_err(Error::new)?;
        Ok(Change::all_of(&Comparison::new(&runs, &Options::default())))
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Profile");
        fields
            .field("name", &self.loaded.name)
            .field("event", &self.event())
            .finish_non_exhaustive()
    }
}
