//! The flags for archives, and `-o DIR/`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::support::{Graph, Runner, Scratch, assert_close, fixture, fixtures_in, pconv};

const SHOP: &str = "fixtures/pstats/shop-py3.11.pstats";

fn stacks(home: &str, python: &str, address: &str) -> String {
    let main = format!("Thread-{};main ({home}/app/main.py@1)", address.len());
    format!(
        "{main};f ({home}/app/a/util.py@2) 10\n{main};f ({home}/app/b/util.py@2) 20\n\
         {main};get ({home}/venv/lib/{python}/site-packages/six.py@3) 30\n\
         {main};<new at 0x7f{address}> 40\n{main};require::{home}/app/boot.php 50\n"
    )
}

#[test]
fn normalized_archives_are_the_same_from_any_machine() {
    for format in ["json", "dot"] {
        let archive = |stacks: String| {
            pconv().words("--normalize -t").arg(format).stdin(stacks).succeeds().text().to_owned()
        };
        let ours = archive(stacks("/home/al/src", "python3.11", "12ab34"));
        assert_eq!(ours, archive(stacks("/builds/77", "python3.13", "99ffee00")));
        assert!(ours.contains("a/util.py") && ours.contains("b/util.py"), "{ours}");
        assert!(!ours.contains("/home") && !ours.contains("0x7f") && !ours.contains("Thread-"));
    }
}

#[test]
fn normalizing_real_profiles_leaks_nothing_and_merges_nothing() {
    for file in [SHOP, "fixtures/callgrind/plain.callgrind", "fixtures/callgrind/xdebug.cachegrind"]
    {
        let text = pconv().arg(file).words("--normalize -t json").succeeds().text().to_owned();
        for leak in ["\"/", "/srv/", "/opt/", "/usr/", "0x7f", "0x0000"] {
            assert!(!text.contains(leak), "{leak} in {file}");
        }
        let (raw, normal) = (pconv().arg(file).graph(), pconv().stdin(text.clone()).graph());
        assert_eq!((raw.total, raw.functions.len()), (normal.total, normal.functions.len()));
        assert_eq!(
            pconv().words("--normalize -t json").stdin(text.clone()).succeeds().text(),
            text
        );
    }
}

#[test]
fn prefixes_are_stripped_and_mapped_by_whole_folders() {
    let stacks = "f (/ci/app/a.py@1) 1\ng (/ci/apple/a.py@1) 1\nh (/ci/app/lib/a.py@1) 1\n";
    let graph =
        pconv().words("--strip-prefix /ci/app --path-map /ci/app/lib=vendor").stdin(stacks).graph();
    let files = ["f", "g", "h"].map(|name| graph.function(name).file.as_deref().unwrap());
    assert_eq!(files, ["a.py", "/ci/apple/a.py", "vendor/a.py"]);
    pconv().words("--path-map /ci").exits(2).says("OLD=NEW");
}

#[test]
fn the_mean_divides_costs_and_calls() {
    let scratch = Scratch::new();
    let runs = [scratch.write("1", "a;b 10\n"), scratch.write("2", "a;b 15\na 1\n")];
    let mean = pconv().arg("--mean").args(runs).graph();
    assert_eq!((mean.total, mean.function("b").own), (13.0, 12.5));

    let (one, mean) =
        (pconv().arg(SHOP).graph(), pconv().args([SHOP, SHOP, SHOP, "--mean"]).graph());
    assert_close(mean.total, one.total, 1e-9, "total");
    assert_eq!(mean.call("main", "render").calls, Some(2));
    assert_close(mean.function("fib").total, one.function("fib").total, 1e-9, "fib");
}

#[test]
fn shards_merge_to_the_same_bytes_in_any_grouping() {
    let pstats =
        ["3.11", "3.11-slower", "3.12"].map(|v| format!("fixtures/pstats/shop-py{v}.pstats"));
    let callgrind = ["plain", "twice-the-work", "multi-part"]
        .map(|n| format!("fixtures/callgrind/{n}.callgrind"));
    for [a, b, c] in [pstats, callgrind] {
        for flags in ["-t json", "-t json --normalize"] {
            let merge = |files: &[&str], earlier: Vec<u8>| {
                pconv().words(flags).args(files).stdin(earlier).succeeds().stdout
            };
            let whole = merge(&[&a, &b, &c], Vec::new());
            assert!(whole == merge(&["-", &c], merge(&[&a, &b], Vec::new())), "{a} {flags}");
            assert!(whole == merge(&[&a, "-"], merge(&[&b, &c], Vec::new())), "{a} {flags}");
        }
    }
}

#[test]
fn a_folder_gets_one_output_for_each_input_despite_a_bad_one() {
    let scratch = Scratch::new();
    scratch.write("x/run.folded", "a 1\n");
    scratch.write("y/run.folded", "b 2\n");
    scratch.write("bad.pstats", [0, 1, 2, 255]);
    scratch.write("last.txt", "c 3\n");
    let convert = |words| pconv().within(scratch.root()).words("-t collapsed").words(words);
    convert("x/run.folded bad.pstats y/run.folded last.txt -o out/new/")
        .exits(1)
        .says("bad.pstats");
    let outputs =
        ["x-run", "y-run", "last"].map(|name| scratch.read(&format!("out/new/{name}.folded")));
    assert_eq!(outputs, ["a 1\n", "b 2\n", "c 3\n"]);
    assert!(!scratch.path("out/new/bad.folded").exists());
    convert("last.txt -o out/").succeeds();
    convert("x/run.folded -o x/").exits(1).says("is an input");
}

