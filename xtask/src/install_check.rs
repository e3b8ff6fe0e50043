//! `cargo xtask install-check`: installs pconv in each way that users do, and runs the main job.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::Value;

use crate::project::{self, VERSION, cargo, output, root, run};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The ways to install [default: all]
    ways: Vec<Way>,
    /// Build with the release profile, as users do, rather than share the debug build
    #[arg(long)]
    release: bool,
    /// Run the Python package's tests on the wheel with this Python; repeat it for several. The
    /// last one also runs a notebook
    #[arg(long, value_name = "PROGRAM")]
    python: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Way {
    /// `cargo install --path`
    Path,
    /// A wheel from maturin, installed with pip
    Wheel,
    /// `cargo install --git`, of the last commit
    Git,
    /// The archives of `cargo package`, as the registry would serve them
    Package,
}

pub(crate) fn run_all(args: &Args) -> Result<()> {
    for &way in if args.ways.is_empty() { Way::value_variants() } else { &args.ways } {
        let outside = tempfile::tempdir()?;
        let site = Site { folder: outside.path(), release: args.release };
        match way {
            Way::Path => run(site.cargo_install().arg("--path").arg(root().join("crates/pconv"))),
            Way::Wheel => site.install_wheel().and_then(|()| site.test_package(&args.python)),
            Way::Git => {
                let url = format!("file://{}", root().display());
                run(site.cargo_install().args(["--git", &url, "pconv"]))
            }
            Way::Package => site.install_packages(),
        }
        .and_then(|()| site.run_main_job())
        .with_context(|| format!("installing by {way:?}"))?;
        eprintln!("installed by {way:?}, pconv runs the main job");
    }
    Ok(())
}

/// A folder outside the checkout. Every way puts the binary into its `bin`.
struct Site<'a> {
    folder: &'a Path,
    release: bool,
}

impl Site<'_> {
    fn profile(&self) -> [&'static str; 2] {
        ["--profile", if self.release { "release" } else { "dev" }]
    }

    fn program(&self, name: &str) -> Command {
        let mut program = Command::new(self.folder.join("bin").join(name));
        program.current_dir(self.folder);
        program
    }

    fn cargo_install(&self) -> Command {
        let mut install = cargo();
        install.args(["install", "--locked", "--root", "."]).args(self.profile());
        share_build(&mut install).current_dir(self.folder);
        install
    }

    fn install_wheel(&self) -> Result<()> {
        run(Command::new("python3").args(["-m", "venv"]).arg(self.folder))?;
        let pip_install = || {
            let mut pip = self.program("pip");
            pip.args(["install", "--quiet", "--disable-pip-version-check"]);
            pip
        };
        run(pip_install().arg("maturin"))?;
        let wheels = self.folder.join("wheels");
        let mut maturin = self.program("maturin");
        maturin.arg("build").args(self.profile()).arg("--out").arg(&wheels);
        run(share_build(&mut maturin).current_dir(root()))?;
        for wheel in fs::read_dir(&wheels)? {
            // PyPI refuses a Linux wheel that names no oldest C library.
            let name = wheel?.file_name().to_string_lossy().into_owned();
            ensure!(!name.contains("-linux_"), "{name} is not a manylinux wheel");
        }
        run(pip_install().args(["--no-index", "pconv", "--find-links"]).arg(wheels))
    }

    /// Runs `tests/python` on the wheel, in a new environment of each Python.
    fn test_package(&self, pythons: &[PathBuf]) -> Result<()> {
        let tests = root().join("tests/python");
        for (index, python) in pythons.iter().enumerate() {
            let environment = self.folder.join(format!("python-{index}"));
            run(Command::new(python).args(["-m", "venv"]).arg(&environment))?;
            let python = environment.join("bin/python");
            let pip_install = || {
                let mut pip = Command::new(&python);
                pip.args(["-m", "pip"]).current_dir(self.folder);
                pip.args(["install", "--quiet", "--disable-pip-version-check", "--no-compile"]);
                pip
            };
            run(pip_install().args(["--no-index", "pconv", "--find-links", "wheels"]))?;
            run(pip_install().args(["pytest", "pytest-xdist"]))?;

            let mut pytest = Command::new(&python);
            pytest.args(["-m", "pytest", "--quiet"]).arg(&tests).current_dir(self.folder);
            if index + 1 == pythons.len() {
                run(pip_install().args(["nbclient", "ipykernel"]))?;
            } else {
                pytest.arg("--ignore").arg(tests.join("test_notebook.py"));
            }
            run(&mut pytest)?;
        }
        Ok(())
    }

    fn install_packages(&self) -> Result<()> {
        let packed = self.folder.join("packed");
        let package = ["package", "--locked", "--no-verify", "--allow-dirty", "--target-dir"];
        run(cargo().args(package).arg(&packed))?;

        let mut install = self.cargo_install();
        for entry in fs::read_dir(packed.join("package"))? {
            let archive = entry?.path();
            let file_name = archive.file_name().unwrap_or_default().to_string_lossy();
            let Some(name) = file_name.strip_suffix(&format!("-{VERSION}.crate")) else { continue };
            run(Command::new("tar").arg("-xzf").arg(&archive).current_dir(self.folder))?;
            let unpacked = self.folder.join(format!("{name}-{VERSION}"));
            for file in ["LICENSE-APACHE", "LICENSE-MIT"] {
                let same = fs::read(unpacked.join(file)).ok() == fs::read(root().join(file)).ok();
                ensure!(same, "{file_name} lacks {file}; link it into crates/{name}");
            }
            if name == "pconv" {
                install.arg("--path").arg(unpacked);
            } else {
                // The unpacked crate stands in for the one on the registry.
                let patch = format!("patch.crates-io.{name}.path='{}'", unpacked.display());
                install.args(["--config", &patch]);
            }
        }
        run(&mut install)
    }

    /// Converts a profile to DOT and to each output that needs an embedded font, script or page.
    fn run_main_job(&self) -> Result<()> {
        fs::write(self.folder.join("in.folded"), "main;parse 30\nmain;draw 10\n")?;
        let dot = output(self.program("pconv").arg("in.folded"))?;
        ensure!(dot.starts_with("digraph") && dot.contains("75.00%"), "wrong DOT: {dot}");

        let outputs = [
            ("a.svg", "<svg"),
            ("a.flame.svg", "<script"),
            ("a.html", "<script"),
            ("a.png", "IEND"),
        ];
        for (name, mark) in outputs {
            run(self.program("pconv").args(["in.folded", "-o", name]))?;
            let written = fs::read(self.folder.join(name))?;
            ensure!(String::from_utf8_lossy(&written).contains(mark), "{name} lacks {mark}");
        }

        fs::copy(
            root().join("fixtures/cases/p01-recursion.pstats"),
            self.folder.join("in.pstats"),
        )?;
        let json = output(self.program("pconv").args(["in.pstats", "-t", "json"]))?;
        let total = serde_json::from_str::<Value>(&json)?["total"].as_f64();
        ensure!(total == Some(38.0), "the total of a pstats file is {total:?}, not 38");
        Ok(())
    }
}

/// Lets a build reuse the dependencies that the checkout has compiled, which have no debug info.
fn share_build(command: &mut Command) -> &mut Command {
    command.env("CARGO_TARGET_DIR", project::target()).env("CARGO_PROFILE_DEV_DEBUG", "false")
}
