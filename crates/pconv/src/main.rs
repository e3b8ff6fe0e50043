//! The `pconv` command.

fn main() -> std::process::ExitCode {
    pconv::cli::main()
}
