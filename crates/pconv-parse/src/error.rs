//! Why an input could not be read, and where.

use std::{fmt, io};

/// The result of reading.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A place in an input, after decompression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line, from 1.
    Line(u64),
    /// A byte offset, from 0.
    Byte(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Byte(byte) => write!(f, "byte {byte}"),
        }
    }
}

/// Why an input could not be read. It does not name the file, which the caller knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    place: Option<Place>,
    cause: String,
    is_truncation: bool,
}

impl Error {
    /// An error from its cause, which should end with the way out.
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { place: None, cause: cause.into(), is_truncation: false }))
    }

    /// The input ends too early. `how` completes "the file is truncated: …".
    #[cold]
    pub fn truncated(how: impl fmt::Display) -> Self {
        let mut error = Self::new(format!("the file is truncated: {how}"));
        error.0.is_truncation = true;
        error
    }

    /// Sets the place, unless there is one already.
    #[cold]
    pub fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    /// Adds the way out.
    pub(crate) fn advise(mut self, advice: &str) -> Self {
        self.0.cause.extend(["; ", advice]);
        self
    }

    /// Adds a way out, unless the cause ends in one already, after a semicolon.
    pub(crate) fn or_advise(self, advice: &str) -> Self {
        if self.0.cause.contains("; ") { self } else { self.advise(advice) }
    }

    /// Whether the input ends too early.
    pub fn is_truncation(&self) -> bool {
        self.0.is_truncation
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.place {
            Some(place) => write!(f, "{place}: {}", self.0.cause),
            None => f.write_str(&self.0.cause),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::truncated("its compressed data ends early"),
            _ => Self::new(error.to_string()),
        }
    }
}

impl From<pconv_model::Error> for Error {
    fn from(error: pconv_model::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() {
            Self::truncated("its JSON is not closed").at(Place::Line(error.line() as u64))
        } else {
            Self::new(format!("bad JSON: {error}"))
        }
    }
}

/// The most events in one input. Each has a cost for every stack or location.
pub(crate) const MAX_EVENTS: usize = 256;

pub(crate) fn too_many_events() -> Error {
    Error::new(format!("over the limit of {MAX_EVENTS} events; record fewer at a time"))
}

/// The start of a piece of input, quoted for a message.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    const SHOWN: usize = 60;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(SHOWN)]);
    format!("'{}{}'", text.trim_end(), if bytes.len() > SHOWN { "…" } else { "" })
}
