//! Which flags stood on the command line, as opposed to having their defaults.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};

/// A flag on the command line.
#[derive(Clone, Debug)]
pub(crate) struct Flag {
    /// Its long name.
    pub(crate) name: String,
    value: Option<String>,
}

impl Flag {
    /// The flag as an argument of another command.
    pub(crate) fn argument(&self) -> String {
        match &self.value {
            Some(value) => format!("--{}={value}", self.name),
            None => format!("--{}", self.name),
        }
    }
}

/// The flags on the command line, in the order of the help. `--quiet` is left out.
#[derive(Clone, Debug)]
pub(crate) struct GivenFlags(Vec<Flag>);

impl GivenFlags {
    pub(crate) fn new(definition: &Command, matches: &ArgMatches) -> Self {
        if let Some((name, matches)) = matches.subcommand()
            && let Some(subcommand) = definition.find_subcommand(name)
        {
            return Self::new(subcommand, matches);
        }
        let mut given = Vec::new();
        for flag in definition.get_arguments().filter(|flag| !flag.is_global_set()) {
            let id = flag.get_id().as_str();
            let is_given = matches.value_source(id) == Some(ValueSource::CommandLine);
            let Some(name) = flag.get_long().filter(|_| is_given) else { continue };
            if flag.get_action().takes_values() {
                for value in matches.get_raw(id).into_iter().flatten() {
                    given
                        .push(Flag { name: name.into(), value: Some(value.display().to_string()) });
                }
            } else {
                given.push(Flag { name: name.into(), value: None });
            }
        }
        Self(given)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Flag> {
        self.0.iter()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.iter().any(|flag| flag.name == name)
    }

    /// Those of the group `G`.
    pub(crate) fn within<G: Args>(&self) -> Self {
        let group = group::<G>();
        Self(self.iter().filter(|flag| has_flag(&group, &flag.name)).cloned().collect())
    }

    /// Those that are not of the group `G`.
    pub(crate) fn outside<G: Args>(&self) -> Self {
        let group = group::<G>();
        Self(self.iter().filter(|flag| !has_flag(&group, &flag.name)).cloned().collect())
    }
}

/// A command that has only the flags of the group `G`.
pub(crate) fn group<G: Args>() -> Command {
    G::augment_args(Command::new("group"))
}

pub(crate) fn has_flag(command: &Command, name: &str) -> bool {
    command.get_arguments().any(|flag| flag.get_long() == Some(name))
}