#[test]
fn normalizing_leaves_no_home_folder_and_no_argument() {
    let profile = "cmd: /usr/bin/python3 -X dev /home/al/app.py --token=hunter2 -p hunter3\n\
                   events: Ticks\nfl=../../../home/al/x.c\nfn=f\n1 5\n\
                   fl=../sysdeps/y.c\nfn=require::../../home/al/z.php\n1 5\n";
    let run = pconv().words("--normalize -t json").stdin(profile).succeeds();
    assert!(!run.text().contains("al/") && !run.text().contains("hunter"), "{}", run.text());
    assert_eq!(run.json()["profile"]["command"], "python3 app.py");
    assert!(run.text().contains("../sysdeps/y.c"));
}

/// By package and origin, the self cost in billionths. Functions cannot be compared one by one,
/// since normalizing joins those whose paths were only spelled differently.
fn packages(graph: &Graph) -> BTreeMap<(&str, &str), i128> {
    let mut costs = BTreeMap::new();
    for function in &graph.functions {
        let cost = costs.entry((&*function.package, &*function.origin)).or_default();
        *cost += (function.own * 1e9).round() as i128;
    }
    costs
}

fn archive_of(command: Runner) -> Vec<u8> {
    command.words("-t json").succeeds().stdout
}

#[test]
fn packages_and_origins_are_the_same_after_normalizing() {
    let folders = ["pstats", "callgrind", "cpuprofile", "pprof", "perf"];
    for file in folders.into_iter().flat_map(fixtures_in) {
        let raw = pconv().arg(&file).graph();
        let archive = archive_of(pconv().arg(&file).arg("--normalize"));
        assert_eq!(packages(&pconv().stdin(archive).graph()), packages(&raw), "{}", file.display());
    }
}

#[test]
fn the_last_releases_normalized_archives_have_the_origins_of_their_recordings() {
    for (archive, recording) in [("shop", SHOP), ("perf", "fixtures/perf/parser.perf.txt")] {
        let stored = pconv().arg(format!("fixtures/archive/normalized-{archive}.json.gz")).graph();
        let raw = pconv().arg(recording).graph();
        assert_eq!(packages(&stored), packages(&raw), "{archive}");
    }
    let shop = pconv().arg("fixtures/archive/normalized-shop.json.gz").graph();
    let encode = shop.function("stdlib/json/encoder.py:iterencode");
    assert_eq!((&*encode.package, &*encode.origin), ("json", "runtime"));
}

#[test]
fn a_diff_of_normalized_archives_has_the_causes_of_the_recordings() {
    let causes = |sides: [PathBuf; 2]| {
        let diff = pconv().words("diff -t json").args(sides).succeeds().json();
        let causes = diff["causes"].as_array().unwrap().iter();
        causes.map(|cause| (cause["name"].clone(), cause["change"].clone())).collect::<Vec<_>>()
    };
    let recordings = ["", "-slower"].map(|it| fixture(&format!("pstats/shop-py3.11{it}.pstats")));
    let expected = causes(recordings.clone());
    assert!(!expected.is_empty());

    let stored = ["", "-slower"].map(|it| fixture(&format!("archive/normalized-shop{it}.json.gz")));
    assert_eq!(causes(stored), expected);
    let scratch = Scratch::new();
    let fresh = [0, 1].map(|side| {
        let archive = archive_of(pconv().arg(&recordings[side]).arg("--normalize"));
        scratch.write(&format!("{side}.json"), archive)
    });
    assert_eq!(causes(fresh), expected);
}

#[test]
fn archives_keep_own_and_library() {
    let stacks = "main (/srv/app/main.py@1);tool (/srv/app/gen.py@1);\
                  parse (/v/site-packages/docutils/core.py@1) 10\n";
    for flags in ["", "--normalize"] {
        let marked = pconv().words(flags).words("--own docutils --library tool").stdin(stacks);
        let archive = archive_of(marked);
        let origins = |flags: &str| {
            let graph = pconv().words(flags).stdin(archive.clone()).graph();
            ["main", "tool", "parse"].map(|name| graph.function(name).origin.clone())
        };
        for later in ["", "--normalize", "--path-map /v=/w", "--group-by line"] {
            assert_eq!(origins(later), ["own", "library", "own"], "{flags}, then {later}");
        }
        assert_eq!(origins("--library docutils"), ["own", "library", "library"]);

        let scratch = Scratch::new();
        let sides = [scratch.write("a.folded", "other 1\n"), scratch.write("b.json", &archive)];
        assert_eq!(pconv().args(sides).graph().function("parse").origin, "own");
    }
}

#[test]
fn a_home_folder_does_not_become_a_package() {
    let archive = archive_of(pconv().arg("--normalize").stdin("f (/home/jane/src/tool.js@1) 1\n"));
    assert_eq!(pconv().stdin(archive).graph().function("f").package, "tool");
}
