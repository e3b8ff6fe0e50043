//! The gate on real history: pairs of releases in which upstream says what got faster or slower.

mod corpus;
mod record;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use self::corpus::Pair;
use super::gate::{self, diff, failed, growth, verdict_of};
use super::report::Report;
use super::setup::Bench;

/// What `diff` made of one recording of a pair.
struct Outcome<'a> {
    pair: &'a Pair,
    fails: bool,
    fails_reversed: bool,
    /// The position of the first cause whose source is one of the labels.
    rank: Option<usize>,
}

pub(super) fn run(bench: &Bench, report: &mut Report) -> Result<()> {
    let mut pairs = corpus::read()?;
    pairs.retain(|pair| !(pair.held_out && bench.without_held_out));

    let mut recordings = Vec::new();
    for pair in &pairs {
        for &recorder in pair.registry.recorders() {
            let folder = part(bench, pair.held_out).join(record::folder(pair, recorder));
            record::record(bench, pair, recorder, &folder)?;
            recordings.push((pair, folder));
        }
    }
    list_tuning_cases(bench, &pairs)?;

    let mut outcomes = Vec::new();
    for (pair, folder) in recordings {
        let (base, new) = (folder.join("base"), folder.join("new"));
        outcomes.push(score(
            pair,
            &folder,
            &diff(bench, &base, &new)?,
            &diff(bench, &new, &base)?,
        )?);
    }
    report_all(bench, report, "Pairs", &outcomes);
    Ok(())
}

/// The same corpus through `pconv run --base-command`, which chooses its own recorders.
pub(super) fn run_in_turns(bench: &Bench, report: &mut Report) -> Result<()> {
    let mut pairs = corpus::read()?;
    pairs.retain(|pair| !(pair.held_out && bench.without_held_out));
    pairs.retain(|pair| bench.only_pairs.is_empty() || bench.only_pairs.contains(&pair.name));
    bench.install_system_tools(&["perf"])?;

    let mut outcomes = Vec::new();
    for pair in &pairs {
        let programs = record::install(bench, pair)?;
        let [base, new] = [0, 1].map(|side| record::shell_line(pair, &programs[side]));
        let folder = part(bench, pair.held_out).join(&pair.name).join("run");
        let forward = gate::run_in_turns(bench, &base, &new, &folder)?;
        // The same runs serve for the other way round.
        let mut reversed = bench.pconv("diff --fail-over 10 --same-machine -t json");
        let reversed = verdict_of(reversed.args([folder.join("new"), folder.join("base")]))?;
        outcomes.push(score(pair, &folder, &forward, &reversed)?);
    }
    report_all(bench, report, "Pairs through `run`", &outcomes);
    Ok(())
}

fn report_all(bench: &Bench, report: &mut Report, suite: &str, outcomes: &[Outcome<'_>]) {
    let (slow, equal): (Vec<_>, Vec<_>) = outcomes.iter().partition(|it| it.pair.is_slower());
    report_verdicts(report, suite, &slow, &equal);
    let (held_out, tuning): (Vec<_>, Vec<_>) = slow.iter().partition(|it| it.pair.held_out);
    report_sources(report, suite, "tuning part", &tuning, 80);
    if !bench.without_held_out {
        report_sources(report, suite, "part kept aside", &held_out, 75);
        report_sources(report, suite, "whole corpus", &slow, 80);
    }
}

fn part(bench: &Bench, held_out: bool) -> PathBuf {
    bench.kept(if held_out { "pairs/held-out" } else { "pairs/tuning" })
}

/// Writes `cases.json`, with which one can work on the method without opening the whole table.
fn list_tuning_cases(bench: &Bench, pairs: &[Pair]) -> Result<()> {
    let mut cases = Vec::new();
    for pair in pairs.iter().filter(|pair| !pair.held_out) {
        for &recorder in pair.registry.recorders() {
            let folder = record::folder(pair, recorder);
            let mut case = json!({"folder": folder, "base": pair.base[0], "new": pair.new[0]});
            if pair.is_slower() {
                case["source"] = json!(pair.source);
                case["change"] = json!(pair.change);
                case["upstream"] = json!(pair.upstream);
            }
            cases.push(case);
        }
    }
    Ok(fs::write(part(bench, false).join("cases.json"), serde_json::to_string_pretty(&cases)?)?)
}

fn score<'a>(
    pair: &'a Pair,
    folder: &Path,
    forward: &Value,
    reversed: &Value,
) -> Result<Outcome<'a>> {
    let causes = forward["causes"].as_array().into_iter().flatten();
    let sources: Vec<&str> = causes.map(source_name).collect();
    if !pair.held_out {
        eprintln!(
            "{}/{}: {:+.0}%, {}, reversed {}, sources {sources:?}, labels {:?}",
            pair.name,
            folder.file_name().unwrap_or_default().display(),
            100.0 * growth(forward)?,
            forward["gate"]["verdict"],
            reversed["gate"]["verdict"],
            pair.source,
        );
    }
    let rank = sources.iter().position(|source| pair.source.contains(&bare_name(source)));
    Ok(Outcome { pair, fails: failed(forward), fails_reversed: failed(reversed), rank })
}

