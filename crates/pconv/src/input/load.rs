//! The one loader: reads inputs, adds them up or keeps them apart as runs, and transforms them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use pconv_model::{Keep, Merger, Profile, Selection, base_name};
use pconv_parse::{Context, Source};
use rayon::prelude::*;

use super::inputs;
use super::loaded::counted_calls;
use super::opener::{is_stdin, name_of};
use super::options::ReadOptions;
use super::resolver::FileResolver;
use super::runs::files_of;
use super::script_files::LocalScripts;
use super::warnings::merged;
use crate::error::{ErrorKind, failure};
use crate::idle::Versions;
use crate::needs::Needs;
use crate::session::Session;
use crate::transform::{self, PatternCheck, Transform};

/// How many runs of a comparison or a trend are read at once, and so are in memory whole.
const RUNS_AT_ONCE: usize = 4;

const NO_SAMPLES: &str = "no samples; profile a longer run, or check the command that wrote it";

#[derive(Clone)]
pub(crate) struct Loader<'a> {
    options: &'a ReadOptions,
    transforms: Vec<Transform>,
    /// What the outputs and the transforms need together.
    needs: Needs,
    selection: &'a Selection,
    /// It has the messages of this loading alone.
    pub(crate) session: Session,
}

/// The runs of one side of a comparison, or of a trend, and what is selected in each.
pub(crate) struct Side {
    files: Vec<PathBuf>,
    selection: Selection,
}

impl Side {
    /// A folder among `paths` stands for its files.
    pub(crate) fn of(
        paths: impl IntoIterator<Item: AsRef<Path>>,
        selection: Selection,
        session: &Session,
    ) -> Result<Self> {
        let mut files = Vec::new();
        for path in paths {
            files.extend(files_of(path.as_ref(), session)?);
        }
        Ok(Self { files, selection })
    }
}

/// A run that was read and transformed by itself.
pub(crate) struct Run {
    pub(crate) side: usize,
    pub(crate) path: PathBuf,
    pub(crate) name: String,
    pub(crate) profile: Profile,
}

/// The sum of some of the inputs.
#[derive(Default)]
struct Part {
    sum: Option<Profile>,
    runs: usize,
    /// Kept until all threads are done, so that they are said in the order of the inputs.
    warnings: Vec<String>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(options: &'a ReadOptions, needs: Needs) -> Self {
        let transforms = options.transforms();
        let mut needs = transforms.iter().map(Transform::needs).fold(needs, Needs::and);
        needs.without_idle &= !options.keep_idle;
        let session = options.session.as_ref().map_or_else(Session::new, Session::fork);
        Self { options, transforms, needs, selection: &options.selection, session }
    }

    /// Reads, adds up and transforms the inputs.
    pub(crate) fn transformed_sum(&self, paths: &[PathBuf]) -> Result<Versions> {
        self.transform_whole(self.sum(paths)?)
    }

    /// Reads and adds up the inputs, for [`transform_versions`](Self::transform_versions).
    pub(crate) fn checked_sum(&self, paths: &[PathBuf]) -> Result<Profile> {
        self.checked(self.sum(paths)?)
    }

    /// Reads and transforms bytes that have no path.
    pub(crate) fn transformed_source(&self, source: Source<'_>) -> Result<Versions> {
        let mut context = self.context(None);
        let profile = self.parse("the input", source, &mut context)?;
        self.session.warn_all(context.into_warnings());
        self.transform_whole(profile.ok_or_else(|| failure(ErrorKind::NoSamples, NO_SAMPLES))?)
    }

    /// Hands the runs that have samples to `consume`. They are read a few at a time, as it asks for
    /// them. Each side must have such a run.
    pub(crate) fn stream_runs<T>(
        &self,
        sides: &[Side],
        consume: impl FnOnce(&mut dyn Iterator<Item = Run>) -> Result<T>,
    ) -> Result<T> {
        // The sides take turns, since the first few runs decide which event is compared.
        let mut queue = Vec::new();
        for turn in 0..sides.iter().map(|side| side.files.len()).max().unwrap_or(0) {
            for (index, side) in sides.iter().enumerate() {
                queue.extend(side.files.get(turn).map(|path| (index, path.as_path())));
            }
        }
        let paths: Vec<PathBuf> = queue.iter().map(|&(_, path)| path.to_owned()).collect();

        let reading = self.session.start_reading(&paths);
        let mut patterns = PatternCheck::new(&self.transforms);
        let mut warnings = Vec::new();
        let mut has_samples = Vec::with_capacity(queue.len());
        let mut failure = None;
        let batches = queue.chunks(RUNS_AT_ONCE).map_while(|batch| {
            let runs = self.load_batch(batch, sides, &mut patterns, &mut warnings);
            let runs = runs.map_err(|error| failure = Some(error)).ok()?;
            has_samples.extend(runs.iter().map(Option::is_some));
            Some(runs)
        });
        let result = consume(&mut batches.flatten().flatten());
        drop(reading);
        self.session.warn_all(merged(warnings));
        if let Some(error) = failure {
            return Err(error);
        }
        if has_samples.len() < queue.len() {
            return result;
        }

        patterns.finish()?;
        let runs = || queue.iter().zip(&has_samples);
        for (&(side, path), _) in runs().filter(|&(_, &has_samples)| !has_samples) {
            if !runs().any(|(other, &has_samples)| other.0 == side && has_samples) {
                return Err(no_samples(path));
            }
            self.session.warn(left_out(path));
        }
        result
    }

