//! What every fuzz target does with its bytes. `tests/damage.rs` runs the same code in CI.
//!
//! Any error is a fine answer. A panic, a hang, or figures that break `docs/numbers.md` are not.

mod binaries;
mod profile;
mod records;
mod source_map;

use pconv_parse::resolver::FileBytes;
use pconv_parse::{Context, Format, Options, Source};
use pconv_records::Kind;

/// Parts the files of a format that has several, in one input.
pub const FILE_SEPARATOR: u8 = 0x0c;

/// Reads `bytes` as the target of this name does, and puts what was read to use.
///
/// Says whether it was read. A target is a name that `-f` takes, a kind of record, `source-map`,
/// `elf` for the binary that a recording refers to, or `detect`.
pub fn run(target: &str, bytes: &[u8]) -> bool {
    // The length picks the options, so that an input stays a plain file that pconv can open.
    let (keep_threads, functions_only) = (bytes.len() & 1 != 0, bytes.len() & 2 != 0);
    [false, true].into_iter().any(|lenient| {
        let mut context =
            Context::new(Options { lenient, keep_threads, functions_only, ..Options::default() });
        read(target, bytes, &mut context).is_ok()
    })
}

/// The target whose reader pconv would choose for `bytes`.
pub fn target_of(bytes: &[u8]) -> Option<&'static str> {
    if bytes.starts_with(b"\x7fELF") {
        return Some("elf");
    }
    let source = open(bytes).ok()?;
    Some(match Kind::of(&source) {
        Some(Kind::StateLog) => "radical",
        Some(Kind::NodeTimings | Kind::CycleTimings) => "csp",
        Some(Kind::Usage) => "usage",
        None => Format::detect(&source)?.name,
    })
}

fn read(target: &str, bytes: &[u8], context: &mut Context) -> pconv_parse::Result<()> {
    let format = match target {
        "radical" => return records::radical(bytes, context),
        "csp" => return records::csp(bytes, context),
        "usage" => return records::usage(bytes, context),
        "source-map" => {
            let (profile, files) = source_map::split(bytes);
            context.script_files = Some(Box::new(files));
            return read("cpuprofile", profile, context);
        }
        "elf" => return read_perf_data(binaries::RECORDING, bytes, context),
        "perf-data" => return read_perf_data(bytes, binaries::PROGRAM, context),
        "detect" => match target_of(bytes) {
            Some(target) => return read(target, bytes, context),
            None => None,
        },
        name => Some(Format::named(name).expect("no target has this name")),
    };
    read_profile(bytes, format, context)
}

fn read_perf_data(
    recording: &[u8],
    binary: &[u8],
    context: &mut Context,
) -> pconv_parse::Result<()> {
    context.resolver = Some(Box::new(binaries::OneBinary(FileBytes::new(binary.to_vec()))));
    read_profile(recording, Format::named("perf-data"), context)
}

fn read_profile(
    bytes: &[u8],
    format: Option<&Format>,
    context: &mut Context,
) -> pconv_parse::Result<()> {
    match pconv_parse::read(open(bytes)?, format, context)? {
        Some(profile) => profile::exercise(profile),
        None => Ok(()),
    }
}

fn open(bytes: &[u8]) -> pconv_parse::Result<Source<'_>> {
    Source::open(bytes, bytes.len() as u64)
}
