//! Seeded cuts and changes of every sample. They run in this process, to afford many.

use std::fs;

use pconv_parse::{Context, Format, Options, Source};

use super::samples;
use crate::support::unpacked;

/// `PCONV_DAMAGE_ROUNDS` asks for more.
const ROUNDS: u64 = 12;

fn damage(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    let at = random.usize(..bytes.len());
    let end = bytes.len().min(at + random.usize(1..200));
    match random.u8(..6) {
        0 => bytes.truncate(at + 1),
        1 => bytes[at] = random.u8(..),
        2 => bytes[at] = random.choice(*b"0123456789-.:\n\t ()[]").unwrap(),
        3 => drop(bytes.drain(at + 1..end)),
        4 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        _ => drop(bytes.splice(at..at, *b"9223372036854775807")),
    }
}

#[test]
fn damaged_samples_give_a_profile_or_an_error() {
    let rounds = std::env::var("PCONV_DAMAGE_ROUNDS").map_or(ROUNDS, |n| n.parse().unwrap());
    let mut refused = 0;
    for (format, file) in samples() {
        let whole = if format == "pprof" { unpacked(&file) } else { fs::read(&file).unwrap() };
        for seed in 0..rounds {
            let (mut bytes, mut random) = (whole.clone(), fastrand::Rng::with_seed(seed));
            (0..random.u8(1..4)).for_each(|_| damage(&mut bytes, &mut random));
            let options = Options { lenient: random.bool(), ..Options::default() };
            let format = Format::named(format).filter(|_| random.bool());
            let read = std::panic::catch_unwind(|| {
                pconv_parse::read(Source::open(&bytes[..], 0)?, format, &mut Context::new(options))
            });
            let read = read.unwrap_or_else(|_| panic!("{}, seed {seed}", file.display()));
            refused += u64::from(read.is_err());
        }
    }
    assert!(refused >= rounds, "the damage was too slight to test anything");
}
