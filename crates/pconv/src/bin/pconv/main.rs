//! The `pconv` command.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::use_huge_pages();
    pconv::cli::main()
}
