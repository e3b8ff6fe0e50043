//! The flags with which the command reads a page's profile.

use serde::Serialize;

/// How the profile of a page was read and filtered. From this the page says that it is filtered, and
/// gives the flags that print its figures.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Recipe {
    /// The inputs, as a command would name them.
    pub inputs: Vec<String>,
    /// Each flag's name without its dashes, and its value if it takes one. `--event` is not among them.
    pub flags: Vec<(&'static str, Option<String>)>,
    /// Whether the event was asked for by name.
    pub names_event: bool,
    /// Whether a program applied the filters in an order that one command cannot.
    pub takes_several_commands: bool,
}
