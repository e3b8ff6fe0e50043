//! The table of the folders into which package managers, toolchains and systems install code.
//!
//! A row says whose code is in such a folder, and what `--normalize` calls the folder. To teach
//! pconv another way of installing code, add a row: origins, `--normalize`, the matching of
//! functions in `diff` and the search for sources all read this table.

use std::sync::LazyLock;

use self::Kind::{CSource, Executable, GoSource, Object, RustSource, Script};
use super::folders::Folders;
use super::package::PackageRef;
use super::paths::{SEPARATORS, SplitPath, extension, leading, path_parts, stem, without_version};
use super::{native, python, scripts};

/// What a path is the path of. One folder name can mean different things in different languages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A source file of an interpreted language, or a module in C that is installed among them.
    Script,
    RustSource,
    GoSource,
    /// A source file of C, C++ or another language that is compiled like them.
    CSource,
    /// An object whose folder tells whose code it holds.
    Object,
    /// An executable whose folder counts only where the profile has no sources for it.
    Executable,
}

/// One way of installing code. Its functions are given the part of a path below the folders.
pub(super) struct Layout {
    kind: Kind,
    folders: Vec<Folders>,
    /// Whether the row applies, for folder names that a project may also use for its own files.
    holds: fn(&str) -> bool,
    /// `None` where the folder says nothing of whose code it holds.
    package: fn(&str) -> Option<PackageRef<'_>>,
    /// What `--normalize` puts in place of the folders, and of all above them.
    pub(super) portable_folder: Option<&'static str>,
}

/// The first row that fits a path decides, at the innermost place where it fits. [`Folders`]
/// explains the patterns. Those that start with `./` recognise what `--normalize` wrote.
static LAYOUTS: LazyLock<Vec<Layout>> = LazyLock::new(|| {
    vec![
        // JavaScript
        row(Script, &["node_modules/.vite/deps*"], vite_package),
        row(Script, &["node_modules"], npm_package).portable("node_modules"),
        row(Script, &["@vite"], |_| library("vite")),
        row(Script, &["npm/*"], npm_package).holding(has_version_folder),
        row(Script, MODULE_SERVERS, pinned_package),
        row(Script, &[".bun/install/cache"], pinned_package),
        row(Script, &["node:"], |_| runtime("node")),
        // Before version 16, Node's own files had no scheme.
        row(Script, &["./internal"], |_| runtime("node")).holding(scripts::is_javascript),
        row(Script, &["ext:", "deno:"], |_| runtime("deno")),
        row(Script, &["wasm:"], |_| library("wasm")),
        row(Script, &["chrome-extension:"], |_| library("chrome-extension")),
        row(Script, &["moz-extension:"], |_| library("moz-extension")),
        // Python
        row(Script, SITE_PACKAGES, top_module).portable("site-packages"),
        row(Script, &["*.egg|*.whl"], top_module),
        row(Script, &["lib-dynload|dlls|DLLs"], python_standard),
        row(Script, PYTHON_HOMES, python_standard).portable("stdlib"),
        row(Script, &["./stdlib"], python_standard).holding(python::is_source).portable("stdlib"),
        row(Script, &["Lib"], python_standard).holding(python::is_standard_file).portable("stdlib"),
        row(Script, &["python#|pypy#", r"*\lib"], python_standard)
            .holding(python::is_standard_file),
        // AWS Lambda has its own libraries, those of layers, and those zipped with the handler.
        row(Script, &["/var/runtime"], top_module),
        row(Script, &["/opt/python"], top_module).holding(is_in_lambda_layer),
        row(Script, &["/var/task"], top_module).holding(python::is_known_library),
        // Ruby
        row(Script, &["gem:"], |rest| versioned(leading(rest, &[':'], 1))),
        row(Script, &["rubylib:"], |rest| runtime(python::top_module(rest.split_once(':')?.1))),
        row(Script, &["gems"], versioned).holding(has_version),
        row(Script, &["bundler/gems"], git_checkout),
        row(Script, &["ruby|site_ruby|vendor_ruby/#"], |rest| runtime(python::top_module(rest)))
            .holding(|rest| extension(rest) == "rb"),
        // PHP, and the copies of libraries that projects in any scripting language keep
        row(Script, &["vendor"], composer_package).holding(|rest| extension(rest) == "php"),
        row(Script, &["share/php|php#|pear"], top_module).holding(|rest| extension(rest) == "php"),
        row(Script, &["vendor"], top_module).holding(scripts::is_source),
        row(Script, &["vendor|_vendor|third_party"], top_module).holding(python::is_source),
        // Rust
        row(RustSource, &["/rustc/*", "rustlib/src/rust"], |_| runtime("std")).portable("rust"),
        row(RustSource, &["./rust"], |_| runtime("std"))
            .holding(|rest| rest.starts_with("library/"))
            .portable("rust"),
        row(RustSource, &["rustc/*/library", "./library", "/rust/deps"], |_| runtime("std")),
        row(RustSource, &["registry/src/*", "./crates"], versioned)
            .holding(has_version)
            .portable("crates"),
        row(RustSource, &["checkouts"], git_checkout),
        row(RustSource, &["vendor"], versioned),
        row(RustSource, BAZEL_REPOSITORIES, |rest| versioned(rest.split_once("__")?.1)),
        // The dhat crate keeps only the last three parts of a path.
        row(RustSource, &["./alloc|std/src"], |_| runtime("std")),
        row(RustSource, &["./"], versioned).holding(has_version),
        // Go
        row(GoSource, &["pkg/mod", "./gomod"], go_module).portable("gomod"),
        row(GoSource, &["vendor|gocode"], go_module),
        row(GoSource, BAZEL_REPOSITORIES, |rest| library(leading(rest, &SEPARATORS, 1))),
        // C and C++
        row(CSource, &["c++|MSVC", r"tools\msvc"], |_| runtime("libstdc++")),
        row(CSource, GLIBC_AND_WINDOWS_CRT, |_| runtime("libc")),
        row(CSource, HEADER_PREFIXES, native::of_library_source)
            .holding(|rest| path_parts(rest).any(|folder| folder == "include")),
        row(CSource, &[DEPENDENCIES], native::of_library_source),
        row(CSource, &["./system"], native::of_library_source).holding(native::is_header),
        // Executables and shared libraries
        row(Object, WINDOWS_AND_MACOS, |rest| runtime(native::object_name(rest))),
        row(Object, SHARED_LIBRARY_FOLDERS, object).holding(native::is_shared_library),
        row(Executable, &["/bin|sbin", "/usr/bin|sbin", "./system"], object),
        // These rows come last since they take any file, and so cannot say whose it is.
        row(Object, &["/nix/store/*"], |_| None).portable("system"),
        row(Object, &["/**/bin"], |_| None)
            .holding(|rest| !rest.contains(['.', '/', '\\']))
            .portable("bin"),
        row(Object, SYSTEM_FOLDERS, |_| None).portable("system"),
    ]
});

