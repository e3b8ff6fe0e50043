use pconv_schemas::pprof::{Function, Line, Location, Profile, Sample, ValueType};
use prost::Message;

use super::{parse_stacks, stacks};
use crate::support::{assert_close, fixture, pconv, read_fixture};

#[test]
fn figures_equal_go_tool_pprofs() {
    for (name, suffix, unit) in [("cpu", "s", 1e9), ("heap", "MB", f64::from(1 << 20))] {
        let graph = pconv().arg(fixture(&format!("pprof/{name}.pb.gz"))).graph();
        let top = read_fixture(&format!("pprof/{name}.top.expected.txt"));
        let rows: Vec<&str> = top.lines().skip_while(|line| !line.contains("flat%")).collect();
        assert_eq!(graph.functions.iter().filter(|f| f.total > 0.0).count(), rows.len() - 1);
        for row in &rows[1..] {
            let words: Vec<&str> = row.split_whitespace().collect();
            let value = |word: &str| word.trim_end_matches(suffix).parse::<f64>().unwrap();
            let function = graph.function(words[5..].join(" ").trim_end_matches(" (inline)"));
            assert_close(function.own / unit, value(words[0]), 0.0051, row);
            assert_close(function.total / unit, value(words[3]), 0.0051, row);
        }
    }
}

/// `main` calls `new`, into which `malloc` was inlined.
fn allocation() -> Profile {
    let strings = ["", "objects", "count", "space", "bytes", "main", "new", "malloc", "mal.*"];
    let location = |id, functions: &[u64]| Location {
        id,
        line: functions.iter().map(|&function_id| Line { function_id, line: 3 }).collect(),
        ..Location::default()
    };
    let function = |id| Function { id, name: id as i64 + 4, ..Function::default() };
    Profile {
        sample_type: vec![ValueType { r#type: 1, unit: 2 }, ValueType { r#type: 3, unit: 4 }],
        sample: vec![Sample { location_id: vec![9, 7], value: vec![2, 64], ..Sample::default() }],
        location: vec![location(7, &[1]), location(9, &[3, 2])],
        function: (1..=3).map(function).collect(),
        string_table: strings.map(String::from).into(),
        ..Profile::default()
    }
}

#[test]
fn defaults_and_dropped_frames_are_pprofs() {
    let read = |profile: Profile| stacks(pconv().stdin(profile.encode_to_vec()));
    assert_eq!(read(allocation()), parse_stacks("main;new;malloc 64"));
    let by_objects = Profile { default_sample_type: 1, ..allocation() };
    assert_eq!(read(by_objects), parse_stacks("main;new;malloc 2"));
    assert_eq!(read(Profile { drop_frames: 8, ..allocation() }), parse_stacks("main;new 64"));
}

#[test]
fn every_cut_is_reported() {
    let bytes = Profile { drop_frames: 8, ..allocation() }.encode_to_vec();
    // Past the first sample, and short of the last fields, which nothing refers to.
    for end in (22..bytes.len() - 8).step_by(3) {
        pconv().stdin(&bytes[..end]).exits(1).says("truncated").says("byte ");
    }
}
