//! Installs both releases of a pair, and records its program with them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::corpus::{Pair, Registry};
use crate::bench::recorders::Recorder;
use crate::bench::setup::{Bench, make_once};
use crate::project::{cargo, run_quietly};

const RUNS: usize = 5;
/// Callgrind is slow, and its counts hardly differ between runs.
const CALLGRIND_RUNS: usize = 2;
/// How often a Rust program repeats its work. Under Callgrind it does the work once.
const RUST_ROUNDS: usize = 20;

const MANIFEST: &str = r#"[package]
name = "app"
edition = "2024"

[workspace]

[[bin]]
name = "app"
path = "main.rs"

[profile.release]
debug = true

[dependencies]
"#;

/// The folder of a pair's recordings, relative to that of its part of the corpus.
pub(super) fn folder(pair: &Pair, recorder: Recorder) -> PathBuf {
    Path::new(&pair.name).join(recorder.name())
}

/// Makes a checkout for each side, and gives the script or executable in each.
pub(super) fn install(bench: &Bench, pair: &Pair) -> Result<Vec<PathBuf>> {
    let mut programs = Vec::new();
    for (side, packages) in pair.sides() {
        let checkout = bench.kept("pairs/checkouts").join(&pair.name).join(side);
        let source = checkout.join(pair.registry.source_file());
        make_once(&checkout, &inputs(pair)?, || {
            fs::copy(pair.program(), &source)?;
            match pair.registry {
                Registry::Pypi => install_python(bench, &source, &packages),
                Registry::Npm => install_node(bench, &checkout, &packages),
                Registry::Crates => build_rust(&checkout, &packages),
            }
        })?;
        programs.push(match pair.registry {
            Registry::Pypi | Registry::Npm => source,
            Registry::Crates => checkout.join("target/release/app"),
        });
    }
    Ok(programs)
}

/// The shell line that runs an installed program.
pub(super) fn shell_line(pair: &Pair, program: &Path) -> String {
    let (packages, program) = (program.with_file_name("site-packages"), program.display());
    match pair.registry {
        Registry::Pypi => {
            format!("PYTHONPATH='{}' python '{program}'", packages.display())
        }
        Registry::Npm => format!("node '{program}'"),
        Registry::Crates => format!("'{program}' {RUST_ROUNDS}"),
    }
}

/// Records the sides in turns, into `base` and `new` under `folder`.
pub(super) fn record(bench: &Bench, pair: &Pair, recorder: Recorder, folder: &Path) -> Result<()> {
    make_once(folder, &inputs(pair)?, || {
        recorder.install(bench)?;
        let programs = install(bench, pair)?;
        let (runs, arguments) = match recorder {
            Recorder::Callgrind => (CALLGRIND_RUNS, vec![1.to_string()]),
            Recorder::Perf => (RUNS, vec![RUST_ROUNDS.to_string()]),
            _ => (RUNS, Vec::new()),
        };
        for run in 1..=runs {
            for ((side, _), program) in pair.sides().iter().zip(&programs) {
                fs::create_dir_all(folder.join(side))?;
                let profile = folder.join(side).join(format!("{run}.{}", recorder.extension()));
                recorder.record(bench, program, &arguments, &profile)?;
            }
        }
        Ok(())
    })
}

/// All that a pair's checkouts and recordings are made from.
fn inputs(pair: &Pair) -> Result<String> {
    Ok(format!("{:?}\n{}", pair.sides(), fs::read_to_string(pair.program())?))
}

fn install_python(bench: &Bench, script: &Path, packages: &[String]) -> Result<()> {
    let site_packages = script.with_file_name("site-packages");
    let mut pip = bench.tool("pip");
    pip.args(["install", "--no-deps", "--no-compile", "--target"]).arg(&site_packages);
    run_quietly(pip.args(packages.iter().map(|package| package.replace('@', "=="))))?;
    // This run compiles the modules that the script imports. It also shows that the script works,
    // which cProfile and py-spy do not: they succeed even if it fails.
    let mut python = bench.tool("python");
    python.arg(script).env("PYTHONPATH", site_packages).env_remove("PYTHONDONTWRITEBYTECODE");
    run_quietly(&mut python)?;
    Ok(())
}

fn install_node(bench: &Bench, checkout: &Path, packages: &[String]) -> Result<()> {
    let mut npm = bench.tool("npm");
    npm.args(["install", "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund"]);
    run_quietly(npm.arg("--prefix").arg(checkout).args(packages))?;
    Ok(())
}

fn build_rust(checkout: &Path, packages: &[String]) -> Result<()> {
    let mut manifest = MANIFEST.to_owned();
    for package in packages {
        let (name, version) = package.split_once('@').context("a package has no version")?;
        manifest += &format!("{name} = \"={version}\"\n");
    }
    fs::write(checkout.join("Cargo.toml"), manifest)?;
    let mut build = cargo();
    build.args(["build", "--release", "--target-dir", "target"]).current_dir(checkout);
    run_quietly(build.env("RUSTFLAGS", "-C force-frame-pointers=yes"))?;
    Ok(())
}
