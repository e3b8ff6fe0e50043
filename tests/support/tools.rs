//! Things that a machine may lack. Without one a test says so and passes, except in CI.

use std::path::PathBuf;
use std::process::{Command, Stdio};

fn is_there(present: bool, what: &str) -> bool {
    if !present {
        // `CI` alone will not do: it is also set on the bare machines of other projects' builds.
        let is_required = std::env::var_os("PCONV_REQUIRE_TOOLS").is_some();
        assert!(!is_required, "{what} is missing, and PCONV_REQUIRE_TOOLS is set");
        skip(what);
    }
    present
}

fn skip(what: &str) {
    // Writing to the handle gets past the test harness, which hides what `eprintln!` prints.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    let message = format!("skipped {test}: {what} is missing\n");
    std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes()).unwrap();
}

/// Whether a program is on the `PATH`.
pub(crate) fn require_tool(name: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    is_there(std::env::split_paths(&path).any(|folder| folder.join(&file).is_file()), name)
}

/// Whether `python3` can import a module.
pub(crate) fn require_python(module: &str) -> bool {
    let mut import = Command::new("python3");
    import.args(["-c", &format!("import {module}")]).stderr(Stdio::null());
    is_there(import.status().is_ok_and(|status| status.success()), &format!("Python's {module}"))
}

/// The Python of a version, such as `3.9`, that `.ci/run` installs.
#[cfg(unix)]
pub(crate) fn installed_python(version: &str) -> Option<PathBuf> {
    let python = super::root().join(format!("target/ci/python-{version}/bin/python3"));
    is_there(python.is_file(), &format!("Python {version}")).then_some(python)
}

/// Whether perf is there and may record.
pub(crate) fn require_perf() -> bool {
    let mut record = Command::new("perf");
    record.args(["record", "-q", "-N", "-e", "cpu-clock", "-o", "-", "true"]);
    let status = record.stdout(Stdio::null()).stderr(Stdio::null()).status();
    is_there(status.is_ok_and(|status| status.success()), "a perf that may record")
}

/// Whether a package of `package.json` is installed.
pub(crate) fn require_node_package(name: &str) -> bool {
    let folder = super::root().join("node_modules").join(name);
    is_there(folder.is_dir(), &format!("{name} (run `npm ci`)"))
}

/// Whether Node, Chromium and their driver are there.
pub(crate) fn require_browser() -> bool {
    require_tool("node") && require_tool("chromium") && require_node_package("playwright-core")
}

/// The files in a folder of other projects' test files, or none.
///
/// They are kept beside the repository and cannot be installed, so not even CI insists on them.
pub(crate) fn public_files(folder: &str) -> Vec<PathBuf> {
    let public = super::root().join("../shared/public");
    if !public.is_dir() {
        skip("the folder of other projects' test files");
        return Vec::new();
    }
    super::files_in(&public.join(folder))
}
