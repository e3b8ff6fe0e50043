//! The project's chores: `cargo xtask --help`.

mod bench;
mod project;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Time pconv beside its peers, recording the workloads and installing the peers first
    Bench(bench::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
    }
}
