//! `pconv diff` and `--compare`: the figures, and each output.

use serde_json::{Value, json};

use crate::support::{Scratch, dot_labels, fixtures_in, named, pconv};

const F08: &str = "fixtures/cases/f08-diff-before.folded fixtures/cases/f08-diff-after.folded";

fn of_stacks(base: &str, new: &str) -> Value {
    let scratch = Scratch::new();
    let sides = [scratch.write("base", base), scratch.write("new", new)];
    pconv().words("diff -t json --keep-threads").args(sides).succeeds().json()
}

#[test]
fn the_f08_cases_give_their_stated_changes() {
    let diff = pconv().words("diff -t json").words(F08).succeeds().json();
    assert_eq!(diff["total"], json!({ "base": 100, "new": 100 }));
    let side = |own, total| json!({ "self": own, "total": total, "calls": null, "exact": true });
    for (name, status, base, new) in [
        ("load", "changed", side(0, 40), side(0, 70)),
        ("legacy", "removed", side(60, 60), Value::Null),
        ("cache", "added", Value::Null, side(30, 30)),
        ("main", "same", side(0, 100), side(0, 100)),
    ] {
        let found = named(&diff["functions"], name);
        assert_eq!(
            (&found["status"], &found["base"], &found["new"]),
            (&status.into(), &base, &new)
        );
    }
    assert_eq!(diff["functions"][0]["name"], "legacy", "the largest change is first");

    let text = pconv().arg("diff").words(F08).succeeds();
    assert!(text.text().contains("+30 (+75.0%)  load\n"), "{}", text.text());
}

#[test]
fn every_format_equals_itself_and_its_normalized_archive() {
    let scratch = Scratch::new();
    let folders = ["collapsed", "cpuprofile", "pprof"].into_iter().flat_map(fixtures_in);
    let others = [
        "pstats/shop-py3.13.pstats",
        "callgrind/plain.callgrind",
        "callgrind/xdebug.cachegrind",
        "perf/parser.perf.txt",
        "yappi/wall.ystat",
    ];
    for file in folders.chain(others.map(crate::support::fixture)) {
        let archive = scratch.path("run.json.gz");
        pconv().arg(&file).words("--normalize -o").arg(&archive).succeeds();
        for other in [&file, &archive] {
            let diff =
                pconv().words("diff -t json --tolerance 0").args([&file, other]).succeeds().json();
            let all = diff["functions"].as_array().unwrap();
            let unlike = all.iter().find(|found| found["status"] != "same");
            assert_eq!(unlike, None, "{} against {}", file.display(), other.display());
        }
    }
}

#[test]
fn a_program_matches_itself_under_every_python() {
    for version in ["2.7", "3.6", "3.8", "3.12", "3.13", "3.15"] {
        let other = format!("fixtures/pstats/shop-py{version}.pstats");
        let diff = pconv()
            .words("diff -t json fixtures/pstats/shop-py3.11.pstats")
            .arg(other)
            .succeeds()
            .json();
        for name in ["fib", "<lambda>", "dumps", "<method 'upper' of 'str' objects>"] {
            let found = named(&diff["functions"], name);
            assert_eq!(found["base"]["calls"], found["new"]["calls"], "{name} in {version}");
        }
    }
}

#[test]
fn hashes_addresses_and_thread_ids_do_not_matter_and_nothing_merges() {
    let diff = of_stacks(
        "Thread-7;f::h0123456789abcdef 90\nThread-7;f::hfedcba9876543210 10\nT at 0x7f00aa10 5\n",
        "Thread-31;f::hffffffffffffffff 90\nThread-31;f::h1111111111111111 10\nT at 0x7e55bb20 5\n",
    );
    let all = diff["functions"].as_array().unwrap();
    assert_eq!(all.len(), 4);
    assert!(all.iter().all(|found| found["status"] == "same"), "{all:#?}");
}

#[test]
fn unlike_units_are_refused() {
    let sides = "fixtures/pstats/shop-py3.11.pstats fixtures/callgrind/plain.callgrind";
    pconv().arg("diff").words(sides).exits(1).says("unlike units: time (seconds)").says("Ir");
}

#[test]
fn pictures_show_added_and_removed_code() {
    let scratch = Scratch::new();
    let mut diff = pconv().arg("diff").words(F08);
    for name in ["d.dot", "d.svg", "d.flame.svg", "d.png"] {
        diff = diff.arg("-o").arg(scratch.path(name));
    }
    diff.succeeds();
    let labels = dot_labels(&scratch.read("d.dot"));
    assert_eq!(labels[0][..2], ["cache", "▲ only in new"]);
    assert_eq!(labels[2][..2], ["legacy", "▼ only in base"]);
    assert_eq!(labels[3][..2], ["load", "total 40 → 70 ▲ +75.0%"]);
    for name in ["d.svg", "d.flame.svg"] {
        let svg = scratch.read(name);
        roxmltree::Document::parse(&svg).unwrap();
        assert!(
            svg.contains("legacy") && svg.contains("cache") && svg.contains("#0072b2"),
            "{name}"
        );
    }
}

#[test]
fn markdown_fits_a_comment_whatever_the_profile() {
    let scratch = Scratch::new();
    let stacks =
        |cost| (0..500).map(|n| format!("<b>|{}{n} {cost}\n", "x".repeat(900))).collect::<String>();
    let sides = [scratch.write("base", stacks(1)), scratch.write("new", stacks(9))];
    let run = pconv().words("diff -t markdown --fail-over 1 --min-change 0").args(sides).exits(3);
    assert!(run.text().len() < 5000 && !run.text().contains("<b>"), "{}", run.text());
}

#[test]
fn a_filter_need_only_match_one_side() {
    let diff = pconv().words("diff -t json --ignore cache").words(F08).succeeds().json();
    assert_eq!(diff["total"], json!({ "base": 100, "new": 70 }));
    pconv().words("diff --ignore cash").words(F08).exits(1).says("no function matches");
}

#[test]
fn gprof2dots_flags_choose_what_is_marked() {
    let dot = |flags| pconv().arg("--compare").words(flags).words(F08).succeeds().text().to_owned();
    let marks = |flags| ['▲', '▼'].map(|arrow| dot(flags).contains(arrow));
    assert_eq!(marks(""), [true, true]);
    assert_eq!(marks("--compare-only-slower"), [true, false]);
    assert_eq!(marks("--compare-only-faster"), [false, true]);
    assert!(dot("").contains("40.00% → 70.00%") && !dot("--compare-tolerance 35").contains('→'));
    assert!(
        dot("--compare-color-by-difference").contains("#0072b2") && !dot("").contains("#0072b2")
    );
    pconv().words("--compare fixtures/cases/f08-diff-after.folded").exits(2).says("two inputs");
}
