//! Where the source files of Java and Kotlin are. A profile has only their paths below a folder of
//! packages, such as `com/acme/Cart.java`.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use pconv_model::{is_absolute, path_parts};

/// The usual folders of packages, below a project or below its `src`.
const FOLDERS: [&str; 9] = [
    "",
    "src",
    "src/main/java",
    "src/main/kotlin",
    "src/test/java",
    "src/test/kotlin",
    "main/java",
    "main/kotlin",
    "test/java",
];

/// Only a licence and comments stand above a file's `package`.
const HEAD_BYTES: u64 = 64 << 10;

pub(super) fn is_source(recorded: &str) -> bool {
    (recorded.ends_with(".java") || recorded.ends_with(".kt")) && !is_absolute(recorded)
}

/// The folders of packages under `roots`.
pub(super) fn folders<'a>(roots: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    let below = |root: &'a Path| FOLDERS.map(|folder| root.join(folder));
    roots.flat_map(below).filter(|folder| folder.is_dir()).collect()
}

/// Whether `file` declares another package than the recorded path has, as a project's `List.java`
/// does for `java/util/List.java`.
pub(super) fn is_namesake(file: &Path, recorded: &str) -> bool {
    let Ok(file) = File::open(file) else { return false };
    let mut lines = BufReader::new(file.take(HEAD_BYTES)).lines().map_while(Result::ok);
    let package = lines.find_map(|line| {
        let rest = line.trim_start().strip_prefix("package ")?;
        rest.trim_start().split([';', ' ']).next().map(str::to_owned)
    });
    let folders = path_parts(recorded).rev().skip(1);
    package.is_some_and(|package| package.rsplit('.').zip(folders).any(|(a, b)| a != b))
}
