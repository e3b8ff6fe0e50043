//! The limits of `docs/limits.md`: inputs below them pass, and those past them are refused quickly.
//!
//! Every run has a cap on memory, CPU time and stack, so none can pass by being slow or greedy.

#![cfg(target_os = "linux")]

use std::fmt::Write as _;
use std::fs::File;

use crate::support::{Runner, Scratch, gzip, program};

const DEEP: usize = 100_000;

const OUTPUTS: &str = "a.dot a.svg a.flame.svg a.html a.callgrind a.pstats a.folded a.pb.gz \
                       a.speedscope.json a.json a.csv a.txt a.md";

/// A shell command in `scratch`, where `pconv` runs under caps. Its stack is Windows's 1 MiB.
fn capped(scratch: &Scratch, megabytes: u32, script: &str) -> Runner {
    let caps = format!("ulimit -d {} -s 1024 -t 60", megabytes * 1024);
    let script = format!("pconv() ({caps} && exec timeout 600 \"$0\" \"$@\"); {script}");
    // Each thread's stack counts as data, so their number must not depend on the machine.
    let bash = program("bash").env("RAYON_NUM_THREADS", "2").within(scratch.root());
    bash.args(["-c", &script, env!("CARGO_BIN_EXE_pconv")])
}

#[track_caller]
fn assert_refused(input: impl AsRef<[u8]>, flags: &str, why: &str) {
    let scratch = Scratch::new();
    scratch.write("input", input);
    let run = capped(&scratch, 256, &format!("pconv input {flags}")).exits(1);
    assert!(run.says(why).stdout.is_empty());
}

