//! What a first screen says beyond its figures: remarks, waits, imports and tests.

use serde_json::{Value, json};

use crate::support::{Scratch, fixture, pconv};

fn summary(words: &str) -> Value {
    pconv().words("summary -t json").words(words).succeeds().json()
}

fn summary_of(input: &str) -> Value {
    pconv().words("summary -t json").stdin(input).succeeds().json()
}

fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap()).collect()
}

fn kinds(report: &Value) -> Vec<&str> {
    column(&report["health"], "kind")
}

fn assert_near(found: &Value, expected: f64) {
    let found = found.as_f64().unwrap();
    assert!((found - expected).abs() <= expected / 100.0, "{found} is not {expected}");
}

#[test]
fn each_faulty_recording_gets_its_one_remark() {
    for (file, kind, advice) in [
        ("looks/asyncio.pstats.gz", "waiting", "pconv run -- python3"),
        ("looks/threads-3.11.pstats.gz", "missing_work", "pconv run -- python3"),
        ("looks/threads-3.13.pstats.gz", "mixed_threads", "pconv run -- python3"),
        ("trace/viztracer-overflow.json", "missing_work", "--tracer_entries"),
        ("looks/rust-no-frame-pointers.perf.gz", "cut_stacks", "--call-graph dwarf ./app"),
        ("perf/spin-no-chains.perf.txt", "cut_stacks", "--call-graph dwarf ./app"),
        ("dhat/deep.json", "cut_stacks", "--num-callers=500"),
        ("massif/deep.massif", "cut_stacks", "--depth=200"),
        ("looks/sqlite.perf.gz", "no_symbols", "debug symbols"),
        ("source-maps/tsx.cpuprofile.gz", "generated_code", "--source-maps"),
        ("jfr/holds.jfr.gz", "other_events", "--event lock_wait"),
        ("jfr/jdk25.jfr.gz", "few_samples", "period=1ms"),
    ] {
        let report = summary(&format!("fixtures/{file}"));
        assert_eq!(kinds(&report), [kind], "{file}");
        let message = report["health"][0]["message"].as_str().unwrap();
        assert!(message.contains(advice), "{file}: {message}");
    }
}

#[test]
fn sound_recordings_get_none() {
    for file in [
        "looks/threads.pyspy.txt.gz",
        "looks/black.pstats.gz",
        "looks/tsc.cpuprofile.gz",
        "truth/lazy.pstats.gz",
        "pstats/shop-py3.13.pstats",
        "massif/deep-raised.massif",
        "massif/stock.massif",
        "slow-spots/c.perf.txt.gz",
        "slow-spots/node.cpuprofile.gz",
        "slow-spots/go.pb.gz",
        "jfr/holds.jfr.gz --event lock_wait",
    ] {
        assert_eq!(summary(&format!("fixtures/{file}"))["health"], json!([]), "{file}");
    }
}

#[test]
fn every_first_screen_has_the_remark() {
    let file = "fixtures/looks/rust-no-frame-pointers.perf.gz";
    for command in ["summary", "-t svg", "-t html", &format!("diff {file}")] {
        let run = pconv().words(command).arg(file).succeeds();
        assert!(run.text().contains("have lost their outer frames"), "{command}");
    }
    let comparison = pconv().words("diff -t json").arg(file).arg(file).succeeds().json();
    assert_eq!(kinds(&comparison), ["cut_stacks"]);
}

#[test]
fn a_remark_outlasts_filters_archives_and_merging() {
    for (words, kind) in [
        ("fixtures/looks/threads-3.11.pstats.gz --mine", "missing_work"),
        ("fixtures/dhat/deep.json --mine", "cut_stacks"),
        ("fixtures/trace/viztracer-overflow.json fixtures/trace/viztracer.json", "missing_work"),
    ] {
        assert_eq!(kinds(&summary(words)), [kind], "{words}");
        let archive = pconv().words(words).words("-t json").succeeds();
        assert_eq!(kinds(&summary_of(archive.text())), [kind], "{words}");
    }
}

#[test]
fn a_recording_of_pconv_run_is_not_told_to_use_it() {
    let file = "fixtures/looks/threads-3.11.pstats.gz";
    let mut archive = pconv().arg(file).words("-t json").succeeds().json();
    archive["profile"]["evidence"] = json!({"from_run": true});
    let report = summary_of(&archive.to_string());
    assert_eq!(kinds(&report), ["missing_work"]);
    assert!(!report["health"][0]["message"].as_str().unwrap().contains("pconv run"));
}

