//! Lists what got slower between two profiles, and draws the worst of it.
//!
//! `cargo run --example regressions -- BASE NEW worst.flame.svg`

use std::error::Error;

use pconv::Profile;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [base, new, picture] = &arguments[..] else { return Err("give BASE NEW PICTURE".into()) };
    let (base, new) = (Profile::open(base)?, Profile::open(new)?);

    let mut slower = base.compare(&new)?;
    slower.retain(|change| change.self_change() > base.total() / 100.0);
    for change in &slower {
        println!("{:+10.3} {}  {}", change.self_change(), new.unit(), change.name());
    }
    if let Some(worst) = slower.first() {
        new.focus(worst.name())?.save(picture)?;
    }
    Ok(())
}
