//! `-t json` as an interface and as an archive.

use serde_json::json;

use crate::support::{Scratch, fixtures_in, pconv};

#[test]
fn fields_are_as_documented() {
    let json = pconv().words("fixtures/cases/p01-recursion.pstats -t json").succeeds().json();
    assert_eq!((&json["schema"], &json["total"]), (&json!(1), &json!(38.0)));
    assert_eq!(json["event"], json!({"name": "time", "unit": "seconds"}));
    let down = json!({"id": 1, "name": "down", "file": "app.py", "line": 2, "object": null,
        "package": "app", "origin": "own",
        "self": 5.0, "total": 15.0, "exact": true, "calls": 5, "primitive_calls": 1});
    assert_eq!(json["functions"][1], down);
    let call = json!({"caller": 3, "callee": 1, "calls": 1, "total": 15.0, "exact": true});
    assert!(json["calls"].as_array().unwrap().contains(&call));
}

#[test]
fn archives_read_back_whole() {
    for file in ["pstats", "callgrind", "collapsed"].into_iter().flat_map(fixtures_in) {
        let archive = pconv().arg(&file).words("-t json").succeeds().stdout;
        for flags in ["-t json", "-t dot", "-t callgrind"] {
            let direct = pconv().arg(&file).words(flags).succeeds().stdout;
            let by_archive = pconv().words(flags).stdin(archive.clone()).succeeds().stdout;
            assert!(direct == by_archive, "{} {flags}", file.display());
        }
    }
}

#[test]
fn merging_archives_equals_merging_their_inputs() {
    let scratch = Scratch::new();
    for (folder, files) in [
        ("pstats", ["shop-py3.11.pstats", "shop-py3.11-slower.pstats", "shop-py3.12.pstats"]),
        ("callgrind", ["plain.callgrind", "threads.callgrind-01", "threads.callgrind-02"]),
    ] {
        let [a, b, c] = files.map(|file| format!("fixtures/{folder}/{file}"));
        pconv().args([&b, &c]).arg("-o").arg(scratch.path("bc.json.gz")).succeeds();
        let in_steps = pconv().arg(scratch.path("bc.json.gz")).arg(&a).words("-t json").succeeds();
        let at_once = pconv().args([&a, &b, &c]).words("-t json").succeeds();
        assert!(in_steps.stdout == at_once.stdout, "{folder}");
    }
}

/// Files that users have stored must open for ever, so these fixtures never change.
#[test]
fn schema_1_opens() {
    let stored = |name: &str, flags| {
        pconv().arg(format!("fixtures/archive/schema-1-{name}.json")).words(flags).graph()
    };
    let pstats = stored("pstats", "");
    assert_eq!((pstats.total, pstats.function("pong").total), (38.0, 16.0));
    assert_eq!(pstats.function("down").primitive_calls, Some(1));
    assert_eq!(stored("callgrind", "--event Dr").function("main").total, 10.0);
    let lines = stored("stacks", "--group-by line");
    assert_eq!(lines.functions.iter().find(|f| f.line == Some(3)).unwrap().own, 64.0);
    let pruned = stored("pruned", "");
    assert_eq!(
        (pruned.total, pruned.function("down").own, pruned.has("leaf")),
        (38.0, 15.0, false)
    );
}

#[test]
fn bad_archives_get_clear_errors() {
    let archive = pconv().words("fixtures/cases/p01-recursion.pstats -t json").succeeds();
    let changed = |from, to| pconv().stdin(archive.text().replace(from, to)).exits(1);
    changed("\"schema\":1", "\"schema\":2").says("upgrade pconv");
    changed("\"callee\":[1,", "\"callee\":[77,").says("damaged");
    let pruned =
        std::fs::read_to_string(crate::support::fixture("archive/schema-1-pruned.json")).unwrap();
    pconv().stdin(pruned.replacen("38.0", "99.0", 1)).exits(1).says("sum of the self costs");
    pconv().stdin(&archive.stdout[..300]).exits(1).says("truncated");
}
