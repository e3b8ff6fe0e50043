//! A profile: its figures, and the filters on it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use pconv_diff::{Comparison, Options, Runs};
use pconv_model::{CallGraph, LineCosts, Packages};

use super::calls::CallIndex;
use super::change::Change;
use super::function::{Call, Function};
use super::line::Line;
use super::stack::Stack;
use crate::error::{Error, Result, pattern};
use crate::idle::{Purpose, Versions};
use crate::input::loaded::{Loaded, choose_event};
use crate::input::steps::Steps;
use crate::render::options::DrawOptions;
use crate::session::{Messages, Session};
use crate::transform::{self, Filter, GroupBy, Transform};

/// One or more runs of a program, with one of their events chosen.
///
/// Its [`total`](Self::total), [`functions`](Self::functions) and [`stacks`](Self::stacks) are as
/// recorded, like the data formats. Its reports, comparisons and pictures set idle time aside.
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
    pub(super) recorded: Versions,
    pub(super) loaded: Loaded,
    /// The same without idle time, if there is any to set aside.
    busy: Option<Loaded>,
    /// Its rows are lines, files or other groups, and not functions.
    pub(super) is_grouped: bool,
    pub(super) steps: Steps,
    pub(super) draw: DrawOptions,
    pub(super) messages: Messages,
    packages: OnceLock<Arc<Packages>>,
    calls: OnceLock<Arc<CallIndex>>,
}

impl Profile {
    /// Chooses the event. The profile keeps the messages that `session` has by then.
    pub(super) fn new(
        recorded: Versions,
        name: String,
        event: Option<&str>,
        session: &Session,
    ) -> anyhow::Result<Self> {
        let choose = |version| choose_event(Arc::clone(version), event, name.clone(), session);
        Ok(Self {
            loaded: choose(&recorded.whole)?,
            busy: recorded.distinct_busy().map(choose).transpose()?,
            recorded,
            is_grouped: false,
            steps: Steps::default(),
            draw: DrawOptions::default(),
            messages: Messages::of(session),
            packages: OnceLock::new(),
            calls: OnceLock::new(),
        })
    }

    /// The same settings with other costs or another event.
    pub(super) fn with(
        &self,
        recorded: Versions,
        event: Option<&str>,
        session: &Session,
    ) -> anyhow::Result<Self> {
        let profile = Self::new(recorded, self.loaded.name.clone(), event, session)?;
        let (steps, draw) = (self.steps.clone(), self.draw.clone());
        Ok(Self { is_grouped: self.is_grouped, steps, draw, ..profile })
    }

    pub(super) fn choosing(&self, event: Option<&str>) -> anyhow::Result<Self> {
        self.with(self.recorded.clone(), event, &self.session())
    }

    /// A session that starts with this profile's messages.
    pub(super) fn session(&self) -> Session {
        let session = Session::new();
        self.messages.repeat_in(&session);
        session
    }

    /// The profile with or without its idle time, whichever `purpose` takes.
    pub(super) fn loaded_for(&self, purpose: Purpose) -> &Loaded {
        self.busy.as_ref().filter(|_| purpose.sets_idle_aside()).unwrap_or(&self.loaded)
    }

    /// What the command would have warned of or noted while reading and filtering.
    pub fn warnings(&self) -> &[String] {
        &self.messages.texts
    }