    /// Reads a run that [`stream_runs`](Self::stream_runs) gave before, and warns of nothing again.
    pub(crate) fn run_again(&self, path: &Path) -> Result<Profile> {
        let run =
            self.read(&[path.to_owned()], &mut Vec::new())?.ok_or_else(|| no_samples(path))?;
        self.transform_run(self.demangle(run)?).context(name_of(path))
    }

    /// For each side and file of `batch`, its run, or `None` if it has no samples.
    fn load_batch(
        &self,
        batch: &[(usize, &Path)],
        sides: &[Side],
        patterns: &mut PatternCheck<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Option<Run>>> {
        let read = |&(side, path): &(usize, &Path)| {
            let mut warnings = Vec::new();
            let selection = &sides[side].selection;
            let loader = Loader { selection, ..self.clone() };
            let run = loader.read(&[path.to_owned()], &mut warnings)?;
            let Some(run) = run else { return Ok((None, warnings)) };
            let name = name_of(path);
            selection.check_matches(&[&run]).context(name.clone())?;
            let profile = self.demangle(run).context(name.clone())?;
            Ok((Some(Run { side, path: path.to_owned(), name, profile }), warnings))
        };
        let results: Vec<Result<_>> = batch.par_iter().map(read).collect();
        let mut runs = Vec::new();
        for result in results {
            let (run, of_run) = result?;
            warnings.extend(of_run);
            if let Some(run) = &run {
                patterns.look_in(&run.profile);
            }
            runs.push(run);
        }

        let finish = |run: Run| {
            let profile = self.transform_run(run.profile).context(run.name.clone())?;
            Ok(Run { profile, ..run })
        };
        // Collected first, so that the error is that of the first input and not the quickest.
        let results: Vec<Result<_>> =
            runs.into_par_iter().map(|run| run.map(finish).transpose()).collect();
        results.into_iter().collect()
    }

    /// The sum of the inputs. It is an error if none has samples.
    fn sum(&self, paths: &[PathBuf]) -> Result<Profile> {
        let inputs = inputs::group(paths, &self.session);
        let reading = self.session.start_reading(&inputs.concat());
        // Sums are exact, so how the inputs are shared among threads does not show in the result.
        let parts: Vec<Result<Part>> = if inputs.len() == 1 {
            vec![self.sum_in_order(&inputs, true)]
        } else {
            let share = inputs.len().div_ceil(rayon::current_num_threads()).max(1);
            // A sum has no times.
            let mut loader = self.clone();
            loader.needs.samples = self.needs.samples.min(Keep::Tags);
            inputs.par_chunks(share).map(|inputs| loader.sum_in_order(inputs, false)).collect()
        };
        drop(reading);

        let mut merger = Merger::default();
        let mut runs = 0;
        let read = parts.iter().map_while(|part| part.as_ref().ok());
        self.session.warn_all(merged(read.flat_map(|part| part.warnings.clone()).collect()));
        for part in parts {
            let part = part?;
            if let Some(sum) = part.sum {
                merger.add(sum)?;
            }
            runs += part.runs;
        }
        let mut warnings = Vec::new();
        let Some(sum) = merger.finish(&mut warnings)? else {
            return Err(failure(
                ErrorKind::NoSamples,
                "no samples in any input; profile a longer run",
            ));
        };
        self.session.warn_all(warnings);
        Ok(if self.options.mean { sum.mean(runs) } else { sum })
    }

    fn sum_in_order(&self, inputs: &[Vec<PathBuf>], is_only_input: bool) -> Result<Part> {
        let mut part = Part::default();
        let mut merger = Merger::default();
        for input in inputs {
            let path = &input[0];
            match self.read(input, &mut part.warnings)? {
                Some(profile) => {
                    merger.add(profile).with_context(|| name_of(path))?;
                    part.runs += 1;
                }
                None if is_only_input => return Err(no_samples(path)),
                None => part.warnings.push(left_out(path)),
            }
        }
        part.sum = merger.finish(&mut part.warnings)?;
        Ok(part)
    }

    fn context(&self, path: Option<&Path>) -> Context {
        let mut context = Context::new(self.options.for_reader(self.needs));
        context.resolver = Some(Box::new(FileResolver::new(path, self.session.clone())));
        if !self.options.ignores_source_maps {
            let folders = &self.options.source_map_folders;
            let files = LocalScripts::new(path, folders, self.session.clone());
            context.script_files = Some(Box::new(files));
        }
        context.selection = self.selection.clone();
        context.keep = self.needs.samples;
        context
    }

    /// Reads one input. `None` if it has no samples. Errors and warnings name it.
    fn read(&self, input: &[PathBuf], warnings: &mut Vec<String>) -> Result<Option<Profile>> {
        let path = input[0].as_path();
        let name = name_of(path);
        if input.len() > 1 || path.is_dir() {
            let lenient = self.options.lenient;
            let profile = inputs::read_together(input, lenient, &self.session, warnings)?;
            return self.prepare(profile).map(Some).context(name);
        }
        let mut context = self.context((!is_stdin(path)).then_some(path));
        let profile = self
            .session
            .opener
            .open(path)
            .and_then(|source| self.parse(&name, source, &mut context));
        warnings.extend(context.into_warnings().iter().map(|text| format!("{name}: {text}")));
        profile.context(name)
    }

    fn parse(
        &self,
        name: &str,
        source: Source<'_>,
        context: &mut Context,
    ) -> Result<Option<Profile>> {
        if let Some(folder) = self.options.source_map_folders.iter().find(|it| !it.is_dir()) {
            let folder = folder.display();
            let cause = format!("--source-maps {folder}: not a folder; name the one with the maps");
            return Err(failure(ErrorKind::InvalidArgument, cause));
        }
        let Some(profile) = inputs::read_source(name, source, self.options.format, context)? else {
            return Ok(None);
        };
        if let Ok(event) = profile.find_event(self.options.event.as_deref()) {
            context.warn_of_few_samples(&profile, event);
        }
        // An input in which the selection matched nothing is kept, so that the error can list the
        // threads and labels that it does have.
        let has_unselected = !self.selection.is_all() && profile.samples().is_some();
        if profile.is_empty() && !has_unselected {
            Ok(None)
        } else {
            self.prepare(profile).map(Some)
        }
    }

    /// What is done to each input before merging, so that runs from different folders add up.
    fn prepare(&self, profile: Profile) -> Result<Profile> {
        self.selection.check_input(&profile)?;
        let options = self.options;
        let mut profile =
            profile.separated(options.separate_recursion, options.separate_callers)?;
        if !options.path_rules.is_empty() {
            profile = profile.with_paths_mapped(&options.path_rules)?;
        }
        if options.normalize {
            // A mangled Rust name has its hash inside it.
            profile = profile.demangled()?.normalized()?;
        }
        Ok(profile)
    }

    fn demangle(&self, profile: Profile) -> Result<Profile> {
        Ok(if self.options.keep_mangled { profile } else { profile.demangled()? })
    }

    fn checked(&self, sum: Profile) -> Result<Profile> {
        self.selection.check_matches(&[&sum])?;
        self.demangle(sum)
    }

    /// Refuses a pattern of the transforms that matches nothing in the sum of the inputs.
    pub(crate) fn check_patterns(&self, sum: &Profile) -> Result<()> {
        if self.selection.is_all() {
            transform::check_patterns(&self.transforms, sum)
        } else {
            transform::check_patterns_in_part(&self.transforms, sum, &self.session)
        }
    }

    fn transform_whole(&self, sum: Profile) -> Result<Versions> {
        let sum = self.checked(sum)?;
        self.check_patterns(&sum)?;
        self.transform(sum)
    }

    fn transform_run(&self, run: Profile) -> Result<Profile> {
        if transform::is_out_of_focus(&self.transforms, &run) {
            // It stays a run, in which what is in focus cost nothing.
            let run = self.count_calls_if_asked(run)?;
            return Ok(run.focused(&vec![false; run.symbols().function_count()])?);
        }
        let busy = self.transform(run)?.busy;
        self.count_calls_if_asked(Arc::unwrap_or_clone(busy))
    }

    fn transform(&self, whole: Profile) -> Result<Versions> {
        let busy = self.without_idle(&whole)?;
        self.transform_versions(whole, busy)
    }

    /// The profile with its idle time set aside, if it has any and an output wants that.
    pub(crate) fn without_idle(&self, whole: &Profile) -> Result<Option<Profile>> {
        Ok(if self.needs.without_idle { whole.without_idle()? } else { None })
    }

    /// Transforms a profile, and the same [without idle time](Self::without_idle).
    pub(crate) fn transform_versions(
        &self,
        whole: Profile,
        busy: Option<Profile>,
    ) -> Result<Versions> {
        Versions::transformed(whole, busy, &self.transforms, |profile| {
            let mut profile = transform::apply(&self.transforms, profile, &self.session)?;
            if self.options.normalize {
                profile = profile.with_labels_only()?;
            }
            Ok(if self.needs.order { profile.sorted() } else { profile })
        })
    }

    fn count_calls_if_asked(&self, run: Profile) -> Result<Profile> {
        Ok(counted_calls(&run, self.options.event.as_deref())?.unwrap_or(run))
    }
}

/// What captions call the sum of some inputs.
pub(crate) fn name_of_sum(paths: &[PathBuf]) -> String {
    let first = paths.first().map(|path| name_of(path)).unwrap_or_default();
    match paths.len() {
        0 | 1 => base_name(&first).to_owned(),
        count => format!("{} and {} more", base_name(&first), count - 1),
    }
}

fn no_samples(path: &Path) -> anyhow::Error {
    failure(ErrorKind::NoSamples, NO_SAMPLES).context(name_of(path))
}

fn left_out(path: &Path) -> String {
    format!("{}: no samples; it is left out", name_of(path))
}
