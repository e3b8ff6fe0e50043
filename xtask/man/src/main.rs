//! Writes a man page for pconv and for each subcommand into the current folder.
//!
//! It is a package of its own so that other chores need not wait for all of pconv to compile.

fn main() -> std::io::Result<()> {
    clap_mangen::generate_to(pconv::cli::command(), ".")
}
