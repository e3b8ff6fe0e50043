use fastrand::Rng;
use pconv_model::{Cost, Profile};

use super::*;
use crate::Options;
use crate::testing::{Entry, both, run, sampled};

const SECOND: f64 = 1e9;

/// Five runs of 200 functions whose costs fall off as 1/n, each with noise of about 10%, on a
/// machine whose speed wanders. Now and then a function stalls. `more` is added work.
fn runs(dice: &mut Rng, slowness: f64, more: Option<(usize, f64)>) -> Vec<Profile> {
    let names: Vec<String> = (0..=200).map(|n| format!("a.py:{}:f{n}", n + 1)).collect();
    let whole: f64 = (1..=200).map(|rank| SECOND / f64::from(rank)).sum();
    let mut one = || {
        let speed = slowness * (0.8 + 0.4 * dice.f64());
        let entry = |n: usize| {
            let added = more.filter(|&(at, _)| at == n).map_or(0.0, |(_, share)| share * whole);
            let cost = added + if n < 200 { SECOND / (n + 1) as f64 } else { 0.0 };
            let noise = 0.7 + 0.2 * (dice.f64() + dice.f64() + dice.f64());
            let stall = if dice.f64() < 0.02 { 3.0 } else { 1.0 };
            (&*names[n], (cost * speed * noise * stall) as Cost, 10)
        };
        run(&(0..=200).map(entry).filter(|entry| entry.1 > 0).collect::<Vec<_>>())
    };
    (0..5).map(|_| one()).collect()
}

fn verdict_with(base: &[Profile], new: &[Profile], options: &Options) -> (Verdict, Vec<String>) {
    let runs = both(base, new);
    let comparison = Comparison::new(&runs, options);
    let name = |found: &Finding| {
        let function = found.watched.function();
        function.map_or("total", |n| comparison.changes()[n].identity.name).to_owned()
    };
    let verdict = Gate::over(10.0).apply(&comparison);
    let causes = comparison.causes(Some(&verdict));
    assert!(verdict.passed() || !causes.is_empty(), "a failure must have a cause");
    let names = verdict.regressions.iter().map(name).collect();
    (verdict, names)
}

fn verdict(base: &[Profile], new: &[Profile]) -> Verdict {
    verdict_with(base, new, &Options::default()).0
}

/// The names of what fails a gate of 10%.
fn failures_with(base: &[Profile], new: &[Profile], options: &Options) -> Vec<String> {
    verdict_with(base, new, options).1
}

fn failures(base: &[Profile], new: &[Profile]) -> Vec<String> {
    failures_with(base, new, &Options::default())
}

