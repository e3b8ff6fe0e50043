//! Times, threads and labels: selecting by them, keeping them, and drawing them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{
    Graph, Runner, Scratch, assert_close, fixture, pconv, program, read_fixture, require_tool,
};

const PERF: &str = "fixtures/timeline/workers.perf.txt.gz";
const GO: &str = "fixtures/timeline/tenants.pb.gz";
const V8: &str = "fixtures/cpuprofile/app.cpuprofile";

fn self_costs(graph: &Graph) -> BTreeMap<String, f64> {
    let mut costs = BTreeMap::new();
    for function in graph.functions.iter().filter(|function| function.own != 0.0) {
        *costs.entry(function.name.clone()).or_default() += function.own;
    }
    costs
}

fn on(input: &str, flags: &str) -> Runner {
    pconv().arg(input).words(flags)
}

fn costs(pairs: &[(&str, f64)]) -> BTreeMap<String, f64> {
    pairs.iter().map(|&(name, cost)| (name.to_owned(), cost)).collect()
}

/// Two threads of spans, in milliseconds. `main` runs `a` from 0 to 10, with `b` inside it from 2
/// to 6, and after a pause `b` from 20 to 30. `side` runs `c` from 5 to 9.
fn spans() -> String {
    let step = |kind: &str, frame: u32, at: u32| json!({ "type": kind, "frame": frame, "at": at });
    let profile = |name: &str, events: Vec<Value>| json!({ "type": "evented", "name": name, "unit": "milliseconds", "events": events });
    let main = [("O", 0, 0), ("O", 1, 2), ("C", 1, 6), ("C", 0, 10), ("O", 1, 20), ("C", 1, 30)];
    let main = profile("main", main.map(|(kind, frame, at)| step(kind, frame, at)).to_vec());
    let side = profile("side", vec![step("O", 2, 5), step("C", 2, 9)]);
    let frames = ["a", "b", "c"].map(|name| json!({ "name": name }));
    json!({ "shared": { "frames": frames }, "profiles": [main, side] }).to_string()
}

#[test]
fn selections_equal_perf_reports() {
    let expected = read_fixture("timeline/workers.report.expected.txt");
    let cases: Vec<_> = expected.lines().filter_map(|line| line.split_once(" | ")).collect();
    assert_eq!(cases.len(), 6);
    for (flags, counts) in cases {
        let counts = counts.split(' ').map(|pair| pair.split_once('=').unwrap());
        let counts =
            counts.map(|(name, count)| (name.to_owned(), count.parse().unwrap())).collect();
        assert_eq!(
            self_costs(&on(PERF, flags).words("--event samples").graph()),
            counts,
            "{flags}"
        );
    }
}

/// By function, the self samples that pprof reports.
fn pprof_top(file: &std::path::Path, flags: &str) -> BTreeMap<String, f64> {
    let top = "tool pprof -top -sample_index=samples -nodefraction=0 -symbolize=none";
    let run = program("go").words(top).words(flags).arg(file).succeeds();
    let rows = run.text().lines().skip_while(|line| !line.contains("flat%")).skip(1);
    let rows = rows.map(|line| Vec::from_iter(line.split_whitespace()));
    rows.map(|row| (row[5].to_owned(), row[0].parse().unwrap())).filter(|it| it.1 != 0.0).collect()
}

#[test]
fn labels_select_as_pprofs_tagfocus_does_and_survive_a_conversion() {
    if !require_tool("go") {
        return;
    }
    let scratch = Scratch::new();
    let written = scratch.path("again.pb.gz");
    on(GO, "-o").arg(&written).succeeds();
    for (ours, theirs) in [
        ("--label tenant=acme", "-tagfocus=tenant=acme"),
        ("--label tenant=globex --label tenant=ini*", "-tagfocus=tenant=globex,initech"),
        ("--label tenant=acme --label route=/export", "-tagfocus=tenant:acme,route:/export"),
        ("--label tenant=", "-tagignore=tenant=."),
    ] {
        let expected = pprof_top(&fixture("timeline/tenants.pb.gz"), theirs);
        assert!(!expected.is_empty());
        assert_eq!(self_costs(&on(GO, ours).words("--event samples").graph()), expected, "{ours}");
        assert_eq!(pprof_top(&written, theirs), expected, "{theirs}");
    }
}

