//! The flags of `cargo xtask bench`.

use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The suites to run [default: all]
    pub(super) suites: Vec<String>,
    /// Where workloads and peers are kept between runs [default: target/bench]
    #[arg(long)]
    pub(super) dir: Option<PathBuf>,
    /// Measure this binary rather than a fresh release build
    #[arg(long)]
    pub(super) pconv: Option<PathBuf>,
    /// Neither record nor score the release pairs that are kept aside
    #[arg(long)]
    pub(super) without_held_out: bool,
    /// Score only this release pair in `run-pairs`. It may be repeated
    #[arg(long, value_name = "NAME")]
    pub(super) pair: Vec<String>,
}
