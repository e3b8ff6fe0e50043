//! HTML pages as files. `browser/` tests them in use.

use crate::support::{Scratch, fixtures_in, pconv};

const PARSER: &str = "fixtures/callgrind/plain.callgrind";

fn page(words: &str) -> String {
    pconv().words(words).words("-t html").succeeds().text().to_owned()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

#[test]
fn every_tree_holds_the_profile_total() {
    for input in ["collapsed", "pprof", "cpuprofile"].into_iter().flat_map(fixtures_in) {
        let json = pconv().arg(&input).words("-t json").succeeds().json();
        let data = pconv().arg(&input).words("-t html").succeeds().page_data();
        let measure = &data["measures"][data["firstMeasure"].as_u64().unwrap() as usize];
        for tree in ["topDown", "bottomUp", "packages"] {
            let cost = measure[tree]["weights"]["cost"][0].as_f64().unwrap();
            let total = cost / measure["scale"]["divisor"].as_f64().unwrap();
            assert_eq!(Some(total), json["total"].as_f64(), "{tree} of {}", input.display());
        }
    }
}

#[test]
fn a_tree_says_whether_frames_were_left_out() {
    let is_thinned = |leaves: usize| {
        let stacks: String = (0..leaves).map(|leaf| format!("main;f{leaf} 1\n")).collect();
        let data = pconv().words("-t html").stdin(stacks).succeeds().page_data();
        data["measures"][0]["topDown"]["thinned"] == true
    };
    assert!(!is_thinned(100));
    assert!(is_thinned(31_000));
}

#[test]
fn the_policy_allows_only_the_pages_own_script_and_style() {
    for words in [PARSER, "usage fixtures/o2/serial"] {
        let page = page(words);
        let policy = between(&page, r#""Content-Security-Policy" content=""#, "\"");
        assert!(policy.starts_with("default-src 'none'; script-src 'sha256-"), "{policy}");
        assert!(!policy.contains("unsafe") && !policy.contains("connect-src"), "{policy}");
    }
}

#[test]
fn the_hottest_functions_show_without_scripts() {
    let page = page("fixtures/cases/f08-diff-before.folded");
    let by_self = between(&page, "<h2>Hottest by self</h2>", "</table>");
    assert!(between(by_self, "<tbody>", "</tr>").contains("60.00%"), "{by_self}");
    assert!(between(by_self, "<tbody>", "</tr>").contains("legacy"), "{by_self}");
}

#[test]
fn source_text_needs_source_root() {
    let run = |words: &str| {
        let profile = "events: Ir\nfl=fixtures/programs/main.c\nfn=main\n12 5\n";
        pconv().words(words).words("-t html").stdin(profile).succeeds()
    };
    assert!(!run("").text().contains("int argc"));
    assert!(run("--source-root fixtures/programs").text().contains("int argc"));
    let elsewhere = run("--source-root fixtures/pprof").says("none of the profile's source files");
    assert!(!elsewhere.text().contains("int argc"));
}

#[test]
fn the_page_does_not_depend_on_threads() {
    let with = |threads| {
        let pconv = pconv().env("RAYON_NUM_THREADS", threads);
        pconv.words("fixtures/pprof/heap.pb.gz -t html").succeeds().stdout
    };
    assert!(with("1") == with("4"));
}

#[test]
fn run_records_get_tables_and_charts() {
    for words in [
        "durations fixtures/radical/entk-current",
        "timings fixtures/csp/sim.node_data.csv",
        "usage fixtures/o2/sim-log",
    ] {
        let page = page(words);
        assert!(page.contains("<figure><svg") && page.contains("<td"), "{words}");
    }
}

#[test]
fn each_page_has_only_its_own_warnings() {
    let scratch = Scratch::new();
    let inputs = "fixtures/cases/c12-cut-after-calls.callgrind fixtures/cases/c01-direct-recursion.callgrind";
    pconv().words(inputs).words("--lenient -t html -o").arg(scratch.path("pages/")).succeeds();
    let notices =
        |name: &str| between(&scratch.read(name), r#"<ul id="notices">"#, "</ul>").to_owned();
    assert!(notices("pages/c12-cut-after-calls.html").contains("line 12"));
    assert_eq!(notices("pages/c01-direct-recursion.html"), "");

    let outputs = ["-o".into(), scratch.path("a.pstats"), "-o".into(), scratch.path("a.html")];
    pconv().arg(PARSER).args(outputs).succeeds().says("leaves out");
    assert_eq!(notices("a.html"), "");
}
