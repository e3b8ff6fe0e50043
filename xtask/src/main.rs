//! The project's chores: `cargo xtask --help`.

mod bench;
mod dist;
mod install_check;
mod notices;
mod pictures;
mod project;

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
    /// Write the licences of others' code in the binary, for a wheel
    Notices(notices::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::Pictures => pictures::run(),
        Task::Dist(args) => dist::run(&args),
        Task::InstallCheck(args) => install_check::run_all(&args),
        Task::Notices(args) => notices::write(&args.file),
    }
}
