//! How to load profiles.

use std::path::PathBuf;

use pconv_model::{PathRule, Pattern, Selection};
use pconv_parse::Format;

use crate::needs::Needs;
use crate::session::Session;
use crate::transform::{Filter, Transform};

/// How to read profiles. The default is the command's with no flags.
///
/// ```no_run
/// let profile = pconv::ReadOptions::new().lenient(true).event("calls").open("cut.pstats")?;
/// # Ok::<(), pconv::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// With `None`, it is found from the content.
    pub(crate) format: Option<&'static Format>,
    /// With `None`, the format's own default.
    pub(crate) event: Option<String>,
    pub(crate) lenient: bool,
    pub(crate) keep_threads: bool,
    pub(crate) separate_recursion: bool,
    pub(crate) separate_callers: bool,
    pub(crate) keep_mangled: bool,
    pub(crate) source_map_folders: Vec<PathBuf>,
    pub(crate) ignores_source_maps: bool,
    pub(crate) path_rules: Vec<PathRule>,
    pub(crate) normalize: bool,
    /// Average several inputs rather than add them up.
    pub(crate) mean: bool,
    /// Which samples of each input count.
    pub(crate) selection: Selection,
    pub(crate) own: Vec<Pattern>,
    pub(crate) library: Vec<Pattern>,
    pub(crate) focus: Vec<Pattern>,
    pub(crate) ignore: Vec<Pattern>,
    pub(crate) hide: Vec<Pattern>,
    pub(crate) mine: bool,
    pub(crate) grouping: Option<Transform>,
    pub(crate) keep_idle: bool,
    pub(crate) needs: Needs,
    pub(crate) session: Option<Session>,
}

impl ReadOptions {
    /// Whether functions or samples are filtered. A run record must then be read as a profile.
    pub fn has_filters(&self) -> bool {
        self.transforms().iter().any(Transform::is_filter) || !self.selection.is_all()
    }

    /// What is done to the sum of the inputs, or to each run: the filters in a fixed order, in
    /// whichever order they were given, and then the grouping.
    pub(crate) fn transforms(&self) -> Vec<Transform> {
        let mut transforms = Vec::new();
        if !(self.own.is_empty() && self.library.is_empty()) {
            transforms
                .push(Transform::Origins { own: self.own.clone(), library: self.library.clone() });
        }
        let filters = [
            (Filter::Focus, &self.focus),
            (Filter::Ignore, &self.ignore),
            (Filter::Hide, &self.hide),
        ];
        for (filter, patterns) in filters {
            if !patterns.is_empty() {
                transforms.push(Transform::Filter(filter, patterns.clone()));
            }
        }
        if self.mine {
            transforms.push(Transform::Mine);
        }
        transforms.extend(self.grouping.clone());
        transforms
    }

    /// What a reader is asked for.
    pub(crate) fn for_reader(&self, needs: Needs) -> pconv_parse::Options {
        pconv_parse::Options {
            lenient: self.lenient,
            keep_threads: self.keep_threads,
            keep_mangled: self.keep_mangled,
            functions_only: !needs.lines && !self.separate_callers,
            without_stacks: !needs.stacks,
        }
    }
}