fn source_name(cause: &Value) -> &str {
    cause["source"]["name"].as_str().unwrap_or_default()
}

/// A function's name without its module, type, generic arguments and Callgrind's recursion depth.
fn bare_name(name: &str) -> String {
    let mut depth = 0_usize;
    let mut outside_brackets = String::new();
    for character in name.chars() {
        match character {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside_brackets.push(character),
            _ => {}
        }
    }
    let path = outside_brackets.split('\'').next().unwrap_or_default();
    // `f.<genexpr>` is not `f`, but `f::<u8>` is.
    let path = path.strip_suffix("::").unwrap_or(path);
    path.rsplit([':', '.']).next().unwrap_or_default().to_owned()
}

fn report_verdicts(
    report: &mut Report,
    suite: &str,
    slow: &[&Outcome<'_>],
    equal: &[&Outcome<'_>],
) {
    let caught = slow.iter().filter(|it| it.fails).count();
    let measured = format!("{caught} of {}", slow.len());
    report.figure(&format!("{suite}: slowdowns that fail"), &measured, "all", caught == slow.len());

    let wrong = slow.iter().filter(|it| it.fails_reversed).count();
    let measured = format!("{wrong} of {}", slow.len());
    report.figure(&format!("{suite}: speed-ups that fail"), &measured, "0", wrong == 0);

    let wrong = equal.iter().filter(|it| it.fails || it.fails_reversed).count();
    let measured = format!("{wrong} of {}", equal.len());
    report.figure(
        &format!("{suite}: equal releases that fail either way round"),
        &measured,
        "0",
        wrong == 0,
    );
}

fn report_sources(
    report: &mut Report,
    suite: &str,
    part: &str,
    outcomes: &[&Outcome<'_>],
    percent: usize,
) {
    let within = |causes: usize| {
        outcomes.iter().filter(|it| it.rank.is_some_and(|rank| rank < causes)).count()
    };
    let (first, all) = (within(1), outcomes.len());
    report.figure(
        &format!("{suite}: the first source is upstream's function, {part}"),
        &format!("{first} of {all}; {} within the first three", within(3)),
        &format!("{percent}%"),
        100 * first >= percent * all,
    );
}

#[cfg(test)]
mod tests {
    use super::bare_name;

    #[test]
    fn names_are_compared_without_what_qualifies_them() {
        for name in [
            "load",
            "Shelf.load",
            "shop::load'2",
            "shop::load::<alloc::string::String>",
            "<shop::Shelf<T> as core::Store>::load",
        ] {
            assert_eq!(bare_name(name), "load", "{name}");
        }
        for name in ["load.<locals>.<genexpr>", "shop::load::{{closure}}", "reload"] {
            assert_ne!(bare_name(name), "load", "{name}");
        }
    }
}
