//! bpftrace, bcc and DTrace.

use std::fs;

use super::{costs, parse_stacks, stacks, written};
use crate::support::{fixture, pconv};

const BPFTRACE: &str = "fixtures/bpftrace/server.bpftrace";
const BCC: &str = "fixtures/bcc/server.offcputime";

#[test]
fn each_of_bpftraces_maps_of_stacks_is_an_event() {
    let kernel = "entry_SYSCALL_64_after_hwframe;vfs_read;copy_to_user";
    let expected = format!("(no stack) 2\nmain;parse 5\nmain;read;{kernel} 7");
    assert_eq!(stacks(pconv().arg(BPFTRACE)), parse_stacks(&expected));
    let bytes = pconv().arg(BPFTRACE).words("--event bytes").graph();
    assert_eq!(costs(&bytes, "malloc"), (4096.0, 4096.0));
    assert_eq!(bytes.function("malloc").object.as_deref(), Some("/usr/lib/libc.so.6"));
    assert_eq!(costs(&pconv().arg(BPFTRACE).arg("--keep-threads").graph(), "server"), (2.0, 14.0));
    pconv().arg(BPFTRACE).words("--event start").exits(1);
}

#[test]
fn the_kernels_stack_is_innermost_in_either_order_of_keys() {
    let text = "@[\n    read+1\n    main+2\n, \n    vfs_read+3\n    entry_SYSCALL_64+4\n]: 5\n";
    assert_eq!(stacks(pconv().stdin(text)), parse_stacks("main;read;entry_SYSCALL_64;vfs_read 5"));
}

#[test]
fn bcc_gives_time_off_the_cpu_and_counts_of_calls() {
    let json = pconv().arg(BCC).words("-t json").succeeds().json();
    assert_eq!(json["event"]["unit"], "microseconds");
    let graph = pconv().arg(BCC).arg("--keep-threads").graph();
    assert_eq!(costs(&graph, "finish_task_switch"), (2000.0, 2000.0));
    assert_eq!(graph.call("read", "entry_SYSCALL_64_after_hwframe").total, 1500.0);
    assert_eq!(graph.function("Web Worker (4101)").total, 500.0);

    let stackcount = "Tracing 1 functions for \"submit_bio\"... Hit Ctrl-C to end.\n\
                      ^C\n  submit_bio\n  kthread\n    tar [7]\n    3\n\nDetaching...\n";
    assert_eq!(stacks(pconv().stdin(stackcount)), parse_stacks("kthread;submit_bio 3"));
}

#[test]
fn cut_listings_and_histograms_are_refused() {
    for (file, cut_before) in [(BPFTRACE, "]: 7"), (BCC, "        500")] {
        let text = fs::read_to_string(fixture("..").join(file)).unwrap();
        let cut = &text[..text.find(cut_before).unwrap()];
        pconv().stdin(cut).exits(1).says("truncated");
        pconv().stdin(cut).arg("--lenient").succeeds();
    }
    pconv().stdin("@[\n    f+1\n]: \n[2, 4)  3 |@@|\n").exits(1).says("histogram");
}

#[test]
fn dtraces_keys_are_no_values_wherever_they_stand() {
    for (file, root) in [("pidkey.dtrace", "4242"), ("keylast.dtrace", "app")] {
        let graph = written(file).graph();
        assert_eq!((graph.total, costs(&graph, "leaf")), (10.0, (7.0, 7.0)), "{file}");
        assert_eq!(written(file).arg("--keep-threads").graph().function(root).total, 10.0);
    }
    let empty_stacks = "\n     4242\n                2\n  app     4242\n              a`f+0x1\n\
                        \x20               3\n\n                4\n";
    assert_eq!(pconv().stdin(empty_stacks).graph().total, 9.0);
}

#[test]
fn dtraces_samples_may_have_any_heading_or_none() {
    let stack = "              a`f+0x1\n              a`main+0x2\n\n";
    for heading in ["", "  0  7431      :profile-97 \n", "app 41 600: profile-1ms:\n"] {
        let graph = pconv().stdin(format!("{heading}{stack}").repeat(3)).graph();
        assert_eq!((graph.total, costs(&graph, "f")), (3.0, (3.0, 3.0)), "{heading}");
    }
}

#[test]
fn bpftraces_places_give_files_and_lines() {
    let lines = written("bpftrace-debug-info.txt").words("--group-by line").graph();
    let on_line = |line| lines.functions.iter().find(|it| it.line == Some(line)).unwrap().own;
    assert_eq!([on_line(11), on_line(12), on_line(4)], [4.0, 3.0, 3.0]);

    let text =
        "@[\n  [inlined] peek@/mod/yaml@v3/a.go:4\n  memcpy@plt+8@/mod/yaml@v3/b.go:9\n]: 2\n";
    let graph = pconv().stdin(text).graph();
    assert_eq!(graph.call("/mod/yaml@v3/b.go:memcpy@plt", "/mod/yaml@v3/a.go:peek").total, 2.0);
}
