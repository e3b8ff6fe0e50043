//! Which outputs set idle time aside, and the two versions of a profile that follow from that.

use std::sync::Arc;

use anyhow::Result;
use pconv_model::Profile;

use crate::error::{ErrorKind, failure};
use crate::format::Format;
use crate::needs::Needs;
use crate::transform::{self, Transform};

/// What a profile is used for, as far as idle time is concerned.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Purpose {
    /// The profile itself, in a format.
    Output(Format),
    /// The overview, in any format.
    Overview,
    /// A summary, tree, table, annotated source, comparison or trend.
    Report,
    /// The table of functions that is laid out as Python's.
    PythonTable,
    Budget,
}

impl Purpose {
    /// What people read sets idle time aside, since no function can be made faster to save it. What
    /// must agree with another tool, or with a limit that a user wrote down, keeps it.
    pub(crate) const fn sets_idle_aside(self) -> bool {
        use Format::*;
        match self {
            Self::Report | Self::Overview => true,
            Self::PythonTable | Self::Budget => false,
            Self::Output(Svg | Png | Flamegraph | Flamechart | Html | Text | Markdown) => true,
            Self::Output(Dot | Callgrind | Pstats | Collapsed | Pprof | Speedscope) => false,
            Self::Output(Json | Csv | Trace | Firefox) => false,
        }
    }

    /// Adds to `needs` the profile without idle time, if this purpose takes that.
    pub(crate) const fn needing(self, needs: Needs) -> Needs {
        Needs { without_idle: self.sets_idle_aside(), ..needs }
    }
}

/// A profile with and without its idle time. Most have none, and then both are the same.
#[derive(Clone)]
pub(crate) struct Versions {
    pub(crate) whole: Arc<Profile>,
    pub(crate) busy: Arc<Profile>,
}

impl Versions {
    /// Takes both versions through `apply`, which applies `transforms`. Idle time is set aside before
    /// that, since after `--mine` or `--hide` it can no longer be told from the program's own cost.
    pub(crate) fn transformed(
        whole: Profile,
        busy: Option<Profile>,
        transforms: &[Transform],
        apply: impl Fn(Profile) -> Result<Profile>,
    ) -> Result<Self> {
        let whole = Arc::new(apply(whole)?);
        if whole.is_empty() {
            let advice = if transforms.iter().any(|it| matches!(it, Transform::Filter(..))) {
                "no samples are left after --focus and --ignore; loosen them"
            } else {
                "there is no cost to group or charge; profile a longer run"
            };
            return Err(failure(ErrorKind::NoSamples, advice));
        }
        // Filters that find or leave nothing but idle time have asked for it, so then it stays.
        let busy = busy.filter(|busy| !transform::is_out_of_focus(transforms, busy));
        let busy = busy.and_then(|busy| apply(busy).ok()).filter(|busy| !busy.is_empty());
        let Some(mut busy) = busy else { return Ok(Self { busy: Arc::clone(&whole), whole }) };
        busy.count_idle_from(&whole);
        Ok(Self { whole, busy: Arc::new(busy) })
    }

    /// The version without idle time, if it differs from the whole.
    pub(crate) fn distinct_busy(&self) -> Option<&Arc<Profile>> {
        (!Arc::ptr_eq(&self.whole, &self.busy)).then_some(&self.busy)
    }
}
