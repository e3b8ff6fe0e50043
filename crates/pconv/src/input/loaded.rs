//! A profile with the event that is to be shown.

use std::sync::Arc;

use anyhow::Result;
use pconv_model::{CALLS, Event, Profile};

use crate::session::Session;

/// A profile that is ready to be written.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub(crate) profile: Arc<Profile>,
    /// The event that `--event` picks.
    pub(crate) event: usize,
    /// Whether the user named it, rather than leaving it to the format.
    pub(crate) is_event_named: bool,
    /// The inputs' name in captions, with no folder.
    pub(crate) name: String,
}

impl Loaded {
    pub(crate) fn chosen(&self) -> &Event {
        &self.profile.events()[self.event]
    }
}

/// Picks the event of that name, or else the format's default.
pub(crate) fn choose_event(
    profile: Arc<Profile>,
    wanted: Option<&str>,
    name: String,
    session: &Session,
) -> Result<Loaded> {
    let profile = match counted_calls(&profile, wanted)? {
        Some(counted) => Arc::new(counted.sorted()),
        None => profile,
    };
    let event = profile.find_event(wanted)?;
    if !profile.has_cost(event) {
        session.warn(no_cost(&profile, event));
    }
    Ok(Loaded { profile, event, is_event_named: wanted.is_some(), name })
}

fn no_cost(profile: &Profile, event: usize) -> String {
    let events = profile.events();
    let with_cost = (0..events.len()).filter(|&other| profile.has_cost(other));
    let others: Vec<&str> = with_cost.map(|other| &*events[other].name).collect();
    let way_out = match others[..] {
        [] => "profile a longer run".to_owned(),
        _ => format!("--event picks one that has cost: {}", others.join(", ")),
    };
    format!("every cost in {} is zero, so nothing is pruned; {way_out}", events[event].name)
}

/// Counts of calls are an event like any other, made when it is the one that is wanted.
pub(super) fn counted_calls(profile: &Profile, wanted: Option<&str>) -> Result<Option<Profile>> {
    let wants_calls = wanted.is_some_and(|name| name.eq_ignore_ascii_case(CALLS));
    if !wants_calls || profile.find_event(wanted).is_ok() {
        return Ok(None);
    }
    Ok(Some(profile.counting_calls()?))
}
