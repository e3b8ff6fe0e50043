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

    /// The origin that has this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        [Self::Own, Self::Library, Self::Runtime].into_iter().find(|origin| origin.name() == name)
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

/// A [`Package`] whose name is borrowed from a path or from a function's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PackageRef<'a> {
    pub(super) name: &'a str,
    pub(super) origin: Origin,
}

impl<'a> PackageRef<'a> {
    /// The package of the built-ins that name no package, such as `len`.
    pub(super) const BUILT_IN: Self = Self::runtime("builtins");

    pub(super) const fn new(name: &'a str, origin: Origin) -> Self {
        Self { name, origin }
    }

    pub(super) fn own(name: &'a str) -> Self {
        Self::new(name, Origin::Own)
    }

    pub(super) fn library(name: &'a str) -> Self {
        Self::new(name, Origin::Library)
    }

    pub(super) const fn runtime(name: &'a str) -> Self {
        Self::new(name, Origin::Runtime)
    }
}
