//! Damaged input never makes a reader panic or break the rules of the numbers.
//!
//! These tests run the fuzzers' harness in this process, on seeded damage to every fixture and on
//! each input that a fuzzer once failed on.

#[allow(unreachable_pub, reason = "it is also the library of the fuzz targets")]
#[path = "../fuzz/src/lib.rs"]
mod harness;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use pconv_parse::Format;

use crate::support::{fixture, root, unpacked};

/// A small fixture is damaged more often than a large one, which takes longer to read.
const BYTES_FOR_A_FIXTURE: usize = 100_000;

const ODD_NUMBERS: &[&str] =
    &["0", "-1", "4294967296", "9223372036854775807", "18446744073709551616", "1e308", "nan"];

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() { files.extend(files_under(&path)) } else { files.push(path) }
    }
    files.sort();
    files
}

/// Runs each fixture through its own reader, after `damage` with several seeds.
fn survive(damage: fn(&mut Vec<u8>, &mut Rng)) {
    let (mut read, mut refused, mut panics) = (0, 0, Vec::new());
    for file in files_under(&fixture("")) {
        // Damage to compressed bytes would seldom get past their checksum.
        let whole = unpacked(&file);
        let Some(target) = harness::target_of(&whole).filter(|_| !whole.is_empty()) else {
            continue;
        };
        for round in 0..(BYTES_FOR_A_FIXTURE / whole.len()).clamp(1, 16) {
            let mut bytes = whole.clone();
            damage(&mut bytes, &mut Rng::with_seed((whole.len() * 100 + round) as u64));
            match std::panic::catch_unwind(|| harness::run(target, &bytes)) {
                Ok(true) => read += 1,
                Ok(false) => refused += 1,
                Err(_) => panics.push(format!("{}, round {round}", file.display())),
            }
        }
    }
    assert!(panics.is_empty(), "{panics:#?}");
    assert!(read > 100 && refused > 10, "too few cases: {read} read, {refused} refused");
}

fn some_bytes(bytes: &[u8], rng: &mut Rng) -> Range<usize> {
    let start = rng.usize(..bytes.len());
    start..bytes.len().min(start + rng.usize(1..80))
}

#[test]
fn cut_off() {
    survive(|bytes, rng| bytes.truncate(rng.usize(..bytes.len())));
}

#[test]
fn changed_bytes() {
    survive(|bytes, rng| {
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..bytes.len());
            bytes[at] = if rng.bool() { rng.u8(..) } else { bytes[at] ^ (1 << rng.u8(..8)) };
        }
    });
}

#[test]
fn lost_and_misplaced_pieces() {
    survive(|bytes, rng| {
        let piece = if rng.bool() { bytes[some_bytes(bytes, rng)].to_vec() } else { Vec::new() };
        bytes.splice(some_bytes(bytes, rng), piece);
    });
}

#[test]
fn odd_numbers() {
    survive(|bytes, rng| {
        let from = rng.usize(..bytes.len());
        let start = from + bytes[from..].iter().position(u8::is_ascii_digit).unwrap_or(0);
        let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        bytes.splice(start..start + digits, rng.choice(ODD_NUMBERS).unwrap().bytes());
    });
}

#[test]
fn source_maps_and_their_scripts() {
    let read = |name: &str| fs::read(fixture("source-maps/first").join(name)).unwrap();
    let mut rng = Rng::with_seed(1);
    for round in 0..300 {
        let mut files = [read("kinds.cpuprofile"), read("kinds.js.map"), read("kinds.js")];
        let damaged = &mut files[1 + round % 2];
        let at = rng.usize(..damaged.len());
        // A letter or digit mostly leaves the JSON whole, and moves the tokens after it.
        damaged[at] = rng.alphanumeric() as u8;
        let input = files[..2 + round % 3 % 2].join(&harness::FILE_SEPARATOR);
        assert!(harness::run("source-map", &input), "round {round}");
    }
}

#[test]
fn what_the_fuzzers_found() {
    for file in files_under(&root().join("fuzz/findings")) {
        let target = file.parent().unwrap().file_name().unwrap().to_str().unwrap();
        let bytes = fs::read(&file).unwrap();
        let outcome = std::panic::catch_unwind(|| harness::run(target, &bytes));
        assert!(outcome.is_ok(), "{}", file.display());
    }
}

#[test]
fn every_format_has_a_fuzz_target() {
    let manifest = fs::read_to_string(root().join("fuzz/Cargo.toml")).unwrap();
    for format in Format::profiles() {
        assert!(manifest.contains(&format!("name = \"{}\"", format.name)), "{}", format.name);
    }
}