#[test]
fn a_span_counts_for_the_part_in_the_range() {
    let selected = |flags| self_costs(&pconv().words(flags).stdin(spans()).graph());
    assert_eq!(selected("--time 4ms..22.5ms"), costs(&[("a", 4.0), ("b", 4.5), ("c", 4.0)]));
    assert_eq!(selected("--time ..7ms --thread side"), costs(&[("c", 2.0)]));
    assert_eq!(selected("--group-by thread"), costs(&[("main", 20.0), ("side", 4.0)]));
    assert_eq!(selected("--focus b --group-by thread"), costs(&[("main", 14.0)]));
    assert_eq!(selected("--hide a --group-by thread"), costs(&[("main", 20.0), ("side", 4.0)]));
}

#[test]
fn the_parts_of_real_recordings_add_up() {
    for (input, parts) in [
        (PERF, ["--time ..0.3s", "--time 0.3s..0.9s", "--time 0.9s.."]),
        (PERF, ["--thread workers", "--thread reader", "--thread wri*"]),
        (V8, ["--time ..20ms", "--time 20ms..45ms", "--time 45ms.."]),
        (GO, ["--label route=/search", "--label route=/export", "--label route="]),
    ] {
        let mut sum = BTreeMap::new();
        for (name, cost) in parts.iter().flat_map(|flags| self_costs(&on(input, flags).graph())) {
            *sum.entry(name).or_default() += cost;
        }
        assert_eq!(sum, self_costs(&on(input, "").graph()), "{parts:?}");
    }
}

#[test]
fn threads_of_collapsed_stacks_are_selected_and_grouped() {
    let stacks = "thread (0x1A): Main;f 3\nthread (0x2B): Pool;f;g 4\njava-7/8;h 5\nf 6\n";
    let selected = |flags| self_costs(&pconv().words(flags).stdin(stacks).graph());
    assert_eq!(selected("--thread Pool --thread 8"), costs(&[("g", 4.0), ("h", 5.0)]));
    let groups =
        [("Main (0x1A)", 3.0), ("Pool (0x2B)", 4.0), ("java (8)", 5.0), ("(no thread)", 6.0)];
    assert_eq!(selected("--group-by thread"), costs(&groups));
}

#[test]
fn what_matches_nothing_lists_what_there_is() {
    on(PERF, "--thread nobody").exits(1).says("workers (10513), reader (10525), writer (10526)");
    on(PERF, "--time 5s..").exits(1).says("the run lasts 1.84 s");
    on(GO, "--label tenant=x").exits(1).says("tenant is: acme, ").says("initech");
    on(GO, "--label user=x").exits(1).says("there are: route, tenant");
    on(GO, "--group-by label:user").exits(1).says("there are: route, tenant");
    on(GO, "--time 1s..").exits(1).says("has no times");
    on(PERF, "--label a=b").exits(1).says("has no labels");
    for flags in ["--thread main", "--group-by thread"] {
        on("fixtures/pstats/shop-py3.11.pstats", flags).exits(1).says("has no threads");
    }
    on(GO, "-t flamechart").exits(1).says("has no times");
    on(PERF, "--time 4s..3s").exits(2).says("the end must come after the start");
}

#[test]
fn a_summary_has_the_length_the_threads_and_the_labels() {
    let summary = |flags: &str| pconv().arg("summary").words(flags).stdin(spans()).succeeds();
    assert!(summary("").text().contains("main 83.3%, side 16.7%"));
    assert_eq!(summary("-t json").json()["length"], 0.03);
    let labels = summary(&format!("{GO} -t json")).json()["labels"].take();
    let acme = labels.as_array().unwrap().iter().find(|it| it["value"] == "acme").unwrap();
    assert_eq!(acme["total"].as_f64(), Some(on(GO, "--label tenant=acme").graph().total));
}

#[test]
fn two_parts_of_one_file_are_compared() {
    let totals = |flags: &str| {
        let run = pconv().args(["diff", PERF]).words(flags).words("--event samples -t json");
        let report = run.succeeds().json();
        ["base", "new"].map(|side| report["total"][side].as_f64().unwrap())
    };
    // The counts are those of `perf report`.
    assert_eq!(totals("--base-time ..0.552s --new-time 1289ms.."), [140.0, 137.0]);
    assert_eq!(totals("--base-thread reader --new-thread writer"), [195.0, 77.0]);
    pconv().args(["diff", PERF]).exits(2);
}

