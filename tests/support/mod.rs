//! What the end-to-end tests share.

mod graph;
mod page;
mod run;
mod tools;
mod trees;

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

pub(crate) use self::graph::{Function, Graph, column, dot_labels, named};
pub(crate) use self::page::{Listed, Page};
pub(crate) use self::run::{Run, Runner, pconv, program};
#[cfg(unix)]
pub(crate) use self::tools::installed_python;
pub(crate) use self::tools::{
    public_files, require_browser, require_node_package, require_perf, require_python, require_tool,
};
pub(crate) use self::trees::Tree;

/// The root of the repository. Commands run there, so `fixtures/…` is a valid argument.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The whole path of a file in `fixtures/`.
pub(crate) fn fixture(path: &str) -> PathBuf {
    root().join("fixtures").join(path)
}

/// The text of a file in `fixtures/`.
pub(crate) fn read_fixture(path: &str) -> String {
    fs::read_to_string(fixture(path)).unwrap()
}

/// A file's content, without its gzip if it has one.
pub(crate) fn unpacked(file: &Path) -> Vec<u8> {
    let bytes = fs::read(file).unwrap();
    let mut plain = Vec::new();
    let is_gzip = flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut plain).is_ok();
    if is_gzip { plain } else { bytes }
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The files in a folder of `fixtures/`, sorted, without the reference tools' answers.
pub(crate) fn fixtures_in(folder: &str) -> Vec<PathBuf> {
    files_in(&fixture(folder))
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_input =
        |path: &PathBuf| path.is_file() && !path.to_str().unwrap().contains(".expected.");
    let mut files: Vec<PathBuf> = entries.filter(is_input).collect();
    files.sort();
    assert!(!files.is_empty(), "{} is empty", folder.display());
    files
}

/// A temporary folder, removed when dropped.
pub(crate) struct Scratch(tempfile::TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn root(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    /// Writes a file, with its folders, and gives its path.
    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

#[track_caller]
pub(crate) fn assert_close(actual: f64, expected: f64, tolerance: f64, what: &str) {
    assert!((actual - expected).abs() <= tolerance, "{what}: {actual}, expected {expected}");
}