#[test]
fn cut_stacks_stand_under_truncated() {
    let cut_cost = |input: &str| -> u64 {
        let run = pconv().words("-t collapsed").stdin(input).succeeds();
        let cut = run.text().lines().filter(|line| line.contains("(truncated);walk"));
        cut.map(|line| line.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap()).sum()
    };
    // The program allocates 900,000 bytes at the end of a recursion, and 100,000 in `main`.
    for file in ["dhat/deep.json", "massif/deep.massif"] {
        assert_eq!(cut_cost(&std::fs::read_to_string(fixture(file)).unwrap()), 900_000);
    }

    let heap = |depth: usize| {
        let walk = r#"{"callFrame":{"functionName":"walk","url":"/a.js"},"selfSize":"#;
        let callers = format!(r#"{walk}0,"children":["#).repeat(depth - 1);
        let root = r#"{"head":{"callFrame":{"functionName":"(root)"},"selfSize":0,"children":["#;
        format!("{root}{callers}{walk}64}}{}}}", "]}".repeat(depth))
    };
    assert_eq!((cut_cost(&heap(128)), cut_cost(&heap(40))), (64, 0));

    let perf = |depth: usize, last: &str| {
        let walks = "\t            115c walk+0x10 (/srv/app)\n".repeat(depth);
        format!("app 7 1.000000: 5 cpu-clock: \n{walks}{last}\n")
    };
    let failed = "\tffffffffffffffff [unknown] ([unknown])\n";
    let main = "\t            11a0 main+0x10 (/srv/app)\n";
    assert_eq!(cut_cost(&perf(127, "")), 5);
    assert_eq!(cut_cost(&perf(3, failed)), 5);
    assert_eq!(cut_cost(&perf(126, main)), 0);
    let advice = summary_of(&perf(3, failed))["health"][0]["message"].to_string();
    assert!(advice.contains("dwarf,65528"), "{advice}");
}

#[test]
fn waits_that_nobody_asked_for_are_idle() {
    let worker = "_bootstrap_inner (threading.py:9);_worker (concurrent/futures/thread.py:81)";
    let join = "main (app.py:3);Thread.join (threading.py:7) 300\n";
    let run_once = "main (app.py:3);BaseEventLoop._run_once (asyncio/base_events.py:5)";
    let pool = "java.util.concurrent.ThreadPoolExecutor.getTask;jdk.internal.misc.Unsafe.park";
    for (stacks, idle) in [
        (format!("{run_once};EpollSelector.select (selectors.py:4) 300\n"), 300),
        (format!("{worker} 200\n{worker};crunch (app.py:1) 50\n"), 200),
        (format!("{join}{worker};crunch (app.py:1) 50\n"), 300),
        (format!("{pool} 300\n"), 300),
        ("main.main;sync.(*WaitGroup).Wait;runtime.gopark 300\n".into(), 300),
        ("XRE_main;ThreadEventQueue::GetEvent::Wait;pthread_cond_wait 300\n".into(), 300),
        // A join on threads that are not recorded, a read and a lock are their callers' cost.
        (join.into(), 0),
        ("fetch (app.py:2);_communicate (subprocess.py:8);select (selectors.py:4) 300\n".into(), 0),
        ("shop.Cart.add;jdk.internal.misc.Unsafe.park 300\n".into(), 0),
    ] {
        assert_eq!(summary_of(&format!("{stacks}work 100\n"))["idle"], idle, "{stacks}");
    }
    let of_cpu = format!("# pconv event=cpu unit=nanoseconds\n{pool} 300\nwork 100\n");
    assert_eq!(summary_of(&of_cpu)["idle"], 0);
}

#[test]
fn a_call_graph_loses_its_event_loops_wait() {
    // pstats gives 2.380 s in all, and 1.728 s to `epoll.poll`.
    let report = summary("fixtures/looks/asyncio.pstats.gz");
    assert_near(&report["idle"], 1.728);
    assert_near(&report["total"], 2.380 - 1.728);
    assert_near(&report["health"][0]["share"], 1.728 / 2.380);
    assert_eq!(report["own"][0]["name"], "<genexpr>");

    // uvloop has no frames, so its wait is the self cost of `asyncio.run`.
    let stacks = "run (asyncio/runners.py:1) 700\nrun (asyncio/runners.py:1);task (app.py:2) 300\n";
    let mut archive = pconv().words("-t json").stdin(stacks).succeeds().json();
    archive.as_object_mut().unwrap().remove("profile");
    let report = summary_of(&archive.to_string());
    assert_near(&report["idle"], 700.0);
    assert_near(&report["total"], 300.0);
}

#[test]
fn the_slowest_imports_are_listed() {
    // The totals are pstats's for `<module>`, and the listing's own cumulative time.
    let report = summary("fixtures/looks/black.pstats.gz");
    assert_eq!(column(&report["imports"], "module")[..2], ["black.files", "pathspec"]);
    assert_near(&report["imports"][0]["total"], 0.04146);
    let report = summary("fixtures/looks/black.importtime.txt.gz");
    assert_eq!(report["imports"][0]["module"], "black");
    assert_near(&report["imports"][0]["total"], 290_000.0);
    assert_eq!(report["own"], json!([]));

    let picture = pconv().words("fixtures/looks/black.pstats.gz -t svg").succeeds();
    assert!(picture.text().contains("pathspec") && !picture.text().contains("module_from_spec"));
}

#[test]
fn a_program_that_a_loader_starts_is_no_import() {
    assert_eq!(summary("fixtures/looks/tsc.cpuprofile.gz")["imports"], json!([]));
    let picture = pconv().words("fixtures/looks/tsc.cpuprofile.gz -t svg").succeeds();
    assert!(picture.text().contains("createSourceFile"));

    let stacks = "main (/shop/app.js@1);require (node:internal/modules/helpers@9);\
                  Module._compile (node:internal/modules/cjs/loader@9);\
                  (anonymous) (/shop/node_modules/aws/index.js@1) 900\n";
    assert_eq!(column(&summary_of(stacks)["imports"], "module"), ["aws"]);
}

#[test]
fn the_slowest_tests_and_fixtures_are_listed() {
    let call = "pytest_pyfunc_call (_pytest/python.py:1)";
    let report = summary_of(&format!(
        "{call};patched (unittest/mock.py:1);test_tax (tests/test_cart.py:5) 200\n\
         {call};test_total (tests/test_cart.py:9);price (shop/cart.py:2) 500\n\
         call_fixture_func (_pytest/fixtures.py:1);database (tests/conftest.py:3) 300\n"
    ));
    assert_eq!(column(&report["tests"], "name"), ["test_total", "database", "test_tax"]);
    assert_eq!(column(&report["tests"], "kind"), ["test", "fixture", "test"]);
    assert_eq!(report["tests"][0]["total"], 500);
    assert_eq!(report["tests"][0]["file"], "tests/test_cart.py");
}

#[test]
fn installed_and_generated_code_is_not_own() {
    let report = summary("fixtures/looks/go-block.pb.gz");
    assert!(!column(&report["own"], "name").contains(&"main.main"));
    for (frame, package, origin) in [
        ("render (/usr/share/php/Twig/Template.php:3)", "Twig", "library"),
        ("internal/strconv.Itoa (internal/strconv/itoa.go:3)", "internal/strconv", "runtime"),
        ("__sort<int*> (in /srv/shop)", "libstdc++", "runtime"),
        ("argmap_1 (<class 'networkx.argmap'> compilation 3:1)", "builtins", "runtime"),
        ("<frozen importlib._bootstrap>:241", "importlib", "runtime"),
        ("/srv/.venv/lib/python3.11/site-packages/markdown/core.py:7", "markdown", "library"),
    ] {
        let run = pconv().words("summary -f collapsed -t json").stdin(format!("{frame} 500\n"));
        let found = &run.succeeds().json()["packages"][0];
        assert_eq!((&found["name"], &found["origin"]), (&json!(package), &json!(origin)));
    }
}

#[test]
fn an_inlined_frame_with_its_holders_name_is_no_recursion() {
    let (rank, sort) =
        ("\t            9417 rank+0x7 (/srv/a)\n", "\t            9417 step+0x7 (inlined)\n");
    let stack = |frames: &[&str]| {
        let sample = format!("a 7 1.000000: 5 cpu-clock: \n{}\n", frames.concat());
        pconv().words("-t collapsed").stdin(sample).succeeds().text().matches("rank").count()
    };
    assert_eq!(stack(&[rank, sort, rank]), 1);
    assert_eq!(stack(&[sort, rank, sort, rank]), 2);
}

#[test]
fn several_inputs_give_a_warning_once() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c"] {
        scratch.write(name, "main;f 1\nmain;g 2\nmain;h 3\nno weight\nmain;i 4\n");
    }
    let run = pconv().within(scratch.root()).words("top a b c -f collapsed").succeeds();
    assert_eq!(run.stderr.matches("no weight, first").count(), 1, "{}", run.stderr);
    run.says("and likewise 2 more inputs");
}
