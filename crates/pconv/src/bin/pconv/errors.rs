//! The command's own errors, and how any error is worded and counted.

use pconv::ErrorKind;

/// A mistake in the flags or arguments themselves, for which the command exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WrongUsage(String);

pub(crate) fn wrong_usage(message: impl Into<String>) -> anyhow::Error {
    WrongUsage(message.into()).into()
}

pub(crate) fn is_wrong_usage(error: &anyhow::Error) -> bool {
    error.is::<WrongUsage>() || kind_of(error) == Some(ErrorKind::InvalidArgument)
}

/// The kind of an error that came from the library.
pub(crate) fn kind_of(error: &anyhow::Error) -> Option<ErrorKind> {
    error.downcast_ref().map(pconv::Error::kind)
}

/// An error with its causes. One from the library names its own causes, so the list ends there.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        parts.push(cause.to_string());
        if cause.is::<pconv::Error>() {
            break;
        }
    }
    parts.join(": ")
}
