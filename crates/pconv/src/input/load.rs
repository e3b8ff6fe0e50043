//! The one loader: reads inputs, adds them up or keeps them apart as runs, and transforms them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use pconv_model::{Keep, Merger, Profile, Selection, base_name};
use pconv_parse::{Context, Source};
use rayon::prelude::*;

use super::inputs;
use super::loaded::{Loaded, choose_event, counted_calls};
use super::opener::{Opener, is_stdin, name_of};
use super::options::{Detail, ReadOptions};
use super::resolver::FileResolver;
use crate::error::{ErrorKind, failure};
use crate::host::{Host, Reading};
use crate::transform::{self, PatternCheck, Transform};

/// How many runs of a comparison or a trend are read at once, and so are in memory whole.
const RUNS_AT_ONCE: usize = 4;

const NO_SAMPLES: &str = "no samples; profile a longer run, or check the command that wrote it";

#[derive(Clone, Copy)]
pub(crate) struct Loader<'r, 'a> {
    options: &'r ReadOptions,
    detail: Detail,
    needs_stacks: bool,
    keep: Keep,
    selection: &'r Selection,
    /// By run, what is selected in it, where the runs differ in that.
    selections: &'r [&'r Selection],
    opener: &'r Opener<'a>,
    host: &'a dyn Host,
}

/// The sum of some of the inputs.
#[derive(Default)]
struct Part {
    sum: Option<Profile>,
    runs: usize,
    /// Kept until all threads are done, so that they are said in the order of the inputs.
    warnings: Vec<String>,
}

impl<'r, 'a> Loader<'r, 'a> {
    pub(crate) fn new(options: &'r ReadOptions, detail: Detail, opener: &'r Opener<'a>) -> Self {
        let needs_tags = options.transforms.iter().any(Transform::needs_tags);
        let keep = if needs_tags { Keep::Tags } else { Keep::Sums };
        let selection = &options.selection;
        Self {
            options,
            detail,
            needs_stacks: true,
            keep,
            selection,
            selections: &[],
            opener,
            host: opener.host,
        }
    }

    /// Keeps as much of single samples as the outputs use.
    pub(crate) fn keeping(self, keep: Keep) -> Self {
        Self { keep: self.keep.max(keep), ..self }
    }

