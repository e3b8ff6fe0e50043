//! What is kept of many runs: their figures, with functions numbered alike and costs in one unit.

mod events;
mod history;
pub(crate) mod intake;
mod packages;
mod roster;
mod series;
mod side;

use pconv_model::{Event, Label, Profile, Remark};

pub(crate) use self::packages::packages;
pub(crate) use self::series::{Series, joined};
pub(crate) use self::side::Side;
use crate::matching::Kinship;
use crate::suite::values_of;
use crate::{Error, Sides, Suite, Version};

/// The runs of a base and a new version, ready to be compared.
pub struct Runs {
    pub(crate) sides: Sides<Side>,
    pub(crate) event: Event,
    pub(crate) warnings: Vec<String>,
    pub(crate) suite: Option<Suite>,
    pub(crate) health: Vec<Remark>,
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
        // Which tests both sides ran is only known after the last run, so a suite's runs are all held.
        let mut runs = runs.peekable();
        let mut held = Vec::new();
        if runs.peek().is_some_and(|(_, run)| values_of(run, Label::TEST).next().is_some()) {
            held.extend(&mut runs);
        }
        let mut suite = Suite::of(&held);
        if let Some(suite) = &suite {
            let shared = |(version, run)| Ok((version, suite.shared_part(run)?));
            held = held.into_iter().map(shared).collect::<Result<_, Error>>()?;
        }

        let mut sides = Sides::<Side>::default();
        let notes = intake::take(held.into_iter().chain(runs), event, |version, mut run| {
            if let Some(suite) = &mut suite {
                suite.add_run(version, &run.profile, run.column);
            }
            run.profile.forget_rows();
            sides.of_mut(version).add(run, kinship)
        })?;
        let event = joined(sides.base.series.events().chain(sides.new.series.events()))?;
        sides.base.finish(&event)?;
        sides.new.finish(&event)?;
        if let Some(suite) = &mut suite {
            suite.convert(sides.as_ref().map(|side| side.series.events().collect()), &event);
        }
        Ok(Self { sides, event, warnings: notes.warnings, health: notes.health, suite })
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
