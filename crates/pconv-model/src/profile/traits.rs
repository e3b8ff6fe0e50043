//! What a reader knows about its format, for the stages that must not ask for the format's name.

/// Facts that hold for every profile of a format. The default assumes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    /// How its users know a function.
    pub naming: Naming,
    /// Events whose unit is a count were counted one by one, not sampled, so the same work always
    /// gives the same cost.
    pub exact_counts: bool,
    /// Each event was a profile of its own in the file, to be looked at apart from the others.
    pub profile_per_event: bool,
    /// Two events named `before` and `after` are the sides of a comparison.
    pub may_be_two_sided: bool,
    /// Its labels are the arguments of calls, so they may hold paths, ids and the program's data.
    pub labels_are_arguments: bool,
}

impl Traits {
    /// The default, for use in constants.
    pub const NONE: Self = Self {
        naming: Naming::Plain,
        exact_counts: false,
        profile_per_event: false,
        may_be_two_sided: false,
        labels_are_arguments: false,
    };
}

/// How the users of a profiler know a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Naming {
    /// By its name, with its file and object as details.
    #[default]
    Plain,
    /// By file, line of definition and name, as in Python's pstats.
    Python,
    /// By a text that holds its file and executing line too, as in `name (file:line)`.
    WithPlace,
    /// By its symbol alone. The object only tells namesakes apart.
    Symbol,
}
