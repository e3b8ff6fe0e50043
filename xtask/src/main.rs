//! The project's chores: `cargo xtask --help`.

mod bench;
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
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::Pictures => pictures::run(),
    }
}
