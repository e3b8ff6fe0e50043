//! Files that pconv does not read get an error with their format's name and a way on.

use std::fs;

use crate::support::{Scratch, fixture, pconv, program, require_python};

#[test]
fn other_profilers_files_are_named() {
    for (file, advice) in [
        ("unread/memray.bin", "memray transform gprof2dot"),
        ("unread/memray-uncompressed.bin", "memray transform gprof2dot"),
        ("unread/tracemalloc.dump", "tracemalloc snapshot"),
        ("unread/austin.mojo", "mojo2austin"),
        ("unread/py-spy.svg", "flame graph SVG"),
        ("unread/chrome.pftrace", "traceconv json"),
        ("unread/line.lprof", "python -m line_profiler"),
    ] {
        pconv().arg(fixture(file)).exits(1).says(advice);
    }
    for (start, advice) in [
        (&b"MOJ\x04\x01austin\0"[..], "mojo2austin"),
        (b"{\"alloc_samples\": 0, \"samples\": []}", "Scalene"),
        (b"{\"mode\": \"cpu\", \"samples\": 131, \"gc_samples\": 21}", "stackprof --stackcollapse"),
        (b"\x04\x08{\x0d:\x0cversionf\x081.2", "stackprof --stackcollapse"),
        (b"\t80 bytes in 5 allocations from stack\n\t\tmain+0x6d [app]\n", "memleak"),
        (b"Timer unit: 1e-06 s\n\nTotal time: 0.2 s\n", "line_profiler"),
        (b"<?xml version=\"1.0\"?>\n<trace-query-result>", "Instruments"),
        (b"\xdc\xdfJSLB\x01\0", "profile.json.gz"),
    ] {
        pconv().stdin(start).exits(1).says(advice);
    }
    let ours = pconv().stdin("a;b 1\n").words("-t flamegraph").succeeds().stdout;
    pconv().stdin(ours).exits(1).says("flame graph SVG");

    let scratch = Scratch::new();
    fs::create_dir(scratch.path("app.trace")).unwrap();
    fs::write(scratch.path("app.trace/form.template"), "bplist00").unwrap();
    pconv().arg(scratch.path("app.trace")).exits(1).says("xctrace export");
}

#[test]
fn the_command_for_tracemalloc_works() {
    if !require_python("tracemalloc") {
        return;
    }
    let scratch = Scratch::new();
    let dump = scratch.path("memory.dump");
    let record = "import sys, tracemalloc; tracemalloc.start(9); kept = bytes(5000); \
        snapshot = tracemalloc.take_snapshot(); snapshot.dump(sys.argv[1]); \
        print(sum(trace.size for trace in snapshot.traces))";
    let recorded = program("python3").args(["-c", record]).arg(&dump).succeeds();
    let message = pconv().arg(&dump).exits(1).stderr;
    let script = message.split('"').nth(1).unwrap();
    let stacks = program("python3").args(["-c", script]).arg(&dump).succeeds().stdout;
    let bytes: f64 = recorded.text().trim().parse().unwrap();
    assert_eq!(pconv().stdin(stacks).graph().total, bytes);
}
