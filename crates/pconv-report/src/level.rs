//! How serious a message is.

/// The kind of a message that goes with a result, on standard error and in a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Something may be wrong with the result.
    Warning,
    /// Something that pconv chose or left out.
    Note,
}

impl Level {
    /// The word that stands before the message.
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}