    /// The names of all that was measured, such as `Ir` or `alloc_space`.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.recorded.whole.events().iter().map(|event| event.name.as_str())
    }

    /// The name of the chosen event. At first it is the format's default.
    pub fn event(&self) -> &str {
        &self.loaded.chosen().name
    }

    /// The unit of the chosen event, such as `seconds`, `bytes`, `samples` or `count`.
    pub fn unit(&self) -> String {
        self.loaded.chosen().unit.to_string()
    }

    /// Chooses another event. Where the profiler counted calls, `calls` is one too.
    pub fn with_event(self, name: &str) -> Result<Self> {
        self.choosing(Some(name)).map_err(Error::new)
    }

    /// Leaves out of what is written the functions and calls under these percentages of the total.
    ///
    /// SVG and PNG are then the usual call graph, and not the overview. Without this, DOT uses 0.5
    /// and 0.1, and other formats are whole.
    pub fn with_thresholds(mut self, functions: f64, calls: f64) -> Self {
        self.draw = self.draw.node_threshold(functions).edge_threshold(calls);
        self
    }

    /// Draws call graphs as the overview: about two dozen boxes that show where the cost goes.
    pub fn with_overview(mut self) -> Self {
        self.draw = self.draw.overview(true);
        self
    }

    /// Sets all options of pruning and drawing, in place of those set so far.
    pub fn with_drawing(mut self, options: DrawOptions) -> Self {
        self.draw = options;
        self
    }

    /// The cost of the whole profile.
    pub fn total(&self) -> f64 {
        self.loaded.chosen().value(self.loaded.profile.total(self.loaded.event).cost)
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

    /// Every pair of caller and callee, the largest total first.
    pub fn calls(&self) -> Vec<Call> {
        self.call_index().all.clone()
    }

    /// The calls to a function, the largest total first.
    pub fn callers(&self, function: &Function) -> Vec<Call> {
        self.call_index().to(function)
    }

    /// The calls that a function makes, the largest total first.
    pub fn callees(&self, function: &Function) -> Vec<Call> {
        self.call_index().from(function)
    }

    fn call_index(&self) -> &CallIndex {
        self.calls.get_or_init(|| Arc::new(CallIndex::new(&self.graph(), self.packages())))
    }

    fn packages(&self) -> &Packages {
        self.packages.get_or_init(|| Arc::new(Packages::of(&self.loaded.profile)))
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
        let has_totals = costs.has_totals(id);
        costs.of(id).iter().map(|cost| Line::new(cost, self.loaded.chosen(), has_totals)).collect()
    }

    /// Only the cost under the functions that match `glob`, as `--focus` keeps it.
    ///
    /// In this and the other filters, it is an error if the pattern matches nothing, or if no
    /// samples are left.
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
        let own = vec![pattern(glob)?];
        self.transformed(Transform::Origins { own, library: Vec::new() })
    }

    /// Counts the packages or functions that match `glob` as library code, as `--library` does.
    pub fn with_library(&self, glob: &str) -> Result<Self> {
        let library = vec![pattern(glob)?];
        self.transformed(Transform::Origins { own: Vec::new(), library })
    }

    /// The profile with its costs added up by line, file, object or package, as `--group-by` does.
    pub fn group_by(&self, grouping: GroupBy) -> Result<Self> {
        self.transformed(Transform::GroupBy(grouping))
    }

    fn filter(&self, glob: &str, filter: Filter) -> Result<Self> {
        self.transformed(Transform::Filter(filter, vec![pattern(glob)?]))
    }

    pub(super) fn transformed(&self, transform: Transform) -> Result<Self> {
        let is_grouped = self.is_grouped || transform.is_grouping();
        let all_steps = self.steps.then(&transform);
        let steps = [transform];
        transform::check_patterns(&steps, &self.recorded.whole).map_err(Error::new)?;

        let session = self.session();
        let whole = (*self.recorded.whole).clone();
        let busy = self.recorded.distinct_busy().map(|busy| (**busy).clone());
        let apply = |version| Ok(transform::apply(&steps, version, &session)?.sorted());
        let event = self.loaded.is_event_named.then(|| self.event());
        let profile = Versions::transformed(whole, busy, &steps, apply)
            .and_then(|versions| self.with(versions, event, &session));
        Ok(Self { is_grouped, steps: all_steps, ..profile.map_err(Error::new)? })
    }

    /// What changed from this profile to `new`, the largest change of self cost first.
    ///
    /// Functions are matched as by `pconv diff`: across shifted lines, checkouts and addresses.
    pub fn compare(&self, new: &Self) -> Result<Vec<Change>> {
        let [before, after] =
            [self, new].map(|side| [(*side.loaded_for(Purpose::Report).profile).clone()]);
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
