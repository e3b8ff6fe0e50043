//! Source lines with their costs.

use std::path::{Path, PathBuf};

use anyhow::bail;
use pconv_model::{Figures, Pattern};
use pconv_report::short_files_warning;
use pconv_report::words::listed;

use crate::api::figures::AnnotationFigures;
use crate::api::profile::Profile;
use crate::api::report::{Report, TABLE_FORMATS, figures_of};
use crate::error::{Error, Result, pattern};
use crate::format::Format;
use crate::idle::Purpose;
use crate::input::loaded::Loaded;
use crate::input::source_files::SourceFiles;
use crate::needs::Needs;
use crate::output::plan::Outputs;
use crate::session::Session;

const WHERE_LINES_ARE: &str = "record with `pconv run -- COMMAND`, or pass perf's own perf.data; \
     native code must be built with -g or `debug = true`";
const HOW_TO_GET_LINES: &str = "build native code with debug information (-g), and minify \
     JavaScript with short lines (esbuild --line-limit=1)";
/// How many files a note names.
const NAMED_FILES: usize = 3;

/// Which source to show. The default is that of `pconv annotate` with no flags.
#[derive(Clone, Debug)]
pub struct AnnotateOptions {
    patterns: Vec<Pattern>,
    source_roots: Vec<PathBuf>,
    limit: usize,
    context: u32,
}

impl Default for AnnotateOptions {
    fn default() -> Self {
        Self {
            patterns: Vec::new(),
            source_roots: Vec::new(),
            limit: Self::USUAL_LIMIT,
            context: Self::USUAL_CONTEXT,
        }
    }
}

impl AnnotateOptions {
    /// How many functions are shown, unless [`limit`](Self::limit) is set.
    pub const USUAL_LIMIT: usize = 20;
    /// The default of [`context`](Self::context).
    pub const USUAL_CONTEXT: u32 = 2;

    /// The options of the command with no flags.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows only the functions that match. It may be repeated.
    pub fn filter(mut self, glob: &str) -> Result<Self> {
        self.patterns.push(pattern(glob)?);
        Ok(self)
    }

    /// Looks for source files under a folder, before their recorded paths. It may be repeated.
    pub fn source_root(mut self, folder: impl AsRef<Path>) -> Self {
        self.source_roots.push(folder.as_ref().to_owned());
        self
    }

    /// Shows only the first functions. `usize::MAX` shows all.
    pub fn limit(mut self, functions: usize) -> Self {
        self.limit = functions;
        self
    }

    /// How many lines to show before and after each line with a cost.
    pub fn context(mut self, lines: u32) -> Self {
        self.context = lines;
        self
    }
}

/// The source lines of the hottest functions with their costs, as `pconv annotate` gives them.
#[derive(Clone, Debug)]
pub struct Annotation<'a> {
    profile: &'a Profile,
    options: AnnotateOptions,
}

impl Profile {
    /// Costs by source line. The files are read when it is written or asked for its figures.
    pub fn annotate(&self, options: &AnnotateOptions) -> Annotation<'_> {
        Annotation { profile: self, options: options.clone() }
    }
}

impl Annotation<'_> {
    /// Its formats, the default first.
    pub const FORMATS: &'static [Format] = TABLE_FORMATS;
    /// What it needs of a profile.
    pub const NEEDS: Needs = Purpose::Report.needing(Needs::STACKS_AND_LINES);

    /// Its figures.
    pub fn figures(&self) -> Result<AnnotationFigures> {
        figures_of(self)
    }
}

impl Report for Annotation<'_> {
    fn formats(&self) -> &'static [Format] {
        Self::FORMATS
    }

    fn write_to(&self, outputs: &Outputs<'_>) -> Result<()> {
        let AnnotateOptions { patterns, source_roots, limit, context } = &self.options;
        let Loaded { profile, event, name, .. } = self.profile.loaded_for(Purpose::Report);
        let files = SourceFiles::anywhere(source_roots).map_err(Error::new)?.of(profile.symbols());
        let figures = Figures::new(profile, *event);
        outputs.write(|target, out| {
            let mut annotation = pconv_report::annotate::Annotation::new(&figures, name, *context)?;
            if annotation.is_empty() {
                bail!("{name} has no costs by line; {WHERE_LINES_ARE}");
            }
            if !patterns.is_empty() {
                annotation.select(&Pattern::select(patterns, profile)?);
                if annotation.is_empty() {
                    bail!("no matching function has costs by line; {HOW_TO_GET_LINES}");
                }
            }
            annotation.truncate(*limit);
            if let Some(name) = annotation.first_without_lines() {
                outputs.session.note(format!("{name} has no costs by line; {HOW_TO_GET_LINES}"));
            }
            read_sources(&mut annotation, &files, outputs.session);
            target.write_report(&annotation, out)
        })
    }
}

/// Reads each file once, and says which ones are missing or out of date.
fn read_sources(
    annotation: &mut pconv_report::annotate::Annotation<'_>,
    files: &SourceFiles,
    session: &Session,
) {
    let mut missing = Vec::new();
    let mut short = Vec::new();
    let named_files = annotation.files();
    if named_files.is_empty() {
        session.note("the profile names no source files, so only line numbers are shown");
    }
    for (file, last_line) in named_files {
        match files.read(file, session) {
            Ok(source) if annotation.is_contradicted_by(file, &source) => {
                missing.push(format!("{file} (its text does not fit the profile)"));
            }
            Ok(source) => {
                if source.ends_before(last_line) {
                    short.push(source.path.clone());
                }
                annotation.add_source(file, source);
            }
            Err(cause) => missing.push(format!("{file} ({cause})")),
        }
    }
    if !missing.is_empty() {
        session.note(format!(
            "only line numbers are shown for {}; --source-root DIR says where sources are",
            listed(missing.iter().map(String::as_str), NAMED_FILES)
        ));
    }
    session.warn_all(short_files_warning(&short));
}
