//! Flight recordings of Orders.java. The expected stacks are sums of what `jfr print` lists, made by
//! fixtures/programs/jfr_to_stacks.py.

use std::collections::BTreeMap;

use super::stacks;
use crate::support::{Runner, fixture, pconv};

fn unpacked(name: &str) -> Vec<u8> {
    crate::support::unpacked(&fixture(&format!("jfr/{name}.gz")))
}

fn read(recording: &str, flags: &str) -> Runner {
    pconv().arg(format!("fixtures/jfr/{recording}.jfr.gz")).words(flags)
}

fn expected(recording: &str, event_type: &str) -> BTreeMap<String, f64> {
    let text = String::from_utf8(unpacked(&format!("{recording}.expected.txt"))).unwrap();
    let rows = text.lines().filter_map(|line| line.strip_prefix(event_type)?.strip_prefix('\t'));
    let cells = rows.map(|row| row.split_once('\t').unwrap());
    cells.map(|(stack, weight)| (stack.to_owned(), weight.parse().unwrap())).collect()
}

#[test]
fn stacks_equal_those_of_jfr_print() {
    for (recording, flags, event_type) in [
        ("jdk17", "", "jdk.ExecutionSample"),
        ("jdk17", "--event allocated", "jdk.ObjectAllocationSample"),
        ("jdk25", "--event samples", "jdk.ExecutionSample"),
        ("jdk25", "--event cpu_time_samples", "jdk.CPUTimeSample"),
        ("jdk25", "--event allocated", "jdk.ObjectAllocationSample"),
        ("jdk25", "--event tlab_allocated", "jdk.ObjectAllocationInNewTLAB"),
        ("async-profiler", "", "jdk.ExecutionSample"),
        ("async-profiler", "--event wall_samples", "profiler.WallClockSample"),
        ("async-profiler", "--event allocated", "jdk.ObjectAllocationInNewTLAB"),
    ] {
        let ours = stacks(read(recording, flags));
        assert_eq!(ours, expected(recording, event_type), "{recording} {flags}");
    }
}

#[test]
fn native_functions_are_in_their_libraries() {
    let graph = read("async-profiler", "").graph();
    assert_eq!(graph.function("__vfprintf_internal").object.as_deref(), Some("libc.so.6"));
}

#[test]
fn chunks_add_up_although_their_keys_differ() {
    let joined = [unpacked("jdk17.jfr"), unpacked("async-profiler.jfr"), unpacked("jdk25.jfr")];
    let mut sum = BTreeMap::new();
    for recording in ["jdk17", "async-profiler", "jdk25"] {
        for (stack, weight) in expected(recording, "jdk.ExecutionSample") {
            *sum.entry(stack).or_default() += weight;
        }
    }
    assert_eq!(stacks(pconv().stdin(joined.concat())), sum);
}

#[test]
fn stacks_that_were_cut_short_get_a_warning() {
    read("jdk17", "").succeeds().says("cut short").says("stackdepth");
}

#[test]
fn cut_and_damaged_recordings_are_refused() {
    let whole = unpacked("jdk17.jfr");
    for cut in [30, 5_000, whole.len() - 1] {
        pconv().stdin(&whole[..cut]).exits(1).says("truncated");
    }
    let and_a_half = [&whole[..], &whole[..5_000]].concat();
    pconv().stdin(and_a_half.clone()).exits(1).says("truncated").says("byte 1");
    assert_eq!(pconv().stdin(and_a_half).arg("--lenient").graph().total, 26.0);

    let changed = |at: usize, byte: u8| {
        let mut bytes = whole.clone();
        bytes[at] = byte;
        pconv().stdin(bytes)
    };
    changed(5, 0).exits(1).says("version 0");
    changed(9, 1).exits(1).says("limit of 1 GiB");
    changed(64, 3).exits(1).says("had not finished");
    assert_eq!(changed(64, 3).arg("--lenient").graph().total, 26.0);
    changed(68, 0).exits(1).says("byte 68");
}
