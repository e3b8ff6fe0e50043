//! Makes a profile from a program's own samples.

use std::fmt;

use pconv_model::{Event, Header, StacksBuilder, Unit};

use super::frame::Frame;
use super::profile::Profile;
use crate::error::{Error, ErrorKind, Result, failure, invalid_argument};
use crate::idle::Versions;
use crate::session::Session;

/// Collects stacks with their costs. Equal stacks are added up as they come.
///
/// ```
/// let mut builder = pconv::ProfileBuilder::new("wall", "milliseconds");
/// builder.add(["main", "parse"], 30.0)?;
/// builder.add(["main"], 1.5)?;
/// assert_eq!(builder.finish()?.total(), 31.5);
/// # Ok::<(), pconv::Error>(())
/// ```
pub struct ProfileBuilder {
    event: Event,
    stacks: StacksBuilder,
}

impl ProfileBuilder {
    /// Starts a profile of one event. The unit is `seconds`, `ms`, `us`, `ns`, `bytes`, `samples`,
    /// `count` or any word of your own.
    pub fn new(event: &str, unit: &str) -> Self {
        Self { event: Event::new(event, Unit::named(unit)), stacks: StacksBuilder::default() }
    }

    /// Adds a sample, with its frames outermost first. Costs keep nine decimals.
    pub fn add(&mut self, frames: impl IntoIterator<Item: Into<Frame>>, cost: f64) -> Result<()> {
        if !cost.is_finite() {
            return Err(invalid_argument(format!("a cost must be finite, and is {cost}")));
        }
        let mut locations = Vec::new();
        for frame in frames {
            let frame: Frame = frame.into();
            locations.push(self.stacks.symbols.add_frame(frame.identity(), frame.executing_line()));
        }
        let stack = self.stacks.stack(locations);
        self.stacks.add_weight(stack, 0, cost).map_err(Error::new)
    }

    /// The profile. It is an error if no sample has any cost.
    pub fn finish(self) -> Result<Profile> {
        let profile =
            self.stacks.finish(Header::new("json", vec![self.event])).map_err(Error::new)?;
        if profile.is_empty() {
            return Err(Error::new(failure(ErrorKind::NoSamples, "no samples were added")));
        }
        let whole = profile.sorted();
        let busy = whole.without_idle().map_err(Error::new)?;
        let versions = Versions::transformed(whole, busy, &[], Ok);
        versions
            .and_then(|versions| {
                Profile::new(versions, "profile".to_owned(), None, &Session::new())
            })
            .map_err(Error::new)
    }
}

impl fmt::Debug for ProfileBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProfileBuilder").field("event", &self.event).finish_non_exhaustive()
    }
}
