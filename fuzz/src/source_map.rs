//! Reads a V8 profile together with a script and its source map.

use std::io;
use std::path::Path;

use pconv_parse::{ScriptFiles, ScriptPath};

use super::FILE_SEPARATOR;

/// Gives every script of a profile the same text and the same map.
#[derive(Debug)]
pub(super) struct Files {
    map: Option<String>,
    script: Option<String>,
}

/// Splits an input into its first file, the profile, and the map and script that follow.
pub(super) fn split(bytes: &[u8]) -> (&[u8], Files) {
    let mut parts = bytes.split(|&byte| byte == FILE_SEPARATOR);
    let profile = parts.next().unwrap_or_default();
    let mut texts = parts.map(|part| String::from_utf8_lossy(part).into_owned());
    (profile, Files { map: texts.next(), script: texts.next() })
}

impl ScriptFiles for Files {
    fn paths_of(&self, _script: &str) -> Vec<ScriptPath> {
        vec![ScriptPath { path: "script".into(), is_guess: false }]
    }

    fn read(&self, path: &Path) -> io::Result<Option<String>> {
        Ok(if path == Path::new("script") { self.script.clone() } else { self.map.clone() })
    }

    fn cached_map(&self, _script: &str) -> Option<&str> {
        None
    }
}
