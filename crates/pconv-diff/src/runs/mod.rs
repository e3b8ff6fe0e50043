//! What is kept of many runs: their figures, with functions numbered alike and costs in one unit.

mod events;
mod history;
pub(crate) mod intake;
mod packages;
mod roster;
mod series;
mod side;

use pconv_model::{Event, Profile};

pub(crate) use self::packages::packages;
pub(crate) use self::series::{Series, joined};
pub(crate) use self::side::Side;
use crate::matching::Kinship;
use crate::{Error, Sides};

/// The runs of a base and a new version, ready to be compared.
pub struct Runs {
    pub(crate) sides: Sides<Side>,
    pub(crate) event: Event,
    pub(crate) warnings: Vec<String>,
}

/// Which side a run belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// Before the change.
    Base,
    /// After it.
    New,
}

impl Runs {
    /// Keeps the event of that name, or the first base run's default.
    pub fn new(
        base: impl IntoIterator<Item = Profile>,
        new: impl IntoIterator<Item = Profile>,
        event: Option<&str>,
    ) -> Result<Self, Error> {
        Self::of_stream(in_turns(base, new), event)
    }

    /// The same for the runs before and after a place in a history, each of which may be of another
    /// version.
    pub fn of_history(
        base: Vec<Profile>,
        new: Vec<Profile>,
        event: Option<&str>,
    ) -> Result<Self, Error> {
        Self::take(in_turns(base, new), event, Kinship::Revision)
    }

    /// Like [`new`](Self::new), for runs that are read as they are asked for. Only a few are held
    /// at a time. The first few decide the event, so both sides should be among them.
    pub fn of_stream(
        runs: impl Iterator<Item = (Version, Profile)>,
        event: Option<&str>,
    ) -> Result<Self, Error> {
        Self::take(runs, event, Kinship::Repeat)
    }

    fn take(
        runs: impl Iterator<Item = (Version, Profile)>,
        event: Option<&str>,
        kinship: Kinship,
    ) -> Result<Self, Error> {
        let mut sides = Sides::<Side>::default();
        let warnings = intake::take(runs, event, |version, run| match version {
            Version::Base => sides.base.add(run, kinship),
            Version::New => sides.new.add(run, kinship),
        })?;
        let event = joined(sides.base.series.events().chain(sides.new.series.events()))?;
        sides.base.finish(&event)?;
        sides.new.finish(&event)?;
        Ok(Self { sides, event, warnings })
    }
}

/// The runs of both sides, with the first of each in front.
fn in_turns(
    base: impl IntoIterator<Item = Profile>,
    new: impl IntoIterator<Item = Profile>,
) -> impl Iterator<Item = (Version, Profile)> {
    let mut base = base.into_iter().map(|run| (Version::Base, run));
    let mut new = new.into_iter().map(|run| (Version::New, run));
    let firsts = base.next().into_iter().chain(new.next());
    firsts.chain(base).chain(new)
}
