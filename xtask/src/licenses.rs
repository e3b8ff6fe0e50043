//! `cargo xtask licenses`: every dependency is permissive, and the notices that they ask for.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use spdx::{Expression, ParseMode};

use crate::project::{cargo, output};

const ALLOWED: &[&str] = &[
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
];

/// Data that a crate embeds under a licence that its manifest does not name: crate, what, file.
const EMBEDDED: &[(&str, &str, &str)] =
    &[("dejavu", "The DejaVu fonts", "assets/dejavu-fonts-ttf-2.37/LICENSE")];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also write the notices of the code in the binary to this file
    #[arg(long, value_name = "FILE")]
    notices: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    /// `None` for our own crates.
    source: Option<String>,
    manifest_path: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let packages = dependencies()?;
    let refused: Vec<String> = (packages.iter())
        .filter(|package| !package.license.as_deref().is_some_and(is_permissive))
        .map(Package::title)
        .collect();
    ensure!(refused.is_empty(), "not on the list of permissive licences: {}", refused.join(", "));
    eprintln!("all {} dependencies have a permissive licence", packages.len());
    args.notices.as_ref().map_or(Ok(()), |file| Ok(fs::write(file, notices()?)?))
}

/// Whether the terms can be met with allowed licences alone.
fn is_permissive(terms: &str) -> bool {
    // Older crates write `MIT/Apache-2.0`, which only the lax mode reads.
    Expression::parse_mode(terms, ParseMode::LAX).is_ok_and(|terms| {
        terms.evaluate(|term| term.license.id().is_some_and(|id| ALLOWED.contains(&id.name)))
    })
}

/// Others' crates, for every platform, tests and chores included.
fn dependencies() -> Result<Vec<Package>> {
    let json = output(cargo().args(["metadata", "--format-version", "1", "--locked"]))?;
    let Metadata { packages } = serde_json::from_str(&json)?;
    Ok(packages.into_iter().filter(|package| package.source.is_some()).collect())
}

/// The licence texts of all that this platform's binary holds. Each distinct text stands once.
pub(crate) fn notices() -> Result<String> {
    let tree = "tree --package pconv --edges normal,no-proc-macro --prefix none --locked";
    let tree = output(cargo().args(tree.split(' ')))?;
    let linked: BTreeSet<&str> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();

    let mut users_of: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let mut add = |user: String, file: &Path| -> Result<()> {
        let text = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let text = String::from_utf8_lossy(&text).replace('\r', "");
        users_of.entry(text.trim_matches('\n').to_owned()).or_default().insert(user);
        Ok(())
    };
    for package in dependencies()? {
        if linked.contains(&*format!("{} v{}", package.name, package.version)) {
            package.licence_files()?.iter().try_for_each(|file| add(package.title(), file))?;
            for (_, what, file) in EMBEDDED.iter().filter(|(name, ..)| *name == package.name) {
                add((*what).to_owned(), &package.manifest_path.with_file_name(file))?;
            }
        }
    }

    let mut sections: Vec<_> = users_of.into_iter().map(|(text, users)| (users, text)).collect();
    sections.sort();
    let mut notices = String::from(
        "The pconv binary holds Rust's standard library (MIT OR Apache-2.0) and the work below.\n",
    );
    let rule = "=".repeat(80);
    for (users, text) in sections {
        write!(notices, "\n{rule}\n{}\n{rule}\n\n{text}\n", Vec::from_iter(users).join("\n"))?;
    }
    Ok(notices)
}

impl Package {
    fn title(&self) -> String {
        let licence = self.license.as_deref().unwrap_or("no licence stated");
        format!("{} {} ({licence})", self.name, self.version)
    }

    fn licence_files(&self) -> Result<Vec<PathBuf>> {
        let starts = ["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE"];
        let mut files = Vec::new();
        for entry in fs::read_dir(self.manifest_path.with_file_name(""))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_uppercase();
            if entry.path().is_file() && starts.iter().any(|start| name.starts_with(start)) {
                files.push(entry.path());
            }
        }
        ensure!(!files.is_empty(), "{} ships no licence text", self.title());
        Ok(files)
    }
}

#[cfg(test)]
mod tests {
    use super::is_permissive;

    #[test]
    fn a_choice_needs_one_allowed_licence_and_a_sum_needs_all() {
        for terms in ["MIT/Apache-2.0", "MIT OR LGPL-2.1-or-later", "MIT AND Unicode-3.0"] {
            assert!(is_permissive(terms), "{terms}");
        }
        for terms in ["CDDL-1.0", "MIT AND GPL-3.0-only", "LicenseRef-Ours", "ask us", ""] {
            assert!(!is_permissive(terms), "{terms}");
        }
    }
}
