//! Loading, filtering, comparing and writing.

use std::fmt;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use pconv_diff::{Comparison, Status};
use pconv_model::{CallGraph, Pattern};

use super::{Change, Error, Format, Function, Result};
use crate::cli::defaults;
use crate::input::{Detail, InputArgs, Loaded, Loader};
use crate::messages::Messages;
use crate::output::{OutputArgs, OutputFormat, Target};
use crate::render::{self, RenderArgs, Subject};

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
pub struct Profile {
    loaded: Loaded,
    render: RenderArgs,
    warnings: Vec<String>,
}

impl Profile {
    /// Reads a file in any format, plain, gzip or zstd. The path `-` is standard input.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_all([path])
    }

    /// Reads several files in parallel and adds them up. Unlike units are an error.
    pub fn open_all(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Self::load(|loader| loader.load(&paths))
    }

    /// Reads a profile from any source of bytes.
    pub fn read(reader: impl Read + Send) -> Result<Self> {
        Self::load(|loader| loader.load_from(reader))
    }

    fn load(load: impl FnOnce(&Loader<'_>) -> anyhow::Result<Loaded>) -> Result<Self> {
        let (args, messages) = (InputArgs::default(), Messages::default());
        let loaded =
            load(&Loader::new(&args, Detail::Everything, &messages)).map_err(Error::new)?;
        Ok(Self {
            loaded,
            render: defaults().map_err(Error::new)?,
            warnings: messages.into_texts(),
        })
    }

    /// What the command would have warned of while reading.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The names of all that was measured, such as `Ir` or `alloc_space`.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.loaded.profile.events().iter().map(|event| event.name.as_str())
    }

    /// The name of the chosen event. At first it is the format's default.
    pub fn event(&self) -> &str {
        &self.chosen().name
    }

    /// The unit of the chosen event, such as `seconds`, `bytes`, `samples` or `count`.
    pub fn unit(&self) -> String {
        self.chosen().unit.to_string()
    }

    fn chosen(&self) -> &pconv_model::Event {
        &self.loaded.profile.events()[self.loaded.event]
    }

    /// Chooses another event.
    pub fn with_event(mut self, name: &str) -> Result<Self> {
        self.loaded.event = self.loaded.profile.find_event(Some(name)).map_err(Error::new)?;
        self.loaded.is_event_named = true;
        Ok(self)
    }

    /// Leaves out of what is written the functions and calls under these percentages of the total.
    ///
    /// Without this, call graphs use 0.5 and 0.1, and other formats are whole.
    pub fn with_thresholds(mut self, functions: f64, calls: f64) -> Self {
        self.render.graph.node_thres = Some(functions.max(0.0));
        self.render.graph.edge_thres = Some(calls.max(0.0));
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
        let graph = CallGraph::new(&self.loaded.profile, self.loaded.event);
        let mut functions: Vec<Function> = (graph.nodes().enumerate())
            .map(|(n, node)| {
                Function::new(
                    graph.identity(n),
                    graph.event(),
                    node.self_cost,
                    node.total,
                    node.calls,
                )
            })
            .collect();
        functions.sort_by(|a, b| b.self_cost().total_cmp(&a.self_cost()));
        functions
    }

    /// Only the cost under the functions that match `glob`, as `--focus` keeps it.
    ///
    /// In this and the other filters, a pattern that matches nothing is an error.
    pub fn focus(&self, glob: &str) -> Result<Self> {
        self.filter(glob, pconv_model::Profile::focused)
    }

    /// All but the cost under the functions that match `glob`.
    pub fn ignore(&self, glob: &str) -> Result<Self> {
        self.filter(glob, pconv_model::Profile::ignoring)
    }

    /// The profile with the cost of the functions that match `glob` given to their callers.
    pub fn hide(&self, glob: &str) -> Result<Self> {
        self.filter(glob, pconv_model::Profile::hiding)
    }

    fn filter(&self, glob: &str, filter: crate::input::Filter) -> Result<Self> {
        let Loaded { profile, name, .. } = &self.loaded;
        let selected = Pattern::new(glob).and_then(|pattern| Pattern::select(&[pattern], profile));
        let profile =
            selected.and_then(|selected| filter(profile, &selected)).map_err(Error::new)?;
        let loaded = Loaded { profile: profile.sorted(), name: name.clone(), ..self.loaded };
        Ok(Self { loaded, render: self.render.clone(), warnings: self.warnings.clone() })
    }

    /// What changed from this profile to `new`, the largest change of self cost first.
    ///
    /// Functions are matched as by `pconv diff`: across shifted lines, checkouts and addresses.
    pub fn compare(&self, new: &Self) -> Result<Vec<Change>> {
        let options =
            pconv_diff::Options { event: Some(self.event().to_owned()), ..Default::default() };
        let [base, new] = [self, new].map(|side| std::slice::from_ref(&side.loaded.profile));
        let comparison = Comparison::new(base, new, &options).map_err(Error::new)?;
        let changes = comparison.changes().iter().enumerate();
        let changed = changes.filter(|(_, change)| change.status != Status::Same);
        Ok(changed.map(|(index, _)| Change::of(&comparison, index)).collect())
    }

    /// Writes the profile in a format.
    pub fn write(&self, format: Format, out: impl Write) -> Result<()> {
        let (messages, mut out) = (Messages::default(), BufWriter::new(out));
        // A target with no path would be taken for the terminal, and fitted to its width.
        let target = Target::new(Some(Path::new("")), format.as_output(), &messages);
        let subject = Subject::new(&self.loaded, &self.render, &messages);
        render::write(&subject, &target, &mut out).map_err(Error::new)?;
        out.flush().map_err(Error::new)
    }

    /// Writes a file, whole or not at all, in the format that its ending names, as `-o` does.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let messages = Messages::default();
        let subject = Subject::new(&self.loaded, &self.render, &messages);
        let args = defaults::<OutputArgs>().map_err(Error::new)?.with_path(path.as_ref().into());
        let outputs = args.plan(OutputFormat::ALL, &[], &messages).map_err(Error::new)?;
        outputs.write(|target, out| render::write(&subject, target, out)).map_err(Error::new)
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
