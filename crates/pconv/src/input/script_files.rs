//! Finds the scripts and source maps that a V8 profile refers to.
//!
//! The paths come from the input, so only regular files of bounded size are read.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use pconv_model::{is_absolute, path_of_url, path_parts};
use pconv_parse::{MAX_SCRIPT_BYTES, ScriptFiles, ScriptPath};
use serde::Deserialize;

use super::source_files::read_text;
use super::source_paths::{DEEPEST, local_path};
use crate::session::Session;

#[derive(Debug)]
pub(super) struct LocalScripts {
    /// The folders that the user named.
    folders: Vec<PathBuf>,
    /// The folder of the profile, if it is a file.
    beside: Option<PathBuf>,
    /// By script, the maps in the reports of coverage in `folders`.
    cached_maps: OnceLock<HashMap<String, String>>,
    /// It is told of each file that is opened, so that no output replaces one.
    session: Session,
}

/// What Node writes into the folder that `NODE_V8_COVERAGE` names.
#[derive(Deserialize)]
struct Coverage {
    /// By the URL of a script.
    #[serde(rename = "source-map-cache")]
    maps: HashMap<String, CachedMap>,
}

#[derive(Deserialize)]
struct CachedMap {
    /// Null if Node could not read the map.
    data: Option<serde_json::Value>,
}

impl LocalScripts {
    pub(super) fn new(input: Option<&Path>, folders: &[PathBuf], session: Session) -> Self {
        let beside = input.and_then(Path::parent).map(Path::to_owned);
        Self { folders: folders.to_vec(), beside, cached_maps: OnceLock::new(), session }
    }

    fn read_cached_maps(&self) -> HashMap<String, String> {
        let entries = self.folders.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut reports: Vec<PathBuf> = entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("coverage-"))
            .map(|entry| entry.path())
            .collect();
        reports.sort();
        let mut maps = HashMap::new();
        for report in reports {
            let Ok(Some(json)) = self.read(&report) else { continue };
            let Ok(coverage) = serde_json::from_str::<Coverage>(&json) else { continue };
            for (url, cached) in coverage.maps {
                maps.extend(
                    cached.data.map(|map| (path_of_url(&url).into_owned(), map.to_string())),
                );
            }
        }
        maps
    }
}

/// The paths under `folder` that end as the script's does, the longest first.
fn paths_under(folder: &Path, script: &str) -> Vec<ScriptPath> {
    let without_scheme = script.split_once("://").map_or(script, |(_, rest)| rest);
    // A drive is a folder with the name of its letter.
    let parts: Vec<&str> =
        path_parts(without_scheme).map(|part| part.split(':').next().unwrap_or(part)).collect();
    // The `index.js` of a package is not the program's own.
    let shortest = parts.iter().rposition(|&part| part == "node_modules");
    let end = shortest.map_or(parts.len(), |start| start + 1);
    let path_from = |start: usize| ScriptPath {
        path: folder.join(parts[start..].iter().collect::<PathBuf>()),
        is_guess: start > 0,
    };
    (parts.len().saturating_sub(DEEPEST)..end).map(path_from).collect()
}

impl ScriptFiles for LocalScripts {
    fn paths_of(&self, script: &str) -> Vec<ScriptPath> {
        let mut paths = Vec::new();
        for folder in &self.folders {
            paths.extend(paths_under(folder, script));
        }
        if is_absolute(script) {
            paths.push(ScriptPath { path: script.into(), is_guess: false });
        }
        if let Some(folder) = &self.beside {
            paths.extend(paths_under(folder, script));
        }
        paths
    }

    fn read(&self, path: &Path) -> io::Result<Option<String>> {
        if local_path(&path.to_string_lossy()).is_none() || !path.is_file() {
            return Ok(None);
        }
        let limit = MAX_SCRIPT_BYTES >> 20;
        let too_large = || io::Error::other(format!("it is over the limit of {limit} MiB"));
        read_text(path, MAX_SCRIPT_BYTES, &self.session)?.ok_or_else(too_large).map(Some)
    }

    fn cached_map(&self, script: &str) -> Option<&str> {
        self.cached_maps.get_or_init(|| self.read_cached_maps()).get(script).map(String::as_str)
    }
}