#[test]
fn conversions_keep_what_their_format_can_hold() {
    let through = |input: &str, target: &str, flags: &str| {
        let written = on(input, "-t").arg(target).succeeds().stdout;
        let again = self_costs(&pconv().words(flags).stdin(written).graph());
        assert_eq!(again, self_costs(&on(input, flags).graph()), "{input} {target} {flags}");
    };
    for target in ["json", "pprof", "speedscope"] {
        through(PERF, target, "--group-by thread");
        through(PERF, target, "--thread 10525");
    }
    through(PERF, "json", "--time 0.5s..1s");
    through(V8, "speedscope", "--time 20ms..45ms");
    through(GO, "json", "--group-by label:tenant");
    on(PERF, "-t collapsed").succeeds().says("times, threads");
    on(GO, "-t speedscope").succeeds().says("labels");
}

#[test]
fn speedscope_output_has_each_threads_samples_in_order() {
    let file = pconv().words("-t speedscope").stdin(spans()).succeeds().json();
    let profiles = file["profiles"].as_array().unwrap();
    assert_eq!(Vec::from_iter(profiles.iter().map(|it| &it["name"])), ["main", "side"]);
    assert_eq!(profiles[0]["samples"], json!([[0], [0, 1], [0], [1]]));
    assert_eq!(profiles[0]["weights"], json!([2, 4, 4, 10]));
    assert_eq!(profiles[1]["startValue"], 5);
}

#[test]
fn sums_and_normalized_archives_have_no_times() {
    for flags in [PERF, "--normalize"] {
        let archive = on(PERF, flags).words("-t json").succeeds().stdout;
        pconv().words("--time 1s..").stdin(archive).exits(1).says("has no times");
    }
    let readers = |flags: &str| {
        let graph = on(PERF, PERF).words(flags).words("--group-by thread --event samples").graph();
        graph.function("reader (10525)").own
    };
    assert_eq!([readers(""), readers("--mean")], [390.0, 195.0]);
}

#[test]
fn a_trace_has_a_start_and_an_end_for_each_span() {
    let trace = pconv().words("-t trace").stdin(spans()).succeeds().json();
    let mut steps = Vec::new();
    for event in trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["ph"] != "M") {
        let [phase, name] = ["ph", "name"].map(|key| event[key].as_str().unwrap());
        steps.push(format!("{}{phase}{name}{}", event["tid"], event["ts"]));
    }
    let expected = "1Ba0 1Bb2000 1Eb6000 1Ea10000 1Bb20000 1Eb30000 2Bc5000 2Ec9000";
    assert_eq!(steps.join(" "), expected);
}

#[test]
fn firefox_output_has_each_threads_weights() {
    let file = on(PERF, "-t firefox --event samples").succeeds().json();
    for (thread, name) in file["threads"].as_array().unwrap().iter().zip(["workers", "reader"]) {
        assert_eq!(thread["name"], name);
        let cell = |table: &str, column: &str, row: &Value| {
            thread[table][column][row.as_u64().unwrap() as usize].clone()
        };
        let mut sums = BTreeMap::new();
        for (row, stack) in thread["samples"]["stack"].as_array().unwrap().iter().enumerate() {
            if !stack.is_null() {
                let function = cell("frameTable", "func", &cell("stackTable", "frame", stack));
                let text = cell("funcTable", "name", &function).as_u64().unwrap() as usize;
                let name = thread["stringArray"][text].as_str().unwrap().to_owned();
                *sums.entry(name).or_default() +=
                    thread["samples"]["weight"][row].as_f64().unwrap();
            }
        }
        assert_eq!(sums, self_costs(&on(PERF, "--event samples --thread").arg(name).graph()));
    }
}

