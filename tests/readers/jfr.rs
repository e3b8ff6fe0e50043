//! Flight recordings of the Java programs in fixtures/programs. The expected stacks are sums of what
//! `jfr print` lists, made by jfr_to_stacks.py there.

use std::collections::BTreeMap;

use super::stacks;
use crate::support::{Runner, Scratch, assert_close, fixture, pconv, read_fixture};

/// The id that the recording of async-profiler gives the type `profiler.LiveObject`.
const LIVE_OBJECT: u8 = 117;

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
        ("jdk25", "", "jdk.CPUTimeSample"),
        ("jdk25", "--event allocated", "jdk.ObjectAllocationSample"),
        ("jdk25", "--event tlab_allocated", "jdk.ObjectAllocationInNewTLAB"),
        ("holds", "--event allocated", "jdk.ObjectAllocationSample"),
        ("holds", "--event live", "jdk.OldObjectSample"),
        ("late", "", "jdk.ObjectAllocationSample"),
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
    assert_eq!(stacks(pconv().stdin(joined.concat()).words("--event samples")), sum);
}

/// What the recording says of its own limits, as its JSON archive has it.
fn evidence(recording: &str) -> serde_json::Value {
    read(recording, "-t json").succeeds().json()["profile"]["evidence"].take()
}

#[test]
fn the_limit_of_stacks_that_were_cut_short_is_known() {
    assert_eq!(evidence("jdk17")["frame_limit"], 64);
}

/// The times are sums of the durations that `jfr print` lists. The pool's workers are also parked for
/// 1.1 s with nothing to do, which is no wait for a lock.
#[test]
fn waits_for_monitors_and_locks_are_timed() {
    let graph = read("holds", "--event lock_wait").graph();
    assert_close(graph.function("shop.Holds.withMonitor").total, 378_187_189.0, 10.0, "monitor");
    let lock = graph.function("java.util.concurrent.locks.ReentrantLock.lock");
    assert_close(lock.total, 182_561_733.0, 10.0, "lock");
    assert_close(graph.total, 560_748_922.0, 20.0, "all");
    let of_class = read("holds", "--event lock_wait --label class=java.lang.Class").graph();
    assert_close(of_class.total, 378_187_189.0, 10.0, "by class");
    assert_eq!(evidence("holds")["thread_time"]["lock_wait"], graph.total);
}

/// `jfr summary` counts 196 samples in Java, taken every 10 ms, and 204 in native code, every 20 ms.
#[test]
fn time_in_native_code_is_known_beside_the_samples() {
    let times = &evidence("native")["thread_time"];
    assert_eq!(times["samples"], 196 * 10_000_000_u64);
    assert_eq!(times["native_samples"], 204 * 20_000_000_u64);
}

/// `first` allocates 100,000 arrays of 1,016 bytes. Its first sample also has the 4 GB from before.
#[test]
fn what_a_thread_allocated_before_the_recording_is_left_out() {
    let graph = read("late", "").graph();
    assert_close(graph.function("Late.first").total, 101_600_000.0, 5_000_000.0, "first");
}

#[test]
fn async_profilers_live_objects_are_read() {
    let mut recording = unpacked("async-profiler.jfr");
    for bytes in [40, 100] {
        // The record's size and type, its time, thread, stack and class, the object's size and age.
        recording.extend([8, LIVE_OBJECT, 1, 0, 0, 0, bytes, 1]);
    }
    let size = recording.len() as u64;
    recording[8..16].copy_from_slice(&size.to_be_bytes());
    assert_eq!(pconv().stdin(recording).words("--event live").graph().total, 140.0);
}

/// One thread is sampled every 10 ms, and a single event stands for its 90 samples from 100 ms on.
#[test]
fn a_batch_of_wall_samples_is_spread_over_its_time() {
    let part =
        pconv().arg("fixtures/writers/wall-batches.jfr").words("--time 495ms..695ms").graph();
    assert_eq!(part.function("demo.shop.Cart.price").total, 20.0);
}

#[test]
fn classes_give_the_source_files() {
    let scratch = Scratch::new();
    scratch.write("src/main/java/shop/Holds.java", read_fixture("programs/Holds.java"));
    let annotate = pconv().words("annotate fixtures/jfr/holds.jfr.gz *withLock --event lock_wait");
    let run = annotate.arg("--source-root").arg(scratch.path("src")).succeeds();
    assert!(run.text().contains("lock.lock();"), "{}", run.text());
}

#[test]
fn a_recording_without_samples_says_what_it_holds() {
    read("collections", "").exits(1).says("7 jdk.ThreadStart, 5 jdk.GarbageCollection");
}

#[test]
fn native_allocations_and_the_names_of_jdk_9_are_read() {
    let graph = read("native-memory", "--event native_allocated").graph();
    assert_eq!(graph.function("demo.shop.Cart.price").own, 16_384.0);
    assert_eq!(read("native-memory", "").graph().total, 17_408.0);
    assert_eq!(read("jdk9", "").graph().total, 7.0);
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
