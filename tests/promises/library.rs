//! Every public item of the released crate, with its signature. Most of this is checked by compiling.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

use pconv::{Change, Error, Format, Function, Profile, Result};

use crate::support::{Scratch, fixture};

fn has_auto_traits<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
fn is_a_value<T: Clone + Debug + PartialEq>() {}
fn is_a_key<T: Copy + Eq + Hash>() {}
fn is_an_error<T: std::error::Error + Debug + Display>() {}

const _: &[fn()] = &[
    has_auto_traits::<Profile>,
    has_auto_traits::<Function>,
    has_auto_traits::<Change>,
    has_auto_traits::<Format>,
    has_auto_traits::<Error>,
    is_a_value::<Function>,
    is_a_value::<Change>,
    is_a_value::<Format>,
    is_a_key::<Format>,
    is_an_error::<Error>,
];

const _: fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;

const _: fn(PathBuf) -> Result<Profile> = Profile::open;
const _: fn(Vec<String>) -> Result<Profile> = Profile::open_all;
const _: fn(&Profile) -> &[String] = Profile::warnings;
const _: fn(&Profile) -> Vec<&str> = |profile| profile.events().collect();
const _: fn(&Profile) -> &str = Profile::event;
const _: fn(&Profile) -> String = Profile::unit;
const _: fn(Profile, &str) -> Result<Profile> = Profile::with_event;
const _: fn(Profile, f64, f64) -> Profile = Profile::with_thresholds;
const _: fn(&Profile) -> f64 = Profile::total;
const _: fn(&Profile) -> Vec<Function> = Profile::functions;
const _: &[fn(&Profile, &str) -> Result<Profile>] =
    &[Profile::focus, Profile::ignore, Profile::hide];
const _: fn(&Profile, &Profile) -> Result<Vec<Change>> = Profile::compare;
const _: fn(&Profile, &Path) -> Result<()> = |profile, path| profile.save(path);
// A reader need not be `'static` or `Sync`, and a writer need not be `Send`.
const _: fn(&mut (dyn std::io::Read + Send)) -> Result<Profile> = |reader| Profile::read(reader);
const _: fn(&Profile, &mut dyn std::io::Write) -> Result<()> = |it, out| it.write(Format::Dot, out);

const _: fn(&Function) -> &str = Function::name;
const _: &[fn(&Function) -> Option<&str>] = &[Function::file, Function::object];
const _: fn(&Function) -> Option<u32> = Function::line;
const _: &[fn(&Function) -> f64] = &[Function::self_cost, Function::total];
const _: fn(&Function) -> bool = Function::is_exact;
const _: fn(&Function) -> Option<u64> = Function::calls;

const _: fn(&Change) -> &str = Change::name;
const _: &[fn(&Change) -> Option<&Function>] = &[Change::before, Change::after];
const _: &[fn(&Change) -> f64] = &[Change::self_change, Change::total_change];

#[test]
fn every_format_keeps_its_number_and_is_written() {
    let formats: [(Format, &[u8]); 14] = [
        (Format::Dot, b"digraph"),
        (Format::Svg, b"<svg"),
        (Format::Png, b"\x89PNG"),
        (Format::Flamegraph, b"<svg"),
        (Format::Html, b"<!DOCTYPE html>"),
        (Format::Callgrind, b"\nsummary: 100"),
        (Format::Pstats, b"on_save"),
        (Format::Collapsed, b"main;walk 10\n"),
        (Format::Pprof, b"\x1f\x8b"),
        (Format::Speedscope, b"\"sampled\""),
        (Format::Json, b"\"schema\":1"),
        (Format::Csv, b"name,file,line"),
        (Format::Text, b"on_save"),
        (Format::Markdown, b"| "),
    ];
    let profile = Profile::open(fixture("cases/f01-recursion.folded")).unwrap();
    assert!(format!("{profile:?}").starts_with("Profile"));
    for (number, (format, mark)) in formats.into_iter().enumerate() {
        assert_eq!(format as usize, number);
        let mut bytes = Vec::new();
        profile.write(format, &mut bytes).unwrap();
        assert!(bytes.windows(mark.len()).any(|part| part == mark), "{format:?}");
    }
    let scratch = Scratch::new();
    profile.save(scratch.path("run.json.gz")).unwrap();
    assert_eq!(Profile::open(scratch.path("run.json.gz")).unwrap().total(), 100.0);
}
