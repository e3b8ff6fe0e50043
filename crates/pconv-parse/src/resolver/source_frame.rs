//! What debug information says of an address.

use std::sync::Arc;

/// One of the functions at an address. There are several where the compiler inlined calls.
#[derive(Clone, Debug)]
pub(crate) struct SourceFrame {
    pub(crate) function: SourceFunction,
    /// The file of `line`, where it is not the function's own.
    pub(crate) file: Option<Arc<str>>,
    /// The line that runs or, in an outer frame, the line of the inlined call.
    pub(crate) line: Option<u32>,
}

/// A function, and where it is defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SourceFunction {
    pub(crate) name: Arc<str>,
    pub(crate) file: Option<Arc<str>>,
    pub(crate) line: Option<u32>,
}

/// What is known of the code at an address.
#[derive(Clone, Debug)]
pub(crate) enum Code {
    /// The frames that debug information gives, outermost first. There is at least one.
    Source(Vec<SourceFrame>),
    /// Only the name of its symbol.
    Symbol(Arc<str>),
    Unknown,
}

impl Code {
    pub(crate) fn of_symbol(name: Option<Arc<str>>) -> Self {
        name.map_or(Self::Unknown, Self::Symbol)
    }
}
