//! How to load profiles.

use pconv_model::{PathRule, Selection};
use pconv_parse::Format;

use crate::transform::Transform;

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
    pub(crate) path_rules: Vec<PathRule>,
    pub(crate) normalize: bool,
    /// Average several inputs rather than add them up.
    pub(crate) mean: bool,
    /// Which samples of each input count.
    pub(crate) selection: Selection,
    /// What is done to the sum of the inputs, or to each run.
    pub(crate) transforms: Vec<Transform>,
}

/// How much of a profile the outputs use. Less is quicker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// Figures by function, with ids in no particular order.
    Totals,
    /// Also a [sorted](pconv_model::Profile::sorted) profile.
    Functions,
    /// Also executing lines.
    Everything,
}

impl ReadOptions {
    /// Whether any function is to be filtered, which only a profile has.
    pub(crate) fn has_filters(&self) -> bool {
        self.transforms.iter().any(Transform::is_filter) || !self.selection.is_all()
    }

    /// Whether costs are added up by anything but the function.
    pub(crate) fn has_groups(&self) -> bool {
        self.transforms.iter().any(|transform| {
            matches!(transform, Transform::GroupBy(_) | Transform::GroupByLabel(_))
        })
    }

    /// What a reader is asked for.
    pub(crate) fn for_reader(&self, detail: Detail, needs_stacks: bool) -> pconv_parse::Options {
        let needs_lines = self.transforms.iter().any(Transform::needs_lines);
        pconv_parse::Options {
            lenient: self.lenient,
            keep_threads: self.keep_threads,
            keep_mangled: self.keep_mangled,
            functions_only: detail < Detail::Everything && !needs_lines && !self.separate_callers,
            without_stacks: !needs_stacks && !self.transforms.iter().any(Transform::needs_stacks),
        }
    }
}