#[test]
fn a_flame_chart_places_frames_by_time() {
    let svg = pconv().words("-t flamechart --width 324").stdin(spans()).succeeds();
    let document = roxmltree::Document::parse(svg.text()).unwrap();
    let of_class =
        |class| document.descendants().filter(move |it| it.attribute("class") == Some(class));
    assert_eq!(of_class("lane").count(), 2);
    // 30 ms are 300 pixels, after a margin of 12.
    let expected = [(12.0, 100.0), (32.0, 40.0), (212.0, 100.0), (62.0, 40.0)];
    assert_eq!(of_class("frame").count(), expected.len());
    for (frame, (x, width)) in of_class("frame").zip(expected) {
        let rect = frame.children().find(|it| it.has_tag_name("rect")).unwrap();
        let number = |name| rect.attribute(name).unwrap().parse().unwrap();
        assert_close(number("x"), x, 0.01, "x");
        assert!((width - 1.0..=width).contains(&number("width")));
    }
    let scratch = Scratch::new();
    on(PERF, "-o").arg(scratch.path("run.flamechart.png")).succeeds();
    assert!(std::fs::read(scratch.path("run.flamechart.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn the_library_selects_while_reading_and_afterwards() {
    let path = fixture("timeline/workers.perf.txt.gz");
    let options = pconv::ReadOptions::new().event("samples");
    let whole = options.open(&path).unwrap();
    let start = ..Duration::from_millis(552);
    assert_eq!(options.clone().time(start).open(&path).unwrap().total(), 140.0);
    assert_eq!(whole.during(start).unwrap().total(), 140.0);
    assert_eq!(whole.on_thread("writer").unwrap().total(), 77.0);
    assert_eq!(whole.threads()[0], ("reader (10525)".to_owned(), 195.0));
    assert_eq!(whole.with_label("a", "b").unwrap_err().kind(), pconv::ErrorKind::NotFound);
}

#[test]
fn counts_keep_their_shares_in_a_trace_and_stay_counts_for_firefox() {
    // The samples are a millisecond apart, and the first has a thousandth of the cycles.
    let sample = |time: u32, cycles: u32, name: &str| {
        format!("app 40 10.00{time}000: {cycles} cycles:u:\n\t 1000 {name}+0x8 (/srv/app)\n\n")
    };
    let recorded =
        [sample(0, 1_000, "setup"), sample(1, 500_000, "tax"), sample(2, 499_000, "tax")];
    for input in [recorded.concat(), "setup 1000\ntax 999000\n".to_owned()] {
        let through =
            |format| pconv().stdin(pconv().stdin(&*input).args(["-t", format]).succeeds().stdout);
        let trace = through("trace").graph();
        assert_close(trace.function("setup").own / trace.total, 0.001, 1e-6, "the share");
        let firefox = through("firefox").words("-t json").succeeds().json();
        assert_eq!(firefox["event"]["unit"], "samples");
        assert_eq!(firefox["total"].as_f64(), Some(1e6));
    }
}

#[test]
fn a_deep_trace_is_written_as_deep_as_perfetto_nests() {
    // Spelt out, its stacks would have 450 million frames.
    let span =
        |depth: u32| json!({ "ph": "X", "name": "walk", "ts": depth, "dur": 2 * (30_000 - depth) });
    let deep = Value::from_iter((0..30_000).map(span)).to_string();
    let run = pconv().stdin(deep).words("-t trace").succeeds().says("512 deep");
    assert_eq!(run.text().matches(r#""ph":"B""#).count(), 512);
    assert_eq!(pconv().stdin(run.stdout).graph().total, 60_000.0);
}

#[test]
fn namesakes_in_two_objects_stay_apart_in_speedscope() {
    let stacks = "main;init (a.c@3) (in liba.so) 3\nmain;init (a.c@3) (in libb.so) 5\n";
    let written = pconv().stdin(stacks).words("-t speedscope").succeeds().stdout;
    let graph = pconv().stdin(written).graph();
    let namesakes = graph.functions.iter().filter(|function| function.name == "init");
    let found: BTreeMap<_, _> = namesakes.map(|it| (it.object.clone().unwrap(), it.own)).collect();
    assert_eq!(found, costs(&[("liba.so", 3.0), ("libb.so", 5.0)]));
}

#[test]
fn a_filter_may_name_a_function_that_runs_outside_the_selection() {
    // Only the reader's thread parses. The writer's has 77 samples.
    let run = on(PERF, "--event samples --thread writer --hide parse -t json").succeeds();
    assert_eq!(run.says("selected samples matches 'parse'").json()["total"], 77);
    on(PERF, "--thread writer --focus parse").exits(1).says("no function matches 'parse'");
}

#[test]
fn samples_with_no_thread_are_selected_by_the_name_that_reports_give_them() {
    let stacks = "thread (0x1): worker;run (a.py:1) 3\nmain (a.py:9) 4\n";
    let run = pconv().args(["--thread", "(no thread)", "-t", "json"]).stdin(stacks).succeeds();
    assert_eq!(run.json()["total"], 4);
}

#[test]
fn a_flame_chart_that_can_be_zoomed_keeps_its_deepest_frames() {
    let span = |name: &str, length: u32| {
        format!(r#"{{"ph":"X","pid":1,"tid":1,"name":"{name}","ts":0,"dur":{length}}}"#)
    };
    let spike = (0..40).map(|depth| span(&format!("level{depth}"), 900 - depth));
    let spans: Vec<String> = [span("main", 100_000)].into_iter().chain(spike).collect();
    let svg = pconv().words("-t flamechart").stdin(format!("[{}]", spans.join(","))).succeeds();
    assert_eq!(svg.text().matches(r#"class="frame""#).count(), 41);
}
