//! The reports that people run first, each beside the simplest job on the same profile.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::report::Report;
use super::setup::Bench;

/// Each matches several functions of app.pstats, so that its total has to be read off stacks.
const PATTERNS: [&str; 20] = [
    "render*", "parse*", "get*", "*query*", "compile*", "__init__", "*sql*", "*token*", "visit*",
    "*expand*", "resolve*", "*match*", "format*", "*cache*", "load*", "*write*", "read*", "*node*",
    "set*", "*eval*",
];

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    for (job, arguments, most) in [
        ("`summary` of app.pstats", "summary app.pstats", 8.0),
        ("The explorer of app.pstats", "app.pstats -t html", 20.0),
    ] {
        let commands = [bench.pconv(arguments), bench.pconv("app.pstats")];
        report.at_most(&format!("{job}, to its DOT"), commands, most)?;
    }

    let commands = [check(bench, &PATTERNS)?, check(bench, &PATTERNS[..1])?];
    report.at_most("`check` with 20 patterns, to one", commands, 2.0)?;

    let runs = bench.copies("app.pstats", 10)?;
    let commands = ["diff --fail-over 10 --mine", "diff --fail-over 10"].map(|arguments| {
        let mut gate = bench.pconv(arguments);
        gate.args([&runs, &runs]);
        gate
    });
    report.at_most("A gate on ten app.pstats a side with `--mine`, to one without", commands, 2.0)
}

fn check(bench: &Bench, patterns: &[&str]) -> Result<Command> {
    let rule = |pattern| format!("[[function]]\nmatch = '{pattern}'\ntotal = '100%'\n");
    let budget = bench.scratch(&format!("{}.toml", patterns.len()));
    fs::write(&budget, patterns.iter().map(rule).collect::<String>())?;
    let mut check = bench.pconv("check app.pstats --budget");
    check.arg(budget);
    Ok(check)
}
