//! A package, and where its code comes from.

/// Whose code a function is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// The profiled program itself.
    Own,
    /// A dependency, or code that the profile says too little about.
    Library,
    /// The standard library, the interpreter, the system or the kernel.
    Runtime,
}

impl Origin {
    /// `own`, `library` or `runtime`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Own => "own",
            Self::Library => "library",
            Self::Runtime => "runtime",
        }
    }
}

/// A Python package, npm package, Go module, crate, gem, shared library or the like.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Package {
    /// What its users call it, such as `django`, `github.com/yuin/goldmark` or `libc`.
    pub name: String,
    /// Whose code it is.
    pub origin: Origin,
}

impl Package {
    /// The name of the package of functions that are known by a bare name alone.
    pub const UNKNOWN: &str = "(unknown)";
}

/// Where the rules place one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Home<'a> {
    pub(super) name: &'a str,
    pub(super) origin: Origin,
    pub(super) follows_caller: bool,
}

impl<'a> Home<'a> {
    /// A built-in that names no package.
    pub(super) const BUILT_IN: Self =
        Self { name: "builtins", origin: Origin::Runtime, follows_caller: true };

    pub(super) fn new(name: &'a str, origin: Origin) -> Self {
        Self { name, origin, follows_caller: false }
    }

    pub(super) fn own(name: &'a str) -> Self {
        Self::new(name, Origin::Own)
    }

    pub(super) fn library(name: &'a str) -> Self {
        Self::new(name, Origin::Library)
    }

    pub(super) fn runtime(name: &'a str) -> Self {
        Self::new(name, Origin::Runtime)
    }
}