/// Where Deno and browsers import packages from by URL.
const MODULE_SERVERS: &[&str] = &[
    "https:/deno.land/x",
    "https:/esm.sh/v#|stable",
    "https:/cdn.jsdelivr.net/npm",
    "https:/cdnjs.cloudflare.com/ajax/libs",
    "https:/jsr.io|deno.land|esm.sh|unpkg.com|cdn.skypack.dev",
];
const BAZEL_REPOSITORIES: &[&str] =
    &["./external", "execroot/*/external", "_bazel_*/*/external", "bazel-out/*/bin/external"];
const SITE_PACKAGES: &[&str] =
    &["site-packages|dist-packages", "site-packages|dist-packages/*.egg"];
const PYTHON_HOMES: &[&str] = &[
    "lib|lib64|Lib/python#|pypy#",
    r"python#|pypy#|anaconda*|miniconda*|miniforge*|.conda\lib",
    r"anaconda*|miniconda*|miniforge*|.conda\envs\*\lib",
];
const GLIBC_AND_WINDOWS_CRT: &[&str] =
    &["sysdeps|glibc|glibc-#", r"*\windows kits", r"vctools\crt"];
const OTHER_PREFIXES: &str = "/opt/homebrew|intel";
const CONDA: &str = "*conda*|*mamba*|miniforge*";
const HEADER_PREFIXES: &[&str] = &["/usr|lib*", "/nix/store", OTHER_PREFIXES, CONDA];
const DEPENDENCIES: &str = "third_party|third-party|thirdparty|ThirdParty|3rdparty|3rdParty|vendor|\
    Vendor|vendored|external|External|extern|deps|_deps|subprojects|vcpkg_installed|.conan2";
const WINDOWS_AND_MACOS: &[&str] =
    &[r"*:\windows", r"windows\system32|syswow64", r"systemroot\*", "/System"];
const SHARED_LIBRARY_FOLDERS: &[&str] = &[
    "/lib*",
    "/usr/lib*|share",
    "/usr/local/lib*|Cellar|cuda*",
    "/nix/store",
    "./system",
    OTHER_PREFIXES,
    CONDA,
    DEPENDENCIES,
];
const SYSTEM_FOLDERS: &[&str] = &[
    "/lib|lib64",
    "/usr/bin|sbin|lib|lib64|libexec|include|share|go",
    "/usr/local/bin|sbin|lib|lib64|libexec|include|share|go",
];

