//! The stacks of one event, for several outputs to share.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::{Body, Error, Profile};

/// One event of a profile, which is unfolded when its stacks are first asked for.
#[derive(Debug)]
pub struct Unfolding<'p> {
    pub(crate) profile: &'p Profile,
    pub(crate) event: usize,
    unfolded: OnceLock<Result<(Profile, usize), Error>>,
}

impl<'p> Unfolding<'p> {
    /// Does no work yet.
    pub fn new(profile: &'p Profile, event: usize) -> Self {
        Self { profile, event, unfolded: OnceLock::new() }
    }

    /// What [`Profile::unfolded_event`] gives.
    pub fn get(&self) -> Result<(Cow<'_, Profile>, usize), Error> {
        if matches!(self.profile.body(), Body::Stacks(_)) {
            return Ok((Cow::Borrowed(self.profile), self.event));
        }
        let unfolded = self.unfolded.get_or_init(|| {
            let (stacks, event) = self.profile.unfolded_event(self.event)?;
            Ok((stacks.into_owned(), event))
        });
        let (stacks, event) = unfolded.as_ref().map_err(Error::clone)?;
        Ok((Cow::Borrowed(stacks), *event))
    }
}
