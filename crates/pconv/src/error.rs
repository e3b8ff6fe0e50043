//! The library's error, and the kinds that errors inside the crate are given.

use std::{fmt, io};

/// The result of the library's functions.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a profile could not be read, filtered, compared or written.
///
/// It displays as the command's messages do: the file, the place, the cause and the way out.
#[derive(Debug)]
pub struct Error(anyhow::Error);

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or stream could not be opened, read or written. The source is an [`io::Error`].
    Io,
    /// An input is damaged, or is no profile.
    InvalidInput,
    /// An input ends too early. It may still be being written.
    Truncated,
    /// An input has neither cost nor calls, or the filters left none.
    NoSamples,
    /// The profile has no such event, or a pattern matches no function.
    NotFound,
    /// Two profiles measure different things.
    UnlikeUnits,
    /// An argument cannot be right for any profile, such as a malformed glob.
    InvalidArgument,
    /// Anything else, such as a picture that is too large to draw.
    Other,
}

impl Error {
    pub(crate) fn new(cause: impl Into<anyhow::Error>) -> Self {
        Self(cause.into())
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        kind_of(&self.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for Error {
    /// The first cause, without the file's name.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        let first = self.0.root_cause();
        match first.downcast_ref() {
            Some(Failure { io: Some(error), .. }) => Some(error),
            _ => Some(first),
        }
    }
}

/// An error of this crate's own making.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Failure {
    kind: ErrorKind,
    message: String,
    /// The message covers this already, so it is kept out of the chain of causes that is printed.
    io: Option<io::Error>,
}

/// An error of a kind.
pub(crate) fn failure(kind: ErrorKind, message: impl Into<String>) -> anyhow::Error {
    Failure { kind, message: message.into(), io: None }.into()
}

/// An error of the system, with a message that explains it.
pub(crate) fn io_failure(error: io::Error, message: impl Into<String>) -> anyhow::Error {
    Failure { kind: ErrorKind::Io, message: message.into(), io: Some(error) }.into()
}

/// A mistake in the flags or arguments themselves, for which the command exits with 2.
pub(crate) fn wrong_usage(message: impl Into<String>) -> anyhow::Error {
    failure(ErrorKind::InvalidArgument, message)
}

/// The same, as the library's own error.
pub(crate) fn invalid_argument(message: impl fmt::Display) -> Error {
    Error(wrong_usage(message.to_string()))
}

/// Reads a glob that a program gave.
pub(crate) fn pattern(glob: &str) -> Result<pconv_model::Pattern> {
    pconv_model::Pattern::new(glob).map_err(Error::new)
}

/// The kind of an error's first cause.
pub(crate) fn kind_of(error: &anyhow::Error) -> ErrorKind {
    let first = error.root_cause();
    if let Some(failure) = first.downcast_ref::<Failure>() {
        return failure.kind;
    }
    if let Some(error) = first.downcast_ref::<pconv_parse::Error>() {
        return if error.is_truncation() { ErrorKind::Truncated } else { ErrorKind::InvalidInput };
    }
    if let Some(error) = first.downcast_ref() {
        return kind_in_model(error);
    }
    match first.downcast_ref() {
        Some(pconv_diff::Error::Model(error)) => kind_in_model(error),
        Some(pconv_diff::Error::Unlike { .. }) => ErrorKind::UnlikeUnits,
        Some(pconv_diff::Error::NoRuns) => ErrorKind::NoSamples,
        _ if first.is::<io::Error>() => ErrorKind::Io,
        _ => ErrorKind::Other,
    }
}

fn kind_in_model(error: &pconv_model::Error) -> ErrorKind {
    use pconv_model::Error::*;
    match error {
        UnlikeEvents { .. } => ErrorKind::UnlikeUnits,
        UnknownEvent { .. } | NoCalls { .. } | NoMatch { .. } | NoSuchSamples(_) => {
            ErrorKind::NotFound
        }
        BadPattern { .. } => ErrorKind::InvalidArgument,
        _ => ErrorKind::InvalidInput,
    }
}
