//! A profile that is read once, and then filtered in several ways.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use pconv_model::Body;

use super::profile::Profile;
use crate::error::{Error, Result};
use crate::input::load::Loader;
use crate::input::options::ReadOptions;
use crate::needs::Needs;
use crate::session::Messages;
use crate::transform::Transform;

/// The sum of some inputs, before any filter on functions and before grouping.
///
/// [`ReadOptions::filter`] makes of it what [`ReadOptions::open_all`] would make of the files, but
/// reads nothing, and estimates the stacks of a call graph only once. `pconv serve` keeps one.
///
/// ```no_run
/// let read = pconv::ReadOptions::new();
/// let unfiltered = read.open_unfiltered(["stats.pstats"])?;
/// for name in ["parse", "render"] {
///     println!("{name}: {}", read.clone().focus(name)?.filter(&unfiltered)?.total());
/// }
/// # Ok::<(), pconv::Error>(())
/// ```
pub struct Unfiltered {
    paths: Vec<PathBuf>,
    messages: Messages,
    as_read: Sum,
    /// The same with estimated stacks, once a filter has needed them.
    with_stacks: OnceLock<Sum>,
}

#[derive(Clone)]
struct Sum {
    whole: pconv_model::Profile,
    /// The same without idle time, if there is any.
    busy: Option<pconv_model::Profile>,
}

impl ReadOptions {
    /// Reads and adds up files. The filters on functions and the grouping are not applied yet.
    pub fn open_unfiltered(
        &self,
        paths: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<Unfiltered> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        // Any filter may follow, so nothing can be left unread.
        let loader = Loader::new(self, Needs::default());
        let whole = loader.checked_sum(&paths).map_err(Error::new)?;
        let busy = loader.without_idle(&whole).map_err(Error::new)?;
        Ok(Unfiltered {
            paths,
            messages: Messages::of(&loader.session),
            as_read: Sum { whole, busy },
            with_stacks: OnceLock::new(),
        })
    }

    /// Applies the filters on functions, the grouping and the choice of event. The other options
    /// should be those with which `unfiltered` was read.
    pub fn filter(&self, unfiltered: &Unfiltered) -> Result<Profile> {
        let transforms = self.transforms();
        self.load(&unfiltered.paths, |loader| {
            unfiltered.messages.repeat_in(&loader.session);
            loader.check_patterns(&unfiltered.as_read.whole)?;
            let needs_stacks = transforms.iter().any(Transform::is_filter);
            let sum = if needs_stacks { unfiltered.with_stacks()? } else { &unfiltered.as_read };
            loader.transform_versions(sum.whole.clone(), sum.busy.clone())
        })
    }
}

impl Unfiltered {
    fn with_stacks(&self) -> anyhow::Result<&Sum> {
        if let Some(known) = self.with_stacks.get() {
            return Ok(known);
        }
        let Sum { whole, busy } = &self.as_read;
        if !(matches!(whole.body(), Body::Edges(_)) && whole.has_estimated_paths()) {
            return Ok(&self.as_read);
        }
        let busy = busy.as_ref().map(carrying_stacks).transpose()?;
        let sum = Sum { whole: carrying_stacks(whole)?, busy };
        Ok(self.with_stacks.get_or_init(|| sum))
    }
}

/// A call graph with its estimated stacks. Filters sort a profile before they estimate, so this does
/// too, and gets the same stacks.
fn carrying_stacks(graph: &pconv_model::Profile) -> anyhow::Result<pconv_model::Profile> {
    let sorted = graph.clone().sorted();
    let stacks = sorted.unfolded()?.into_owned();
    Ok(sorted.with_stacks(stacks))
}

impl fmt::Debug for Unfiltered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unfiltered").field("paths", &self.paths).finish_non_exhaustive()
    }
}
