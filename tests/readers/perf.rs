use super::{costs, parse_stacks, stacks};
use crate::support::{pconv, read_fixture};

fn read(name: &str) -> String {
    read_fixture(&format!("perf/{name}"))
}

#[test]
fn stacks_equal_infernos() {
    let expected = parse_stacks(&read("parser.collapsed.expected.txt"));
    assert_eq!(stacks(pconv().arg("fixtures/perf/parser.perf.txt")), expected);
}

#[test]
fn a_function_that_is_inlined_from_a_librarys_header_is_no_own_code() {
    let text = "shop 1 1.5: 3 cycles:\n\
                \t9c1a operator()+0x1ca\n  /srv/shop.cpp:43 (inlined)\n\
                \t9c1a operator()<Row*>+0x1ca\n  /usr/include/c++/12/bits/predefined_ops.h:318 (inlined)\n\
                \t9c1a main+0x1ca (/srv/shop)\n  /srv/shop.cpp:46\n\n";
    // `top` reads no lines, and the summary does.
    let top = pconv().stdin(text).words("top --mine -t csv").succeeds();
    let summary = pconv().stdin(text).words("summary -t json").succeeds().json();
    assert!(top.text().contains("operator(),") && !top.text().contains("Row"), "{}", top.text());
    let packages = summary["packages"].as_array().unwrap();
    assert!(packages.iter().any(|package| package["name"] == "libstdc++"), "{packages:?}");
}

#[test]
fn events_are_weighted_by_period_and_counted() {
    let total =
        |flags| pconv().arg("fixtures/perf/spin-two-events.perf.txt").words(flags).graph().total;
    assert_eq!(total("--event page-faults"), 71.0);
    assert_eq!(total(""), 4.0 * 2e6);
    assert_eq!(total("--event samples"), 10.0);
    let switches = pconv().arg("fixtures/perf/spin-tracepoint.perf.txt").graph();
    assert_eq!(costs(&switches, "__schedule"), (2.0, 2.0));
}

#[test]
fn an_event_with_several_modifiers_is_also_their_sum() {
    let text = "a 1 1.5: 3 cycles:u: 4011d8 f (/a)\na 1 1.6: 4 cycles:k: 4011d8 g (/a)\n\
                a 1 1.7: 9 faults:u: 4011d8 g (/a)\n";
    assert_eq!(stacks(pconv().stdin(text)), parse_stacks("a;f 3\na;g 4"));
    assert_eq!(stacks(pconv().stdin(text).words("--event cycles:k")), parse_stacks("a;g 4"));
}

#[test]
fn inlined_frames_are_functions_of_their_holders_object() {
    for file in ["spin-inlined.perf.txt", "spin-inlined-srcline.perf.txt"] {
        let graph = pconv().stdin(read(file)).words("--event samples").graph();
        assert_eq!(costs(&graph, "stir"), (4.0, 4.0));
        assert_eq!(graph.function("stir").object.as_deref(), Some("/srv/native/spin"));
        assert_eq!(graph.call("leaf", "stir").total, 3.0);
    }
}

#[test]
fn a_name_that_is_inlined_into_itself_is_no_recursion() {
    let text = "a 1 1.5: 3 cycles:\n\t11d8 copy (inlined)\n\t11d8 copy (/a)\n\
                \t1200 walk (/a)\n\t1200 walk (/a)\n\n";
    assert_eq!(stacks(pconv().stdin(text)), parse_stacks("a;walk;walk;copy 3"));
}

#[test]
fn fields_and_chains_may_be_missing() {
    let flat = stacks(pconv().arg("fixtures/perf/spin-no-chains.perf.txt"));
    assert_eq!(flat, parse_stacks("spin;even 4000000\nspin;leaf 4000000"));
    let text = read("spin-ip-sym.perf.txt");
    let count = text.matches(" main\n").count() as f64;
    assert_eq!(costs(&pconv().stdin(text).graph(), "main"), (0.0, count));
}

const TWO_THREADS: &str = "\
Web Worker 7/8 [000] 1.5: PERF_RECORD_COMM exec: a:7/8
Web Worker 7/8 [000] 1.6: 10 cycles:
\t          4011d8 f+0x1 (/a)

Warning:
Processed 3 events and lost 1 chunks!

Web Worker 7/9 [001] 1.7: 20 cycles:
\t          4011d9 f+0x2 (/a)

Web Worker 7/9 [001] 1.8: 5 cycles:

";

#[test]
fn threads_are_one_unless_kept_apart() {
    let run = |flags| stacks(pconv().stdin(TWO_THREADS).words(flags));
    assert_eq!(run(""), parse_stacks("Web Worker;f 30\nWeb Worker;(no stack) 5"));
    let apart = "Web Worker-7/8;f 10\nWeb Worker-7/9;f 20\nWeb Worker-7/9;(no stack) 5";
    assert_eq!(run("--keep-threads"), parse_stacks(apart));
    pconv()
        .stdin(TWO_THREADS)
        .succeeds()
        .says("skipped 2 line(s) outside any sample, first line 5");
}

#[test]
fn many_chunks_add_up_whatever_the_threads() {
    for (first, copies) in [("parser.perf.txt", 6), ("spin-no-chains.perf.txt", 2000)] {
        let text = read(first).repeat(copies) + &read("spin-tracepoint.perf.txt");
        let run = |threads| {
            let command = pconv().stdin(text.clone()).env("RAYON_NUM_THREADS", threads);
            command.words("-t json").succeeds()
        };
        let (one, four) = (run("1"), run("4"));
        assert!(one.stdout == four.stdout);
        let once = pconv().stdin(read(first)).graph().total;
        assert_eq!(four.json()["total"].as_f64(), Some(once * copies as f64));
    }
}

#[test]
fn a_cut_sample_is_an_error_and_lenient_drops_it() {
    let text = read("spin-inlined.perf.txt");
    let cut = &text[..text.rfind("main+").unwrap()];
    let place = format!("line {}: the file is truncated", cut.lines().count());
    pconv().stdin(cut).exits(1).says(&place);
    assert_eq!(pconv().stdin(cut).words("--lenient --event samples").graph().total, 3.0);
    let whole_lines = &cut[..=cut.rfind('\n').unwrap()];
    pconv().stdin(whole_lines).succeeds().says("may be truncated");
}

#[test]
fn a_damaged_line_is_named() {
    let text = read("spin-inlined.perf.txt");
    pconv().stdin(text.replacen("119e", "11?e", 1)).exits(1).says("line 4: a frame must start");
    let headless = text.replacen("2242.325013:", "?", 1);
    pconv().stdin(headless).exits(1).says("line 12: this frame is in no sample");
}