fn row(
    kind: Kind,
    folders: &[&'static str],
    package: fn(&str) -> Option<PackageRef<'_>>,
) -> Layout {
    let folders = folders.iter().map(|pattern| Folders::new(pattern)).collect();
    Layout { kind, folders, holds: |_| true, package, portable_folder: None }
}

impl Layout {
    fn holding(self, holds: fn(&str) -> bool) -> Self {
        Self { holds, ..self }
    }

    fn portable(self, folder: &'static str) -> Self {
        Self { portable_folder: Some(folder), ..self }
    }

    /// The number of the first part of the path below the row's folders, and the path from there on.
    fn find<'a>(&self, path: &SplitPath<'a>) -> Option<(usize, &'a str)> {
        for end in (0..path.parts.len()).rev() {
            let rest = self.folders.iter().find_map(|folders| folders.rest_at(path, end));
            if let Some(rest) = rest.filter(|rest| (self.holds)(rest)) {
                return Some((end, rest));
            }
        }
        None
    }
}

/// The package of a file that is installed. `None` if the path does not say that it is.
pub(super) fn installed_package(path: &str, kind: Kind) -> Option<PackageRef<'_>> {
    let path = SplitPath::new(path);
    let mut rows = LAYOUTS.iter().filter(|row| row.kind == kind);
    rows.find_map(|row| (row.package)(row.find(&path)?.1))
}

/// For installed code, its portable folder and the number of the first part of the path below that.
pub(super) fn portable_folder(path: &SplitPath<'_>) -> Option<(&'static str, usize)> {
    LAYOUTS.iter().find_map(|row| Some((row.portable_folder?, row.find(path)?.0)))
}

fn library(name: &str) -> Option<PackageRef<'_>> {
    Some(PackageRef::library(name))
}

fn runtime(name: &str) -> Option<PackageRef<'_>> {
    Some(PackageRef::runtime(name))
}

fn top_module(rest: &str) -> Option<PackageRef<'_>> {
    library(python::top_module(rest))
}

fn python_standard(rest: &str) -> Option<PackageRef<'_>> {
    Some(python::standard(python::top_module(rest)))
}

fn object(rest: &str) -> Option<PackageRef<'_>> {
    library(native::object_name(rest))
}

/// `qs/lib/parse.js` or `@babel/core/index.js`.
fn npm_package(rest: &str) -> Option<PackageRef<'_>> {
    library(leading(rest, &SEPARATORS, if rest.starts_with('@') { 2 } else { 1 }))
}

/// `zod/3.23.8/lib/index.js`, as Deno keeps it in its cache.
fn has_version_folder(rest: &str) -> bool {
    let folder =
        path_parts(rest).nth(if rest.starts_with('@') { 2 } else { 1 }).unwrap_or_default();
    folder.starts_with(|c: char| c.is_ascii_digit()) && folder.split('.').count() >= 3
}

/// `oak@v12.6.1/router.ts` or `@std/yaml/1.0.5/parse.ts`.
fn pinned_package(rest: &str) -> Option<PackageRef<'_>> {
    let name = npm_package(rest)?.name;
    let version = name.match_indices(['@', '?']).find(|&(at, _)| at > 0);
    library(version.map_or(name, |(at, _)| &name[..at]))
}

/// Vite makes one file of each import, with `_` for `/`, as in `react-dom_client.js?v=1a2b`. Code
/// that several of them share is in a file with a hash, as in `chunk-C8dYTesp.js`.
fn vite_package(rest: &str) -> Option<PackageRef<'_>> {
    const HASH: usize = "-C8dYTesp".len();
    let mut name = stem(leading(rest, &['?'], 1));
    // The name of a package has no capitals.
    if let Some((start, hash)) = name.split_at_checked(name.len().saturating_sub(HASH))
        && hash.starts_with('-')
        && hash.contains(char::is_uppercase)
    {
        name = start;
    }
    if name == "chunk" {
        return library("(shared chunks)");
    }
    library(leading(name, &['_'], if name.starts_with('@') { 2 } else { 1 }))
}

/// Elastic Beanstalk keeps the application itself under the same folder.
fn is_in_lambda_layer(rest: &str) -> bool {
    !matches!(python::top_module(rest), "current" | "bundle" | "ondeck")
}

/// `twig/twig/src/Template.php`. Composer's own loader is in `composer/`, with no second folder.
fn composer_package(rest: &str) -> Option<PackageRef<'_>> {
    if path_parts(rest).count() > 2 {
        library(leading(rest, &SEPARATORS, 2))
    } else {
        library(stem(leading(rest, &SEPARATORS, 1)))
    }
}

/// `memchr-2.7.4/src/lib.rs`.
fn versioned(rest: &str) -> Option<PackageRef<'_>> {
    library(without_version(path_parts(rest).next()?))
}

fn has_version(rest: &str) -> bool {
    path_parts(rest).next().is_some_and(|folder| without_version(folder) != folder)
}

/// `serde-1a2b3c4d/src/lib.rs`, where the folder ends in a hash.
fn git_checkout(rest: &str) -> Option<PackageRef<'_>> {
    let folder = path_parts(rest).next()?;
    library(folder.rsplit_once('-').map_or(folder, |(name, _)| name))
}

/// `github.com/yuin/goldmark@v1.7.0/text/reader.go`.
fn go_module(rest: &str) -> Option<PackageRef<'_>> {
    library(leading(rest, &['@'], 1))
}
