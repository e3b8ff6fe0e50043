use pconv_model::{Identity, Profile};

use crate::testing::{Entry, both, run};
use crate::{Comparison, Options};

/// Every function as `base -> new`, with `-` for a side that lacks it.
fn pairs_of_runs(base: &[Profile], new: &[Profile]) -> Vec<String> {
    let runs = both(base, new);
    let comparison = Comparison::new(&runs, &Options::default());
    let text = |side: Option<Identity<'_>>| {
        side.map_or("-".into(), |f| format!("{}:{}:{}", f.file.unwrap(), f.line.unwrap(), f.name))
    };
    let changes = comparison.changes().iter().enumerate();
    let pair = |(index, change): (usize, &crate::Change<'_>)| {
        let new = change.figures.new.map(|_| change.identity);
        format!("{} -> {}", text(comparison.base_identity(index)), text(new))
    };
    changes.map(pair).collect()
}

#[track_caller]
fn assert_pairs(base: &[Entry<'_>], new: &[Entry<'_>], expected: &[&str]) {
    let pairs = pairs_of_runs(&[run(base)], &[run(new)]);
    for pair in expected {
        assert!(pairs.iter().any(|found| found == pair), "{pair} is not among {pairs:#?}");
    }
}

#[test]
fn lambdas_keep_their_order_when_lines_shift_onto_each_other() {
    assert_pairs(
        &[("a.py:1:<module>", 1, 1), ("a.py:10:<lambda>", 50, 5), ("a.py:11:<lambda>", 50, 5)],
        &[("a.py:1:<module>", 1, 1), ("a.py:11:<lambda>", 50, 5), ("a.py:12:<lambda>", 900, 5)],
        &["a.py:10:<lambda> -> a.py:11:<lambda>", "a.py:11:<lambda> -> a.py:12:<lambda>"],
    );
}

#[test]
fn a_lambda_added_between_two_is_the_added_one() {
    let base = [("a.py:5:f", 1, 1), ("a.py:6:<lambda>", 50, 9), ("a.py:7:<lambda>", 70, 9)];
    for calls in [1, 9] {
        assert_pairs(
            &base,
            &[
                ("a.py:8:f", 1, 1),
                ("a.py:9:<lambda>", 50, 9),
                ("a.py:10:<lambda>", 900, calls),
                ("a.py:11:<lambda>", 70, 9),
            ],
            &["- -> a.py:10:<lambda>", "a.py:7:<lambda> -> a.py:11:<lambda>"],
        );
    }
}

#[test]
fn lambdas_follow_their_functions_when_those_swap_places() {
    let lambdas = |f: &'static str, g: &'static str| {
        [(f, 1, 1), (g, 1, 1), ("a.py:12:<lambda>", 50, 5), ("a.py:22:<lambda>", 50, 5)]
    };
    assert_pairs(
        &lambdas("a.py:10:f", "a.py:20:g"),
        &lambdas("a.py:20:f", "a.py:10:g"),
        &["a.py:12:<lambda> -> a.py:22:<lambda>", "a.py:22:<lambda> -> a.py:12:<lambda>"],
    );
}

#[test]
fn another_lambda_in_unedited_code_is_another_function() {
    assert_pairs(
        &[("a.py:1:f", 1, 1), ("a.py:30:g", 1, 1), ("a.py:10:<lambda>", 50, 500)],
        &[("a.py:1:f", 1, 1), ("a.py:30:g", 1, 1), ("a.py:20:<lambda>", 9, 2)],
        &["a.py:10:<lambda> -> -", "- -> a.py:20:<lambda>"],
    );
}

#[test]
fn one_file_name_in_several_packages_stays_apart_across_checkouts() {
    assert_pairs(
        &[
            ("/ci/1/util.py:1:f", 1, 1),
            ("/ci/1/a/util.py:1:f", 2, 1),
            ("/ci/1/b/util.py:1:f", 3, 1),
        ],
        &[
            (r"D:\w\util.py:1:f", 3, 1),
            (r"D:\w\a\util.py:1:f", 1, 1),
            (r"D:\w\a2\util.py:1:f", 1, 1),
            (r"D:\w\b\util.py:1:f", 2, 1),
        ],
        &[
            r"/ci/1/util.py:1:f -> D:\w\util.py:1:f",
            r"/ci/1/a/util.py:1:f -> D:\w\a\util.py:1:f",
            r"/ci/1/b/util.py:1:f -> D:\w\b\util.py:1:f",
            r"- -> D:\w\a2\util.py:1:f",
        ],
    );
}

#[test]
fn another_python_and_virtualenv_change_nothing() {
    let base = run(&[
        ("old.py:1:<module>", 1, 1),
        ("old.py:4:main", 1, 1),
        ("/usr/lib/python3.8/os.py:5:walk", 1, 1),
        ("/usr/lib/python3.8/sre_parse.py:9:parse", 1, 1),
        ("/v1/lib/python3.8/site-packages/os.py:5:walk", 1, 1),
        ("~:0:<built-in method io.open>", 1, 1),
        ("~:0:<built-in method __new__ of type object at 0x7f3bea69bdc0>", 1, 1),
    ]);
    let new = run(&[
        ("new.py:1:<module>", 1, 1),
        ("new.py:9:main", 1, 1),
        ("<frozen os>:7:walk", 1, 1),
        (r"C:\Python313\Lib\re\_parser.py:30:parse", 1, 1),
        (r"C:\v2\Lib\site-packages\os.py:5:walk", 1, 1),
        ("~:0:<built-in method _io.open>", 1, 1),
        ("~:0:<built-in method __new__ of type object at 0x00007FFA1B2C3D40>", 1, 1),
    ]);
    let pairs = pairs_of_runs(&[base], &[new]);
    assert_eq!(pairs.len(), 7, "{pairs:#?}");
    assert!(pairs.contains(&"/usr/lib/python3.8/os.py:5:walk -> <frozen os>:7:walk".to_owned()));
}

#[test]
fn repeated_runs_that_reach_different_lambdas_keep_them_apart() {
    let with = |lambda| run(&[("a.py:1:f", 1, 1), (lambda, 50, 5)]);
    let runs = [with("a.py:3:<lambda>"), with("a.py:4:<lambda>"), with("a.py:3:<lambda>")];
    let mut pairs = pairs_of_runs(&runs, &runs);
    pairs.sort();
    let same = ["a.py:1:f", "a.py:3:<lambda>", "a.py:4:<lambda>"].map(|f| format!("{f} -> {f}"));
    assert_eq!(pairs, same);
}

#[test]
fn repeated_runs_may_come_from_different_commits_and_folders() {
    let runs = [
        run(&[("/1/a.py:1:f", 1, 1), ("/1/a.py:3:<lambda>", 5, 5), ("/1/a.py:9:g", 1, 1)]),
        run(&[("/2/a.py:4:f", 1, 1), ("/2/a.py:6:<lambda>", 5, 5), ("/2/a.py:12:g", 1, 1)]),
    ];
    assert_eq!(pairs_of_runs(&runs, &runs).len(), 3);
}

#[test]
fn numbered_namesakes_pair_by_behaviour() {
    for line in [0, 7] {
        let [first, second] = ["f", "f #2"].map(|name| format!("a.rs:{line}:{name}"));
        assert_pairs(
            &[("a.rs:1:main", 1, 1), (&first, 50, 900), (&second, 45, 3)],
            &[("a.rs:1:main", 1, 1), (&first, 60, 3), (&second, 50, 900)],
            &[&format!("{first} -> {second}"), &format!("{second} -> {first}")],
        );
    }
}
