//! The DOT output, beside gprof2dot's and through Graphviz.

use std::path::Path;

use crate::support::{Scratch, dot_labels, fixture, pconv, program, require_tool};

fn labels(flags: &str) -> Vec<Vec<String>> {
    dot_labels(pconv().arg("fixtures/cases/p01-recursion.pstats").words(flags).succeeds().text())
}

fn names(flags: &str) -> String {
    let names: Vec<String> = labels(flags).into_iter().map(|lines| lines[0].clone()).collect();
    names.iter().map(|name| name.rsplit(':').next().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn nodes_and_percentages_equal_gprof2dots() {
    if !require_tool("gprof2dot") {
        return;
    }
    let compare = |file: &Path, flags: &str| {
        let ours = pconv().arg(file).words(flags).succeeds();
        let theirs = program("gprof2dot").words("-f pstats").arg(file).words(flags).succeeds();
        // gprof2dot cuts `<frozen importlib._bootstrap>` at its dot.
        let figures = |dot| {
            let mut labels = dot_labels(dot);
            for name in
                labels.iter_mut().map(|lines| &mut lines[0]).filter(|n| n.starts_with("<frozen"))
            {
                *name = name.split_once(':').unwrap().1.to_owned();
            }
            labels.sort();
            labels
        };
        assert!(figures(ours.text()).len() > 1);
        assert_eq!(figures(ours.text()), figures(theirs.text()), "{} {flags}", file.display());
    };
    for version in ["3.6", "3.8", "3.11", "3.11-slower", "3.12", "3.13", "3.15"] {
        compare(&fixture(&format!("pstats/shop-py{version}.pstats")), "");
    }
    for flags in [
        "-n0 -e0",
        "--node-thres 5 --edge-thres=2",
        "-z shop:*:main --depth 2",
        "-l *:spin",
        "-z *:main -l *:dumps",
        "-p /opt/python -p shop",
        "--node-label self-time --node-label total-time --time-format %.3f",
    ] {
        compare(&fixture("pstats/shop-py3.11.pstats"), flags);
    }
}

#[test]
fn labels_have_gprof2dots_layout() {
    assert_eq!(labels("")[2], ["app:2:down", "39.47%", "(13.16%)", "5×"]);
    assert_eq!(labels("--absolute")[2][1..3], ["39.47% · 15.0 s", "(13.16% · 5.00 s)"]);
    assert_eq!(labels("--node-label total-time")[2], ["app:2:down", "15 s", "5×"]);
    let sampled = pconv().arg("--show-samples").stdin("a;b 1200\n").succeeds();
    assert_eq!(dot_labels(sampled.text())[1], ["b", "100.00%", "(100.00%)", "1,200 samples"]);
}

#[test]
fn flags_choose_the_nodes() {
    assert_eq!(names("-n 40"), "main ping pong");
    assert_eq!(names("-n 50"), "main ping");
    assert_eq!(names("-z down"), "leaf down");
    assert_eq!(names("-z app:10:main --depth 1"), "main down ping");
    assert_eq!(names("-l leaf"), "main leaf down");
    assert_eq!(names("--max-nodes 2"), "main ping");
    let listed =
        pconv().words("fixtures/cases/p01-recursion.pstats --list-functions p*").succeeds();
    assert_eq!(listed.text(), "1:\tapp:5:ping,\n2:\tapp:8:pong\n");
}

#[test]
fn calls_with_no_time_are_drawn_unpruned() {
    let text = "events: Ir\nfn=main\n1 0\ncfn=f\ncalls=3 1\n1 0\n";
    assert_eq!(dot_labels(pconv().stdin(text).succeeds().says("zero").text()).len(), 2);
}

#[test]
fn the_order_of_the_input_does_not_show() {
    let dot = |stacks| pconv().stdin(stacks).succeeds().stdout;
    assert_eq!(dot("a;b 1\nc;a 2\nd 3\n"), dot("d 3\nc;a 2\na;b 1\n"));
}

#[test]
fn graphviz_shows_any_name_as_it_is() {
    if !require_tool("dot") {
        return;
    }
    let odd =
        ["node", "a\"b", "end\\", "\\N\\l", "&lt", "<b>x</b>", "a->b", "%1", "{x|y}", "größe"];
    let scratch = Scratch::new();
    let stacks = format!("{};bell\x07;{} 1\n", odd.join(";"), "long".repeat(9000));
    let input = scratch.write("odd.folded", stacks);
    for flags in ["", "-w -s -c print --rankdir LR"] {
        let dot = pconv().arg(&input).words(flags).succeeds();
        let drawn = program("dot").arg("-Tsvg").stdin(dot.stdout).succeeds();
        assert_eq!(drawn.stderr, "");
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let svg = roxmltree::Document::parse_with_options(drawn.text(), options).unwrap();
        let texts = svg.descendants().filter(|node| node.has_tag_name("text"));
        let texts: Vec<&str> = texts.filter_map(|node| node.text()).collect();
        for name in odd.iter().filter(|_| flags.is_empty()) {
            assert!(texts.contains(name), "{name} in {texts:?}");
        }
    }
}

#[test]
fn graphviz_shows_backslashes_and_odd_characters_as_text() {
    if !crate::support::require_tool("dot") {
        return;
    }
    let dot = pconv().words("fixtures/writers/backslash.folded -t dot").succeeds().stdout;
    let odd = pconv().words("-t dot").stdin("main;a\u{fffe}b 1\n").succeeds().stdout;
    let draw = |dot| crate::support::program("dot").arg("-Tsvg").stdin(dot).succeeds();
    let (svg, odd) = (draw(dot), draw(odd));
    let tooltips: String = svg.text().lines().filter(|line| line.contains("xlink:title")).collect();
    assert!(tooltips.contains(r"C:\Python\Lib\runpy.py") && tooltips.contains(r"App\Node\Graph"));
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    roxmltree::Document::parse_with_options(odd.text(), options).unwrap();
}
