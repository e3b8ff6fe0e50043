//! `cargo xtask unused-dependencies`: every dependency is named in the code of its package.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::project::{cargo, output};

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
}

#[derive(Deserialize)]
struct Target {
    src_path: PathBuf,
}

pub(crate) fn run() -> Result<()> {
    let metadata = output(cargo().args(["metadata", "--no-deps", "--format-version=1"]))?;
    let mut unused = Vec::new();
    for package in serde_json::from_str::<Metadata>(&metadata)?.packages {
        let mut code = String::new();
        for folder in package.targets.iter().filter_map(|target| target.src_path.parent()) {
            append_code(folder, &mut code)?;
        }
        for dependency in package.dependencies {
            if !is_named(&dependency.name, &code) {
                unused.push(format!("{} in {}", dependency.name, package.name));
            }
        }
    }
    ensure!(unused.is_empty(), "unused dependencies: {}", unused.join(", "));
    Ok(())
}

fn append_code(folder: &Path, code: &mut String) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            append_code(&path, code)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            code.push_str(&fs::read_to_string(path)?);
        }
    }
    Ok(())
}

/// Whether a path in `code` starts with the crate.
fn is_named(dependency: &str, code: &str) -> bool {
    let prefix = format!("{}::", dependency.replace('-', "_"));
    let continues_name = |c: char| c.is_alphanumeric() || c == '_';
    code.match_indices(&prefix).any(|(at, _)| !code[..at].ends_with(continues_name))
}
