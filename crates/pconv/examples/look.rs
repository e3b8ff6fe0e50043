//! Prints the summary of a profile, or writes it to a file in the format of that file's ending.
//!
//! `cargo run --example look -- PROFILE [OUTPUT]`

use std::error::Error;

use pconv::{Profile, Report};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [input] => print!("{}", Profile::open(input)?.summary().text()?),
        [input, output] => Profile::open(input)?.save(output)?,
        _ => return Err("give PROFILE, and perhaps OUTPUT".into()),
    }
    Ok(())
}
