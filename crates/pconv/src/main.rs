//! The `pconv` command.

fn main() {}
