//! Finds and reads the source files that a profile names.
//!
//! A profile may come from anyone and name any path, so only regular files of bounded size are
//! read, and pages that get passed on show only files under the root that the user named.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::bail;
use encoding_rs_io::DecodeReaderBytesBuilder;
use pconv_model::Symbols;
use pconv_report::SourceFile;

use super::{jvm_sources, source_paths};
use crate::session::Session;

/// Above the largest real sources, such as SQLite's amalgamation of 9 MB.
const LARGEST_MIB: u64 = 32;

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
    /// By recorded path, its file under a root.
    located: HashMap<String, PathBuf>,
}

impl SourceFiles {
    /// Looks under the roots, and then at the recorded path itself.
    pub(crate) fn anywhere(roots: &[PathBuf]) -> anyhow::Result<Self> {
        let mut resolved = Vec::new();
        for root in roots {
            let Some(real) = root.canonicalize().ok().filter(|real| real.is_dir()) else {
                let root = root.display();
                bail!("--source-root {root}: not a folder; name the one that holds the sources");
            };
            resolved.push((root.clone(), real));
        }
        Ok(Self { roots: resolved, confined: false, located: HashMap::new() })
    }

    /// Looks under the roots only, and follows no link out of them.
    pub(crate) fn under(roots: &[PathBuf]) -> anyhow::Result<Self> {
        Ok(Self { confined: true, ..Self::anywhere(roots)? })
    }

    /// Reads the file that a profile recorded as `recorded`.
    pub(crate) fn read(
        &self,
        recorded: &str,
        session: &Session,
    ) -> Result<SourceFile, Unavailable> {
        let path = self.find(recorded).ok_or(Unavailable::NotFound)?;
        let text = read_text(&path, LARGEST_MIB << 20, session)?.ok_or(Unavailable::TooLarge)?;
        if text.contains('\0') {
            return Err(Unavailable::Binary);
        }
        let lines = text.lines().map(str::to_owned).collect();
        Ok(SourceFile { path: path.display().to_string(), lines })
    }

    /// Finds the files of a profile under the roots. Where one file is found bears on the
    /// others, so this must be called before any is read.
    pub(crate) fn of(mut self, symbols: &Symbols) -> Self {
        let is_jvm_source = |file| jvm_sources::is_source(symbols.text(file));
        let own = symbols.function_ids().filter_map(|function| symbols.function(function).file);
        let inlined = symbols.locations().iter().filter_map(|location| location.file);
        // Without a root, any other file is read from its recorded path.
        let is_sought = |&file: &_| !self.roots.is_empty() || is_jvm_source(file);
        let (of_jvm, files): (HashSet<_>, HashSet<_>) =
            own.chain(inlined).filter(is_sought).partition(|&file| is_jvm_source(file));
        let roots: Vec<PathBuf> = self.roots.iter().map(|(root, _)| root.clone()).collect();
        let recorded = files.into_iter().map(|file| symbols.text(file));
        self.located = source_paths::locate(recorded, &roots, |file| self.is_allowed(file));
        if !of_jvm.is_empty() {
            let here = (!self.confined).then_some(Path::new("."));
            let folders = jvm_sources::folders(roots.iter().map(PathBuf::as_path).chain(here));
            let recorded = of_jvm.into_iter().map(|file| symbols.text(file));
            let mut found = source_paths::locate(recorded, &folders, |file| self.is_allowed(file));
            found.retain(|recorded, file| !jvm_sources::is_namesake(file, recorded));
            self.located.extend(found);
        }
        self
    }

    fn find(&self, recorded: &str) -> Option<PathBuf> {
        let as_recorded = || source_paths::local_path(recorded).filter(|it| self.is_allowed(it));
        self.located.get(recorded).map(PathBuf::as_path).or_else(as_recorded).map(Path::to_owned)
    }

    fn is_allowed(&self, file: &Path) -> bool {
        file.is_file() && (!self.confined || self.holds(file))
    }

    fn holds(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|real| self.roots.iter().any(|root| real.starts_with(&root.1)))
    }
}

/// The text of a regular file that a profile names. `None` if it has more than `most_bytes`.
pub(super) fn read_text(
    path: &Path,
    most_bytes: u64,
    session: &Session,
) -> io::Result<Option<String>> {
    session.opener.opened.add(path);
    let size = fs::metadata(path)?.len();
    if size > most_bytes {
        return Ok(None);
    }
    // Files of the kernel pass for regular ones of size 0, and some never end.
    let file = File::open(path)?.take(size);
    let mut bytes = Vec::with_capacity(size as usize);
    DecodeReaderBytesBuilder::new().strip_bom(true).build(file).read_to_end(&mut bytes)?;
    let text = String::from_utf8(bytes);
    Ok(Some(text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())))
}

#[cfg(test)]
mod tests {
    use pconv_model::{Identity, SymbolTable};

    use super::*;

    fn tree(files: &[(&str, &[u8])]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        folder
    }

