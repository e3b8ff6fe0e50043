//! What can go wrong in comparing profiles.

/// A failure to compare profiles.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A failure of the model, such as an unknown event.
    #[error(transparent)]
    Model(#[from] pconv_model::Error),
    /// One side has no profile.
    #[error("there is no run to compare")]
    NoRuns,
    /// Two runs measure different things.
    #[error(
        "unlike {what}: {first} cannot be compared with {second}; record both in the same way, or choose an event that both have with --event"
    )]
    Unlike {
        /// What differs: "units", or "events" where the units are alike.
        what: &'static str,
        /// The event of one run.
        first: String,
        /// The events of another.
        second: String,
    },
    /// A budget is malformed, or does not fit the profile.
    #[error("{0}")]
    Budget(String),
}
