//! `pconv diff --fail-over`.

use crate::support::{Runner, Scratch, pconv};

const PLAIN: &str = "fixtures/callgrind/plain.callgrind";
const TWICE: &str = "fixtures/callgrind/twice-the-work.callgrind";

/// Five runs of 30 functions, with noise of up to 10% on a machine that is `slowness` times slower.
fn write_runs(scratch: &Scratch, side: &str, slowness: f64, planted: u32) {
    let mut dice = fastrand::Rng::with_seed(side.len() as u64);
    for run in 1..=5 {
        let mut line = |name: String, cost: u32| {
            let cost = f64::from(cost) * slowness * (0.9 + 0.2 * dice.f64());
            format!("main;{name} {}\n", cost.round())
        };
        let mut stacks: String = (1..=30).map(|n| line(format!("f{n}"), 10_000 / n)).collect();
        stacks += &line("f3".to_owned(), planted);
        scratch.write(&format!("{side}/{run}.folded"), stacks);
    }
}

fn gate(scratch: &Scratch, words: &str) -> Runner {
    pconv().within(scratch.root()).words("diff --fail-over 10").words(words)
}

#[test]
fn instruction_counts_are_compared_exactly() {
    let gate = |sides: [&str; 2]| pconv().words("diff --fail-over 1").args(sides);
    let failed = gate([PLAIN, TWICE]).exits(3).says("fib (main.c) grew by 350,251 Ir (+100%");
    assert!(!failed.stderr.contains("noise"));
    gate([TWICE, PLAIN]).succeeds();
    gate([PLAIN, PLAIN]).succeeds();
}

#[test]
fn limits_hold_to_the_unit() {
    let scratch = Scratch::new();
    for (name, big, small) in
        [("a", 900, 100), ("at", 990, 110), ("over", 991, 100), ("b", 900, 119), ("c", 900, 120)]
    {
        scratch.write(name, format!("big {big}\nsmall {small}\n"));
    }
    gate(&scratch, "a at").succeeds().says("noise is unknown");
    gate(&scratch, "a over").exits(3).says("big grew by 91");
    gate(&scratch, "a b").succeeds();
    gate(&scratch, "a c").exits(3).says("small grew by 20");
    gate(&scratch, "a b --min-change 1").exits(3);
}

#[test]
fn repeated_runs_tell_a_regression_from_a_slower_machine() {
    let scratch = Scratch::new();
    write_runs(&scratch, "base", 1.0, 0);
    write_runs(&scratch, "loaded", 1.4, 0);
    write_runs(&scratch, "planted", 1.4, 8000);
    let unsure = gate(&scratch, "base loaded").succeeds().says("warning: gate inconclusive");
    assert!(unsure.text().contains("put down to the machine"));
    unsure.says("a slower machine may explain it").says("--same-machine");
    assert!(!gate(&scratch, "loaded base").succeeds().stderr.contains("warning"));
    gate(&scratch, "base loaded --same-machine").exits(3).says("f1 grew");

    gate(&scratch, "base planted -o d.json -o d.md -o d.svg")
        .exits(3)
        .says("f3 grew")
        .says("confidence");
    let diff: serde_json::Value = serde_json::from_str(&scratch.read("d.json")).unwrap();
    let regressions = diff["gate"]["regressions"].as_array().unwrap();
    let names: Vec<_> =
        regressions.iter().map(|found| found["function"]["name"].as_str()).collect();
    assert_eq!(names, [Some("f3"), None]);
    assert!(
        scratch.read("d.md").starts_with("## Gate failed") && scratch.read("d.svg").contains("f3")
    );
}

#[test]
fn a_folder_may_have_an_empty_run_but_no_damaged_one() {
    let scratch = Scratch::new();
    write_runs(&scratch, "base", 1.0, 0);
    scratch.write("base/.gitkeep", "not a profile");
    scratch.write("base/6.folded", "");
    gate(&scratch, "base base").succeeds().says("6.folded: no samples");
    gate(&scratch, "base base/6.folded").exits(1).says("no samples");
    scratch.write("base/7.folded", [0, 1, 2, 255]);
    gate(&scratch, "base base").exits(1).says("7.folded");
}

#[test]
fn pages_and_pictures_in_a_folder_are_no_runs() {
    let scratch = Scratch::new();
    let run = scratch.write("runs/profile.folded", "main;work 3\n");
    for name in ["report.html", "top.md", "graph.svg", "graph.png", "graph.dot"] {
        pconv().arg(&run).arg("-o").arg(scratch.path("runs").join(name)).succeeds();
    }
    gate(&scratch, "runs runs").succeeds().says("one run a side");
    std::fs::remove_file(run).unwrap();
    gate(&scratch, "runs runs").exits(1).says("the folder has no profiles");
}

#[test]
fn calls_can_be_gated() {
    let gate = |sides: &str| pconv().words("diff --event calls --fail-over 5").words(sides);
    let (usual, slower) =
        ("fixtures/pstats/shop-py3.11.pstats", "fixtures/pstats/shop-py3.11-slower.pstats");
    let failed =
        gate(&format!("{usual} {slower}")).exits(3).says("_iterencode_dict grew by 36,000 calls");
    assert!(!failed.stderr.contains("noise") && !failed.stderr.contains("<genexpr>"));
    gate(&format!("{slower} {usual}")).succeeds();
    let sampled = "fixtures/cases/f08-diff-after.folded";
    gate(&format!("{sampled} {sampled}")).exits(1).says("counts no calls");
}

#[test]
fn sampled_counts_have_noise() {
    let scratch = Scratch::new();
    let mut dice = fastrand::Rng::with_seed(1);
    for run in 0..10 {
        let sample = |n: u32| {
            let name = dice.char('a'..='f');
            format!("app 10 1.{n:06}: 1000000 cycles: \n\t1000 {name}+0x1 (/bin/app)\n\n")
        };
        let side = ["base", "new"][run % 2];
        scratch.write(&format!("{side}/{run}.txt"), (0..100).map(sample).collect::<String>());
    }
    let diff = gate(&scratch, "base new -t json").succeeds().json();
    assert_eq!(diff["gate"]["basis"], "repeated_runs");
    gate(&scratch, "base/0.txt base/0.txt").succeeds().says("noise is unknown");
}

#[test]
fn normalized_namesakes_do_not_depend_on_their_hashes() {
    let scratch = Scratch::new();
    for (name, [hot, cold]) in [("a", [0, 1]), ("b", [9, 2])] {
        let stacks = format!("m;f::h{hot}123456789abcdef 50\nm;f::h{cold}123456789abcdef 10\n");
        let normalize = pconv().words("--normalize -t collapsed").stdin(stacks).succeeds();
        assert!(normalize.text().contains("m;f #2 10"), "{}", normalize.text());
        scratch.write(name, normalize.text());
    }
    gate(&scratch, "a b").succeeds();
}

#[test]
fn a_focus_need_only_match_in_one_run() {
    let scratch = Scratch::new();
    scratch.write("base", "m;a 10\n");
    scratch.write("new", "m;a 10\nm;n 7\n");
    gate(&scratch, "base new --focus n -o d.md -o d.dot -o d.flame.svg -o d.html")
        .exits(3)
        .says("n did not run in the base, and costs 7");
    gate(&scratch, "new base --focus n").succeeds();
    gate(&scratch, "base new --focus absent").exits(1).says("absent");
}