    fn naming(sources: SourceFiles, recorded: &[&str]) -> SourceFiles {
        let mut table = SymbolTable::default();
        for file in recorded {
            table.add_identity(Identity { file: Some(file), ..Identity::named("f") });
        }
        sources.of(&table)
    }

    /// The text of each recorded file, or `-`. Each file under the root holds its own path.
    fn found(files: &[&str], root: &str, recorded: &[&str]) -> String {
        let folder = tree(&Vec::from_iter(files.iter().map(|file| (*file, file.as_bytes()))));
        let sources = naming(SourceFiles::under(&[folder.path().join(root)]).unwrap(), recorded);
        let text = |file: &&str| match sources.read(file, &Session::new()) {
            Ok(source) => source.lines.concat(),
            Err(_) => "-".to_owned(),
        };
        recorded.iter().map(text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_longest_end_of_the_path_wins() {
        let files = ["util.c", "net/util.c"];
        assert_eq!(found(&files, "", &[r"C:\build\net\util.c"]), "net/util.c");
        assert_eq!(
            found(&files, "", &["/build/util.c", "./util.c", "/build/net"]),
            "util.c util.c -"
        );
    }

    #[test]
    fn windows_paths_are_found_in_any_spelling() {
        let files = ["main.c", "Cart.c", "tax.c", "Net/Util.c"];
        let recorded =
            ["c:/app/main.c", r"C:\App\cart.c", r"\\?\C:\app\tax.c", r"C:\app\net\util.c"];
        assert_eq!(found(&files, "", &recorded), files.join(" "));
        assert_eq!(found(&files, "", &[r"\\server\share\app\Net\Util.c"]), "Net/Util.c");
    }

    #[test]
    fn a_namesake_from_elsewhere_gets_no_source() {
        let files = ["main.py", "utils.py", "random.py"];
        for other in [
            "/venv/lib/python3.11/site-packages/requests/utils.py",
            "/usr/lib/python3.11/random.py",
            "/app/gone/utils.py",
            "/vendor/requests/utils.py",
            "/vendor/numbers/random.py",
        ] {
            let recorded = ["/app/main.py", "/app/utils.py", other];
            assert_eq!(found(&files, "", &recorded), "main.py utils.py -", "{other}");
        }
        assert_eq!(found(&files, "", &["utils.py", "requests/utils.py"]), "utils.py -");
        assert_eq!(found(&files, "", &["/a/utils.py", "/b/utils.py"]), "- -");
    }

    #[test]
    fn installed_code_is_found_in_its_own_package_only() {
        let recorded = ["/v/site-packages/sympy/core/a.py", "/v/site-packages/django/core/a.py"];
        for root in ["", "sympy"] {
            assert_eq!(found(&["sympy/core/a.py"], root, &recorded), "sympy/core/a.py -");
        }
    }

    #[test]
    fn a_java_file_is_found_by_its_package() {
        let folder = tree(&[
            ("src/main/java/shop/Cart.java", b"package shop;"),
            ("List.java", b"// A licence\r\npackage shop;\r\n"),
        ]);
        let roots = [folder.path().to_owned()];
        for (recorded, is_found) in
            [("shop/Cart.java", true), ("shop/List.java", true), ("java/util/List.java", false)]
        {
            let sources = naming(SourceFiles::under(&roots).unwrap(), &[recorded]);
            assert_eq!(sources.read(recorded, &Session::new()).is_ok(), is_found, "{recorded}");
        }
    }

    #[test]
    fn a_confined_search_stays_under_its_root() {
        let folder = tree(&[("outside.c", b"private"), ("root/main.c", b"")]);
        let (roots, outside) = ([folder.path().join("root")], folder.path().join("outside.c"));
        #[cfg(unix)]
        std::os::unix::fs::symlink(&outside, roots[0].join("link.c")).unwrap();
        let recorded = ["../outside.c", "link.c", outside.to_str().unwrap()];
        let confined = naming(SourceFiles::under(&roots).unwrap(), &recorded);
        let session = Session::new();
        for file in recorded {
            assert!(matches!(confined.read(file, &session), Err(Unavailable::NotFound)), "{file}");
        }
        assert!(SourceFiles::anywhere(&roots).unwrap().read(recorded[2], &session).is_ok());
    }

    #[test]
    fn only_text_of_modest_size_is_read() {
        let folder = tree(&[("a.out", b"\x7fELF\0"), ("a.c", b"\xef\xbb\xbfnet\r\nwork\r\n")]);
        let huge = File::create(folder.path().join("huge.c")).unwrap();
        huge.set_len((LARGEST_MIB << 20) + 1).unwrap();
        let sources = SourceFiles::under(&[folder.path().to_owned()]).unwrap();
        let sources = naming(sources, &["a.out", "a.c", "huge.c"]);
        let read = |file| sources.read(file, &Session::new());
        assert_eq!(read("a.c").unwrap().lines, ["net", "work"]);
        assert!(matches!(read("a.out"), Err(Unavailable::Binary)));
        assert!(matches!(read("huge.c"), Err(Unavailable::TooLarge)));
    }
}
