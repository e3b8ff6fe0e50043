#![no_main]

use std::io::{Cursor, Write};

use pconv_fuzz::FILE_SEPARATOR;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// A change to a zip file only spoils a checksum, so an input that is none gives the members.
fn zipped(members: &[u8]) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let names = ["Symbols.txt", "Callstacks.txt", "Stats.txt", "Threads.txt"];
    for (name, text) in names.into_iter().zip(members.split(|&byte| byte == FILE_SEPARATOR)) {
        zip.start_file(name, stored)?;
        zip.write_all(text)?;
    }
    Ok(zip.finish()?.into_inner())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"PK") {
        pconv_fuzz::run("sleepy", bytes);
    } else {
        pconv_fuzz::run("sleepy", &zipped(bytes).expect("writing to memory"));
    }
});
