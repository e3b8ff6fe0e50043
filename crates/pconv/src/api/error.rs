//! The library's error.

use std::fmt;

/// The result of the library's functions.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a profile could not be read, filtered, compared or written.
///
/// It displays as the command's messages do: the file, the place, the cause and the way out.
#[derive(Debug)]
pub struct Error(anyhow::Error);

impl Error {
    pub(super) fn new(cause: impl Into<anyhow::Error>) -> Self {
        Self(cause.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for Error {}
