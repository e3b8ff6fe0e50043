//! Installs the peers and records the workloads, once.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::Args;
use crate::project::{self, cargo, run};

/// What only the system can supply, each with its Debian packages: programs by name, and libraries
/// by their whole path.
const SYSTEM_TOOLS: [(&str, &str); 10] = [
    ("chromium", "chromium"),
    ("time", "time"),
    ("dot", "graphviz"),
    ("valgrind", "valgrind"),
    ("perf", "linux-perf"),
    ("jfr", "default-jdk-headless"),
    ("go", "golang-go"),
    ("php", "php-cli php-xdebug"),
    ("/usr/share/php/Twig/autoload.php", "php-twig"),
    ("/usr/share/php/PhpParser/autoload.php", "php-parser"),
];

pub(crate) struct Bench {
    pconv: PathBuf,
    dir: PathBuf,
    /// The `PATH` with pconv and the peers in front.
    search_path: OsString,
    pub(super) without_held_out: bool,
    pub(super) only_pairs: Vec<String>,
}

impl Bench {
    pub(super) fn new(args: &Args) -> Result<Self> {
        let dir = args.dir.clone().unwrap_or_else(|| project::target().join("bench"));
        let dir = std::path::absolute(dir)?;
        let pconv = args.pconv.clone().map_or_else(project::release_binary, Ok)?;
        let pconv = std::path::absolute(pconv)?;
        let ours = pconv.parent().map(Path::to_owned).into_iter().chain([dir.join("peers/bin")]);
        let system = std::env::var_os("PATH").unwrap_or_default();
        let search_path = std::env::join_paths(ours.chain(std::env::split_paths(&system)))?;
        let bench = Self {
            pconv,
            dir,
            search_path,
            without_held_out: args.without_held_out,
            only_pairs: args.pair.clone(),
        };
        fs::create_dir_all(bench.scratch(""))?;
        if !bench.dir.join("peers/bin/pip").exists() {
            run(Command::new("python3").args(["-m", "venv"]).arg(bench.dir.join("peers")))?;
        }
        Ok(bench)
    }

    pub(super) fn prepare_peers_and_workloads(&self) -> Result<()> {
        self.install_system_tools(&SYSTEM_TOOLS.map(|(name, _)| name))?;
        self.install_python(&["gprof2dot", "pyprof2calltree"])?;
        if !self.dir.join("peers/bin/inferno-flamegraph").exists() {
            run(cargo()
                .args(["install", "--locked", "inferno", "--root"])
                .arg(self.dir.join("peers")))?;
        }
        let script = project::root().join("xtask/make-workloads");
        let mut record = Command::new("bash");
        record.arg(script).arg(self.workload("")).env("PATH", &self.search_path);
        run(record.stdout(Stdio::null()))
    }

    /// Installs those of the named [`SYSTEM_TOOLS`] that are missing.
    pub(crate) fn install_system_tools(&self, names: &[&str]) -> Result<()> {
        let has =
            |name: &str| std::env::split_paths(&self.search_path).any(|d| d.join(name).is_file());
        let missing = SYSTEM_TOOLS.iter().filter(|(name, _)| names.contains(name) && !has(name));
        let packages = missing.map(|(_, packages)| *packages).collect::<Vec<_>>().join(" ");
        if packages.is_empty() {
            return Ok(());
        }
        let is_root = project::output(Command::new("id").arg("-u"))?.trim() == "0";
        ensure!(is_root && has("apt-get"), "install these first (Debian's names): {packages}");
        let install = format!("apt-get update -qq && apt-get install -y -qq {packages}");
        // Standard output is for the report.
        run(self.shell(&install).stdout(std::io::stderr()))
    }

    /// Installs packages from PyPI beside the peers, unless they are there.
    pub(crate) fn install_python(&self, packages: &[&str]) -> Result<()> {
        run(self.tool("pip").args(["install", "-q", "--disable-pip-version-check"]).args(packages))
    }

    /// A recorded profile, such as `app.pstats`.
    pub(crate) fn workload(&self, name: &str) -> PathBuf {
        self.dir.join("workloads").join(name)
    }

    /// A path for what a suite keeps between runs.
    pub(crate) fn kept(&self, name: impl AsRef<Path>) -> PathBuf {
        self.dir.join(name)
    }

    /// A path for a file that a suite makes.
    pub(crate) fn scratch(&self, name: &str) -> PathBuf {
        self.dir.join("scratch").join(name)
    }

    /// A scratch folder with nothing in it.
    pub(crate) fn empty_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.scratch(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    /// A scratch folder of runs that are all the same workload.
    pub(crate) fn copies(&self, workload: &str, runs: usize) -> Result<PathBuf> {
        let folder = self.empty_folder("copies")?;
        for run in 0..runs {
            fs::hard_link(self.workload(workload), folder.join(format!("{run}.{workload}")))?;
        }
        Ok(folder)
    }

    /// A peer or any other program, run in the folder of the workloads. `python` is the peers' own.
    pub(crate) fn tool(&self, name: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(name);
        let folder = Some(self.workload("")).filter(|folder| folder.is_dir());
        command.env("PATH", &self.search_path).current_dir(folder.unwrap_or(self.scratch("")));
        command
    }

    /// A program whose run is recorded, run as [`tool`](Self::tool) is. It gets the highest priority
    /// where the user may give that, so that other work on the machine disturbs it less.
    pub(crate) fn recorded(&self, name: impl AsRef<OsStr>) -> Command {
        let mut command = self.tool("nice");
        command.args(["-n", "-20"]).arg(name).env("PYTHONHASHSEED", "0");
        command
    }

    /// pconv with arguments that are separated by spaces, run as [`tool`](Self::tool) is.
    pub(crate) fn pconv(&self, arguments: &str) -> Command {
        let mut command = self.tool(&self.pconv);
        command.args(arguments.split_whitespace());
        command
    }

    /// A shell pipeline, run as [`tool`](Self::tool) is.
    pub(crate) fn shell(&self, script: &str) -> Command {
        let mut command = self.tool("bash");
        command.args(["-o", "pipefail", "-c", script]);
        command
    }
}

/// Has `fill` fill an empty folder, unless it has done so before from the same `inputs`.
///
/// The inputs are noted last, so a folder that was left half full is made anew.
pub(crate) fn make_once(
    folder: &Path,
    inputs: &str,
    fill: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let note = folder.join("made-from.txt");
    if fs::read_to_string(&note).is_ok_and(|earlier| earlier == inputs) {
        return Ok(());
    }
    eprintln!("Making {}", folder.display());
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    fill()?;
    Ok(fs::write(note, inputs)?)
}