    /// Gives each input of [`stream_runs`](Self::stream_runs) a selection of its own.
    pub(crate) fn selecting(self, selections: &'r [&'r Selection]) -> Self {
        Self { selections, ..self }
    }

    /// Says whether any output needs stacks. If none does, and no transform, readers of call graphs
    /// skip what would make their stacks exact or better: Xdebug's order and Valgrind's callers.
    pub(crate) fn needing_stacks(self, needs_stacks: bool) -> Self {
        Self { needs_stacks, ..self }
    }

    /// Reads, adds up and transforms the inputs.
    pub(crate) fn load(&self, paths: &[PathBuf]) -> Result<Loaded> {
        let profile = Arc::new(self.transformed_sum(paths)?);
        choose_event(profile, self.options.event.as_deref(), name_of_sum(paths), self.host)
    }

    /// The same, before an event is chosen.
    pub(crate) fn transformed_sum(&self, paths: &[PathBuf]) -> Result<Profile> {
        self.transform_whole(self.sum(paths)?)
    }

    /// Like [`transformed_sum`](Self::transformed_sum), for bytes that have no path.
    pub(crate) fn transformed_source(&self, source: Source<'_>) -> Result<Profile> {
        let mut context = self.context(None);
        let profile = self.parse("the input", source, &mut context)?;
        self.warn_all(context.into_warnings());
        self.transform_whole(profile.ok_or_else(|| failure(ErrorKind::NoSamples, NO_SAMPLES))?)
    }

    /// Reads and transforms each input by itself, and hands those with samples to `consume`, each
    /// with its index. They are read a few at a time, as `consume` asks for them.
    ///
    /// Each of `groups`, a test of the index, must have a run with samples.
    pub(crate) fn stream_runs<T>(
        &self,
        paths: &[PathBuf],
        groups: &[&dyn Fn(usize) -> bool],
        consume: impl FnOnce(&mut dyn Iterator<Item = (usize, Profile)>) -> Result<T>,
    ) -> Result<T> {
        let reading = Reading::start(paths, self.host);
        let mut patterns = PatternCheck::new(&self.options.transforms);
        let mut warnings = Vec::new();
        let mut has_samples = Vec::with_capacity(paths.len());
        let mut failure = None;
        let batches = paths.chunks(RUNS_AT_ONCE).map_while(|batch| {
            let runs = self.load_batch(batch, has_samples.len(), &mut patterns, &mut warnings);
            let runs = runs.map_err(|error| failure = Some(error)).ok()?;
            has_samples.extend(runs.iter().map(Option::is_some));
            Some(runs)
        });
        let mut runs = batches.flatten().enumerate().filter_map(|(index, run)| Some((index, run?)));
        let result = consume(&mut runs);
        drop(reading);
        self.warn_all(warnings);
        if let Some(error) = failure {
            return Err(error);
        }
        if has_samples.len() < paths.len() {
            return result;
        }

        patterns.finish()?;
        for is_member in groups {
            let members: Vec<usize> = (0..paths.len()).filter(|&it| is_member(it)).collect();
            let has_any = members.iter().any(|&index| has_samples[index]);
            for index in members.into_iter().filter(|&index| !has_samples[index]) {
                if !has_any {
                    return Err(no_samples(&paths[index]));
                }
                self.host.warn(left_out(&paths[index]));
            }
        }
        result
    }

    /// By input, its run, or `None` if it has no samples. `first` is the index of the first.
    fn load_batch(
        &self,
        paths: &[PathBuf],
        first: usize,
        patterns: &mut PatternCheck<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Option<Profile>>> {
        let read = |(index, path): (usize, &PathBuf)| {
            let mut warnings = Vec::new();
            let selection = self.selections.get(first + index).copied().unwrap_or(self.selection);
            let run =
                Self { selection, ..*self }.read(std::slice::from_ref(path), &mut warnings)?;
            let Some(run) = run else { return Ok((None, warnings)) };
            selection.check_matches(&[&run]).with_context(|| name_of(path))?;
            Ok((Some(self.demangle(run).with_context(|| name_of(path))?), warnings))
        };
        let results: Vec<Result<_>> = paths.par_iter().enumerate().map(read).collect();
        let mut runs = Vec::new();
        for result in results {
            let (run, of_run) = result?;
            warnings.extend(of_run);
            if let Some(run) = &run {
                patterns.look_in(run);
            }
            runs.push(run);
        }

        let finish = |(run, path): (Option<Profile>, &PathBuf)| {
            run.map(|run| self.transform_run(run)).transpose().with_context(|| name_of(path))
        };
        // Collected first, so that the error is that of the first input and not the quickest.
        let results: Vec<Result<_>> = runs.into_par_iter().zip(paths).map(finish).collect();
        results.into_iter().collect()
    }

    /// The sum of the inputs. It is an error if none has samples.
    fn sum(&self, paths: &[PathBuf]) -> Result<Profile> {
        let inputs = inputs::group(paths, self.opener);
        let reading = Reading::start(&inputs.concat(), self.host);
        // Sums are exact, so how the inputs are shared among threads does not show in the result.
        let parts: Vec<Result<Part>> = if inputs.len() == 1 {
            vec![self.sum_in_order(&inputs, true)]
        } else {
            let share = inputs.len().div_ceil(rayon::current_num_threads()).max(1);
            // A sum has no times.
            let loader = Self { keep: self.keep.min(Keep::Tags), ..*self };
            inputs.par_chunks(share).map(|inputs| loader.sum_in_order(inputs, false)).collect()
        };
        drop(reading);

        let mut merger = Merger::default();
        let mut runs = 0;
        for part in parts {
            let part = part?;
            self.warn_all(part.warnings);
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
        self.warn_all(warnings);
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
        let mut context = Context::new(self.options.for_reader(self.detail, self.needs_stacks));
        context.resolver = Some(Box::new(FileResolver::new(path)));
        context.selection = self.selection.clone();
        context.keep = self.keep;
        context
    }

    /// Reads one input. `None` if it has no samples. Errors and warnings name it.
    fn read(&self, input: &[PathBuf], warnings: &mut Vec<String>) -> Result<Option<Profile>> {
        let path = input[0].as_path();
        let name = name_of(path);
        if input.len() > 1 || path.is_dir() {
            let lenient = self.options.lenient;
            let profile = inputs::read_together(input, lenient, self.opener, warnings)?;
            return self.prepare(profile).map(Some).context(name);
        }
        let mut context = self.context((!is_stdin(path)).then_some(path));
        let profile =
            self.opener.open(path).and_then(|source| self.parse(&name, source, &mut context));
        warnings.extend(context.into_warnings().iter().map(|text| format!("{name}: {text}")));
        profile.context(name)
    }

    fn parse(
        &self,
        name: &str,
        source: Source<'_>,
        context: &mut Context,
    ) -> Result<Option<Profile>> {
        let Some(profile) = inputs::read_source(name, source, self.options.format, context)? else {
            return Ok(None);
        };
        if let Ok(event) = profile.find_event(self.options.event.as_deref()) {
            context.warn_of_few_samples(&profile, event);
        }
        // An input in which nothing was selected is kept, to say what it has instead.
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

    fn transform_whole(&self, sum: Profile) -> Result<Profile> {
        self.selection.check_matches(&[&sum])?;
        let sum = self.demangle(sum)?;
        transform::check_patterns(&self.options.transforms, &sum)?;
        self.transform(sum)
    }

    fn transform_run(&self, run: Profile) -> Result<Profile> {
        if !transform::is_out_of_focus(&self.options.transforms, &run) {
            return self.count_calls_if_asked(self.transform(run)?);
        }
        // It stays a run, in which what is in focus cost nothing.
        let run = self.count_calls_if_asked(run)?;
        Ok(run.focused(&vec![false; run.symbols().function_count()])?)
    }

    fn transform(&self, profile: Profile) -> Result<Profile> {
        let mut profile = transform::apply(&self.options.transforms, profile, self.host)?;
        if self.options.normalize {
            profile = profile.with_labels_only()?;
        }
        if profile.is_empty() {
            let advice = "no samples are left after --focus and --ignore; loosen them";
            return Err(failure(ErrorKind::NoSamples, advice));
        }
        Ok(if self.detail > Detail::Totals { profile.sorted() } else { profile })
    }

    fn count_calls_if_asked(&self, run: Profile) -> Result<Profile> {
        Ok(counted_calls(&run, self.options.event.as_deref())?.unwrap_or(run))
    }

    fn warn_all(&self, warnings: Vec<String>) {
        for warning in warnings {
            self.host.warn(warning);
        }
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
