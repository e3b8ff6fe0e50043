use std::fs;

use pconv_parse::{Format, Source};

use super::samples;
use crate::support::pconv;

fn detect(bytes: &[u8]) -> Option<&'static str> {
    Format::detect(&Source::open(bytes, 0).unwrap()).map(|format| format.name)
}

/// The ways in which people save text.
fn as_saved(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into(),
        format!("\n\n{text}").into(),
        format!("Nightly run 2\n{text}").into(),
        text.trim_end().into(),
    ]
}

#[test]
fn every_sample_is_known_by_its_content() {
    for (format, file) in samples() {
        assert_eq!(detect(&fs::read(&file).unwrap()), Some(format), "{}", file.display());
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    for (_, file) in samples().filter(|(_, file)| fs::metadata(file).unwrap().len() < 20_000) {
        let Ok(text) = fs::read_to_string(&file) else { continue };
        let expected = pconv().arg(&file).graph();
        for (way, bytes) in as_saved(&text).into_iter().enumerate() {
            assert!(pconv().stdin(bytes).graph() == expected, "{}, way {way}", file.display());
        }
    }
}

#[test]
fn json_keys_may_come_late() {
    for (_, file) in samples() {
        let Some(text) = fs::read_to_string(&file).ok().filter(|text| text.starts_with('{')) else {
            continue;
        };
        let late = format!("{{\"note\": \"{}\", {}", "x".repeat(70_000), &text[1..]);
        assert_eq!(pconv().stdin(late).graph(), pconv().arg(&file).graph());
    }
}

#[test]
fn stacks_that_resemble_other_formats_are_collapsed() {
    for text in [
        "\n\n2to3;main 5\n",
        "{main};include 5\n",
        "unix`idle;unix`halt 5\n",
        "a;java 12 1.5: run;f 3\n",
        "[1] 1.0 2.0 3.0 f;g [1] 5\n",
    ] {
        assert_eq!(detect(text.as_bytes()), Some("collapsed"), "{text}");
    }
}

#[test]
fn files_that_need_another_step_name_it() {
    for (start, advice) in [
        (&b"gmon\x01\0\0\0"[..], "gprof PROGRAM"),
        (b"heap profile: 1: 8 [1: 8] @ heap/1048576\n", "pprof -proto"),
        (b"# Total Lost Samples: 0\n 9.5% a a [.] main\n", "perf.data itself"),
        (b"a 1 1.5: 3 cycles:\r\t4011d8 f (/a)\r\r", "carriage return"),
        (b"{\"snapshot\": {}, \"nodes\": []}", "heap snapshot"),
        (b"{\n \"width\": 5,\n \"height\": 7\n}\n", "unknown format"),
        (b"Flat profile:\n\nEach sample counts as 0.01 seconds.\n", "without -p"),
    ] {
        pconv().stdin(start).exits(1).says(advice);
    }
}

#[test]
fn what_gzip_and_zstd_unpack_is_read() {
    for file in ["padded.gz", "long28.zst"] {
        assert_eq!(super::written(file).words("-t collapsed").succeeds().text(), "main;a 1\n");
    }
    let padded = fs::read(crate::support::fixture("writers/padded.gz")).unwrap();
    assert_eq!(pconv().stdin(padded.repeat(2)).graph().total, 2.0);
}
