//! `cargo xtask notices`: the licences of others' code in the binary, which cargo-about gathers.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::project::{self, cargo};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to write
    #[arg(default_value = "LICENSE-THIRD-PARTY")]
    pub(crate) file: PathBuf,
}

/// Writes the notices for this platform to `file`, as `about.toml` and `about.hbs` say.
pub(crate) fn write(file: &Path) -> Result<()> {
    // cargo-about is kept off the network, so the crates must be there before it starts.
    project::run(cargo().args(["fetch", "--locked"]))?;
    let version = project::output(cargo().arg("-vV"))?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    let mut about = cargo();
    about.args(["about", "generate", "about.hbs", "--frozen", "--fail", "--config", "about.toml"]);
    about.args(["--manifest-path", "crates/pconv/Cargo.toml"]);
    about.arg("--target").arg(host.context("cargo names no host")?);
    about.arg("--output-file").arg(std::path::absolute(file)?);
    project::run(&mut about).context("this needs cargo-about; see docs/install.md")?;

    // When a checksum in about.toml no longer fits, cargo-about goes on without that licence.
    let has_fonts = std::fs::read_to_string(file)?.contains("Bitstream Vera");
    ensure!(has_fonts, "the licence of the DejaVu fonts is missing; update about.toml");
    Ok(())
}
