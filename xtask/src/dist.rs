//! `cargo xtask dist`: the release archive for this platform.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::notices;
use crate::project::{self, VERSION, cargo, root};

/// Each shell, and the name under which it looks for the script.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "pconv.bash"),
    ("elvish", "pconv.elv"),
    ("fish", "pconv.fish"),
    ("powershell", "_pconv.ps1"),
    ("zsh", "_pconv"),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Pack an unoptimised binary, to try the packing quickly
    #[arg(long)]
    debug: bool,
    /// Pack this pconv, such as a wheel's, rather than build one
    #[arg(long, value_name = "FILE", conflicts_with = "debug")]
    binary: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    // Beside a given binary, the build only supplies the man pages and completions.
    let is_quick = args.debug || args.binary.is_some();
    let (profile, built) = if is_quick { ("dev", "debug") } else { ("release", "release") };
    let packages = ["--package", "pconv"];
    project::run(cargo().args(["build", "--locked", "--profile", profile]).args(packages))?;
    let program = |name: &str| project::target().join(built).join(format!("{name}{EXE_SUFFIX}"));

    let name = format!("pconv-{VERSION}-{ARCH}-{OS}{}", if args.debug { "-debug" } else { "" });
    let dist = project::target().join("dist");
    fs::create_dir_all(&dist)?;
    let staging = tempfile::tempdir_in(&dist)?;
    let top = staging.path().join(&name);
    for folder in ["completions", "docs", "man"] {
        fs::create_dir_all(top.join(folder))?;
    }

    let binary = args.binary.clone().unwrap_or_else(|| program("pconv"));
    fs::copy(&binary, top.join(format!("pconv{EXE_SUFFIX}")))
        .with_context(|| format!("cannot copy {}", binary.display()))?;
    for file in ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        copy_into(&top, &root().join(file))?;
    }
    let pages =
        project::output(Command::new("git").args(["ls-files", "docs"]).current_dir(root()))?;
    for page in pages.lines() {
        let folder = top.join(page).with_file_name("");
        fs::create_dir_all(&folder)?;
        copy_into(&folder, &root().join(page))?;
    }
    notices::write(&top.join("LICENSE-THIRD-PARTY"))?;
    project::run(Command::new(program("pconv")).arg("man-pages").current_dir(top.join("man")))?;
    for (shell, file) in COMPLETIONS {
        let script = project::output(Command::new(program("pconv")).args(["completions", shell]))?;
        fs::write(top.join("completions").join(file), script)?;
    }

    // GNU tar would take the drive of a whole Windows path for a remote host.
    let archive = format!("{name}.tar.gz");
    let tar = ["-czf", &format!("../{archive}"), &name];
    project::run(Command::new("tar").args(tar).current_dir(&staging))?;
    println!("{}", dist.join(archive).display());
    Ok(())
}

fn copy_into(folder: &Path, file: &Path) -> Result<()> {
    let copy = folder.join(file.file_name().unwrap_or_default());
    fs::copy(file, copy).map(drop).with_context(|| format!("cannot copy {}", file.display()))
}
