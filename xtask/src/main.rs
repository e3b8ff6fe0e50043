//! The project's chores: `cargo xtask --help`.

mod bench;
mod dist;
mod install_check;
mod licenses;
mod pictures;
mod project;
mod unused_dependencies;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Time pconv beside its peers, recording the workloads and installing the peers first
    Bench(bench::Args),
    /// Redraw the README's pictures
    Pictures,
    /// Build the release archive: binary, man pages, completions, docs and licences
    Dist(dist::Args),
    /// Install pconv outside the checkout in each way that users do, and run it
    InstallCheck(install_check::Args),
    /// Check that every dependency has a permissive licence
    Licenses(licenses::Args),
    /// Check that every dependency is used
    UnusedDependencies,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::Pictures => pictures::run(),
        Task::Dist(args) => dist::run(&args),
        Task::InstallCheck(args) => install_check::run_all(&args),
        Task::Licenses(args) => licenses::run(&args),
        Task::UnusedDependencies => unused_dependencies::run(),
    }
}