fn five(entries: &[Entry<'_>]) -> Vec<Profile> {
    vec![run(entries); 5]
}

#[test]
fn noise_and_a_slower_machine_seldom_fail_the_gate() {
    let dice = &mut Rng::with_seed(1);
    let mut is_false_alarm =
        |slowness: f64| !failures(&runs(dice, 1.0, None), &runs(dice, slowness, None)).is_empty();
    let alarms = (0..40).filter(|&trial| is_false_alarm([1.0, 1.5][trial % 2])).count();
    assert!(alarms <= 1, "{alarms} false alarms in 40");
}

#[test]
fn a_fifth_more_work_is_caught_and_named() {
    let dice = &mut Rng::with_seed(2);
    let mut is_caught = |culprit: usize, slowness: f64| {
        let (base, new) = (runs(dice, 1.0, None), runs(dice, slowness, Some((culprit, 0.2))));
        failures(&base, &new).contains(&format!("f{culprit}"))
    };
    let caught = (0..40).filter(|&n| is_caught([0, 3, 50, 200][n % 4], [1.0, 1.5, 0.8][n % 3]));
    // On the faster machine the new runs may take less time than the old, and pass as a speed-up.
    assert!(caught.count() >= 38);
}

#[test]
fn a_uniform_slowdown_is_the_machine_unless_calls_grew_too() {
    let names: Vec<String> = (1..=12).map(|n| format!("a:{n}:f{n}")).collect();
    let scaled = |time: Cost, calls: u64| {
        five(&names.iter().map(|name| (&**name, 1000 * time, calls)).collect::<Vec<_>>())
    };
    assert_eq!(verdict(&scaled(2, 1), &scaled(3, 1)).doubt(), Some(Doubt::Machine));
    assert_eq!(verdict(&scaled(3, 1), &scaled(2, 1)).outcome(), Outcome::Passed);
    assert_eq!(failures(&scaled(2, 2), &scaled(3, 3)).len(), 13);
    let same_machine = Options { same_machine: true, ..Options::default() };
    assert_eq!(failures_with(&scaled(2, 1), &scaled(3, 1), &same_machine).len(), 13);
}

#[test]
fn most_of_the_run_getting_slower_is_not_the_machine() {
    let with = |a, b| five(&[("a:1:a", a, 1), ("a:2:b", b, 1), ("a:3:c", 500, 1)]);
    assert_eq!(failures(&with(9000, 4000), &with(13000, 6000)), ["a", "b", "total"]);
}

#[test]
fn speeding_up_the_rest_does_not_blame_what_stayed() {
    let with = |rest| {
        five(&[
            ("a:1:a", 900, 1),
            ("a:2:b", rest, 1),
            ("a:3:c", rest, 1),
            ("a:4:d", rest, 1),
            ("a:5:e", rest, 1),
        ])
    };
    assert!(failures(&with(2000), &with(500)).is_empty());
}

#[test]
fn a_rename_or_an_inlined_comprehension_is_no_regression() {
    let base = five(&[("a.py:1:main", 100, 1), ("a.py:5:load", 900, 7)]);
    assert!(failures(&base, &five(&[("a.py:1:main", 100, 1), ("a.py:5:read", 900, 7)])).is_empty());
    let slower = five(&[("a.py:1:main", 100, 1), ("a.py:5:read", 1200, 7)]);
    assert_eq!(failures(&base, &slower), ["read", "total"]);

    let apart = five(&[("a.py:1:main", 100, 1), ("a.py:2:<listcomp>", 900, 1)]);
    let inlined = five(&[("a.py:1:main", 1000, 1)]);
    assert!(failures(&apart, &inlined).is_empty() && failures(&inlined, &apart).is_empty());
}

#[test]
fn the_allowance_for_the_machine_is_bounded_by_its_evidence() {
    let passes = |costs: &[Cost], tenths: Cost| {
        let names: Vec<String> = (1..=costs.len()).map(|n| format!("a:{n}:f{n}")).collect();
        let scaled = |by: Cost| {
            five(&names.iter().zip(costs).map(|(n, c)| (&**n, c * by, 1)).collect::<Vec<_>>())
        };
        failures(&scaled(10), &scaled(tenths)).is_empty()
    };
    let even = [1000; 12];
    assert!(passes(&even, 16) && !passes(&even, 20) && !passes(&even, 47));
    let lopsided = [9000, 4000, 50, 50, 50, 50, 50, 50, 50, 50];
    assert!(passes(&lopsided, 16));
    assert!(!passes(&even[..9], 12), "nine functions are too few");
}

/// Pairs of programs that do the same work, or less in the second.
const REFACTORINGS: [(&str, &str, &str); 9] = [
    ("extracted", "m;a 500, m;b 500", "m;a 200, m;a;h 300, m;b 500"),
    ("split", "m;a 500, m;b 500", "m;a1 200, m;a2 300, m;b 500"),
    ("split, keeping the name", "m;a 500, m;b 500", "m;a 250, m;h 250, m;b 500"),
    ("renamed", "m;a 100, m;a;c 400, m;b 500", "m;z 100, m;z;c 400, m;b 500"),
    ("the root renamed", "m 100, m;a 900", "n 100, n;a 900"),
    ("moved into a callee", "m;a 400, m;a;c 100, m;b 500", "m;a 200, m;a;c 300, m;b 500"),
    ("a call moved", "m;a 100, m;a;lib_x 400, m;b 500", "m;a 100, m;b 500, m;b;lib_x 400"),
    (
        "extracted with its callees",
        "m;a 50, m;a;lib_x;lib_y 450, m;b 500",
        "m;a 10, m;a;h 40, m;a;h;lib_x;lib_y 450, m;b 500",
    ),
    (
        "a library's function used instead",
        "m;a 500, m;b 400, m;b;lib_x;lib_y 100",
        "m;a 200, m;a;lib_x;lib_y 300, m;b 400, m;b;lib_x;lib_y 100",
    ),
];

fn sampled_failures(base: &str, new: &str) -> Vec<String> {
    failures(&[sampled(base)], &[sampled(new)])
}

#[test]
fn cost_that_only_moved_passes_in_both_directions() {
    for (what, one, other) in REFACTORINGS {
        assert_eq!(sampled_failures(one, other), [""; 0], "{what}");
        assert_eq!(sampled_failures(other, one), [""; 0], "{what}, undone");
    }
    assert!(sampled_failures("m;search 800, m;b 200", "m;index 100, m;b 200").is_empty());
}

#[test]
fn a_slower_function_fails_whatever_got_faster() {
    assert_eq!(sampled_failures("m;a 300, m;b 700", "m;a 500, m;b 500"), ["a"]);
    assert_eq!(sampled_failures("m;a 100, m;b 900", "m;a 100, m;a;h 200, m;b 700"), ["h"]);
    assert_eq!(sampled_failures("m;a 300, m;b 700", "m;a 500, m;z 700"), ["a", "total"]);
    assert_eq!(sampled_failures("m;a;c 500, m;b 500", "m;z;c 700, m;b 500"), ["c", "total"]);
}

#[test]
fn in_a_speed_up_only_a_function_that_alone_would_fail_the_total_does() {
    let with = |a, b| five(&[("m:1:main", 10, 1), ("m:2:a", a, 5), ("m:3:b", b, 5)]);
    assert!(failures(&with(300, 700), &with(380, 100)).is_empty());
    assert_eq!(failures(&with(300, 700), &with(500, 100)), ["a"]);
    // Samples cannot show that `a` does what it did before.
    assert!(sampled_failures("m;a 300, m;b 700", "m;a 500, m;b 100").is_empty());
}

#[test]
fn more_calls_into_a_library_fail_though_no_function_of_it_grows_much() {
    let with = |each: u32, other: u32| {
        let leaves: String = (0..20).map(|n| format!("m;a;lib_x;lib_{n} {each},")).collect();
        format!("{leaves} m;b {other}")
    };
    assert_eq!(sampled_failures(&with(10, 800), &with(20, 600)), ["a"]);
}

#[test]
fn a_collectors_pause_may_fall_on_another_function() {
    let with = |own, first, second| {
        let first = ("/v/site-packages/x/a.py:1:first", first, 9);
        let second = ("/v/site-packages/x/a.py:9:second", second, 9);
        five(&[("/app/m.py:1:main", 500, 1), ("/app/m.py:9:own", own, 1), first, second])
    };
    assert!(failures(&with(10, 60, 10), &with(10, 10, 60)).is_empty());
    assert!(failures(&with(10, 60, 10), &with(60, 10, 10)).is_empty());
    assert_eq!(failures(&with(10, 10, 10), &with(10, 10, 60)), ["second"]);
    assert_eq!(failures(&with(10, 400, 10), &with(400, 10, 10)), ["own"], "too long for a pause");
}

#[test]
fn growth_within_the_noise_asks_for_more_runs_and_they_settle_it() {
    let runs = |costs: &[Cost], times: usize| -> Vec<Profile> {
        costs.repeat(times).iter().map(|&cost| run(&[("a:1:a", cost, 1)])).collect()
    };
    let (base, new) = ([800, 900, 1000, 1100, 1200], [1000, 1100, 1250, 1400, 1500]);
    let Some(Doubt::Noise { more_runs: Some(more) }) =
        verdict(&runs(&base, 1), &runs(&new, 1)).doubt()
    else {
        panic!("five runs cannot tell");
    };
    assert!((2..20).contains(&more), "{more}");
    let times = 1 + more.div_ceil(5);
    assert_eq!(verdict(&runs(&base, times), &runs(&new, times)).outcome(), Outcome::Failed);
}

#[test]
fn the_machine_is_not_blamed_when_much_of_the_cost_kept_its_speed() {
    let names: Vec<String> = (1..=41).map(|n| format!("a:{n}:f{n}")).collect();
    for kept in [2000, 4000, 8000] {
        let with = |each: Cost| {
            let cost = |n: usize| if n == 0 { kept } else { each };
            five(&names.iter().enumerate().map(|(n, it)| (&**it, cost(n), 1)).collect::<Vec<_>>())
        };
        assert_eq!(failures(&with(100), &with(150)), ["total"], "{kept}");
    }
}

#[test]
fn stalls_that_fall_on_other_functions_in_each_run_do_not_fail_the_total() {
    let names: Vec<String> = (1..=40).map(|n| format!("a:{n}:f{n}")).collect();
    // The machine's speed swings, and in each new run five functions are stalled.
    let runs = |stall: Cost| -> Vec<Profile> {
        let one = |(index, speed): (usize, Cost)| {
            let cost = |n: usize| speed * if n / 5 == index { 10 + stall } else { 10 };
            run(&names.iter().enumerate().map(|(n, it)| (&**it, cost(n), 1)).collect::<Vec<_>>())
        };
        [70, 85, 100, 115, 130].into_iter().enumerate().map(one).collect()
    };
    assert_eq!(verdict(&runs(0), &runs(12)).outcome(), Outcome::Inconclusive);
}
