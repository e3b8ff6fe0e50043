//! The table of release pairs, `fixtures/pairs/pairs.toml`, whose head explains the fields.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

use crate::bench::recorders::Recorder;
use crate::project;

#[derive(Deserialize)]
pub(super) struct Pair {
    pub(super) name: String,
    pub(super) registry: Registry,
    pub(super) base: Vec<String>,
    pub(super) new: Vec<String>,
    #[serde(default)]
    pub(super) both: Vec<String>,
    #[serde(default)]
    pub(super) source: Vec<String>,
    pub(super) change: Option<String>,
    pub(super) upstream: Option<String>,
    #[serde(default)]
    pub(super) held_out: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Registry {
    Pypi,
    Npm,
    Crates,
}

pub(super) fn read() -> Result<Vec<Pair>> {
    #[derive(Deserialize)]
    struct Table {
        pair: Vec<Pair>,
    }
    let text = fs::read_to_string(project::root().join("fixtures/pairs/pairs.toml"))?;
    Ok(toml::from_str::<Table>(&text)?.pair)
}

impl Pair {
    pub(super) fn is_slower(&self) -> bool {
        !self.source.is_empty()
    }

    /// Each side's name, with every package that it needs as `name@version`.
    pub(super) fn sides(&self) -> [(&'static str, Vec<String>); 2] {
        [("base", &self.base), ("new", &self.new)]
            .map(|(side, packages)| (side, packages.iter().chain(&self.both).cloned().collect()))
    }

    pub(super) fn program(&self) -> PathBuf {
        let folder = project::root().join("fixtures/pairs/programs").join(&self.name);
        folder.join(self.registry.source_file())
    }
}

impl Registry {
    pub(super) fn source_file(self) -> &'static str {
        match self {
            Self::Pypi => "main.py",
            Self::Npm => "main.mjs",
            Self::Crates => "main.rs",
        }
    }

    /// A recorder that counts calls, where there is one, and a sampler.
    pub(super) fn recorders(self) -> &'static [Recorder] {
        match self {
            Self::Pypi => &[Recorder::CProfile, Recorder::PySpy],
            Self::Npm => &[Recorder::Node],
            Self::Crates => &[Recorder::Callgrind, Recorder::Perf],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_has_a_program_and_every_slow_one_a_reference() {
        for pair in read().unwrap() {
            assert!(pair.program().is_file(), "{}", pair.name);
            assert_eq!(pair.upstream.is_some(), pair.is_slower(), "{}", pair.name);
        }
    }

    #[test]
    fn a_third_of_the_slow_pairs_is_held_out_by_the_stated_rule() {
        let first_tried = ["idna", "jsonschema", "networkx", "packaging", "pydantic"];
        let slow: Vec<Pair> = read().unwrap().into_iter().filter(Pair::is_slower).collect();
        let others = slow.iter().filter(|pair| !first_tried.contains(&pair.name.as_str()));
        for (index, pair) in others.enumerate() {
            assert_eq!(pair.held_out, matches!(index % 5, 1 | 3), "{}", pair.name);
        }
        assert_eq!(slow.iter().filter(|pair| pair.held_out).count(), slow.len() / 3);
    }
}
