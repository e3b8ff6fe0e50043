//! What can go wrong in building or transforming a profile.

/// A failure of the model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A tree of callers would be too large.
    #[error("this tree has over {} rows; give fewer functions, or drop small paths with -n", crate::with_separators(*limit as u64))]
    TooManyRows {
        /// The most rows.
        limit: usize,
    },
    /// Own code was asked for, and the profile shows none.
    #[error("no function looks like your own code; name yours with --own GLOB")]
    NoOwnCode,
    /// A sum left the range of 64-bit integers.
    #[error("costs or counts overflow 64 bits; record in a coarser unit or split the profile")]
    Overflow,
    /// A stack is deeper than [`MAX_STACK_DEPTH`](crate::MAX_STACK_DEPTH).
    #[error(
        "a stack is deeper than the limit of {} frames; record with a limit on the depth",
        crate::MAX_STACK_DEPTH
    )]
    TooDeep,
    /// A call graph unfolds into too many stacks.
    #[error(
        "the call graph unfolds into more than the limit of {} stacks; write DOT, callgrind or \
         a table, with no filter",
        crate::with_separators(pconv_estimate::MAX_STACKS as u64)
    )]
    TooManyPaths,
    /// Two profiles measure different things.
    #[error("unlike units: {first} cannot be combined with {second}; use profiles of one kind")]
    UnlikeEvents {
        /// The events of one side.
        first: String,
        /// The events of the other side.
        second: String,
    },
    /// The profile has no event of the name asked for.
    #[error("no event named '{name}'; choose one of: {known}")]
    UnknownEvent {
        /// The name asked for.
        name: String,
        /// The profile's events.
        known: String,
    },
    /// Calls were asked of a profile that does not count them.
    #[error("this {format} profile counts no calls; use a tracing profiler such as cProfile")]
    NoCalls {
        /// The profile's format.
        format: String,
    },
    /// No sample has the time, thread or label that was asked for.
    #[error("{0}")]
    NoSuchSamples(String),
    /// A pattern is not a valid glob.
    #[error("bad pattern '{pattern}': {cause}; write a name, with * for any text")]
    BadPattern {
        /// The pattern.
        pattern: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A pattern matches no function.
    #[error("no function matches '{pattern}'; {}", advice(near))]
    NoMatch {
        /// The pattern.
        pattern: String,
        /// Names that are close to it.
        near: Vec<String>,
    },
}

fn advice(near: &[String]) -> String {
    if near.is_empty() {
        "`pconv top FILE -r -1` shows every name, and 'app.py:*' matches all of a file".to_owned()
    } else {
        format!("did you mean '{}'?", near.join("' or '"))
    }
}
