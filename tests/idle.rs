//! Which outputs set idle time aside, and which keep it.

use pconv::{Format, Profile, ReadOptions, TopOptions};

use crate::support::{Scratch, pconv};

/// Of 100 samples, 60 are idle. `view` is charged 30 and `other` 10.
const STACKS: &str = "(idle) 60\n\
                      view (shop/views.js:3);render (node_modules/ejs/ejs.js:9) 30\n\
                      other (shop/views.js:20) 10\n";

fn total(words: &str) -> f64 {
    pconv().words(words).words("-t json").stdin(STACKS).succeeds().json()["total"].as_f64().unwrap()
}

fn has_idle_frame(words: &str) -> bool {
    pconv().words(words).stdin(STACKS).succeeds().text().contains("(idle)")
}

#[test]
fn reports_set_it_aside_unless_asked() {
    for command in ["top", "tree", "top --mine", "top --group-by package", "top --hide render"] {
        assert_eq!(total(command), 40.0, "{command}");
        assert_eq!(total(&format!("{command} --keep-idle")), 100.0, "{command}");
    }
}

#[test]
fn pictures_set_it_aside_and_data_keeps_it() {
    for flags in ["-t svg", "-t svg -n 0", "-t flamegraph", "-t text", "-t md", "--overview"] {
        assert!(!has_idle_frame(flags), "{flags}");
        assert!(has_idle_frame(&format!("{flags} --keep-idle")), "{flags}");
    }
    for format in ["dot", "collapsed", "callgrind", "speedscope", "json", "csv", "trace"] {
        assert!(has_idle_frame(&format!("-t {format}")), "{format}");
    }
    let run = pconv().words("-t json --keep-idle").stdin(STACKS).succeeds();
    run.says("--keep-idle has no effect");
}

#[test]
fn each_output_of_one_command_gets_its_own_version() {
    let scratch = Scratch::new();
    pconv().within(scratch.root()).words("-o a.folded -o a.flame.svg").stdin(STACKS).succeeds();
    assert!(scratch.read("a.folded").contains("(idle) 60"));
    assert!(!scratch.read("a.flame.svg").contains("(idle)"));
}

#[test]
fn a_filter_may_ask_for_it() {
    assert_eq!(total("top --focus (idle)"), 60.0);
    assert_eq!(total("top --ignore (idle)"), 40.0);
    assert_eq!(total("top --ignore view --ignore other"), 60.0);
}

#[test]
fn comparisons_and_trends_set_it_aside_and_budgets_keep_it() {
    let scratch = Scratch::new();
    scratch.write("a", STACKS);
    scratch.write("b", STACKS.replace("60", "90"));
    scratch.write("budget.toml", "total = 50");
    let run = |words: &str| pconv().within(scratch.root()).words(words).words("-t json");
    assert_eq!(run("diff a b").succeeds().json()["total"]["new"], 40.0);
    assert_eq!(run("diff a b --keep-idle").succeeds().json()["total"]["new"], 130.0);
    assert_eq!(run("trend a b").succeeds().json()["runs"][1]["total"], 40.0);
    assert_eq!(run("check a --budget budget.toml").exits(3).json()["checks"][0]["actual"], 100.0);
}

#[test]
fn the_library_does_the_same() {
    let listed = |profile: &Profile| profile.top(&TopOptions::new()).figures().unwrap().total;
    let profile = Profile::read(STACKS.as_bytes()).unwrap();
    assert_eq!((profile.total(), listed(&profile)), (100.0, 40.0));
    assert_eq!(listed(&profile.mine().unwrap()), 40.0);
    assert_eq!(profile.summary().figures().unwrap().idle, 60.0);
    assert_eq!(listed(&ReadOptions::new().keep_idle(true).read(STACKS.as_bytes()).unwrap()), 100.0);

    let mut stacks = Vec::new();
    profile.hide("render").unwrap().write(Format::Collapsed, &mut stacks).unwrap();
    assert!(String::from_utf8(stacks).unwrap().contains("(idle) 60"));
}

#[test]
fn a_wait_for_threads_outside_the_selection_is_still_idle() {
    let stacks = "thread (0x1): main;main (app.py:3);join (lib/python3.11/threading.py:1112) 90\n\
                  thread (0x1): main;main (app.py:2) 10\n\
                  thread (0x2): worker;run (lib/python3.11/threading.py:975);work (app.py:9) 100\n";
    let run = pconv().words("summary --thread main -t json").stdin(stacks).succeeds();
    let json = run.json();
    assert_eq!((json["total"].as_f64(), json["idle"].as_f64()), (Some(10.0), Some(90.0)));
    let mut kinds = json["health"].as_array().unwrap().iter().map(|remark| &remark["kind"]);
    assert!(kinds.all(|kind| kind != "missing_work"));
}