fn joined(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// A callgrind file in which each function calls the next, and each `step`th costs 1.
fn chain(functions: usize, step: usize) -> String {
    let mut text = String::from("events: Ir\n");
    for function in 0..functions {
        writeln!(text, "fn=f{function}\n1 {}", u8::from((function + 1) % step == 0)).unwrap();
        let below = functions / step - (function + 1) / step;
        if below > 0 {
            writeln!(text, "cfn=f{}\ncalls=1 1\n1 {below}", function + 1).unwrap();
        }
    }
    text
}

/// Writes every output, and checks the total in the JSON.
fn assert_passes_everywhere(input: &str, outputs: &str, total: usize) {
    let scratch = Scratch::new();
    scratch.write("input", input);
    let flags: String = outputs.split_whitespace().map(|name| format!(" -o {name}")).collect();
    capped(&scratch, 1024, &format!("pconv input{flags}")).succeeds();
    for name in outputs.split_whitespace() {
        assert!(scratch.path(name).metadata().unwrap().len() > 0, "{name} is empty");
    }
    let json = scratch.read("a.json");
    let (_, after) = json.split_once("\"total\":").unwrap();
    assert_eq!(after.split(',').next().unwrap().trim().parse(), Ok(total as f64));
}

#[test]
fn a_stack_of_100_000_functions_passes_through_every_output() {
    let stack = joined(DEEP, |frame| format!("f{frame};"));
    assert_passes_everywhere(&format!("{stack}leaf 7\n"), OUTPUTS, 7);
}

#[test]
fn recursion_100_000_deep_passes_through_every_output() {
    let stack = "ping;pong;".repeat(DEEP / 2);
    let outputs = format!("{OUTPUTS} a.png");
    assert_passes_everywhere(&format!("main;{stack}leaf 7\nmain 2\n"), &outputs, 9);
}

#[test]
fn a_chain_of_100_000_calls_passes_through_every_output() {
    assert_passes_everywhere(&chain(DEEP, DEEP / 5), OUTPUTS, 5);
}

#[test]
fn a_cycle_of_100_000_calls_passes_through_every_output() {
    let back_to_the_start = "cfn=f1\ncalls=1 1\n1 1\n";
    assert_passes_everywhere(&(chain(DEEP, DEEP / 5) + back_to_the_start), OUTPUTS, 5);
}

#[test]
fn stacks_too_long_to_spell_out_are_refused() {
    for format in ["collapsed", "pprof", "speedscope"] {
        // 1 + 2 + … + 7,000 frames.
        assert_refused(chain(7_000, 1), &format!("-t {format}"), "24,503,500 frames, over");
    }
}

#[test]
fn pictures_and_pages_keep_to_a_budget_of_frames() {
    // From the leaves, this chain has 50 million frames.
    let scratch = Scratch::new();
    scratch.write("input", chain(10_000, 1));
    let run = capped(&scratch, 500, "pconv input --reverse -o a.flame.svg -o a.html").succeeds();
    run.says("only its 60,000 widest frames");
    assert!(scratch.read("a.flame.svg").contains("All but the 60,000 widest frames are left out"));
    for name in ["a.flame.svg", "a.html"] {
        assert!(scratch.path(name).metadata().unwrap().len() < 25_000_000, "{name}");
    }
}

#[test]
fn an_endless_line_is_refused() {
    for (start, command) in [
        ("main;work 1\\n", "-f collapsed"),
        ("events: Ir\\nfn=", "-f callgrind"),
        ("", "-f perf"),
        ("", "-f dtrace"),
        ("", "durations -"),
        ("", "timings -"),
    ] {
        let script = format!("(printf '{start}'; tr '\\0' x </dev/zero) | pconv {command}");
        capped(&Scratch::new(), 512, &script).exits(1).says("limit of 64 MiB");
    }
}

#[test]
fn a_stack_of_over_a_million_frames_is_refused() {
    let stack = format!("{}f 1\n", "f;".repeat(1_000_000));
    assert_refused(stack, "-f collapsed", "deeper than the limit of 1000000 frames");
}

#[test]
fn deep_nesting_is_refused() {
    let lists = "[".repeat(DEEP) + &"]".repeat(DEEP);
    for key in ["nodes", "head", "profiles", "events"] {
        assert_refused(format!("{{\"{key}\":{lists}}}"), "", "over 600 levels");
    }
    let tuples = [&b"\x80\x02N"[..], &[0x85; DEEP], b"."].concat();
    assert_refused(tuples, "", "over 64 levels");
    let key = [&b"{)\x03"[..], &b"[\x01\0\0\0".repeat(DEEP)].concat();
    assert_refused(key, "", "byte ");
}

#[test]
fn a_pickle_that_doubles_at_each_step_is_refused() {
    let pairs = b"q\0h\0\x86".repeat(50);
    assert_refused([&b"\x80\x02N"[..], &pairs, b"."].concat(), "", "over 64 times its size");
}

#[test]
fn a_stated_length_allocates_nothing() {
    assert_refused(b"{)\x03u\xff\xff\xff\x7fa.py", "", "truncated");
    assert_refused(b"\x80\x04\x8d\xff\xff\xff\xff\xff\0\0\0a", "", "truncated");
    assert_refused(b"\x0a\xff\xff\xff\xff\xff\x01\x08\x01", "-f pprof", "truncated");
}

#[test]
fn a_file_too_large_to_read_whole_is_refused_unread() {
    let scratch = Scratch::new();
    let sparse = File::options().write(true).open(scratch.write("input", "{)\x03")).unwrap();
    sparse.set_len(2 << 30).unwrap();
    for format in ["pstats", "ystat", "pprof", "json", "speedscope", "cpuprofile", "prof", "sleepy"]
    {
        let run = capped(&scratch, 64, &format!("pconv input -f {format}"));
        run.exits(1).says("limit of 1 GiB");
    }
}

#[test]
fn decompression_stops_at_the_limit() {
    let scratch = Scratch::new();
    scratch.write("input", [gzip(b"{)\x03"), gzip(&vec![0; 1 << 20]).repeat(4096)].concat());
    capped(&scratch, 1200, "pconv input").exits(1).says("limit of 1 GiB");
}

#[test]
fn three_layers_of_compression_are_the_most() {
    let layers = (0..3).fold(b"main 1\n".to_vec(), |bytes, _| gzip(&bytes));
    capped(&Scratch::new(), 64, "pconv").stdin(&layers[..]).succeeds();
    assert_refused(gzip(&layers), "", "compressed too many times");
}

#[test]
fn too_many_events_are_refused() {
    let why = "limit of 256 events";
    let names = joined(257, |event| format!(" e{event}"));
    assert_refused(format!("events:{names}\nfn=main\n1 1\n"), "", why);
    let sample = |event| format!("app 1 1.0: 1 e{event}:\n\t1 main (/app)\n\n");
    assert_refused(joined(257, sample), "-f perf", why);
}

#[test]
fn a_graph_too_large_to_draw_is_refused() {
    let flags = "-t svg -n 0 -e 0 --max-nodes 30000";
    assert_refused(chain(20_001, 1), flags, "a picture holds at most 20000");
}

#[test]
fn a_png_is_scaled_down_to_its_limit() {
    let scratch = Scratch::new();
    scratch.write("input", chain(190, 1));
    capped(&scratch, 512, "pconv input -n 0.5 -o a.png --scale 1000")
        .succeeds()
        .says("scaled down");
    let file = std::io::BufReader::new(File::open(scratch.path("a.png")).unwrap());
    let (width, height) = png::Decoder::new(file).read_header_info().unwrap().size();
    assert!(width.max(height) <= 32_767 && width * height <= 64_000_000, "{width} by {height}");
}
