//! The help puts common flags first, and the mistakes of newcomers get an error with the next step.

use crate::support::{Scratch, pconv, root};

const INPUT: &str = "fixtures/pstats/shop-py3.11.pstats";

#[test]
fn short_help_has_the_common_flags_and_long_help_has_them_first() {
    for (command, common, rare) in [
        ("", "--focus <", "--separate-callers"),
        ("summary", "--own <", "--scale"),
        ("top", "--group-by <", "--compact"),
        ("diff", "--fail-over <", "--confidence"),
        ("run", "--base <", "--max-runs"),
    ] {
        let short = pconv().words(command).arg("-h").succeeds();
        assert!(short.text().contains(common) && !short.text().contains(rare), "{command}");
        assert!(short.text().lines().count() <= 60, "{}", short.text());
        let long = pconv().words(command).arg("--help").succeeds();
        assert!(long.text().find(common).unwrap() < long.text().find(rare).unwrap(), "{command}");
    }
}

#[test]
fn a_word_that_is_no_file_is_explained() {
    for (words, advice) in [
        (format!("flamegraph {INPUT}"), "`pconv FILE -o NAME.flame.svg`"),
        (format!("compare {INPUT} {INPUT}"), "`pconv diff`"),
        ("record app".to_owned(), "`pconv run -- COMMAND`"),
        (format!("{INPUT} out.svg"), "`-o out.svg`"),
        (format!("top {INPUT} fib"), "`--filter 'fib'`"),
        (format!("tree {INPUT} fib"), "`--focus 'fib'`"),
        ("summary https://example.invalid/cpu".to_owned(), "does not download"),
        ("summary nowhere".to_owned(), "check the path"),
    ] {
        pconv().words(&words).exits(1).says(advice);
    }
    pconv().args([INPUT, "summary"]).exits(2).says("must come first");
}

#[test]
fn a_wrong_flag_is_explained() {
    for (words, advice) in [
        ("--flamegraph", "`-t flamegraph`"),
        ("-f svg", "`-t svg`"),
        ("top -n 5", "`-r N`"),
        ("summary --callers fib", "a flag of `pconv tree`"),
        ("summary -t png", "`pconv FILE -o NAME.png`"),
    ] {
        pconv().words(words).arg(INPUT).exits(2).says(advice);
    }
}

#[test]
fn source_code_gets_the_command_that_profiles_it() {
    let run = pconv().arg("fixtures/programs/shop.py").exits(1);
    run.says("pconv run -- python3 fixtures/programs/shop.py");
    pconv().words("summary fixtures/programs/app.js").exits(1).says("pconv run -- node");

    // The name decides nothing where the content is a profile.
    let scratch = Scratch::new();
    scratch.write("stacks.py", "main;work 1\n");
    pconv().arg(scratch.path("stacks.py")).succeeds();
}

#[test]
fn a_call_graph_that_is_named_like_a_flame_graph_gets_a_note() {
    let scratch = Scratch::new();
    let run =
        |flags| pconv().arg(root().join(INPUT)).within(scratch.root()).words(flags).succeeds();
    run("-o flame.svg").says("-t flamegraph");
    for flags in ["-t svg -o flame.svg", "-t flamegraph -o flame.svg", "-o a.flame.svg"] {
        assert_eq!(run(flags).stderr, "", "{flags}");
    }
}

#[test]
fn an_unreadable_file_has_a_next_step() {
    pconv().stdin("Dear diary\n").exits(1).says("`pconv formats`");
    pconv().stdin("JAVA PROFILE 1.0.2\0").exits(1).says("StartFlightRecording");
    pconv().stdin(r#"{"nodes": [{"id": 1, "callFrame""#).exits(1).says("record it again");
    pconv().args(["check", INPUT, "--budget", "nowhere"]).exits(1).says("`pconv check -h`");
}

#[test]
fn source_is_not_promised_for_a_profile_that_names_no_files() {
    let scratch = Scratch::new();
    let lines =
        "events: Ir\nob=/app/shop\nfn=main\n3 10\ncfn=price\ncalls=1 7\n4 90\nfn=price\n7 90\n";
    let profile = scratch.write("shop.callgrind", lines);
    let summary = pconv().arg("summary").arg(&profile).succeeds();
    assert!(summary.text().contains("--focus") && !summary.text().contains("pconv annotate"));
    pconv().arg("annotate").arg(&profile).succeeds().says("names no source files");
}
