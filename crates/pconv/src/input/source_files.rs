//! Finds and reads the source files that a profile names.
//!
//! A profile may come from anyone and name any path, so only regular files of bounded size are
//! read, and pages that get passed on show only files under the root that the user named.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use pconv_report::annotate::SourceFile;

use crate::host::Host;

/// Above the largest real sources, such as SQLite's amalgamation of 9 MB.
const LARGEST_MIB: u64 = 32;
/// How many of a recorded path's last parts are tried under a root.
const DEEPEST: usize = 64;

/// Why a source file is not shown.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unavailable {
    #[error("not found")]
    NotFound,
    #[error("larger than {LARGEST_MIB} MiB")]
    TooLarge,
    #[error("not text")]
    Binary,
    #[error(transparent)]
    Unreadable(#[from] io::Error),
}

/// The places in which source files are looked for.
#[derive(Debug)]
pub(crate) struct SourceFiles {
    /// Each as it was given, and with links resolved.
    roots: Vec<(PathBuf, PathBuf)>,
    confined: bool,
}

impl SourceFiles {
    /// Looks under the roots, and then at the recorded path itself.
    pub(crate) fn anywhere(roots: &[PathBuf]) -> anyhow::Result<Self> {
        let resolve = |root: &PathBuf| {
            let place = || format!("--source-root {}", root.display());
            let real = root.canonicalize().with_context(place)?;
            ensure!(
                real.is_dir(),
                "{}: not a folder; name the one that holds the sources",
                place()
            );
            Ok((root.clone(), real))
        };
        Ok(Self { roots: roots.iter().map(resolve).collect::<Result<_, _>>()?, confined: false })
    }

    /// Looks under the roots only, and follows no link out of them.
    pub(crate) fn under(roots: &[PathBuf]) -> anyhow::Result<Self> {
        Ok(Self { confined: true, ..Self::anywhere(roots)? })
    }

    /// Reads the file that a profile recorded as `recorded`.
    pub(crate) fn read(&self, recorded: &str, host: &dyn Host) -> Result<SourceFile, Unavailable> {
        let path = self.find(recorded).ok_or(Unavailable::NotFound)?;
        host.note_opened(&path);
        let size = fs::metadata(&path)?.len();
        if size > LARGEST_MIB << 20 {
            return Err(Unavailable::TooLarge);
        }
        // Files of the kernel pass for regular ones of size 0, and some never end.
        let file = File::open(&path)?.take(size);
        let mut bytes = Vec::new();
        DecodeReaderBytesBuilder::new().strip_bom(true).build(file).read_to_end(&mut bytes)?;
        if bytes.contains(&0) {
            return Err(Unavailable::Binary);
        }
        let lines = String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect();
        Ok(SourceFile { path: path.display().to_string(), lines })
    }

    /// The profile was often made elsewhere, so the longest end of the path that a root has wins.
    fn find(&self, recorded: &str) -> Option<PathBuf> {
        let parts: Vec<&str> =
            recorded.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let ends = (parts.len().saturating_sub(DEEPEST)..parts.len()).map(|start| &parts[start..]);
        let mut candidates = ends.flat_map(|end| {
            self.roots.iter().map(|(root, _)| root.join(end.iter().collect::<PathBuf>()))
        });
        let is_allowed = |path: &PathBuf| path.is_file() && (!self.confined || self.holds(path));
        candidates.find(is_allowed).or_else(|| Some(PathBuf::from(recorded)).filter(is_allowed))
    }

    fn holds(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|real| self.roots.iter().any(|root| real.starts_with(&root.1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Messages;

    fn tree(files: &[(&str, &[u8])]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        folder
    }

    #[test]
    fn the_longest_end_of_the_path_wins() {
        let folder = tree(&[("util.c", b"top"), ("net/util.c", b"\xef\xbb\xbfnet\r\nwork\r\n")]);
        let sources = SourceFiles::under(&[folder.path().to_owned()]).unwrap();
        assert_eq!(
            sources.read(r"C:\build\net\util.c", &Messages::default()).unwrap().lines,
            ["net", "work"]
        );
        assert_eq!(
            sources.read("/build/disk/util.c", &Messages::default()).unwrap().lines,
            ["top"]
        );
        assert!(matches!(
            sources.read("/build/net", &Messages::default()),
            Err(Unavailable::NotFound)
        ));
    }

    #[test]
    fn a_confined_search_stays_under_its_root() {
        let folder = tree(&[("outside.c", b"private"), ("root/main.c", b"")]);
        let (roots, outside) = ([folder.path().join("root")], folder.path().join("outside.c"));
        #[cfg(unix)]
        std::os::unix::fs::symlink(&outside, roots[0].join("link.c")).unwrap();
        let confined = SourceFiles::under(&roots).unwrap();
        for recorded in ["../outside.c", "link.c", outside.to_str().unwrap()] {
            assert!(
                matches!(confined.read(recorded, &Messages::default()), Err(Unavailable::NotFound)),
                "{recorded}"
            );
        }
        assert!(
            SourceFiles::anywhere(&roots)
                .unwrap()
                .read(outside.to_str().unwrap(), &Messages::default())
                .is_ok()
        );
    }

    #[test]
    fn huge_and_binary_files_are_refused() {
        let folder = tree(&[("a.out", b"\x7fELF\0")]);
        let huge = File::create(folder.path().join("huge.c")).unwrap();
        huge.set_len((LARGEST_MIB << 20) + 1).unwrap();
        let sources = SourceFiles::under(&[folder.path().to_owned()]).unwrap();
        assert!(matches!(sources.read("a.out", &Messages::default()), Err(Unavailable::Binary)));
        assert!(matches!(sources.read("huge.c", &Messages::default()), Err(Unavailable::TooLarge)));
    }
}
